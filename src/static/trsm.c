// X T^T = alpha B, left-looking along each tile row of X. Every side, triangle and transpose is
// this on transposed views. For an upper T the tiles are numbered from the far end, which makes it
// lower.
//
// Tile rows are independent. They go in waves of one a worker, and each wave reuses the slabs of
// the last. A wave with fewer rows than workers is pipelined along its rows, as Cholesky is.
#include "static/routines.h"
#include "static/tiling.h"

typedef struct {
    pipeline base;
    const triangular_system *system;
    swept_matrix x, t;
    bool thin;
} trsm_pipeline;

// Posted once a wave, when tile (i, j) of X is final.
static int64_t solved(const trsm_pipeline *p, int64_t i, int64_t j) {
    return i % p->x.ring * p->x.cols.tiles + j;
}

// Posted when the slab that holds tile (j, k) of T is packed.
static int64_t packed(const trsm_pipeline *p, int64_t j, int64_t k) {
    return p->x.ring * p->x.cols.tiles + slab_index(&p->t, j, k);
}

static void pack_triangle(const trsm_pipeline *p, worker *w) {
    int64_t step = 0;
    for (int64_t j = 0; j < p->t.rows.tiles; j++)
        for (int64_t k = 0; k <= j; k += p->t.span) {
            if (!owns(w, step++))
                continue;
            operand slab = swept_tiles(&p->t, j, (range){k, min64(p->t.span, j + 1 - k)});
            tile_pack(&slab);
            post(w, packed(p, j, k));
        }
}

static bool await_triangle(const trsm_pipeline *p, worker *w, int64_t j, int64_t k) {
    return !p->t.slabs.memory || await(w, packed(p, j, k), 1);
}

static bool solve_tile(const trsm_pipeline *p, worker *w, int64_t i, int64_t j) {
    const int64_t wave = i / p->x.ring;
    triangular_system system = *p->system;
    system.t = swept_tiles(&p->t, j, single(j));
    system.x = swept_tiles(&p->x, i, single(j));

    // The last wave is done with the slabs of this row.
    if (j == 0 && !await(w, solved(p, i, p->x.cols.tiles - 1), wave))
        return false;
    // B(i,j)^T = alpha B(i,j)^T - T(j,0:j) X(i,0:j)^T
    for (int64_t k = 0; k < j; k += p->x.span) {
        range cols = {k, min64(p->x.span, j - k)};
        int64_t next = k + cols.count;
        if (!await(w, solved(p, i, next - 1), wave + 1) || !await_triangle(p, w, j, k))
            return false;
        product update = {.a = swept_tiles(&p->t, j, cols),
                          .b = swept_tiles(&p->x, i, cols),
                          .c = transpose(system.x.view),
                          .alpha = -1,
                          .beta = system.alpha,
                          .next_a = next < j ? slab_of(&p->t, j, next) : slab_of(&p->t, j + 1, 0),
                          .next_b = slab_of(&p->x, i, next < j ? next : 0)};
        tile_multiply(&update, p->thin);
        system.alpha = 1;
    }
    // X(i,j) = B(i,j) T(j,j)^-T
    if (!await_triangle(p, w, j, j))
        return false;
    tile_solve(&system, p->thin);
    post(w, solved(p, i, j));
    return true;
}

static int64_t run(const pipeline *base, worker *w) {
    const trsm_pipeline *p = (const trsm_pipeline *)base;
    if (p->t.slabs.memory)
        pack_triangle(p, w);
    int64_t step = 0;
    for (int64_t first = 0; first < p->x.rows.tiles; first += p->x.ring)
        for (int64_t j = 0; j < p->x.cols.tiles; j++) {
            for (int64_t i = first; i < min64(first + p->x.ring, p->x.rows.tiles); i++)
                if (owns(w, step++) && !solve_tile(p, w, i, j))
                    return 0;
            end_panel(w);
        }
    return 0;
}

// A thin solve is a chain of short steps, bound by memory: it repays a second worker much later.
static double solve_work(const matrix *x) {
    const double m = (double)x->rows;
    const double n = (double)x->cols;
    return x->rows <= THIN_WIDTH ? x->kernels->cost * (m + 2) * n * n / 6
                                 : triangle_cost(x->kernels) * ((m + 2) * n * n + 4 * m * n);
}

// The tile size cuts the sums, so it cannot follow the thread count.
static int64_t automatic_tile_size(const trsm_pipeline *p) {
    const matrix *x = &p->system->x.view;
    if (p->thin || x->kernels->rounds_by_shape)
        return 512;
    return x->cols <= x->kernels->depth ? x->cols : 120;
}

// Tiles that fit the cache, in whole waves if there are rows enough.
static axis automatic_rows(const matrix *x, plan_request request) {
    const kernel_table *kernels = x->kernels;
    if (kernels->rounds_by_shape)
        return axis_by_extent(kernels, x->rows);
    const int workers = workers_for(request, solve_work(x), INT64_MAX);
    return even_axis(x->rows, round_up(ceil_div(x->rows, kernels->block_rows), workers),
                     kernels->register_rows);
}

// A T of one tile is only ever read an entry at a time, which is nearly as fast where it lies.
static bool packing_t_pays(const swept_matrix *x) {
    return x->view.rows >= (x->cols.tiles > 1 ? 48 : 512);
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    trsm_pipeline *p = (trsm_pipeline *)base;
    const matrix x = p->system->x.view;
    const kernel_table *kernels = x.kernels;
    axis cols =
        uniform_axis(x.cols, request.tile_size ? request.tile_size : automatic_tile_size(p));
    cols.reversed = p->system->part == PART_UPPER;
    const int64_t span = max64(kernels->depth / cols.unit, 1);

    const axis rows =
        request.tile_size ? uniform_axis(x.rows, request.tile_size) : automatic_rows(&x, request);
    base->workers = workers_for(request, solve_work(&x), rows.tiles * cols.tiles);

    p->x = (swept_matrix){x, rows, cols, span, min64(base->workers, rows.tiles), {0}};
    p->t = (swept_matrix){p->system->t.view, cols, cols, span, 0, {0}};
    if (!request.lean && !p->thin && cols.tiles > 1)
        take_swept_slabs(&p->x, memory);
    if (!request.lean && !p->thin && (packing_t_pays(&p->x) || request.tile_size))
        take_swept_slabs(&p->t, memory);
    base->flags = packed(p, cols.tiles - 1, cols.tiles - 1) + 1;
}

void static_trsm(executor *e, const triangular_system *s) {
    const matrix *x = &s->x.view;
    const bool thin = x->rows <= THIN_WIDTH;
    if (is_small(e, solve_work(x), max64(x->rows, x->cols))) {
        tile_solve(s, thin);
        return;
    }
    trsm_pipeline p = {
        {.plan = plan, .run = run, .operand_bytes = bytes_of(x) + bytes_of(&s->t.view)},
        .system = s,
        .thin = thin};
    e->execute(e, &p.base);
}
