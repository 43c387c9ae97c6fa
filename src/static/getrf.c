// Right-looking LU with partial pivoting. Block columns are dealt cyclically to crews of workers.
// The crew of the next panel updates and factors it before its other columns: that is the
// look-ahead. Each panel is packed once, into a ring.
#include "static/lu_panel.h"
#include "static/routines.h"

enum { RING = 3 };

typedef struct {
    pipeline base;
    matrix a;
    pivot_list pivots;
    axis cols;
    int64_t panels;
    int crews;
    slab_pool l11_slabs, l21_slabs, u_slabs;
} lu_pipeline;

// Flag i counts the rounds that worker i has finished, and flag workers + i its meetings.
static int64_t factored(const lu_pipeline *p, int64_t k) {
    return 2 * (int64_t)p->base.workers + k;
}

// Block column j, from the diagonal of panel k down.
static matrix block_at(const lu_pipeline *p, int64_t k, int64_t j) {
    return submatrix(p->a, between(start_of(&p->cols, k), p->a.rows),
                     indices_of(&p->cols, single(j)));
}

static lu_panel panel_at(const lu_pipeline *p, int64_t k) {
    const matrix block = block_at(p, k, k);
    const range own = common(indices_of(&p->cols, single(k)), whole(p->pivots.count));
    lu_panel panel = panel_in_place(&block, pivots_of(p->pivots, own));
    panel.l11.packed = slab_at(&p->l11_slabs, k % RING);
    panel.l21.packed = slab_at(&p->l21_slabs, k % RING);
    return panel;
}

static void factor_and_pack(const lu_pipeline *p, crew *c, int64_t k) {
    const matrix block = block_at(p, k, k);
    const lu_panel panel = panel_at(p, k);
    factor_panel(c, &block, panel.pivots);
    if (k + 1 < p->cols.tiles) {
        const range rows = share_of_crew(c, block.kernels, panel.l21.view.rows);
        const operand own = suboperand(panel.l21, rows, whole(panel.pivots.count));
        wait_for_rounds(c->worker, k + 1 - RING);
        if (c->member == 0)
            tile_pack(&panel.l11);
        if (rows.count > 0)
            tile_pack(&own);
        meet(c);
    }
    if (c->member == 0)
        post(c->worker, factored(p, k));
}

// Each panel gets the swaps of the later ones in one visit, once nobody reads it.
static void swap_earlier_columns(const lu_pipeline *p, worker *w) {
    wait_for_rounds(w, p->panels);
    for (int64_t j = w->index; j + 1 < p->panels; j += w->count) {
        const matrix below = block_at(p, j + 1, j);
        const range later = between(start_of(&p->cols, j + 1), p->pivots.count);
        below.kernels->swap_rows(&below, pivots_of(p->pivots, later), false);
    }
}

static int64_t run(const pipeline *base, worker *w) {
    const lu_pipeline *p = (const lu_pipeline *)base;
    const int size = w->count / p->crews;
    const int own = w->index / size;
    crew c = {w, w->index % size, size, w->count + own * size, 0};
    if (own == 0)
        factor_and_pack(p, &c, 0);
    for (int64_t k = 0; k < p->panels; k++) {
        const lu_panel panel = panel_at(p, k);
        wait_for(w, factored(p, k), 1);
        for (int64_t j = k + 1; j < p->cols.tiles; j++) {
            if (j % p->crews != own)
                continue;
            const matrix columns = block_at(p, k, j);
            apply_panel(&c, &panel, &columns, slab_at(&p->u_slabs, own));
            if (j == k + 1 && j < p->panels)
                factor_and_pack(p, &c, j);
        }
        post(w, w->index);
        end_panel(w);
    }
    swap_earlier_columns(p, w);
    return 0;
}

static double lu_work(const matrix *a) {
    const double least = (double)min64(a->rows, a->cols);
    return a->kernels->cost * least * (least + 8) * ((double)max64(a->rows, a->cols) - least / 3);
}

// The width cuts the sums, so it cannot follow the thread count. A long matrix is out of the cache,
// and wide panels pass over it less often.
static int64_t automatic_width(const matrix *a) {
    const int64_t n = max64(a->rows, a->cols);
    const int64_t width = n <= 400    ? 24
                          : n <= 650  ? 48
                          : n <= 1200 ? 72
                          : n <= 2500 ? 96
                          : n <= 5000 ? 144
                                      : 240;
    return a->kernels->panel_rows > 0 ? width : 2 * width;
}

