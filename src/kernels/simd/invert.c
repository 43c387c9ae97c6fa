// L^-1, L^H L, or both in one visit, for a triangle that fits the stack. With Y = L^-T or L^T
// packed there, the result is Y^T or conj(Y) Y^T. Y is upper, so each strip of its rows starts at
// its diagonal.
#include "kernels/simd/substitution.h"

// Y(rows, cols) = (I - Y(rows, earlier) L(cols, earlier)^T) L(cols, cols)^-T
INLINE void invert_tile(const panel_system *s, tile_place at) {
    const int64_t i = at.rows.first;
    const int64_t j = at.cols.first;
    const panels y = panels_from(known_packed(s->x), i, 0);
    const int64_t diagonal = lane_of_row(j);
    register_tile tile;
    multiply_panels(&tile, at.vectors, panels_from(y, 0, i), panels_from(s->t, j, i), at.cols.count,
                    j - i);
    UNROLL
    for (int v = 0; v < at.vectors; v++) {
        const vec ones = vec_repeat(i + (int64_t)v * LANES == j - diagonal ? (scalar)1 : 0);
        UNROLL
        for (int c = 0; c < TILE_COLS; c++)
            tile.x[v][c] =
                vec_select(lanes_between(diagonal + c, diagonal + c + 1), ones, vec_splat(0)) -
                tile.x[v][c];
    }
    substitute(&tile, s, s->t, at, true);
    UNROLL
    for (int v = 0; v < at.vectors; v++)
        store_packed(panels_from(y, (int64_t)v * LANES, j).data, tile.x[v], at.cols.count);
}

INLINE void invert_strip(const panel_system *s, int vectors, range rows) {
    const int64_t n = s->b.cols;
    int64_t j = rows.first;
    for (; j + TILE_COLS <= n; j += TILE_COLS)
        invert_tile(s, (tile_place){vectors, rows, {j, TILE_COLS}, .top = PART_ALL});
    if (j < n)
        invert_tile(s, (tile_place){vectors, rows, {j, n - j}, .top = PART_ALL});
}

static void pack_inverse(const matrix *l, panels y, bool unit_diagonal) {
    scalar reciprocal[SMALL_ORDER];
    const panel_system s = {*l, y, panels_of(&(operand){.view = *l}), reciprocal, 1, true};
    for (int64_t j = 0; j < l->rows; j++) {
        const scalar pivot = unit_diagonal ? 1 : ((const scalar *)l->data)[j + j * l->ld];
        reciprocal[j] = !IS_COMPLEX || has_safe_reciprocal(pivot) ? reciprocal_of(pivot)
                                                                  : quotient_of(1, pivot);
    }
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

INLINE patch patch_of_upper(const matrix *u, int64_t i, int64_t j) {
    return patch_at(u, (range){i, min64(LANES, u->rows - i)},
                    (range){j, min64(TILE_COLS, u->cols - j)},
                    i == j - lane_of_row(j) ? PART_UPPER : PART_ALL);
}

// With zeros as far to the left as a strip can start.
static void pack_upper(const matrix *u, panels y) {
    for (int64_t i = 0; i < u->rows; i += LANES)
        for (int64_t j = max64(i + LANES - REGISTER_ROWS, 0); j < u->cols; j += TILE_COLS) {
            vec x[TILE_COLS] = {0};
            if (j >= i)
                load_patch(x, patch_of_upper(u, i, j));
            store_packed(panels_from(y, i, j).data, x, u->cols - j);
        }
}

// A unit diagonal gets its own entries back.
static void unpack_upper(const matrix *u, panels y, bool unit_diagonal) {
    for (int64_t j = 0; j < u->cols && unit_diagonal; j++)
        panels_from(y, j - j % LANES, j).data[j % LANES] = ((const scalar *)u->data)[j + j * u->ld];
    for (int64_t i = 0; i < u->rows; i += LANES)
        for (int64_t j = i; j < u->cols; j += TILE_COLS) {
            vec x[TILE_COLS];
            UNROLL
            for (int c = 0; c < TILE_COLS; c++)
                x[c] = vec_load(panels_from(y, i, min64(j + c, u->cols - 1)).data);
            store_patch(x, patch_of_upper(u, i, j));
        }
}

// L(rows, :) = conj(Y(rows, from rows on)) Y(:, from rows on)^T
static void store_square_of(const matrix *l, operand y) {
    for (range rows = {0, 0}; end_of(rows) < l->rows;) {
        rows = next_rows(end_of(rows), l->rows);
        const range depth = between(rows.first, l->cols);
        const operand strip = suboperand(y, rows, depth);
        product p = {conjugate_operand(strip), strip, submatrix(*l, rows, rows), 1,
                     .part = PART_LOWER};
        KERNEL(multiply)(&p);
        p.b = suboperand(y, whole(rows.first), depth);
        p.c = submatrix(*l, rows, whole(rows.first));
        p.part = PART_ALL;
        if (rows.first > 0)
            KERNEL(multiply)(&p);
    }
}

bool KERNEL(invert)(const matrix *l, inversion what) {
    _Alignas(CACHE_LINE) scalar stack[STACK_SCALARS];
    if (l->rows > SMALL_ORDER)
        return false;
    const operand y = {transpose(*l), {(char *)stack, .depth = l->rows}};
    if (what.inverts)
        pack_inverse(l, packed_panels(y.packed), what.unit_diagonal);
    else
        pack_upper(&y.view, packed_panels(y.packed));
    if (what.squares)
        store_square_of(l, y);
    else
        unpack_upper(&y.view, packed_panels(y.packed), what.unit_diagonal);
    return true;
}
