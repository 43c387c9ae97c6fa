// A large member gets all the workers, for the tiles of its static pipeline. The others are grouped
// into tasks, and get one each. Either way a member has the same bits.
#include "api/batch.h"

#include <inttypes.h>

#include "static/tiling.h"
#include "tilelib_task.h"

typedef struct {
    const batch *members;
    int *infos;
    library_call call;
    double cost, large_work;
} batch_call;

// A call takes about as long as so many flops, whatever its size.
static double work_on(const batch_call *c, int64_t i) {
    return c->cost * c->members->flops(c->members, i) + 5000;
}

typedef struct {
    const batch_call *batch;
    range members;
} group;

static void run_small_members(const group *g, int index) {
    const batch *b = g->batch->members;
    library_call call = g->batch->call;
    call.team.threads = 1;
    call.team.seat = index;
    for (int64_t i = g->members.first; i < end_of(g->members); i++)
        if (work_on(g->batch, i) < g->batch->large_work)
            g->batch->infos[i] = b->run(b, i, &call);
}

static int run_group(lib_task *self, void *const arguments[]) {
    run_small_members(arguments[0], lib_task_worker(self));
    return 0;
}

// Groups shrink towards the end, so that the workers finish together. Returns how many worked.
static int share_small_members(const batch_call *c, double left) {
    const team_executor *team = &c->call.team;
    const plan_request request = {team->threads, team->ctx->settings.cpus,
                                  .tile_size = team->base.tile_size};
    const int workers = workers_for(request, left, c->members->count);
    lib_tasks *tasks = NULL;
    if (workers == 1 ||
        lib_tasks_create(team->ctx, &(lib_task_options){.window = 8 * workers, .threads = workers},
                         &tasks) != 0) {
        run_small_members(&(group){c, whole(c->members->count)}, 0);
        return 1;
    }
    for (group g = {c, {0, 0}}; end_of(g.members) < c->members->count;) {
        const double least_left = left - fmin(left / (4 * workers), 16 * SMALL_WORK);
        g.members = (range){end_of(g.members), 0};
        do {
            const double work = work_on(c, g.members.first + g.members.count++);
            left -= work < c->large_work ? work : 0;
        } while (end_of(g.members) < c->members->count && left > least_left);
        lib_task_insert(tasks, run_group, 1, &(lib_argument){LIB_VALUE, &g, .bytes = sizeof g},
                        NULL);
    }
    lib_tasks_wait(tasks);
    const int used = lib_tasks_get_report(tasks).workers;
    lib_tasks_destroy(tasks);
    return used;
}

// A member is large if it would leave the others idle, and is enough to share.
static void run_members(batch_call *c) {
    const batch *b = c->members;
    double work = 0;
    for (int64_t i = 0; i < b->count; i++)
        work += work_on(c, i);
    c->large_work = fmax(work / (4 * c->call.team.threads), 20 * SMALL_WORK);
    for (int64_t i = 0; i < b->count; i++)
        if (work_on(c, i) >= c->large_work) {
            c->infos[i] = b->run(b, i, &c->call);
            work -= work_on(c, i);
        }
    const int workers = share_small_members(c, fmax(work, 0));
    c->call.team.most_workers = (int)max64(c->call.team.most_workers, workers);
}

static int check_members(const batch *b, const bool arrays[], int infos[]) {
    if (b->count < 0 || b->count > INT32_MAX)
        return -b->count_position;
    int info = b->count > 0 ? first_bad(b->count_position - 1, arrays) : 0;
    if (info != 0 || (b->count > 0 && !infos))
        return info ? info : -(b->count_position + 1);
    for (int64_t i = 0; i < b->count; i++) {
        infos[i] = b->check(b, i);
        info = info ? info : infos[i];
    }
    return info;
}

int run_batch(lib_context *ctx, int precision, const batch *b, const bool arrays[], int infos[]) {
    batch_call c = {b, .infos = infos};
    int info = check_members(b, arrays, infos);
    info = info ? info : call_begin(&c.call, ctx);
    if (info != 0)
        return info;

    c.call.team.base.accelerator = NULL;
    c.cost = c.call.kernels->tables[precision]->cost;
    run_members(&c);
    for (int64_t i = b->count; i > 0; i--)
        info = infos[i - 1] != 0 ? (int)i : info;
    if (c.call.verbose)
        call_report(&c.call, info, "%s count=%" PRId64, b->routine, b->count);
    return info;
}
