// L^-1, L^H L or both, in one pipeline with no barrier between its stages. With Y = L^-T or L^T,
// the result is Y^T or conj(Y) Y^T. L and Y are packed into the two triangles of one square of
// slabs, and are read only there; so the result can overwrite L in any order.
#include "static/routines.h"
#include "static/tiling.h"

typedef struct {
    pipeline base;
    inversion what;
    swept_matrix square;      // has no slabs in a lean plan
    slab_pool diagonal_slabs; // of L
    char *tiles; // a copy of each diagonal tile of L, then a spare tile for each worker
    size_t tile_bytes;
} inverse_pipeline;

// Each is posted once tile row i is packed.
static int64_t l_packed(int64_t i) {
    return 2 * i;
}

static int64_t y_packed(int64_t i) {
    return 2 * i + 1;
}

static operand packed_tiles(const inverse_pipeline *p, int64_t i, range cols) {
    operand block = swept_tiles(&p->square, i, cols);
    block.view.data = NULL;
    return block;
}

// The tiles from `first` to `end` that share a slab with the first.
static range slab_from(const inverse_pipeline *p, int64_t first, int64_t end) {
    return between(first, min64(first - first % p->square.span + p->square.span, end));
}

// A tile of the workspace, shaped like `like`.
static matrix kept_tile(const inverse_pipeline *p, int64_t index, matrix like) {
    return dense_view(p->tiles + (size_t)index * p->tile_bytes, like.rows, like.cols, like.kernels,
                      false);
}

static matrix tile_of_l(const inverse_pipeline *p, int64_t i, int64_t j) {
    return swept_tiles(&p->square, i, single(j)).view;
}

static operand diagonal_of_l(const inverse_pipeline *p, int64_t j) {
    return (operand){kept_tile(p, j, tile_of_l(p, j, j)), slab_at(&p->diagonal_slabs, j)};
}

// C = alpha S(i, depth) S(j, depth)^T, where S is the square. The first is conjugated if A is.
static void multiply_rows(const inverse_pipeline *p, product update, int64_t i, int64_t j,
                          range depth) {
    const bool conjugates = update.a.view.conjugated;
    for (range cols = slab_from(p, depth.first, end_of(depth)); cols.count > 0; update.beta = 1) {
        const range next = slab_from(p, end_of(cols), end_of(depth));
        update.a = packed_tiles(p, i, cols);
        update.a.view.conjugated = conjugates;
        update.b = packed_tiles(p, j, cols);
        update.a.packed.is_upper = cols.first == i;
        update.b.packed.is_upper = cols.first == j;
        update.next_a = next.count > 0 ? slab_of(&p->square, i, next.first)
                                       : slab_of(&p->square, i + 1, depth.first);
        update.next_b = slab_of(&p->square, j, next.count > 0 ? next.first : depth.first);
        tile_multiply(&update, false);
        cols = next;
    }
}

// ---- The stages, each on one tile row ----

static void pack_l(const inverse_pipeline *p, int64_t i) {
    const operand diagonal = diagonal_of_l(p, i);
    const matrix source = tile_of_l(p, i, i);
    source.kernels->fill(&diagonal.view, PART_UPPER, 0, 0);
    source.kernels->copy(&diagonal.view, PART_LOWER, &source);
    if (!p->what.inverts)
        return;
    tile_pack(&diagonal);
    for (range cols = slab_from(p, 0, i); cols.count > 0; cols = slab_from(p, end_of(cols), i)) {
        const operand tiles = swept_tiles(&p->square, i, cols);
        tile_pack(&tiles);
    }
}

static void pack_transpose(const inverse_pipeline *p, int64_t i) {
    pack_l(p, i);
    for (int64_t j = i; j < p->square.cols.tiles; j++)
        tile_pack(&(operand){transpose(j == i ? diagonal_of_l(p, i).view : tile_of_l(p, j, i)),
                             packed_tiles(p, i, single(j)).packed});
}

// A unit diagonal is left as it is.
static void store_inverse(const inverse_pipeline *p, int64_t i, int64_t j, matrix y) {
    const range rows = between(i == j && p->what.unit_diagonal, y.cols);
    const matrix to = rows_of_view(tile_of_l(p, j, i), rows);
    const matrix from = rows_of_view(transpose(y), rows);
    to.kernels->copy(&to, i == j ? PART_LOWER : PART_ALL, &from);
}

