// What a pipeline and the back end that runs it know of each other.
//
// Every worker runs the same loop nest and skips the steps that it does not own. The nest puts the
// steps in one global order, and a step awaits only earlier ones; so the earliest unfinished step
// can always run, and there is no deadlock.
#ifndef RUNTIME_PIPELINE_H
#define RUNTIME_PIPELINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/companion.h"

// Flags are numbered from 0, and each counts its posts.
typedef struct worker worker;
struct worker {
    int index, count;
    bool (*await)(worker *self, int64_t flag, int64_t posts);
    void (*post)(worker *self, int64_t flag);
    void (*join)(worker *self); // may be NULL
};

// Steps are dealt cyclically.
static inline bool owns(const worker *w, int64_t step) {
    return step % w->count == w->index;
}

// False means that another worker has failed, and this one must return.
static inline __attribute__((warn_unused_result)) bool await(worker *w, int64_t flag,
                                                             int64_t posts) {
    return w->await(w, flag, posts);
}

// The same, in a pipeline whose steps cannot fail.
static inline void wait_for(worker *w, int64_t flag, int64_t posts) {
    w->await(w, flag, posts);
}

// For a pipeline whose flag i counts the rounds that worker i has finished.
static inline void wait_for_rounds(worker *w, int64_t rounds) {
    for (int other = 0; other < w->count && rounds > 0; other++)
        wait_for(w, other, rounds);
}

static inline void post(worker *w, int64_t flag) {
    w->post(w, flag);
}

// All workers pass these points alike. Only a fork-join schedule waits there.
static inline void end_panel(worker *w) {
    if (w->join)
        w->join(w);
}

// Hands out workspace. With no memory behind it, it only counts.
typedef struct {
    char *memory;
    size_t used;
} arena;

static inline char *arena_take(arena *from, size_t bytes) {
    char *taken = from->memory ? from->memory + from->used : NULL;
    from->used += (bytes + 63) / 64 * 64;
    return taken;
}

typedef struct {
    int threads;       // at most
    int cpus;          // that they share
    int64_t tile_size; // 0: automatic
    bool lean;         // take nothing from the arena
    size_t limit;      // of the workspace; a plan that takes more is asked for again, with less
} plan_request;

typedef struct executor executor;

// The first member of each pipeline's own struct.
typedef struct pipeline pipeline;
struct pipeline {
    // Chooses the tiles, takes workspace, and sets `workers` and `flags`. May be called again.
    // The order of the arithmetic must not depend on request.threads.
    void (*plan)(pipeline *self, plan_request request, arena *memory);
    // Returns LAPACK's info. Any but 0 aborts the other workers.
    int64_t (*run)(const pipeline *self, worker *w);
    // Instead of `run`: a routine that runs other pipelines, one after another, and keeps its own
    // workspace between them. `inner` gives them its workers and `spare_bytes` of workspace.
    int64_t (*conduct)(pipeline *self, executor *inner);
    double operand_bytes;
    bool runs_tasks; // on the dynamic scheduler

    int workers;
    int64_t flags;
    size_t spare_bytes;
};

// Something for the calling thread to do after each of its steps, such as driving messages.
typedef struct {
    void (*run)(void *argument); // may be NULL
    void *argument;
} errand;

// Executes a pipeline of tasks that stands for `p`.
typedef int64_t rescheduler(executor *e, pipeline *p);

// A back end: the team of a context, or the recorder.
struct executor {
    int64_t (*execute)(executor *self, pipeline *p);
    int64_t tile_size; // 0: automatic
    bool normwise;     // the error bound that emulation must keep

    struct accelerator *accelerator; // the context's GPUs, or NULL

    double emulated_flops, device_flops; // so far
    int moduli;                          // the most that they took
    errand between_steps;
    rescheduler *reschedule; // NULL for the static schedule
};

#endif
