#include "api/mpi/run.h"

#include <inttypes.h>
#include <math.h>

_Static_assert((int)LIB_MAX_LAYERS == MOST_LAYERS && (int)LIB_MAX_LOOK_AHEAD == MOST_LOOK_AHEAD,
               "the public limits are the pipelines'");

void dist_call_open(dist_call *call, lib_comm *comm, opinion own) {
    const int error = is_usable(comm) ? call_begin(&call->local, comm->ctx) : LIB_ERR_MPI;
    call->comm = comm;
    call->opinion = own;
    call->opinion.info = own.info != 0 ? own.info : error;
    call->operand_count = 0;
    if (error == 0) {
        call->local.team.threads = comm_threads(comm);
        call->bytes_before = comm->net.base.bytes_sent;
    }
}

// ---- Options ----

enum { LEAST_DEPTH = 32 };

// Panels are gathered for emulation or a device if it would pay on a rank's share of the output,
// the last operand.
static int64_t depth_for(const dist_call *call, int64_t deepest) {
    if (call->comm->options.depth > 0)
        return call->comm->options.depth;
    if (deepest <= FMA_DEPTH)
        return FMA_DEPTH;
    const dist_matrix *c = &call->operands[call->operand_count - 1];
    const pattern g = c->pattern;
    const int64_t rows = c->rows / (c->transposed ? g.q : g.p);
    const int64_t cols = c->cols / (c->transposed ? g.p : g.q);
    return deep_updates_pay(&call->local.team.base, c->kernels, rows, cols, deepest) ? deepest
                                                                                     : FMA_DEPTH;
}

static const role roles[] = {[LIB_VARIANT_AUTO] = ANY_ROLE,
                             [LIB_A_STATIONARY] = OF_A,
                             [LIB_B_STATIONARY] = OF_B,
                             [LIB_C_STATIONARY] = OF_C};

static dist_options options_of(const lib_comm_options *o) {
    static const tree_shape trees[] = {
        [LIB_TREE_BINOMIAL] = BINOMIAL, [LIB_TREE_FLAT] = FLAT, [LIB_TREE_CHAIN] = CHAIN};
    return (dist_options){.look_ahead =
                              o->look_ahead == 0 ? USUAL_LOOK_AHEAD : (int)max64(o->look_ahead, 0),
                          .most_layers = MOST_LAYERS,
                          .stationary = roles[o->variant],
                          .tree = trees[o->tree],
                          .per_tile = o->messages == LIB_MESSAGE_PER_TILE,
                          .slices = o->sharing == LIB_SHARE_SLICES,
                          .replicates_diagonal = o->diagonal == LIB_DIAGONAL_REPLICATED};
}

// Gives up what is missed least, for less memory. False if nothing is left to give up.
static bool economize(dist_job *job) {
    dist_options *o = &job->options;
    if (o->depth > FMA_DEPTH)
        o->depth = max64(o->depth * 3 / 4 / FMA_DEPTH, 1) * FMA_DEPTH;
    else if (job->layers > 1)
        o->most_layers = job->layers - 1;
    else if (o->depth > LEAST_DEPTH)
        o->depth /= 2;
    else if (o->look_ahead > 0)
        o->look_ahead--;
    else
        return false;
    return true;
}

// ---- Memory ----

// A rank's share of the operands for each layer, plus the usual spare.
static double allowance(const dist_call *call, const dist_job *job) {
    double bytes = 0;
    for (int i = 0; i < call->operand_count; i++)
        bytes += share_of(&call->operands[i]);
    return bytes * job->layers + SPARE_BYTES;
}

