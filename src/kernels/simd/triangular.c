// The triangular solve and the Cholesky factorization of a tile, left-looking, one register tile
// at a time. Each tile is loaded, updated, solved, stored and packed in one visit, as in BLASFEO
// (Frison, Kouzoupis, Sartor, Zanelli and Diehl).
#include "kernels/simd/simd.h"

enum { MAX_SOLVE_ORDER = 512 };

// One register tile of X in X T^T = alpha B.
typedef struct {
    const matrix *b;
    panels x, t;              // packed X, and T
    const scalar *reciprocal; // of the diagonal of T
    range rows, cols;
    range solved; // the columns of X that are known
    scalar alpha;
} micro_system;

INLINE square square_of(const micro_system *s, int v, int vectors, matrix_part part) {
    int64_t offset = (int64_t)v * LANES;
    range rows = {s->rows.first + offset, v == vectors - 1 ? s->rows.count - offset : LANES};
    return square_at(s->b, rows, s->cols, part);
}

// tile = alpha B(rows, cols) - X(rows, solved) T(cols, solved)^T. `top` is the part of the first
// square that belongs to B.
INLINE void load_residual(register_tile *tile, const micro_system *s, int vectors,
                          matrix_part top) {
    const panels x =
        panels_from((panels){s->x.data, s->x.panel, 1, LANES}, s->rows.first, s->solved.first);
    const panels t = panels_from(s->t, s->cols.first, s->solved.first);
    const lane_offsets t_rows = offsets_for(s->cols.count, t.lane);
    const int64_t depth = s->solved.count;
    clear(tile);
#pragma GCC unroll 2
    for (int64_t l = 0; l < depth; l++)
        add_outer_product(tile, (tile_shape){vectors, LANES, false}, x, t, &t_rows, l,
                          lanes_between(0, LANES));
    UNROLL
    for (int v = 0; v < vectors; v++) {
        vec b[LANES];
        load_square(b, square_of(s, v, vectors, v == 0 ? top : PART_ALL));
        UNROLL
        for (int j = 0; j < LANES; j++)
            tile->x[v][j] = s->alpha * b[j] - tile->x[v][j];
    }
}

INLINE void store_solution(register_tile *tile, const micro_system *s, int vectors,
                           matrix_part top) {
    scalar *packed = panels_from(s->x, s->rows.first, 0).data + s->cols.first * LANES;
    UNROLL
    for (int v = 0; v < vectors; v++) {
        store_packed(packed + v * s->x.panel, tile->x[v], s->cols.count);
        store_square(tile->x[v], square_of(s, v, vectors, v == 0 ? top : PART_ALL));
    }
}

// tile = tile T(cols, cols)^-T: forward for a lower T, backward for an upper one.
INLINE void substitute(register_tile *tile, const micro_system *s, int vectors, bool forward) {
    const panels t = panels_from(s->t, s->cols.first, s->cols.first);
    UNROLL
    for (int step = 0; step < LANES; step++) {
        int j = forward ? step : LANES - 1 - step;
        if (j >= s->cols.count)
            continue;
        UNROLL
        for (int earlier = 0; earlier < step; earlier++) {
            int l = forward ? earlier : LANES - 1 - earlier;
            if (!forward && l >= s->cols.count)
                continue;
            vec entry = vec_splat(t.data[j * t.lane + l * t.step]);
            UNROLL
            for (int v = 0; v < vectors; v++)
                tile->x[v][j] = vec_fnmadd(tile->x[v][l], entry, tile->x[v][j]);
        }
        UNROLL
        for (int v = 0; v < vectors; v++)
            tile->x[v][j] *= s->reciprocal[s->cols.first + j];
    }
}

INLINE void solve_tile(const micro_system *s, int vectors, bool forward) {
    register_tile tile;
    load_residual(&tile, s, vectors, PART_ALL);
    if (forward)
        substitute(&tile, s, vectors, true);
    else
        substitute(&tile, s, vectors, false);
    store_solution(&tile, s, vectors, PART_ALL);
}

INLINE void solve_tile_of_width(micro_system s, int vectors, bool forward) {
    // Whole tiles get code of their own, with no masks and no tests.
    if (s.cols.count == LANES && s.rows.count == (int64_t)vectors * LANES) {
        s.cols.count = LANES;
        s.rows.count = (int64_t)vectors * LANES;
        solve_tile(&s, vectors, forward);
    } else {
        solve_tile(&s, vectors, forward);
    }
}

static __attribute__((noinline)) void micro_solve(const micro_system *s, bool forward) {
    if (s->rows.count > 2 * (int64_t)LANES)
        solve_tile_of_width(*s, 3, forward);
    else if (s->rows.count > LANES)
        solve_tile_of_width(*s, 2, forward);
    else
        solve_tile_of_width(*s, 1, forward);
}

INLINE range next_rows(int64_t first, int64_t end) {
    return (range){first, min64((int64_t)vectors_for(end - first) * LANES, end - first)};
}

