#include "runtime/execute.h"

#include <string.h>

#include "runtime/flag.h"
#include "runtime/trace.h"

// A job with more operands than this gains more from the team than it loses by waiting for it.
static const double WORTH_WAITING_BYTES = 8 << 20;

typedef struct {
    const pipeline *pipeline;
    progress_flag *flags;
    int64_t spin_ns;
    errand between_steps;
    _Atomic int64_t info;
} team_job_state;

typedef struct {
    worker base;
    progress_flag *flags;
    int64_t spin_ns;
    errand between_steps;
} team_worker;

static bool await_flag(worker *self, int64_t index, int64_t posts) {
    team_worker *w = (team_worker *)self;
    if (self->count == 1)
        return true;
    const int64_t start_ns = trace_clock();
    const bool is_posted = flag_await(&w->flags[index], posts, w->spin_ns);
    trace_wait(start_ns, (uintptr_t)&w->flags[index]);
    return is_posted;
}

static void post_flag(worker *self, int64_t index) {
    team_worker *w = (team_worker *)self;
    if (self->count > 1) {
        trace_post((uintptr_t)&w->flags[index]);
        flag_post(&w->flags[index]);
    }
    if (self->index == 0 && w->between_steps.run)
        w->between_steps.run(w->between_steps.argument);
}

// A worker on its own finds every earlier step done, and needs no flags.
static size_t flag_bytes(const pipeline *p) {
    return p->workers > 1 ? (size_t)p->flags * sizeof(progress_flag) : 0;
}

static void run_member(void *argument, int member) {
    team_job_state *job = argument;
    const pipeline *p = job->pipeline;
    team_worker w = {{member, p->workers, await_flag, post_flag, NULL},
                     job->flags,
                     job->spin_ns,
                     job->between_steps};
    int64_t info = p->run(p, &w.base);
    if (info != 0) {
        job->info = info;
        for (int64_t i = 0; i < p->flags && p->workers > 1; i++)
            flag_abort(&job->flags[i]);
    }
}

static size_t bytes_needed(pipeline *p, plan_request request) {
    arena counter = {NULL, 0};
    p->plan(p, request, &counter);
    return counter.used + flag_bytes(p) + p->spare_bytes;
}

// Cuts the request down until its plan fits. Whether to go lean is decided for one thread: a lean
// plan may round differently, and that must not depend on the thread count.
static size_t fit(pipeline *p, plan_request *request, size_t limit) {
    request->limit = limit;
    plan_request alone = *request;
    alone.threads = 1;
    if (request->threads > 1 && bytes_needed(p, alone) > limit)
        request->lean = true;
    for (;;) {
        const size_t bytes = bytes_needed(p, *request);
        if (p->workers < request->threads)
            request->threads = p->workers;
        else if (bytes <= limit)
            return bytes;
        else if (request->threads > 1)
            request->threads -= (request->threads + 2) / 4;
        else
            request->lean = true;
    }
}

static int64_t run_plan(executor *e, pipeline *p, plan_request request, arena from,
                        thread_team *team);

static bool is_rescheduled(const executor *e, const pipeline *p) {
    return e->reschedule && !p->conduct && !p->runs_tasks;
}

// Runs pipelines within the team and the workspace that a conducting pipeline holds.
typedef struct {
    executor base;
    plan_request request;
    arena spare;
    thread_team *team;
} inner_executor;

static int64_t execute_within(executor *self, pipeline *p) {
    const inner_executor *inner = (const inner_executor *)self;
    if (is_rescheduled(self, p))
        return self->reschedule(self, p);
    plan_request request = inner->request;
    fit(p, &request, request.limit);
    return run_plan(self, p, request, inner->spare, inner->team);
}

static int64_t conduct(executor *e, pipeline *p, plan_request request, arena *from,
                       thread_team *team) {
    inner_executor inner = {*e, request, {arena_take(from, p->spare_bytes), 0}, team};
    inner.base.execute = execute_within;
    inner.request.limit = p->spare_bytes;
    const int64_t info = p->conduct(p, &inner.base);
    e->emulated_flops = inner.base.emulated_flops;
    e->moduli = inner.base.moduli;
    return info;
}

static int64_t run_plan(executor *e, pipeline *p, plan_request request, arena from,
                        thread_team *team) {
    p->plan(p, request, &from);
    if (p->conduct)
        return conduct(e, p, request, &from, team);
    team_job_state job = {p, (progress_flag *)arena_take(&from, flag_bytes(p)),
                          team_spin_ns(p->workers), e->between_steps, 0};
    if (job.flags && p->workers > 1) {
        memset(job.flags, 0, flag_bytes(p));
        team_run(team, p->workers, run_member, &job);
    } else {
        run_member(&job, 0);
    }
    return job.info;
}

int64_t execute_on_team(executor *self, pipeline *p) {
    team_executor *e = (team_executor *)self;
    if (is_rescheduled(self, p))
        return self->reschedule(self, p);
    lib_context *ctx = e->ctx;
    const double allowed = p->operand_bytes + SPARE_BYTES;
    const size_t limit = allowed < (double)e->cap ? (size_t)allowed : e->cap;
    plan_request request = {e->threads, ctx->settings.cpus, self->tile_size, false, limit};
    size_t bytes = fit(p, &request, limit);

    const int recruited =
        team_recruit(&ctx->team, request.threads, p->operand_bytes > WORTH_WAITING_BYTES);
    if (recruited < request.threads) {
        request.threads = recruited;
        bytes = fit(p, &request, limit);
    }
    workspace *space =
        bytes > 0 ? workspace_take(&ctx->workspaces, ctx->settings.workspace_cap, e->seat) : NULL;
    while (space && !workspace_reserve(space, bytes, limit))
        bytes = fit(p, &request, bytes / 2);

    const double emulated_before = self->emulated_flops;
    int64_t info = run_plan(self, p, request, (arena){space ? space->memory : NULL, 0}, &ctx->team);

    if (space)
        workspace_return(space);
    if (recruited > 1)
        team_unlock(&ctx->team);
    if (self->emulated_flops > emulated_before) {
        ctx->emulated_flops += (int64_t)(self->emulated_flops - emulated_before);
        ctx->moduli = self->moduli;
    }
    if (p->workers > e->most_workers)
        e->most_workers = p->workers;
    return info;
}