// The buffers take a workspace of their own, and the local pipelines get what is left of the cap.
// Deep panels must leave half of the allowance to the emulation that they are gathered for.
static bool reserve(dist_call *call, const dist_job *job, workspace *space, size_t bytes) {
    team_executor *team = &call->local.team;
    workspace_pool *pool = &team->ctx->workspaces;
    const size_t cap = team->ctx->settings.workspace_cap;
    const double allowed = allowance(call, job);
    if (!space || bytes == SIZE_MAX || bytes > cap ||
        (job->options.depth > FMA_DEPTH && 2 * (double)bytes > allowed))
        return false;
    if (cap < SIZE_MAX && workspace_pool_bytes(pool) > cap - bytes)
        workspace_pool_release(pool, false);
    team->cap = (size_t)fmin((double)(cap - bytes), fmax(allowed - (double)bytes, SPARE_BYTES));
    return workspace_reserve(space, bytes, cap < SIZE_MAX ? bytes : cap);
}

// ---- The call ----

// One agreement settles the arguments, the depth and the memory, unless a rank wants another plan.
static int prepare(dist_call *call, dist_job *job, dist_text *text, const void *arguments,
                   workspace *space, bool *has_devices) {
    enum { FITS, SHALLOWEST, DEEPEST, HOST_ONLY };
    for (;;) {
        int64_t votes[] = {false, job->options.depth, ~job->options.depth,
                           call->opinion.info != 0 || !job->team->accelerator};
        job->layers = 1;
        if (call->opinion.info == 0)
            votes[FITS] = reserve(call, job, space, rehearse(job, text, arguments));
        const int info = agree(call->comm, &call->opinion, votes, MOST_VOTES);
        if (info != 0)
            return info;
        *has_devices = !votes[HOST_ONLY];
        if (votes[SHALLOWEST] != ~votes[DEEPEST])
            job->options.depth = votes[SHALLOWEST];
        else if (votes[FITS])
            return 0;
        else if (!economize(job))
            return LIB_ERR_NO_MEMORY;
    }
}

int dist_call_run(dist_call *call, dist_text *text, const void *arguments, int64_t deepest) {
    lib_comm *comm = call->comm;
    if (!is_usable(comm))
        return LIB_ERR_MPI;
    workspace_pool *pool = &comm->ctx->workspaces;
    dist_job job = {&call->local.team.base, &comm->net.base, options_of(&comm->options),
                    .stationary = ANY_ROLE};
    job.options.depth = call->opinion.info == 0 ? depth_for(call, deepest) : FMA_DEPTH;
    workspace *space = workspace_take_spare(pool);

    bool has_devices = false;
    int info = prepare(call, &job, text, arguments, space, &has_devices);
    if (info == 0 && space)
        info = (int)perform(&job, text, arguments, space->memory);
    if (info >= 0 && has_devices) {
        const int error = agree(comm, &(opinion){.info = job.device_error}, NULL, 0);
        info = error != 0 ? error : info;
    }
    job_close(&job);
    if (space)
        workspace_return(space);
    if (comm->ctx->settings.workspace_cap < SIZE_MAX)
        workspace_pool_release(pool, false);

    for (lib_variant v = LIB_A_STATIONARY; v <= LIB_C_STATIONARY; v++)
        if (info >= 0 && roles[v] == job.stationary) {
            comm->variant = v;
            comm->layers = job.layers;
        }
    return comm->net.base.failed ? LIB_ERR_MPI : info;
}

void dist_call_report(const dist_call *call, int info, const char *routine, const char *flags) {
    if (info < 0 || !call->local.verbose || call->comm->net.base.rank != 0)
        return;
    const dist_matrix *out = &call->operands[call->operand_count - 1];
    const pattern g = out->pattern;
    call_report(&call->local, info,
                "%s %s m=%" PRId64 " n=%" PRId64 " %s=%dx%dx%d layers=%d bytes_sent=%" PRId64,
                routine, flags, out->transposed ? out->cols : out->rows,
                out->transposed ? out->rows : out->cols, g.symmetric ? "sbc" : "grid", g.p, g.q,
                g.c, call->comm->layers, call->comm->net.base.bytes_sent - call->bytes_before);
}
