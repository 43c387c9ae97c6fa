// The dynamic scheduler, after Kurzak and Luszczek's GUST. One lock guards all of it, and nothing
// but a task is ever run without that lock. It starts no threads: worker 0 inserts and waits, and
// the others serve.
#ifndef DYNAMIC_SCHEDULER_H
#define DYNAMIC_SCHEDULER_H

#include "dynamic/hazards.h"
#include "runtime/flag.h"

// Memory that only grows, and is kept until the scheduler is closed.
typedef struct {
    char *memory;
    size_t bytes;
} buffer;

struct private_copy {
    private_copy *next; // among the spare ones
    buffer entries;
    size_t bytes;
    bool is_zeroed;
};

typedef struct {
    progress_flag wake;
    _Alignas(64) task *ready; // under the locality policy
    int64_t wakes;
    bool is_idle;
    _Alignas(64) buffer scratch;
    int64_t tiny_tasks; // that it has run in a row
    int64_t task_ns, reduction_ns, idle_ns;
} task_worker;

// The steps of a reduction that share a copy, while more may follow.
typedef struct {
    lib_argument target;
    private_copy *copy; // NULL: there are none
    const void *token;  // an address of no memory, which they and their sum write
    int steps, priority;
    task *first, *last; // those that are held back to run as one; may be NULL
} reduction_chain;

enum { HOMES = 4096 };

// With a window of 1, one worker and the default policy.
enum { SMALLEST_SCHEDULER_BYTES = 40 << 10 };

typedef struct scheduler {
    _Alignas(64) atomic_bool is_locked;
    _Alignas(64) task *ready, *ready_for_caller;
    int64_t in_flight, inserted, readied;
    int idle_workers, detached;
    bool is_draining;
    int code, code_for_all; // of the first failure; and of one that all later tasks depend on
    int64_t failed_number;
    item_pool tasks;
    hazard_table hazards;
    reduction_chain chain;
    item_pool copies;
    private_copy *spare_copies;

    _Alignas(64) lib_task_options options;
    atomic_bool is_stopping;
    int worker_count;
    task_worker *workers;
    uint16_t *homes; // the worker that last wrote to an address with this hash
    errand polls[LIB_MAX_POLLS];
    int poll_count;
} scheduler;

// Returns NULL, and only counts, if the arena has no memory. The window is not 0.
scheduler *scheduler_open(lib_task_options options, int workers, arena *memory);
// Frees the scratch and the private copies. No worker serves.
void scheduler_close(scheduler *s);

// For workers 1 and up. Returns when the scheduler is stopped; they may then serve again.
void scheduler_serve(scheduler *s, int index);
void scheduler_set_stopping(scheduler *s, bool is_stopping);

// The arguments are good. Other workers may insert too, if the window cannot fill and no task has a
// reduction or is for the caller.
void scheduler_insert(scheduler *s, lib_task_function *function, int count,
                      const lib_argument arguments[], lib_task_traits traits);

// In place of a task that cannot be inserted.
void scheduler_refuse(scheduler *s, int code);

bool scheduler_has_failed(scheduler *s);

// Returns the code of the first failure, and forgets it.
int scheduler_wait(scheduler *s);

task *scheduler_detach(task *running);
void scheduler_fulfil(task *detached, int code);

// ---- Between insert.c and workers.c, which hold the lock ----

void scheduler_lock(scheduler *s);
void scheduler_unlock(scheduler *s);
void note_failure(scheduler *s, int64_t number, int code);
// Counts down what a task awaits, and queues it after the last.
void release_task(scheduler *s, task *t);
// Worker 0 runs tasks until one more fits, or until none is left if it `drains`.
void make_room(scheduler *s, bool drains);
bool has_room(const scheduler *s);
// It runs those that no other may, and polls.
void attend_as_caller(scheduler *s);

#endif