// Y(i,j) = (I(i,j) - Y(i,i:j) L(j,i:j)^T) L(j,j)^-T
static void invert_row(const inverse_pipeline *p, worker *w, int64_t i) {
    for (int64_t j = i; j < p->square.cols.tiles; j++) {
        operand y = packed_tiles(p, i, single(j));
        y.view = kept_tile(p, p->square.cols.tiles + w->index, y.view);
        wait_for(w, l_packed(j), 1);
        if (j == i)
            y.view.kernels->fill(&y.view, PART_ALL, 0, 1);
        multiply_rows(p, (product){.c = transpose(y.view), .alpha = -1}, j, i, between(i, j));
        tile_solve(
            &(triangular_system){diagonal_of_l(p, j), y, 1, PART_LOWER, p->what.unit_diagonal},
            false);
        if (!p->what.squares)
            store_inverse(p, i, j, y.view);
    }
}

// A(i,j) = conj(Y(i,i:)) Y(j,i:)^T
static void square_tile(const inverse_pipeline *p, worker *w, int64_t i, int64_t j) {
    wait_for(w, y_packed(i), 1);
    wait_for(w, y_packed(j), 1);
    multiply_rows(p,
                  (product){.a.view.conjugated = true,
                            .c = tile_of_l(p, i, j),
                            .alpha = 1,
                            .part = i == j ? PART_LOWER : PART_ALL},
                  i, j, between(i, p->square.cols.tiles));
}

// Each row costs less than the last, so they are dealt back and forth.
static bool owns_row(const worker *w, int64_t i) {
    const int64_t turn = i % (2 * (int64_t)w->count);
    return turn == w->index || turn == 2 * (int64_t)w->count - 1 - w->index;
}

static int64_t run(const pipeline *base, worker *w) {
    const inverse_pipeline *p = (const inverse_pipeline *)base;
    const int64_t tiles = p->square.slabs.memory ? p->square.rows.tiles : 0;
    for (int64_t i = 0; i < tiles && p->what.inverts; i++)
        if (owns(w, i)) {
            pack_l(p, i);
            post(w, l_packed(i));
        }
    for (int64_t i = 0; i < tiles; i++) {
        if (!owns_row(w, i))
            continue;
        if (p->what.inverts)
            invert_row(p, w, i);
        else
            pack_transpose(p, i);
        post(w, y_packed(i));
    }
    end_panel(w);
    for (int64_t j = 0; j < tiles && p->what.squares; j++)
        for (int64_t i = j; i < tiles && owns_row(w, j); i++)
            square_tile(p, w, i, j);
    return 0;
}

// The steps on diagonal tiles are the slowest, so tiles are small. Their size cuts the sums,
// and cannot follow the thread count.
static void plan(pipeline *base, plan_request request, arena *memory) {
    inverse_pipeline *p = (inverse_pipeline *)base;
    const matrix l = p->square.view;
    const double n = (double)l.rows;
    const int64_t automatic = n <= 170 ? 24 : n <= 500 ? 48 : n <= 1500 ? 72 : 96;
    const axis tiles = uniform_axis(l.rows, request.tile_size ? request.tile_size : automatic);
    base->workers =
        workers_for(request, l.kernels->cost * n * n * n / 6 * (p->what.inverts + p->what.squares),
                    tiles.tiles);
    base->flags = l_packed(tiles.tiles);
    p->square =
        (swept_matrix){l, tiles, tiles, max64(l.kernels->depth / tiles.unit, 1), tiles.tiles, {0}};
    if (request.lean)
        return;
    take_swept_slabs(&p->square, memory);
    p->diagonal_slabs = take_slabs(memory, l.kernels, tiles.tiles, tiles.unit, tiles.unit);
    p->tile_bytes = (size_t)round_up(tiles.unit * tiles.unit * l.kernels->element_size, 64);
    p->tiles = arena_take(memory, (size_t)(tiles.tiles + base->workers) * p->tile_bytes);
}

bool invert_packed(executor *e, const matrix *l, inversion what) {
    inverse_pipeline p = {
        {.plan = plan, .run = run, .operand_bytes = bytes_of(l)}, what, .square = {.view = *l}};
    if (l->kernels->panel_rows > 0)
        e->execute(e, &p.base);
    return p.square.slabs.memory != NULL;
}
