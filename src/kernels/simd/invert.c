// L^-1, L^T L, or both in one visit, for a triangle that fits the stack. With Y = L^-T or L^T
// packed there, the result is Y^T or Y Y^T. Y is upper, so each strip of its rows starts at its
// diagonal.
#include "kernels/simd/substitution.h"

// Y(rows, cols) = (I - Y(rows, earlier) L(cols, earlier)^T) L(cols, cols)^-T
INLINE void invert_tile(const panel_system *s, tile_place at) {
    const int64_t i = at.rows.first;
    const int64_t j = at.cols.first;
    const lane_offsets l_rows = offsets_for(at.cols.count, s->t.lane);
    const panels y = panels_from(known_packed(s->x), i, 0);
    register_tile tile;
    clear(&tile);
    add_product(&tile, (tile_shape){at.vectors, LANES, false}, panels_from(y, 0, i),
                panels_from(s->t, j, i), &l_rows, j - i, lanes_between(0, LANES));
    UNROLL
    for (int v = 0; v < at.vectors; v++) {
        const vec ones = vec_splat(i + (int64_t)v * LANES == j);
        UNROLL
        for (int c = 0; c < LANES; c++)
            tile.x[v][c] = vec_select(lanes_between(c, c + 1), ones, vec_splat(0)) - tile.x[v][c];
    }
    substitute(&tile, s, s->t, at, true);
    UNROLL
    for (int v = 0; v < at.vectors; v++)
        store_packed(panels_from(y, (int64_t)v * LANES, j).data, tile.x[v], at.cols.count);
}

INLINE void invert_strip(const panel_system *s, int vectors, range rows) {
    const int64_t n = s->b.cols;
    int64_t j = rows.first;
    for (; j + LANES <= n; j += LANES)
        invert_tile(s, (tile_place){vectors, rows, {j, LANES}, .top = PART_ALL});
    if (j < n)
        invert_tile(s, (tile_place){vectors, rows, {j, n - j}, .top = PART_ALL});
}

static void pack_inverse(const matrix *l, panels y, bool unit_diagonal, scalar *reciprocal) {
    const panel_system s = {*l, y, panels_of(&(operand){.view = *l}), reciprocal, 1, true};
    for (int64_t j = 0; j < l->rows; j++)
        reciprocal[j] = unit_diagonal ? 1 : 1 / ((const scalar *)l->data)[j + j * l->ld];
    for (range rows = {0, 0}; end_of(rows) < l->rows;) {
        rows = next_rows(end_of(rows), l->rows);
        if (rows.count > 2 * (int64_t)LANES)
            invert_strip(&s, 3, rows);
        else if (rows.count > LANES)
            invert_strip(&s, 2, rows);
        else
            invert_strip(&s, 1, rows);
    }
}

INLINE square square_of_upper(const matrix *u, int64_t i, int64_t j) {
    return square_at(u, (range){i, min64(LANES, u->rows - i)},
                     (range){j, min64(LANES, u->cols - j)}, i == j ? PART_UPPER : PART_ALL);
}

// With zeros as far to the left as a strip can start.
static void pack_upper(const matrix *u, panels y) {
    for (int64_t i = 0; i < u->rows; i += LANES)
        for (int64_t j = max64(i + LANES - REGISTER_ROWS, 0); j < u->cols; j += LANES) {
            vec x[LANES] = {0};
            if (j >= i)
                load_square(x, square_of_upper(u, i, j));
            store_packed(panels_from(y, i, j).data, x, u->cols - j);
        }
}

// A unit diagonal gets its own entries back.
static void unpack_upper(const matrix *u, panels y, bool unit_diagonal) {
    for (int64_t j = 0; j < u->cols && unit_diagonal; j++)
        panels_from(y, j, j).data[j % LANES] = ((const scalar *)u->data)[j + j * u->ld];
    for (int64_t i = 0; i < u->rows; i += LANES)
        for (int64_t j = i; j < u->cols; j += LANES) {
            vec x[LANES];
            UNROLL
            for (int c = 0; c < LANES; c++)
                x[c] = vec_load(panels_from(y, i, min64(j + c, u->cols - 1)).data);
            store_square(x, square_of_upper(u, i, j));
        }
}

// L(rows, :) = Y(rows, from rows on) Y(:, from rows on)^T
static void store_square_of(const matrix *l, operand y) {
    for (range rows = {0, 0}; end_of(rows) < l->rows;) {
        rows = next_rows(end_of(rows), l->rows);
        const range depth = between(rows.first, l->cols);
        const operand strip = suboperand(y, rows, depth);
        KERNEL(multiply)
        (&(product){strip, strip, submatrix(*l, rows, rows), 1, .part = PART_LOWER});
        if (rows.first > 0)
            KERNEL(multiply)
        (&(product){strip, suboperand(y, whole(rows.first), depth),
                    submatrix(*l, rows, whole(rows.first)), 1, .part = PART_ALL});
    }
}

bool KERNEL(invert)(const matrix *l, inversion what) {
    enum { MAX_ORDER = 80 };
    _Alignas(CACHE_LINE) scalar stack[MAX_ORDER * (MAX_ORDER + LINE_SCALARS / LANES)];
    _Static_assert(sizeof stack <= STACK_SCALARS * sizeof(scalar), "too much stack");
    scalar reciprocal[MAX_ORDER];
    if (l->rows > MAX_ORDER)
        return false;
    const operand y = {transpose(*l), {(char *)stack, .depth = l->rows}};
    if (what.inverts)
        pack_inverse(l, packed_panels(y.packed), what.unit_diagonal, reciprocal);
    else
        pack_upper(&y.view, packed_panels(y.packed));
    if (what.squares)
        store_square_of(l, y);
    else
        unpack_upper(&y.view, packed_panels(y.packed), what.unit_diagonal);
    return true;
}
