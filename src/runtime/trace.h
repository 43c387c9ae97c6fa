// Traces of a run: what each thread and stream did, and what it waited for. There is one trace a
// process. Each thread fills a buffer of its own, which goes to the trace's sink when it is full.
#ifndef RUNTIME_TRACE_H
#define RUNTIME_TRACE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/clock.h"
#include "runtime/companion.h"

typedef enum { TRACE_KERNEL, TRACE_WAIT, TRACE_MESSAGE, TRACE_POST } trace_kind;

// Threads take the lanes from 0 as they first record. A stream's is this plus its number.
enum { OWN_LANE = -1, MESSAGE_LANE = 10000, STREAM_LANES = 20000, MOST_TRACED_STREAMS = 96 };

// A key is an address in its own rank, unless it has this bit.
#define KEY_OF_ALL_RANKS (UINT64_C(1) << 63U)

// An event ends after all earlier ones that post the key that it `follows`. 0 is no key.
typedef struct {
    trace_kind kind;
    char name[12];
    int64_t start_ns, end_ns;
    uint64_t follows, posts;
    int32_t lane, rank;
    int32_t peer, bytes; // of a message
} trace_event;

// Gets one buffer at a time. A count of 0 ends the trace.
typedef void trace_sink(void *argument, const trace_event *events, size_t count);

extern atomic_bool trace_is_on FOR_COMPANIONS(trace_is_on);

static inline bool is_tracing(void) {
    return __builtin_expect(atomic_load_explicit(&trace_is_on, memory_order_relaxed), false);
}

// False if there is a trace already.
bool trace_start(trace_sink *sink, void *argument) FOR_COMPANIONS(trace_start);
void trace_stop(void) FOR_COMPANIONS(trace_stop);

// For the events from now on.
void trace_set_rank(int rank) FOR_COMPANIONS(trace_set_rank);

// Without memory for its buffer, a thread's events are lost.
void trace_add(trace_event event) FOR_COMPANIONS(trace_add);

static inline void trace_post(uint64_t key) {
    if (is_tracing()) {
        const int64_t now = clock_nanoseconds();
        trace_add((trace_event){TRACE_POST, "", now, now, 0, key, .lane = OWN_LANE});
    }
}

static inline int64_t trace_clock(void) {
    return is_tracing() ? clock_nanoseconds() : 0;
}

// A wait from that trace_clock until now.
static inline void trace_wait(int64_t start_ns, uint64_t key) {
    if (start_ns != 0)
        trace_add((trace_event){TRACE_WAIT, "wait", start_ns, clock_nanoseconds(), key,
                                .lane = OWN_LANE});
}

// ---- Chrome's JSON ----

// Posts and the shortest waits only serve to find the critical path.
static inline bool is_shown(const trace_event *e) {
    return e->kind != TRACE_POST && (e->kind != TRACE_WAIT || e->end_ns - e->start_ns >= 1000);
}

// A sink's argument. The file is opened for the first events; if `is_per_rank`, that of rank r > 0
// is `path`.r.
typedef struct {
    const char *path;
    void *stream;
    bool is_per_rank, has_failed;
    int64_t origin_ns, messages;
} trace_file;

void name_trace_lane(char *name, size_t size, int lane) FOR_COMPANIONS(name_trace_lane);
void write_trace(void *file, const trace_event *events, size_t count) FOR_COMPANIONS(write_trace);

#endif