static bool invert_diagonal(const triangular_system *s, scalar *reciprocal) {
    const panels t = panels_of(&s->t);
    bool safe = true;
    for (int64_t j = 0; j < s->t.view.rows; j++) {
        scalar pivot = s->unit_diagonal ? 1 : panels_from(t, j, j).data[j % LANES * t.lane];
        safe = safe && has_safe_reciprocal(pivot);
        reciprocal[j] = 1 / pivot;
    }
    return safe;
}

bool KERNEL(solve)(const triangular_system *s) {
    _Alignas(CACHE_LINE) scalar stack[STACK_SCALARS];
    scalar reciprocal[MAX_SOLVE_ORDER];
    const int64_t n = s->t.view.rows;
    const bool forward = s->part == PART_LOWER;
    const bool has_slab = s->x.packed.slab != NULL;
    if (n > (has_slab ? MAX_SOLVE_ORDER : DEPTH) || !invert_diagonal(s, reciprocal))
        return false;

    const panels x = packed_panels(has_slab ? s->x.packed : (packing){(char *)stack, n, 0});
    const int64_t last = (n - 1) / LANES * LANES;
    for (range rows = {0, 0}; rows.first < s->x.view.rows; rows.first += rows.count) {
        rows = next_rows(rows.first, s->x.view.rows);
        matrix strip = submatrix(s->x.view, rows, whole(n));
        micro_system tile = {.b = &strip,
                             .x = panels_from(x, has_slab ? rows.first : 0, 0),
                             .t = panels_of(&s->t),
                             .reciprocal = reciprocal,
                             .rows = whole(rows.count),
                             .alpha = s->alpha};
        for (int64_t step = 0; step <= last; step += LANES) {
            int64_t j = forward ? step : last - step;
            int64_t end = min64(j + LANES, n);
            tile.cols = (range){j, end - j};
            tile.solved = forward ? whole(j) : (range){end, n - end};
            micro_solve(&tile, forward);
        }
    }
    return true;
}

// Factors the top square of the tile and solves the others with it. Returns the number of good
// pivots. The pivots form one chain of square roots and divisions, which bounds the speed of a
// small matrix; so each is computed from scalars, ahead of the vector that holds it.
INLINE int factor_columns(register_tile *tile, int vectors, int64_t cols, scalar *reciprocal) {
    vec *top = tile->x[0];
    scalar pivot = top[0][0];
    UNROLL
    for (int j = 0; j < LANES; j++) {
        if (j >= cols || !(pivot > 0))
            return j;
        scalar root = square_root(pivot);
        scalar inverse = 1 / root;
        reciprocal[j] = inverse;
        UNROLL
        for (int l = j + 1; l < LANES; l++) {
            scalar entry = top[j][l] * inverse;
            if (l == j + 1)
                pivot = fma(-entry, entry, top[l][l]);
            UNROLL
            for (int v = 0; v < vectors; v++)
                tile->x[v][l] =
                    vec_fnmadd(tile->x[v][j] * inverse, vec_splat(entry), tile->x[v][l]);
        }
        UNROLL
        for (int v = 0; v < vectors; v++)
            tile->x[v][j] *= inverse;
        top[j] = vec_select(lanes_between(j + 1, LANES), top[j], vec_splat(root));
    }
    return LANES;
}

INLINE int factor_tile(micro_system s, int vectors, scalar *reciprocal) {
    register_tile tile;
    s.alpha = 1;
    s.t = (panels){s.x.data, s.x.panel, 1, LANES};
    load_residual(&tile, &s, vectors, PART_LOWER);
    int good = factor_columns(&tile, vectors, s.cols.count, reciprocal + s.cols.first);
    store_solution(&tile, &s, vectors, PART_LOWER);
    return good;
}

static __attribute__((noinline)) int micro_factor(const micro_system *s, scalar *reciprocal) {
    if (s->rows.count > 2 * (int64_t)LANES)
        return factor_tile(*s, 3, reciprocal);
    if (s->rows.count > LANES)
        return factor_tile(*s, 2, reciprocal);
    return factor_tile(*s, 1, reciprocal);
}

int64_t KERNEL(factor)(const operand *a) {
    _Alignas(CACHE_LINE) scalar stack[STACK_SCALARS];
    scalar reciprocal[MAX_SOLVE_ORDER];
    const int64_t n = a->view.rows;
    const bool has_slab = a->packed.slab != NULL;
    if (has_slab ? n > MAX_SOLVE_ORDER : ceil_div(n, LANES) * panel_stride(n) > STACK_SCALARS)
        return DECLINED;

    const panels l = packed_panels(has_slab ? a->packed : (packing){(char *)stack, n, 0});
    micro_system tile = {.b = &a->view, .x = l, .t = l, .reciprocal = reciprocal, .alpha = 1};
    for (int64_t j = 0; j < n; j += LANES) {
        tile.cols = (range){j, min64(LANES, n - j)};
        tile.solved = whole(j);
        tile.rows = next_rows(j, n);
        int good = micro_factor(&tile, reciprocal);
        if (good < tile.cols.count)
            return j + good + 1;
        for (int64_t i = j + tile.rows.count; i < n; i += tile.rows.count) {
            tile.rows = next_rows(i, n);
            micro_solve(&tile, true);
        }
    }
    return 0;
}