// A crew should have a few columns, or it would idle while the others factor theirs. But its
// members pass rows between their caches, so each needs many; and kernels that round by shape
// cannot share out rows at all.
static void form_crews(lu_pipeline *p, plan_request request) {
    enum { LEAST_COLUMNS = 3, LEAST_ROWS = 480 };
    // Handing a panel over takes as long in single precision as in double.
    const double work = lu_work(&p->a) / (p->a.kernels->cost < 1 ? 4 : 3);
    const int workers = workers_for(request, work, INT64_MAX);
    const int64_t largest = p->a.kernels->rounds_by_shape
                                ? 1
                                : p->a.rows / (request.tile_size ? request.tile_size : LEAST_ROWS);
    int size = 1;
    while (size < min64(largest, workers) &&
           (workers % size != 0 || LEAST_COLUMNS * (int64_t)(workers / size) > p->cols.tiles))
        size++;
    p->crews = (int)min64(workers / size, p->cols.tiles);
    p->base.workers = p->crews * size;
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    lu_pipeline *p = (lu_pipeline *)base;
    const kernel_table *kernels = p->a.kernels;
    p->cols =
        uniform_axis(p->a.cols, request.tile_size ? request.tile_size : automatic_width(&p->a));
    p->panels = ceil_div(p->pivots.count, p->cols.unit);
    form_crews(p, request);
    base->flags = factored(p, p->panels);

    const int64_t slots = request.lean ? 0 : min64(RING, min64(p->panels, p->cols.tiles - 1));
    const int64_t depth = min64(p->cols.unit, p->a.rows);
    p->l11_slabs = p->l21_slabs = p->u_slabs = (slab_pool){0};
    if (slots > 0) {
        p->l11_slabs = take_slabs(memory, kernels, slots, depth, depth);
        p->l21_slabs = take_slabs(memory, kernels, slots, p->a.rows - depth, depth);
        p->u_slabs = take_slabs(memory, kernels, p->crews, p->cols.unit, depth);
    }
}

// ---- Around the pipeline ----

typedef struct {
    const matrix *a;
    pivot_list pivots;
    bool backward;
} row_swaps;

static void swap_in_slice(const void *argument, range cols) {
    const row_swaps *s = argument;
    const matrix slice = cols_of_view(*s->a, cols);
    slice.kernels->swap_rows(&slice, s->pivots, s->backward);
}

void static_swap_rows(executor *e, const matrix *a, pivot_list pivots, bool backward) {
    const double work = 32 * (double)pivots.count * (double)a->cols;
    run_in_slices(e, &(sliced_work){swap_in_slice, &(row_swaps){a, pivots, backward}, a->kernels,
                                    a->cols, .work = work});
}

// Halving makes the updates deep enough to emulate.
static void factor_by_halves(executor *e, const matrix *a, pivot_list pivots, int64_t half) {
    const quadrants q = quadrants_of(*a, half);
    const matrix left = cols_of_view(*a, whole(half));
    const matrix right = cols_of_view(*a, between(half, a->cols));
    const pivot_list earlier = pivots_of(pivots, whole(half));
    const pivot_list later = pivots_of(pivots, between(half, pivots.count));
    const operand u12 = in_place(transpose(q.a12));
    static_getrf(e, &left, earlier);
    // U12 = L11^-1 (P A)12
    static_swap_rows(e, &right, earlier, false);
    emulated_trsm(e, &(triangular_system){in_place(q.a11), u12, 1, PART_LOWER, true});
    // A22 = (P A)22 - L21 U12
    emulated_multiply(e, &(product){in_place(q.a21), u12, q.a22, -1, 1, .part = PART_ALL});
    static_getrf(e, &q.a22, later);
    static_swap_rows(e, &q.a21, later, false);
}

void static_getrf(executor *e, const matrix *a, pivot_list pivots) {
    const int64_t half = first_half(pivots.count);
    if (!e->tile_size && a->kernels->eliminate_small && a->kernels->eliminate_small(a, pivots))
        return;
    if (is_small(e, lu_work(a) / 2, max64(a->rows, a->cols)))
        factor_panel(&(crew){.size = 1}, a, pivots);
    else if (emulation_pays(e, a->kernels, a->rows - half, a->cols - half, half))
        factor_by_halves(e, a, pivots, half);
    else
        e->execute(e, &(lu_pipeline){{.plan = plan, .run = run, .operand_bytes = bytes_of(a)},
                                     *a,
                                     .pivots = pivots}
                           .base);
}
