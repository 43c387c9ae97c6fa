// The entry points of the dynamic scheduler.
#include <stdlib.h>

#include "api/call.h"
#include "dynamic/scheduler.h"

enum { DEFAULT_WINDOW = 1024 };

// A round lasts from the first insertion to the end of the wait.
struct lib_tasks {
    scheduler *scheduler;
    lib_context *ctx;
    int members; // of the team, that serve in this round; 0 between rounds
    pthread_t caller;
    bool is_busy; // the caller is inside the scheduler, perhaps in a task
    int64_t started_ns;
    lib_task_report report;
};

int lib_tasks_create(lib_context *ctx, const lib_task_options *options, lib_tasks **tasks) {
    lib_task_options o = options ? *options : (lib_task_options){0};
    library_call call;
    if (tasks)
        *tasks = NULL;
    int info =
        first_bad(2, (bool[]){(unsigned)o.policy <= LIB_POLICY_LOCALITY && o.window >= 0 &&
                                  o.window <= LIB_MAX_WINDOW && o.fusion >= 0 && o.threads >= 0,
                              tasks != NULL});
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    o.window = o.window > 0 ? o.window : DEFAULT_WINDOW;
    o.threads = (int)min64(o.threads > 0 ? o.threads : LIB_MAX_THREADS, call.team.threads);
    arena memory = {NULL, 0};
    arena_take(&memory, sizeof **tasks);
    scheduler_open(o, o.threads, &memory);
    memory = (arena){aligned_alloc(64, memory.used), 0};
    if (!memory.memory)
        return LIB_ERR_NO_MEMORY;
    *tasks = (lib_tasks *)arena_take(&memory, sizeof **tasks);
    **tasks = (lib_tasks){scheduler_open(o, o.threads, &memory), .ctx = call.team.ctx};
    return 0;
}

static void serve(void *s, int member) {
    scheduler_serve(s, member);
}

static bool may_call(const lib_tasks *tasks) {
    return tasks && (tasks->members == 0 ||
                     (pthread_equal(tasks->caller, pthread_self()) && !tasks->is_busy));
}

static void begin_round(lib_tasks *tasks) {
    scheduler *s = tasks->scheduler;
    for (task_worker *w = s->workers; w < s->workers + s->worker_count; w++)
        w->task_ns = w->reduction_ns = w->idle_ns = 0;
    s->readied = 0;
    scheduler_set_stopping(s, false);
    tasks->caller = pthread_self();
    tasks->started_ns = clock_nanoseconds();
    tasks->members = team_lend(&tasks->ctx->team, s->worker_count, serve, s);
}

static void end_round(lib_tasks *tasks) {
    scheduler *s = tasks->scheduler;
    lib_task_report *r = &tasks->report;
    scheduler_set_stopping(s, true);
    if (tasks->members > 1)
        team_take_back(&tasks->ctx->team);
    *r = (lib_task_report){s->readied, tasks->members,
                           .seconds = 1e-9 * (double)(clock_nanoseconds() - tasks->started_ns)};
    for (const task_worker *w = s->workers; w < s->workers + s->worker_count; w++) {
        r->task_seconds += 1e-9 * (double)w->task_ns;
        r->reduction_seconds += 1e-9 * (double)w->reduction_ns;
        r->idle_seconds += 1e-9 * (double)w->idle_ns;
    }
    tasks->members = 0;
}

// No array is larger than half the address space, nor is all the scratch of a task.
static bool is_argument(const lib_argument *a) {
    size_t span = 0;
    if (a->access == LIB_NO_DEPENDENCY)
        return true;
    if ((unsigned)a->access > LIB_REDUCTION || (a->access == LIB_REDUCTION && !a->add) ||
        a->bytes > PTRDIFF_MAX / LIB_MAX_TASK_ARGUMENTS)
        return false;
    if (a->access == LIB_SCRATCH || a->access == LIB_VALUE)
        return a->runs <= 1 && (a->data || a->bytes == 0 || a->access == LIB_SCRATCH);
    return a->bytes == 0 ||
           (a->data && (a->runs <= 1 || (a->stride >= a->bytes &&
                                         !__builtin_mul_overflow(a->runs, a->stride, &span) &&
                                         span <= PTRDIFF_MAX)));
}

static bool are_arguments(int count, const lib_argument arguments[]) {
    size_t values = 0;
    int reductions = 0;
    for (int i = 0; i < count; i++) {
        if (!arguments || !is_argument(&arguments[i]))
            return false;
        values += arguments[i].access == LIB_VALUE ? (arguments[i].bytes + 15) / 16 * 16 : 0;
        reductions += arguments[i].access == LIB_REDUCTION;
    }
    return values <= LIB_MAX_TASK_VALUES && reductions <= 1;
}

// False if this thread may not call now.
static bool enter(lib_tasks *tasks) {
    if (!may_call(tasks))
        return false;
    if (tasks->members == 0)
        begin_round(tasks);
    tasks->is_busy = true;
    return true;
}

int refuse_task(lib_tasks *tasks, int info) {
    if (!enter(tasks))
        return -1;
    scheduler_refuse(tasks->scheduler, info);
    tasks->is_busy = false;
    return info;
}

int lib_task_insert(lib_tasks *tasks, lib_task_function *function, int count,
                    const lib_argument arguments[], const lib_task_traits *traits) {
    if (!function || count < 0 || count > LIB_MAX_TASK_ARGUMENTS)
        return refuse_task(tasks, function ? -3 : -2);
    if (!are_arguments(count, arguments))
        return refuse_task(tasks, -4);
    if (!enter(tasks))
        return -1;
    scheduler_insert(tasks->scheduler, function, count, arguments,
                     traits ? *traits : (lib_task_traits){0});
    tasks->is_busy = false;
    return 0;
}

int lib_tasks_wait(lib_tasks *tasks) {
    if (!may_call(tasks))
        return -1;
    tasks->is_busy = true;
    const int code = scheduler_wait(tasks->scheduler);
    tasks->is_busy = false;
    if (tasks->members > 0)
        end_round(tasks);
    return code;
}

void lib_tasks_destroy(lib_tasks *tasks) {
    if (!may_call(tasks))
        return;
    lib_tasks_wait(tasks);
    scheduler_close(tasks->scheduler);
    free(tasks);
}

int lib_tasks_poll(lib_tasks *tasks, void (*poll)(void *argument), void *argument) {
    const int info = first_bad(2, (bool[]){may_call(tasks), poll != NULL});
    if (info != 0)
        return info;
    scheduler *s = tasks->scheduler;
    int i = 0;
    while (i < s->poll_count && (s->polls[i].run != poll || s->polls[i].argument != argument))
        i++;
    if (i == LIB_MAX_POLLS)
        return LIB_ERR_SETTING;
    s->polls[i] = (errand){poll, argument};
    s->poll_count += i == s->poll_count;
    return 0;
}

lib_task_report lib_tasks_get_report(const lib_tasks *tasks) {
    return tasks ? tasks->report : (lib_task_report){0};
}

int lib_task_worker(const lib_task *self) {
    return self->first_step->worker;
}

int lib_task_cancelled(const lib_task *self) {
    return self->first_step->cancellation;
}

lib_event *lib_task_detach(lib_task *self) {
    return (lib_event *)scheduler_detach(self);
}

void lib_event_fulfil(lib_event *event, int code) {
    scheduler_fulfil((task *)event, code);
}

void lib_add_floats(void *sum, const void *term, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(float); i++)
        ((float *)sum)[i] += ((const float *)term)[i];
}

void lib_add_doubles(void *sum, const void *term, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        ((double *)sum)[i] += ((const double *)term)[i];
}
