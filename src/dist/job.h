// One rank's part in a distributed call: its team, its network and its buffers.
//
// A routine is a text that every rank follows. It is run twice. The rehearsal computes and sends
// nothing, and finds how large each buffer must be. Only when all ranks have their memory does the
// performance start, so nothing can fail once a matrix has been written.
#ifndef DIST_JOB_H
#define DIST_JOB_H

#include "dist/layout.h"
#include "dist/transport.h"
#include "dist/tree.h"
#include "runtime/pipeline.h"

// The matrices of C(i,j) += A(i,l) B(j,l)^T, each numbered as the index that it lacks.
typedef enum { OF_B, OF_A, OF_C, ANY_ROLE } role;

enum { MOST_LOOK_AHEAD = 4, MOST_BUFFERS = 64, MOST_CHOICES = 2 };

// The same on all ranks.
typedef struct {
    int64_t depth;
    int look_ahead, most_layers;
    role stationary;
    tree_shape tree;
    bool per_tile, slices, replicates_diagonal;
} dist_options;

enum { FMA_DEPTH = 256, USUAL_LOOK_AHEAD = 2 };
#define USUAL_OPTIONS                                                                              \
    ((dist_options){FMA_DEPTH, USUAL_LOOK_AHEAD, MOST_LAYERS, ANY_ROLE, .tree = BINOMIAL})

// Grows during the rehearsal, and so never after it.
typedef struct {
    void *items;
    size_t bytes;
} scratch;

typedef enum { PARCEL_SCRATCH, SET_SCRATCH, MEMBER_SCRATCH, SCRATCHES } scratch_use;

typedef struct {
    executor *team;
    transport *net;
    dist_options options;
    bool rehearsing, out_of_memory;
    int device_error; // of this rank; the text goes on, for the others' sake

    char *memory;
    size_t needs[MOST_BUFFERS];
    int buffers;
    scratch scratches[SCRATCHES];

    // Does one step that is not urgent, or returns false. It must not wait. May be NULL.
    bool (*spare_step)(void *argument);
    void *spare_argument;

    // The rehearsal's choices of a stationary matrix, which the performance repeats.
    role choices[MOST_CHOICES];
    int choices_made;

    int layers; // what the text chose
    role stationary;
} dist_job;

typedef int64_t dist_text(dist_job *job, const void *arguments);

// Returns the bytes that the performance needs; SIZE_MAX if the rehearsal itself ran out.
size_t rehearse(dist_job *job, dist_text *text, const void *arguments);
int64_t perform(dist_job *job, dist_text *text, const void *arguments, char *memory);
void job_close(dist_job *job);

// Memory that a text fills and empties again and again. It has no address in the rehearsal.
typedef struct {
    arena room;
    size_t *need;
} buffer;

buffer new_buffer(dist_job *job);
char *buffer_take(buffer *b, size_t bytes);

static inline void buffer_empty(buffer *b) {
    b->room.used = 0;
}

// For a text that is done with all its buffers, and goes on to another routine.
static inline void forget_buffers(dist_job *job) {
    job->buffers = 0;
}

// Gives a piece that has its sets an array, or a slab.
void place_piece(piece *p, buffer *from, const kernel_table *kernels, bool transposed, bool packed);

// At least that many bytes, with the contents kept. NULL if there is no memory.
void *scratch_for(dist_job *job, scratch_use use, size_t bytes);

// Hands over copies of `m`, as many as its size takes. They live in the buffer.
void transfer(dist_job *job, buffer *from, message m);

// Does spare steps until the messages are complete.
void job_await(dist_job *job, receipt *r);

// Whether the updates of so much of a matrix are better deep and plain: for emulation, or a device.
bool deep_updates_pay(const executor *e, const kernel_table *kernels, int64_t m, int64_t n,
                      int64_t depth);

// Steps that do not depend on each other. Each worker takes its own, and calls step_done after
// each.
typedef void independent_steps(const void *argument, worker *w);

// Runs them on as many workers as that much work repays, in flops. Does nothing in the rehearsal.
void share_out(dist_job *job, double work, independent_steps *steps, const void *argument);

// Lets the calling thread drive the messages.
static inline void step_done(worker *w) {
    if (w->index == 0)
        post(w, 0);
}

// Moving an entry through memory takes as long as this many flops.
enum { FLOPS_PER_COPY = 24 };

#endif
