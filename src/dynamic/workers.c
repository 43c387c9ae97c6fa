// The running side of the scheduler: queues, workers, and the completion of tasks.
#include <sched.h>
#include <stdlib.h>

#include "dynamic/ready.h"
#include "dynamic/scheduler.h"
#include "kernels/matrix.h"
#include "runtime/clock.h"
#include "runtime/team.h"
#include "runtime/trace.h"

enum { TINY_NS = 1000 };

// A waiter backs off, so that a worker with many short tasks keeps the lock, and all that it
// guards, in its cache for a while.
void scheduler_lock(scheduler *s) {
    enum { LONGEST_PAUSE = 256 };
    for (int pause = 4; atomic_exchange_explicit(&s->is_locked, true, memory_order_acquire);) {
        for (int i = 0; i < pause; i++)
            relax();
        if (pause < LONGEST_PAUSE)
            pause *= 2;
        else
            sched_yield(); // the holder may be waiting for this very CPU
    }
}

void scheduler_unlock(scheduler *s) {
    atomic_store_explicit(&s->is_locked, false, memory_order_release);
}

static int64_t now(const scheduler *s) {
    return s->options.measure ? clock_nanoseconds() : 0;
}

// ---- Ready tasks ----

static void wake(scheduler *s, task_worker *w) {
    if (!w->is_idle)
        return;
    w->is_idle = false;
    s->idle_workers--;
    flag_post(&w->wake);
}

static void wake_any(scheduler *s, int preferred) {
    while (s->idle_workers > 0 && !s->workers[preferred].is_idle)
        preferred = (preferred + 1) % s->worker_count;
    wake(s, &s->workers[preferred]);
}

static uint16_t *home_of(const scheduler *s, uintptr_t address) {
    return &s->homes[(address * UINT64_C(0x9E3779B97F4A7C15) >> 32U) % HOMES];
}

void release_task(scheduler *s, task *t) {
    if (--t->awaited > 0)
        return;
    const bool is_eager = s->options.policy == LIB_POLICY_EAGER;
    const int index = s->homes ? *home_of(s, (uintptr_t)t->home_data) : 0;
    t->rank = is_eager ? s->readied : t->number;
    t->priority = is_eager ? 0 : t->priority;
    s->readied++;
    ready_push(t->on_caller ? &s->ready_for_caller
               : s->homes   ? &s->workers[index].ready
                            : &s->ready,
               t);
    if (t->on_caller)
        wake(s, &s->workers[0]);
    else
        wake_any(s, index);
}

// The one that this worker takes from next. It is empty only if all are.
static task **queue_for(scheduler *s, int index) {
    if (index == 0 && s->ready_for_caller)
        return &s->ready_for_caller;
    for (int i = 0; s->homes && i < s->worker_count; i++) {
        task_worker *owner = &s->workers[(index + i) % s->worker_count];
        if (owner->ready)
            return &owner->ready;
    }
    return &s->ready;
}

// ---- Completion ----

bool has_room(const scheduler *s) {
    return s->tasks.available > 0 && hazards_have_room(&s->hazards, s->in_flight);
}

static bool caller_may_go_on(const scheduler *s) {
    return s->in_flight == 0 || (!s->is_draining && has_room(s));
}

void note_failure(scheduler *s, int64_t number, int code) {
    if (s->code == 0 || number < s->failed_number) {
        s->code = code;
        s->failed_number = number;
    }
}

static void retire(scheduler *s, task *t) {
    const int code = t->code;
    if (code != 0)
        note_failure(s, t->number, code);
    s->detached -= t->is_detached;
    if (t->is_sum) {
        t->copy->next = s->spare_copies;
        s->spare_copies = t->copy;
    }
    for (task *step = t; step; step = step->next_step)
        for (use *u = step->uses; u < step->uses + step->use_count; u++) {
            if (s->homes && u->written)
                *home_of(s, (uintptr_t)u->written) = (uint16_t)t->worker;
            hazards_remove(&s->hazards, u, code);
        }
    for (edge *e = t->successors, *next = NULL; e; e = next) {
        next = e->next;
        e->successor->code = e->successor->code != 0 ? e->successor->code : code;
        release_task(s, e->successor);
        pool_give(&s->hazards.edges, e);
    }
    for (task *step = t, *next = NULL; step; step = next, s->in_flight--) {
        next = step->next_step;
        pool_give(&s->tasks, step);
    }
    if (s->workers[0].is_idle && caller_may_go_on(s))
        wake(s, &s->workers[0]);
}

// Its return, or one of its events.
static void settle(scheduler *s, task *t, int code) {
    t->code = t->code != 0 ? t->code : code;
    if (--t->awaited == 0)
        retire(s, t);
}

task *scheduler_detach(task *running) {
    task *t = running->first_step;
    scheduler *s = t->scheduler;
    scheduler_lock(s);
    t->awaited++;
    s->detached += !t->is_detached;
    t->is_detached = true;
    wake(s, &s->workers[0]); // to poll
    scheduler_unlock(s);
    return t;
}

void scheduler_fulfil(task *detached, int code) {
    scheduler *s = detached->scheduler;
    scheduler_lock(s);
    settle(s, detached, code);
    scheduler_unlock(s);
}

