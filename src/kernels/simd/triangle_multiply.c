// X = alpha X T^T, a strip of rows at a time. The strip is packed first, so it can be overwritten
// in any order. Nothing outside the triangle is read or multiplied.
#include "kernels/simd/substitution.h"

// tile += X(:, cols) T(cols, cols)^T
INLINE void add_diagonal(register_tile *tile, const triangular_system *s, panels x, panels t,
                         tile_place at, bool lower) {
    x = panels_from(x, 0, at.cols.first);
    t = panels_from(t, at.cols.first, at.cols.first);
    const bool unit = s->unit_diagonal;
    UNROLL
    for (int l = 0; l < TILE_COLS; l++) {
        UNROLL
        for (int j = 0; j < TILE_COLS; j++) {
            if ((lower ? j < l : j > l) || max64(j, l) >= at.cols.count)
                continue;
            const weights entry = weight(j == l && unit ? 1 : entry_of(t, j, l));
            UNROLL
            for (int v = 0; v < at.vectors; v++)
                tile->x[v][j] =
                    add_weighted(tile->x[v][j], vec_load(x.data + v * x.panel + l * x.step), entry);
        }
    }
}

INLINE void multiply_tile(const triangular_system *s, panels x, tile_place at) {
    const panels t = panels_of(&s->t);
    const bool lower = s->part == PART_LOWER;
    const range others = lower ? whole(at.cols.first) : between(end_of(at.cols), s->x.view.cols);
    const scalar alpha = (scalar)s->alpha;
    const matrix result = s->x.view;
    register_tile tile;
    multiply_panels(&tile, at.vectors, panels_from(x, 0, others.first),
                    panels_from(t, at.cols.first, others.first), at.cols.count, others.count);
    if (lower)
        add_diagonal(&tile, s, x, t, at, true);
    else
        add_diagonal(&tile, s, x, t, at, false);
    UNROLL
    for (int v = 0; v < at.vectors; v++) {
        UNROLL
        for (int j = 0; j < TILE_COLS; j++)
            tile.x[v][j] = vec_scaled(alpha, tile.x[v][j]);
        store_patch(tile.x[v], patch_of(result, at, v));
    }
}

INLINE void multiply_strip(const triangular_system *s, panels x, int vectors, range rows) {
    const int64_t n = s->x.view.cols;
    const bool transposed = s->x.view.transposed;
    const range whole_rows = {rows.first, (int64_t)vectors * LANES};
    int64_t j = 0;
    for (; j + TILE_COLS <= n && rows.count == whole_rows.count; j += TILE_COLS)
        multiply_tile(s, x,
                      (tile_place){vectors, whole_rows, {j, TILE_COLS}, transposed, PART_ALL});
    for (; j < n; j += TILE_COLS)
        multiply_tile(
            s, x, (tile_place){vectors, rows, {j, min64(TILE_COLS, n - j)}, transposed, PART_ALL});
}

static NOINLINE void multiply_by_strips(const triangular_system *s) {
    _Alignas(CACHE_LINE) scalar stack[STACK_SCALARS];
    const matrix *x = &s->x.view;
    const packing slab = {(char *)stack, .depth = x->cols};
    for (range rows = {0, 0}; end_of(rows) < x->rows;) {
        rows = next_rows(end_of(rows), x->rows);
        KERNEL(pack)(&(operand){rows_of_view(*x, rows), slab});
        if (rows.count > 2 * (int64_t)LANES)
            multiply_strip(s, packed_panels(slab), 3, rows);
        else if (rows.count > LANES)
            multiply_strip(s, packed_panels(slab), 2, rows);
        else
            multiply_strip(s, packed_panels(slab), 1, rows);
    }
}

void KERNEL(multiply_triangle)(const triangular_system *s) {
    if (s->x.view.cols > SHORT_ORDER)
        multiply_by_strips(s);
    else
        KERNEL(multiply_short)(s);
}
