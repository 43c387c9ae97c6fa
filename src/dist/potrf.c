// Right-looking Cholesky with look-ahead, on any layout. With layers (Solomonik and Demmel), each
// applies its share of the finished columns to its own copy of the matrix, and the copies of a
// column are summed before it is factored.
#include "dist/alone.h"
#include "dist/doubling.h"
#include "dist/sweep.h"
#include "static/routines.h"

// The first failed pivot that any rank knew of when a group began.
typedef struct {
    receipt agreed;
    message message;
    int64_t pivot;
} verdict;

typedef struct {
    sweep sweep;
    bool replicates; // every layer factors the diagonal tile, and solves a band of the column
    buffer doubling_memory;
    int64_t pivot; // the first that failed on this rank, or INT64_MAX
    verdict verdicts[MOST_LOOK_AHEAD + 2];
} cholesky;

// ---- Who solves what ----

static int64_t start_of_band(const sweep *s, int layer) {
    const int64_t i = s->open.first + layer * s->open.count / s->map.layers;
    return tile_around(&s->map.cuts[ALONG_I], s->open, i).first;
}

typedef struct {
    const sweep *sweep;
    role role;
} banded_operand;

// As route_to_steps, but the hub is the solver in the tile's band, and the owner is in the rim.
static int route_by_band(const void *argument, range rows, range cols, rank_set *rim) {
    const banded_operand *x = argument;
    const sweep *s = x->sweep;
    int layer = 0;
    while (start_of_band(s, layer + 1) <= rows.first)
        layer++;
    add_rank(rim, route_to_steps(&s->map.operands[x->role], rows, cols, rim));
    return holder_in_layer(s->map.matrices[OF_C], rows.first, cols.first, s->map.layers, layer);
}

static column_solvers solvers_of(const cholesky *c) {
    const sweep *s = &c->sweep;
    const dist_matrix *a = s->map.matrices[OF_C];
    if (!c->replicates)
        return (column_solvers){s, s->open, 1, 0, &a->own, &a->own};
    const int layer = own_layer(a, s->map.layers);
    const range band = between(start_of_band(s, layer), start_of_band(s, layer + 1));
    return (column_solvers){s, band, s->map.layers, layer, s->sums, s->sums};
}

// Of the column below the diagonal: as C, its sums, and as A, its finished tiles.
static shipment column_shipment(const cholesky *c, const banded_operand *x) {
    const sweep *s = &c->sweep;
    const role r = x->role;
    shipment column =
        shipment_for(&s->map, r, r == OF_C ? steps_into(s, s->open) : steps_from(s, s->open));
    if (c->replicates) {
        column.route = route_by_band;
        column.argument = x;
        column.hub = s->sums;
    }
    return column;
}

// ---- Steps ----

static void factor_diagonal(cholesky *c, const piece_list *holding) {
    sweep *s = &c->sweep;
    const dist_matrix *a = s->map.matrices[OF_C];
    const int64_t j = s->column.first;
    const shipment sums = shipment_for(&s->map, OF_C, steps_into(s, s->column));
    const piece *holder = piece_with(holding, j, j);
    if (!c->replicates)
        collect_sums(s, DIAGONAL_SUMS, &sums);
    if (!holder)
        return;
    const operand diagonal = part_of(holder, s->column, s->column);
    if (c->replicates) {
        int fibre[MOST_LAYERS];
        for (int layer = 0; layer < s->map.layers; layer++)
            fibre[layer] = holder_in_layer(a, j, j, s->map.layers, layer);
        sum_by_doubling(s->job, &c->doubling_memory, fibre, s->map.layers,
                        own_layer(a, s->map.layers), &diagonal);
    }
    const int64_t info = s->job->rehearsing ? 0 : emulated_potrf(s->job->team, &diagonal.view);
    if (info > 0)
        c->pivot = min64(c->pivot, j + info);
}

// All ranks must stop at one column. So each group starts a vote, and reads the result of one so
// old that nobody has to wait for it.
static bool has_failed(cholesky *c) {
    const sweep *s = &c->sweep;
    dist_job *job = s->job;
    if (!s->starts_group || job->rehearsing)
        return false;
    verdict *v = &c->verdicts[s->groups_begun % (job->options.look_ahead + 2)];
    job_await(job, &v->agreed);
    if (v->agreed.expected > 0 && v->pivot < INT64_MAX)
        return true;
    v->pivot = c->pivot;
    v->message = (message){LEAST, 0, (char *)&v->pivot, sizeof v->pivot, .done = &v->agreed};
    hand_over(job->net, &v->message);
    return false;
}

static int64_t agree_on_pivot(dist_job *job, int64_t pivot) {
    if (!job->rehearsing)
        agree_on_least(job->net, &pivot, 1);
    return pivot < INT64_MAX ? pivot : 0;
}

// Returns the first pivot that failed on this rank, or INT64_MAX.
static int64_t factor_by_columns(dist_job *job, const dist_matrix *a) {
    forget_buffers(job);
    cholesky c = {
        {job,
         {.matrices = {a, a, a}, .part = PART_LOWER, .order = L_BEFORE_J, .conjugates_b = true},
         .home = NULL},
        .doubling_memory = new_buffer(job),
        .pivot = INT64_MAX};
    sweep *s = &c.sweep;
    sweep_open(s, OF_C);
    c.replicates = job->options.replicates_diagonal && s->map.layers > 1;
    s->home = c.replicates ? &a->own : NULL;

    while (sweep_next(s) && !has_failed(&c)) {
        const column_solvers solvers = solvers_of(&c);
        const shipment sums = column_shipment(&c, &(banded_operand){s, OF_C});
        const shipment finished = column_shipment(&c, &(banded_operand){s, OF_A});
        // A(j:,j) -= L(j:,0:j) L(j,0:j)^H, with the diagonal tile first
        apply_earlier_columns(s, between(s->column.first, a->rows));
        apply_latest_column(s, s->column);
        // A(j,j) = L(j,j) L(j,j)^H
        factor_diagonal(&c, solvers.of_t);
        send_diagonal(s, &solvers);
        apply_latest_column(s, s->open);
        collect_sums(s, SUMS, &sums);
        // L(j+1:,j) = A(j+1:,j) L(j,j)^-H
        solve_column(s, &solvers, false);
        publish_column(s, &finished);
    }
    sweep_close(s);
    for (int i = 0; i < job->options.look_ahead + 2; i++)
        job_await(job, &c.verdicts[i].agreed);
    return c.pivot;
}

int64_t dist_potrf(dist_job *job, const dist_matrix *a) {
    int64_t pivot = INT64_MAX;
    if (!cholesky_alone(job, a, &pivot))
        pivot = factor_by_columns(job, a);
    return agree_on_pivot(job, pivot);
}