// ---- Running, without the lock ----

static bool reserve(buffer *b, size_t bytes) {
    if (bytes > b->bytes) {
        free(b->memory);
        b->memory = aligned_alloc(64, (bytes + 63) / 64 * 64);
        b->bytes = b->memory ? bytes : 0;
    }
    return bytes <= b->bytes;
}

static bool prepare_copy(task *step) {
    private_copy *copy = step->copy;
    if (!copy->is_zeroed && !reserve(&copy->entries, copy->bytes + 1))
        return false;
    if (!copy->is_zeroed)
        memset(copy->entries.memory, 0, copy->bytes);
    copy->is_zeroed = true;
    step->arguments[step->copy_argument] = copy->entries.memory;
    return true;
}

static int run_step(const scheduler *s, task_worker *w, task *step) {
    const int64_t start = now(s);
    if ((step->copy && !prepare_copy(step)) || !reserve(&w->scratch, step->scratch_bytes))
        return LIB_ERR_NO_MEMORY;
    for (unsigned mask = step->scratch_mask; mask != 0 && w->scratch.memory; mask &= mask - 1) {
        void **argument = &step->arguments[__builtin_ctz(mask)];
        *argument = w->scratch.memory + (uintptr_t)*argument;
    }
    const int64_t prepared = step->copy ? now(s) : start;
    const int code = step->function(step, step->arguments);
    w->reduction_ns += prepared - start;
    *(step->is_sum ? &w->reduction_ns : &w->task_ns) += now(s) - prepared;
    return code;
}

static void run_task(scheduler *s, int index, task *t) {
    int code = 0;
    t->awaited = 1;
    t->worker = index;
    t->cancellation = t->code;
    if (t->code == 0 || t->always_runs) {
        task_worker *w = &s->workers[index];
        scheduler_unlock(s);
        const int64_t start = index > 0 ? clock_nanoseconds() : 0;
        for (task *step = t; step && code == 0; step = step->next_step)
            code = run_step(s, w, step);
        w->tiny_tasks = index > 0 && clock_nanoseconds() - start < TINY_NS ? w->tiny_tasks + 1 : 0;
        scheduler_lock(s);
    }
    settle(s, t, code);
}

static void run_polls(const scheduler *s) {
    for (int i = 0; i < s->poll_count; i++)
        s->polls[i].run(s->polls[i].argument);
}

static void idle(scheduler *s, int index) {
    task_worker *w = &s->workers[index];
    const bool polls = index == 0 && s->detached > 0 && s->poll_count > 0;
    const int64_t wakes = ++w->wakes;
    const int64_t start = now(s);
    w->is_idle = true;
    s->idle_workers++;
    scheduler_unlock(s);
    const int64_t traced_from = trace_clock();
    for (; polls && !flag_reached(&w->wake, wakes); sched_yield())
        run_polls(s);
    flag_await(&w->wake, wakes, team_spin_ns(s->worker_count));
    trace_wait(traced_from, 0);
    w->idle_ns += now(s) - start;
    scheduler_lock(s);
}

// ---- The workers' loops ----

static void work_once(scheduler *s, int index) {
    task **queue = queue_for(s, index);
    if (*queue)
        run_task(s, index, ready_pop(queue));
    else
        idle(s, index);
}

void attend_as_caller(scheduler *s) {
    while (s->ready_for_caller)
        work_once(s, 0);
    if (s->detached > 0 && s->poll_count > 0) {
        scheduler_unlock(s);
        run_polls(s);
        scheduler_lock(s);
    }
}

void make_room(scheduler *s, bool drains) {
    s->is_draining = drains;
    while (!caller_may_go_on(s)) {
        work_once(s, 0);
        attend_as_caller(s);
    }
    if (*queue_for(s, 0)) // the caller may have been woken for it
        wake_any(s, 0);
}

// Passing a task between two caches takes longer than a tiny one runs. So after many such, a worker
// leaves them to the caller for a while, and for longer each time.
static void stand_back(scheduler *s, task_worker *w, int64_t pause_ns) {
    const int64_t start = clock_nanoseconds();
    scheduler_unlock(s);
    while (!s->is_stopping && clock_nanoseconds() - start < pause_ns)
        sched_yield();
    w->idle_ns += clock_nanoseconds() - start;
    scheduler_lock(s);
}

void scheduler_serve(scheduler *s, int index) {
    enum { MANY = 8, SHORTEST_PAUSE_NS = 4000, MOST_DOUBLINGS = 6 };
    task_worker *w = &s->workers[index];
    scheduler_lock(s);
    while (!s->is_stopping) {
        const int64_t before = w->tiny_tasks;
        work_once(s, index);
        if (w->tiny_tasks > before && w->tiny_tasks % MANY == 0)
            stand_back(s, w, SHORTEST_PAUSE_NS << min64(w->tiny_tasks / MANY - 1, MOST_DOUBLINGS));
    }
    scheduler_unlock(s);
}

void scheduler_set_stopping(scheduler *s, bool is_stopping) {
    scheduler_lock(s);
    s->is_stopping = is_stopping;
    for (int i = 0; i < s->worker_count; i++)
        wake(s, &s->workers[i]);
    scheduler_unlock(s);
}
