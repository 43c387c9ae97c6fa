// Left-looking tile Cholesky, after the static pipeline of Kurzak, Ltaief, Dongarra and Badia.
// Tiles are dealt cyclically down the columns, with no barrier between them. Each tile of L is
// packed once, by the kernel that finishes it.
#include "static/routines.h"
#include "static/tiling.h"

typedef struct {
    pipeline base;
    swept_matrix l;
} potrf_pipeline;

// Posted once tile (i, j) of L is final, as the tiles to its left then are.
static int64_t finished(int64_t i, int64_t j) {
    return i * (i + 1) / 2 + j;
}

// A(i,j) -= L(i,0:j) L(j,0:j)^H, a slab at a time, as the columns finish.
static bool apply_earlier_columns(const swept_matrix *l, worker *w, int64_t i, int64_t j) {
    for (int64_t k = 0; k < j; k += l->span) {
        range cols = {k, min64(l->span, j - k)};
        int64_t next = k + cols.count;
        if (!await(w, finished(i, next - 1), 1) || !await(w, finished(j, next - 1), 1))
            return false;
        product update = {.a = swept_tiles(l, i, cols),
                          .b = conjugate_operand(swept_tiles(l, j, cols)),
                          .c = swept_tiles(l, i, single(j)).view,
                          .alpha = -1,
                          .beta = 1,
                          .part = i == j ? PART_LOWER : PART_ALL,
                          .next_a = next < j ? slab_of(l, i, next) : slab_of(l, i + 1, 0),
                          .next_b = slab_of(l, j, next < j ? next : 0)};
        tile_multiply(&update, false);
    }
    return true;
}

static int64_t run(const pipeline *base, worker *w) {
    const swept_matrix *l = &((const potrf_pipeline *)base)->l;
    int64_t dealt = 0;
    for (int64_t j = 0; j < l->cols.tiles; j++) {
        const operand diagonal = swept_tiles(l, j, single(j));
        const range own = deal_run(w, &dealt, (range){j, l->rows.tiles - j});
        for (int64_t i = own.first; i < own.first + own.count; i++) {
            if (!apply_earlier_columns(l, w, i, j))
                return 0;
            if (i == j) {
                // A(j,j) = L(j,j) L(j,j)^H
                int64_t info = tile_factor(&diagonal);
                if (info != 0)
                    return start_of(&l->cols, j) + info;
            } else {
                // L(i,j) = A(i,j) L(j,j)^-H
                if (!await(w, finished(j, j), 1))
                    return 0;
                operand below = swept_tiles(l, i, single(j));
                tile_solve(
                    &(triangular_system){conjugate_operand(diagonal), below, 1, PART_LOWER, false},
                    false);
            }
            post(w, finished(i, j));
        }
        end_panel(w);
    }
    return 0;
}

// The tile size cuts the sums, so it cannot follow the thread count. From n = 4000 it gives the 55
// tiles a side that keep 64 workers within a tenth of their bound, and it is a multiple of every
// register tile. Kernels that do not pack do so inside each call, and need larger tiles to pay for
// it.
static int64_t automatic_tile_size(const matrix *a) {
    const int64_t n = a->rows;
    if (n <= (a->kernels->cost < 1 ? 360 : a->kernels->cost > 2 ? 112 : 168))
        return n;
    static const int64_t sizes[][2] = {
        {500, 48},  {1800, 96},   {3799, 120},     {5499, 72},
        {6999, 96}, {13999, 120}, {INT64_MAX, 240}}; // up to an order
    int row = 0;
    while (n > sizes[row][0])
        row++;
    const int64_t size = sizes[row][1];
    return a->kernels->panel_rows > 0 ? size : 2 * size;
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    swept_matrix *l = &((potrf_pipeline *)base)->l;
    const int64_t n = l->view.rows;
    const axis tiles =
        uniform_axis(n, request.tile_size ? request.tile_size : automatic_tile_size(&l->view));
    const int64_t span = max64(l->view.kernels->depth / tiles.unit, 1);
    *l = (swept_matrix){.view = l->view, .rows = tiles, .cols = tiles, .span = span};
    if (!request.lean)
        take_swept_slabs(l, memory);
    base->flags = finished(tiles.tiles, 0);
    base->workers = workers_for(
        request, l->view.kernels->cost * (double)n * (double)n * (double)n / 3, base->flags);
}

int64_t static_potrf(executor *e, const matrix *a) {
    if (a->rows <= a->kernels->small_order && is_small(e, 0, a->rows)) {
        const operand whole_matrix = in_place(*a);
        return tile_factor(&whole_matrix);
    }
    potrf_pipeline p = {{.plan = plan, .run = run, .operand_bytes = bytes_of(a)}, {.view = *a}};
    return e->execute(e, &p.base);
}
