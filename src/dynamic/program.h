// A loop of tasks as a pipeline, so that it gets its workers and its memory as all others do.
#ifndef DYNAMIC_PROGRAM_H
#define DYNAMIC_PROGRAM_H

#include "dynamic/scheduler.h"

// The first member of each program's own struct, whose `plan` calls plan_tasks.
typedef struct task_program task_program;
struct task_program {
    pipeline base;
    void (*insert_all)(const task_program *self, scheduler *s);
    scheduler *scheduler; // NULL: the tasks run one by one
};

// One worker takes no memory.
void plan_tasks(task_program *p, int workers, lib_task_options options, arena *memory);

// Returns the code of the first task that failed.
int64_t run_tasks(const pipeline *base, worker *w);

#endif
