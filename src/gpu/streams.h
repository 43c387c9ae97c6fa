// Streams are the workers, and events are the flags. The calling thread enqueues all steps in their
// global order, since a wait for an event that is not yet recorded does nothing.
#ifndef GPU_STREAMS_H
#define GPU_STREAMS_H

#include <cusolverDn.h>
#include <pthread.h>

#include "gpu/accelerator.h"

// The first two have priority. The first four compute.
typedef enum { DIAGONAL, PANEL, UPDATE, OTHER_UPDATE, UPLOAD, DOWNLOAD, ROLES } stream_role;

enum { MOST_STREAMS = LIB_MAX_DEVICES * ROLES, EVENTS = 64 };
_Static_assert((int)MOST_STREAMS == MOST_TRACED_STREAMS,
               "the trace names the streams by their roles");

typedef struct gpu gpu;
typedef struct device device;
typedef struct timed_step timed_step;

// Post number p is recorded in events[p % EVENTS].
typedef struct {
    device *device;
    int number; // among those of all devices
    cudaStream_t handle;
    cublasHandle_t blas; // one for each stream, which makes cuBLAS's bits reproducible
    cudaEvent_t events[EVENTS];
    int64_t posts;
    int64_t seen[MOST_STREAMS]; // the posts of each stream that it has waited for
} stream;

// The work of a stream up to a post. All zeros is none.
typedef struct {
    stream *stream;
    int64_t post;
} mark;

// Memory that is kept from call to call.
typedef struct {
    char *memory;
    size_t bytes;
} reserve;

struct device {
    gpu *gpu;
    int ordinal;
    stream streams[ROLES];
    cusolverDnHandle_t solver; // on the DIAGONAL stream
    cudaStream_t callers_stream;
    cudaEvent_t callers_event;
    reserve tiles, solver_work;
};

struct gpu {
    accelerator base;
    pthread_mutex_t lock;
    host_copy *copy;
    size_t cap;
    reserve staging, pivots; // pinned
    int current;             // the ordinal of the thread's device
    bool has_failed;         // in this call; nothing is enqueued from then on
    trace_adder *trace;
    timed_step *steps, *open_step;
    int count;
    device devices[];
};

// Notes the failure if `status` is one; all three libraries succeed with 0.
static inline bool check(gpu *g, int status) {
    g->has_failed = g->has_failed || status != 0;
    return !g->has_failed;
}

// False if the call has failed.
bool use_device(device *d);

void open_device(device *d);
void close_device(device *d);

// Makes room for `bytes` on a device, or in pinned memory if `d` is NULL. The contents are lost.
// Running out is no failure.
bool make_reserve(gpu *g, device *d, reserve *r, size_t bytes);
void free_reserve(gpu *g, device *d, reserve *r);

// Around each step. The first is false if the call has failed; the second takes the step's status.
bool begin_step(stream *s, const char *name);
void end_step(stream *s, int status);
// Waits for the steps of a call that is traced, and adds them.
void trace_steps(gpu *g);

mark post_mark(stream *s);
void await_mark(stream *s, mark m);
void await_on_host(mark m);

// The streams of the device go after the caller's, and then that one after them.
void follow_caller(device *d);
void lead_caller(device *d);

// The calling thread waits for the caller's streams; and for all of ours, even after a failure.
void await_callers(gpu *g);
void await_all(gpu *g);

#endif
