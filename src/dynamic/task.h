// A task in flight.
#ifndef DYNAMIC_TASK_H
#define DYNAMIC_TASK_H

#include <stdbool.h>

#include "tilelib_task.h"

typedef struct lib_task task;
typedef struct datum datum;
typedef struct private_copy private_copy;

// A task's use of some memory, as long as later tasks may have to wait for it.
typedef struct use use;
struct use {
    datum *datum; // NULL once a later write has taken its place
    use *next, **link;
    task *task;
    const void *written; // its address, unless it is only read
    int priority;        // of the data path
};

typedef struct edge edge;
struct edge {
    edge *next;
    task *successor;
};

// Fused steps hang on the first, which alone is scheduled and has edges.
struct lib_task {
    _Alignas(64) task *sibling, *child; // in a heap of ready tasks
    edge *successors;
    int64_t number, rank; // its place in the loop, and among the ready tasks of its priority
    int priority;
    int awaited;      // predecessors; or, once it runs, its return and its events
    int code;         // that it failed or was cancelled with
    int cancellation; // that code as it stood when the task started
    int worker;
    bool on_caller, always_runs, is_detached, is_sum;
    uint16_t use_count, scratch_mask;

    lib_task_function *function;
    struct scheduler *scheduler;
    task *first_step, *next_step;
    const void *home_data; // the locality policy runs it where this was written
    size_t scratch_bytes;
    private_copy *copy; // of its reduction, or NULL
    int copy_argument;

    void *arguments[LIB_MAX_TASK_ARGUMENTS];
    use uses[LIB_MAX_TASK_ARGUMENTS];
    _Alignas(16) char values[LIB_MAX_TASK_VALUES];
};

#endif
