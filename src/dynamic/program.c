#include "dynamic/program.h"

void plan_tasks(task_program *p, int workers, lib_task_options options, arena *memory) {
    p->base.workers = workers;
    p->base.flags = 1;
    p->scheduler = workers > 1 ? scheduler_open(options, workers, memory) : NULL;
}

static int run_loop(const task_program *p, scheduler *s) {
    p->insert_all(p, s);
    const int code = scheduler_wait(s);
    scheduler_set_stopping(s, true);
    return code;
}

static __attribute__((noinline)) int run_one_by_one(const task_program *p) {
    _Alignas(64) char stack[SMALLEST_SCHEDULER_BYTES];
    return run_loop(p, scheduler_open((lib_task_options){.window = 1}, 1, &(arena){stack, 0}));
}

// The tasks take no scratch and no private copies, so the scheduler need not be closed.
int64_t run_tasks(const pipeline *base, worker *w) {
    const task_program *p = (const task_program *)base;
    if (w->index > 0) {
        scheduler_serve(p->scheduler, w->index);
        return 0;
    }
    return p->scheduler ? run_loop(p, p->scheduler) : run_one_by_one(p);
}
