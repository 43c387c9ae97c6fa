/* tilelib's dynamic scheduler. A sequential loop inserts tasks; they run on the workers of a
 * context, in any order that gives the loop's result.
 *
 * One thread inserts and waits, and a task may do neither on its own scheduler. From the first
 * insertion to the end of the wait the scheduler has the context's workers, and other calls on that
 * context, such as those of its tasks, run on one thread each. */
#ifndef TILELIB_TASK_H
#define TILELIB_TASK_H

#include "tilelib.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    LIB_MAX_TASK_ARGUMENTS = 16,
    LIB_MAX_TASK_VALUES = 512, /* bytes of a task's values, each rounded up to 16 */
    LIB_MAX_WINDOW = 1 << 20,
    LIB_MAX_POLLS = 8,
    LIB_FUSE_ALL = 0x7FFFFFFF
};

/* ---- Schedulers ---- */

typedef enum {
    LIB_POLICY_PRIORITY, /* the ready task of highest priority; of equals, the first inserted */
    LIB_POLICY_EAGER,    /* the task that has been ready longest */
    LIB_POLICY_LOCALITY  /* by priority, on the worker that wrote its data; idle workers steal */
} lib_policy;

/* All zeros is the default. */
typedef struct {
    lib_policy policy;
    int window;  /* K: the most tasks in flight, at 1.8 KiB each; 0 is 1024 */
    int fusion;  /* R: the most steps of a reduction that make one task; 0 is 1 */
    int threads; /* at most; 0 is as many as the context has */
    int measure; /* nonzero: fill in the times of the report */
} lib_task_options;

typedef struct lib_tasks lib_tasks;

/* Takes all the memory that the window needs. `options` may be NULL. `ctx` may be NULL, and must
 * outlive the result. On failure *tasks is NULL. */
LIB_API int lib_tasks_create(lib_context *ctx, const lib_task_options *options, lib_tasks **tasks);

/* Works until all tasks are complete. Returns 0, or the code of the first in the loop's order that
 * failed or was refused. The scheduler is then as good as new. */
LIB_API int lib_tasks_wait(lib_tasks *tasks);

/* Waits first. Does nothing to NULL. */
LIB_API void lib_tasks_destroy(lib_tasks *tasks);

/* Of the tasks up to the latest wait, from the one before. Workers spend `workers` times `seconds`;
 * what is in none of the last three went to the loop and the scheduler. */
typedef struct {
    int64_t tasks; /* that were scheduled: fused steps count as one, and so does each sum */
    int workers;
    double seconds, task_seconds, reduction_seconds, idle_seconds;
} lib_task_report;

LIB_API lib_task_report lib_tasks_get_report(const lib_tasks *tasks);

/* ---- Arguments ---- */

typedef enum {
    LIB_VALUE,         /* copied when the task is inserted */
    LIB_INPUT,         /* read: after earlier tasks that write any of it */
    LIB_OUTPUT,        /* written: after earlier tasks that read or write any of it */
    LIB_INOUT,         /* both */
    LIB_SCRATCH,       /* `bytes` of the worker's own, aligned to 64; `data` is ignored */
    LIB_NO_DEPENDENCY, /* a pointer, passed as it is */
    LIB_REDUCTION      /* added to; see below. A task may have one */
} lib_access;

/* sum += term */
typedef void lib_adder(void *sum, const void *term, size_t bytes);
LIB_API void lib_add_floats(void *sum, const void *term, size_t bytes); /* complex ones too */
LIB_API void lib_add_doubles(void *sum, const void *term, size_t bytes);

/* For a reduction, the task adds to a private copy, which starts as zero bytes and has no gaps
 * between its runs. Copies are added to `data` in the loop's order. Up to R tasks that are inserted
 * one after another with the same reduction share a copy, and run as one. So the bits depend on R,
 * but not on the threads, the window or the policy. Their other arguments must lie outside it, and
 * for R above 1 they must not detach. */
typedef struct {
    lib_access access;
    const void *data;
    size_t bytes;
    size_t runs, stride; /* a tile of an array: runs of `bytes`, `stride` bytes apart; 0 for one */
    int priority;        /* above 0: of the data path. Tasks that wait for this task's use of the
                            data get at least that, and pass it on if they write the data */
    lib_adder *add;      /* of a reduction */
} lib_argument;

static inline lib_argument lib_bytes(lib_access access, const void *data, size_t bytes) {
    const lib_argument argument = {access, data, bytes, 0, 0, 0, NULL};
    return argument;
}

/* The rows x cols block at `data` in a column-major array. */
static inline lib_argument lib_block(lib_access access, const void *data, int64_t rows,
                                     int64_t cols, int64_t ld, size_t entry_bytes) {
    const lib_argument argument = {
        access, data, cols ? (size_t)rows * entry_bytes : 0, (size_t)cols, (size_t)ld * entry_bytes,
        0,      NULL};
    return argument;
}

/* ---- Tasks ---- */

typedef struct lib_task lib_task;

/* Gets a pointer for each argument. Any result but 0 fails the task and cancels all that depend on
 * it, also those inserted later. Other tasks go on, unless the window is too small to remember all
 * that has failed: then all later ones are cancelled. */
typedef int lib_task_function(lib_task *self, void *const arguments[]);

/* All zeros is the default. */
typedef struct {
    int priority;    /* higher goes first */
    int on_caller;   /* nonzero: only the inserting thread runs it */
    int always_runs; /* nonzero: it runs even if it is cancelled; its dependants still are */
} lib_task_traits;

/* Works on earlier tasks while the window is full. `traits` may be NULL. Returns 0 or -i, with
 * `tasks` counted. A refused task counts as a failure that all later ones depend on. */
LIB_API int lib_task_insert(lib_tasks *tasks, lib_task_function *function, int count,
                            const lib_argument arguments[], const lib_task_traits *traits);

/* These three are for a running task. The caller is worker 0. */
LIB_API int lib_task_worker(const lib_task *self);
/* The code that cancelled a task which always runs, or 0. */
LIB_API int lib_task_cancelled(const lib_task *self);

/* Makes the task wait for an event: it is complete when it has returned and each of its events is
 * fulfilled. Its values last until then, but not its scratch. */
typedef struct lib_event lib_event;
LIB_API lib_event *lib_task_detach(lib_task *self);

/* Once for each lib_task_detach, from any thread. A `code` that is not 0 fails the task. */
LIB_API void lib_event_fulfil(lib_event *event, int code);

/* Until the next wait ends, the inserting thread calls `poll` between tasks and while it is idle,
 * as long as some task is detached. Giving the same pair again changes nothing. Returns 0, -i, or
 * LIB_ERR_SETTING for more than LIB_MAX_POLLS. */
LIB_API int lib_tasks_poll(lib_tasks *tasks, void (*poll)(void *argument), void *argument);

#ifdef __cplusplus
}
#endif

#endif
