// The static pipeline of Kurzak, Ltaief, Dongarra and Badia. The tile columns of each domain are
// dealt cyclically. A worker takes a column down the steps of a panel, one tile behind the worker
// that factors it. The next panel comes before its owner's other columns.
#include "static/tiled/tiled.h"

typedef struct {
    pipeline base;
    const tile_factors *f;
} tiled_pipeline;

// ---- The steps of a panel ----

static range rows_of_domain(const tile_factors *f, int64_t k, int64_t d) {
    return common(indices_of(&f->domains, single(d)), between(k, f->rows.tiles));
}

// A domain ends as many subtrees as its number, from 1, has trailing zeros.
static int64_t steps_of_domain(const tile_factors *f, int64_t k, int64_t d) {
    return rows_of_domain(f, k, d).count + __builtin_ctzll((unsigned long long)d + 1);
}

// First its own tiles, and then the halves of each of those subtrees.
static elimination step_at(const tile_factors *f, int64_t k, int64_t d, int64_t number) {
    const range own = rows_of_domain(f, k, d);
    if (number < own.count)
        return (elimination){k, own.first, own.first + number, d, false};
    const int64_t gap = INT64_C(1) << (number - own.count);
    return (elimination){k, rows_of_domain(f, k, d + 1 - 2 * gap).first,
                         rows_of_domain(f, k, d + 1 - gap).first, d, true};
}

// ---- The factorization ----

// Posted once a panel, when that domain is done with column j.
static int64_t finished(const tile_factors *f, int64_t j, int64_t d) {
    return j * f->domains.tiles + d;
}

// Posted when tile (i, k) has been eliminated within its domain.
static int64_t eliminated(const tile_factors *f, int64_t k, int64_t i) {
    return finished(f, f->cols.tiles, 0) + k * f->rows.tiles + i;
}

static void sweep_domain(const tile_factors *f, worker *w, int64_t k, int64_t j, int64_t d) {
    const tile_target column = {.c = cols_of_view(f->a, indices_of(&f->cols, single(j)))};
    wait_for(w, finished(f, j, f->domains.tiles - 1), k);
    for (int64_t number = 0; number < steps_of_domain(f, k, d); number++) {
        const elimination step = step_at(f, k, d, number);
        if (step.joins)
            wait_for(w, finished(f, j, tile_holding(&f->domains, step.victim) - 1), k + 1);
        if (j > k) {
            wait_for(w, step.joins ? finished(f, k, d) : eliminated(f, k, step.victim),
                     step.joins ? k + 1 : 1);
            f->method->apply(f, step, &column);
        } else {
            f->method->eliminate(f, step);
            if (!step.joins)
                post(w, eliminated(f, k, step.victim));
        }
    }
    post(w, finished(f, j, d));
}

static void sweep_column(const tile_factors *f, worker *w, int64_t k, int64_t j) {
    for (int64_t d = 0; d < f->domains.tiles; d++)
        if (owns(w, j + d * w->count / f->domains.tiles))
            sweep_domain(f, w, k, j, d);
}

static int64_t run(const pipeline *base, worker *w) {
    const tile_factors *f = ((const tiled_pipeline *)base)->f;
    sweep_column(f, w, 0, 0);
    for (int64_t k = 0; k < f->panels; k++) {
        for (int64_t j = k + 1; j < f->cols.tiles; j++) {
            sweep_column(f, w, k, j);
            if (j == k + 1 && j < f->panels)
                sweep_column(f, w, j, j);
        }
        end_panel(w);
    }
    return 0;
}

static double work_on(const tile_factors *f, int64_t cols) {
    return f->a.kernels->cost * (double)f->a.rows * (double)min64(f->a.rows, f->a.cols) *
           (double)cols;
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    const tile_factors *f = ((tiled_pipeline *)base)->f;
    (void)memory;
    base->workers = workers_for(request, work_on(f, f->a.cols) / 4, finished(f, f->cols.tiles, 0));
    base->flags = eliminated(f, f->panels, 0);
}

void tiled_factor(executor *e, const tile_factors *f) {
    tiled_pipeline p = {{.plan = plan, .run = run, .operand_bytes = bytes_of(&f->a)}, f};
    e->execute(e, &p.base);
}

// ---- Applying the factors to columns that do not depend on each other ----

typedef struct {
    const tile_factors *f;
    tile_target all;
} application;

static int64_t in_turn(int64_t turn, int64_t count, bool backward) {
    return backward ? count - 1 - turn : turn;
}

static void apply_to_slice(const void *argument, range cols) {
    const tile_factors *f = ((const application *)argument)->f;
    tile_target to = ((const application *)argument)->all;
    const int64_t sweeps = f->panels * f->domains.tiles;
    to.c = cols_of_view(to.c, cols);
    for (int64_t sweep = 0; sweep < sweeps; sweep++) {
        const int64_t k = in_turn(sweep, sweeps, to.backward) / f->domains.tiles;
        const int64_t d = in_turn(sweep, sweeps, to.backward) % f->domains.tiles;
        const int64_t steps = steps_of_domain(f, k, d);
        for (int64_t turn = 0; turn < steps; turn++)
            f->method->apply(f, step_at(f, k, d, in_turn(turn, steps, to.backward)), &to);
    }
}

void tiled_apply(executor *e, const tile_factors *f, const matrix *c, bool backward) {
    const application all = {f, {*c, backward, c->cols <= THIN_WIDTH}};
    run_in_slices(
        e, &(sliced_work){apply_to_slice, &all, c->kernels, c->cols, .work = work_on(f, c->cols)});
}
