// A pipeline is planned for more workers than there are threads. Each of those *strands* runs the
// pipeline's text as a coroutine, and each of its steps is a task. A strand that must wait gives
// up its thread, and the post that it waits for inserts its next task.
#include "dynamic/reschedule.h"

#include <pthread.h>

#include "dynamic/coroutine.h"
#include "dynamic/program.h"
#include "kernels/matrix.h"

typedef struct strand strand;

typedef struct {
    int64_t posts;
    strand *waiters;
} strand_flag;

// What the strands share, under `lock`. The flag after the pipeline's own is the barrier.
typedef struct {
    pthread_mutex_t lock;
    strand_flag *flags;
    int64_t info;
    scheduler *tasks; // set before any strand starts
} strand_state;

typedef struct {
    task_program base;
    pipeline *text;
    bool joins;
    errand between_steps;
    strand *strands;
    char *stacks;
    strand_state *state;
} rescheduled;

struct strand {
    worker base;
    coroutine routine;
    const rescheduled *pipeline;
    strand *next_waiter;
    int64_t flag, posts; // that it waits for
    int64_t panels;
    int steps;
};

static int take_step(lib_task *self, void *const arguments[]);

// Steps are dealt cyclically, so the strand that has taken fewest is about the earliest.
static void insert_step(strand *s) {
    scheduler_insert(s->pipeline->state->tasks, take_step, 1,
                     &(lib_argument){LIB_NO_DEPENDENCY, .data = s},
                     (lib_task_traits){.priority = -s->steps});
}

static bool may_go_on(const strand_state *state, const strand *s) {
    return state->info != 0 || state->flags[s->flag].posts >= s->posts;
}

static void release_waiters(strand_state *state, int64_t flag) {
    for (strand **link = &state->flags[flag].waiters; *link;) {
        strand *s = *link;
        if (may_go_on(state, s)) {
            *link = s->next_waiter;
            insert_step(s);
        } else {
            link = &s->next_waiter;
        }
    }
}

// A strand is put among the waiters only once it has left its stack.
static int take_step(lib_task *self, void *const arguments[]) {
    strand *s = arguments[0];
    const rescheduled *p = s->pipeline;
    coroutine_resume(&s->routine);
    if (!s->routine.has_returned) {
        pthread_mutex_lock(&p->state->lock);
        strand_flag *flag = &p->state->flags[s->flag];
        const bool waits = !may_go_on(p->state, s);
        s->next_waiter = flag->waiters;
        flag->waiters = waits ? s : flag->waiters;
        pthread_mutex_unlock(&p->state->lock);
        if (!waits)
            insert_step(s);
    }
    if (self->worker == 0 && p->between_steps.run)
        p->between_steps.run(p->between_steps.argument);
    return 0;
}

// ---- What the text calls ----

static bool await_flag(worker *self, int64_t flag, int64_t posts) {
    strand *s = (strand *)self;
    strand_state *state = s->pipeline->state;
    s->flag = flag;
    s->posts = posts;
    for (;; coroutine_yield(&s->routine)) {
        pthread_mutex_lock(&state->lock);
        const bool is_settled = may_go_on(state, s);
        const bool has_failed = state->info != 0;
        pthread_mutex_unlock(&state->lock);
        if (is_settled)
            return !has_failed;
    }
}

static void post_flag(worker *self, int64_t flag) {
    strand *s = (strand *)self;
    strand_state *state = s->pipeline->state;
    pthread_mutex_lock(&state->lock);
    state->flags[flag].posts++;
    release_waiters(state, flag);
    pthread_mutex_unlock(&state->lock);
    s->steps += s->steps < INT32_MAX;
    s->posts = 0;
    coroutine_yield(&s->routine);
}

static void join_all(worker *self) {
    strand *s = (strand *)self;
    post_flag(self, s->pipeline->text->flags);
    await_flag(self, s->pipeline->text->flags, ++s->panels * self->count);
}

static void run_text(coroutine *routine) {
    strand *s = (strand *)((char *)routine - offsetof(strand, routine));
    const pipeline *text = s->pipeline->text;
    strand_state *state = s->pipeline->state;
    const int64_t info = text->run(text, &s->base);
    if (info == 0)
        return;
    pthread_mutex_lock(&state->lock);
    state->info = info;
    for (int64_t flag = 0; flag <= text->flags; flag++)
        release_waiters(state, flag);
    pthread_mutex_unlock(&state->lock);
}

// ---- As a pipeline ----

static void start_strands(const task_program *base, scheduler *tasks) {
    const rescheduled *p = (const rescheduled *)base;
    const int count = p->text->workers;
    p->state->tasks = tasks;
    memset(p->state->flags, 0, (size_t)(p->text->flags + 1) * sizeof(strand_flag));
    for (int i = 0; i < count; i++) {
        strand *s = &p->strands[i];
        *s = (strand){{i, count, await_flag, post_flag, p->joins ? join_all : NULL}, .pipeline = p};
        coroutine_init(&s->routine, run_text, p->stacks + (size_t)i * COROUTINE_STACK_BYTES);
        insert_step(s);
    }
}

static int64_t run(const pipeline *base, worker *w) {
    const rescheduled *p = (const rescheduled *)base;
    return w->count > 1 ? run_tasks(base, w) : p->text->run(p->text, w);
}

// A strand has at most one task that runs and one that follows, and a thread one that is ending.
static void plan(pipeline *base, plan_request request, arena *memory) {
    rescheduled *p = (rescheduled *)base;
    plan_request wider = request;
    if (request.threads > 1) {
        wider.threads = (int)min64(4 * (int64_t)request.threads, 2 * request.threads + 8);
        wider.cpus = request.cpus * wider.threads / request.threads;
    }
    p->text->plan(p->text, wider, memory);
    const int strands = p->text->workers;
    const int threads = (int)min64(request.threads, strands);
    plan_tasks(&p->base, threads,
               (lib_task_options){LIB_POLICY_PRIORITY, .window = 2 * strands + threads}, memory);
    if (threads == 1)
        return;
    p->stacks = arena_take(memory, (size_t)strands * COROUTINE_STACK_BYTES);
    p->strands = (strand *)arena_take(memory, (size_t)strands * sizeof(strand));
    p->state->flags =
        (strand_flag *)arena_take(memory, (size_t)(p->text->flags + 1) * sizeof(strand_flag));
}

static int64_t execute(executor *e, pipeline *text, bool joins) {
    strand_state state = {.lock = PTHREAD_MUTEX_INITIALIZER};
    rescheduled p = {
        {{.plan = plan, .run = run, .operand_bytes = text->operand_bytes, .runs_tasks = true},
         .insert_all = start_strands},
        text,
        joins,
        e->between_steps,
        .state = &state};
    const int64_t info = e->execute(e, &p.base.base);
    return info != 0 ? info : state.info;
}

int64_t execute_dynamic(executor *e, pipeline *p) {
    return execute(e, p, false);
}

int64_t execute_fork_join(executor *e, pipeline *p) {
    return execute(e, p, true);
}
