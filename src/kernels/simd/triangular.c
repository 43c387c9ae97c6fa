// The triangular solve and the Cholesky factorization of a tile, left-looking, one register tile
// at a time. Each tile is loaded, updated, solved, stored and packed in one visit, as in BLASFEO
// (Frison, Kouzoupis, Sartor, Zanelli and Diehl).
#include "kernels/simd/substitution.h"

enum { MAX_ORDER = 512 };

// tile = alpha B(rows, cols) - X(rows, solved) T(cols, solved)^T
INLINE void load_residual(register_tile *tile, const panel_system *s, panels t, tile_place at,
                          range solved) {
    multiply_panels(tile, at.vectors, panels_from(s->x, at.rows.first, solved.first),
                    panels_from(t, at.cols.first, solved.first), at.cols.count, solved.count);
    UNROLL
    for (int v = 0; v < at.vectors; v++) {
        vec b[TILE_COLS];
        load_patch(b, patch_of(s->b, at, v));
        UNROLL
        for (int j = 0; j < TILE_COLS; j++)
            tile->x[v][j] = add_scaled(-tile->x[v][j], s->alpha, b[j]);
    }
}

INLINE void store_solution(register_tile *tile, const panel_system *s, tile_place at) {
    const panels x = panels_from(known_packed(s->x), at.rows.first, at.cols.first);
    const matrix b = s->b;
    UNROLL
    for (int v = 0; v < at.vectors; v++)
        store_packed(x.data + v * x.panel, tile->x[v], at.cols.count);
    UNROLL
    for (int v = 0; v < at.vectors; v++)
        store_patch(tile->x[v], patch_of(b, at, v));
}

INLINE void solve_tile(const panel_system *s, panels t, tile_place at, bool forward) {
    const int64_t end = at.cols.first + at.cols.count;
    register_tile tile;
    load_residual(&tile, s, t, at, forward ? whole(at.cols.first) : (range){end, s->b.cols - end});
    if (forward)
        substitute(&tile, s, t, at, true);
    else
        substitute(&tile, s, t, at, false);
    store_solution(&tile, s, at);
}

// The common case, with everything constant: a whole tile, forward, T packed.
static NOINLINE void solve_common(const panel_system *s, int64_t i, int64_t j) {
    const range rows = {i, REGISTER_ROWS};
    const range cols = {j, TILE_COLS};
    if (s->b.transposed)
        solve_tile(s, known_packed(s->t), (tile_place){VECTORS, rows, cols, true, PART_ALL}, true);
    else
        solve_tile(s, known_packed(s->t), (tile_place){VECTORS, rows, cols, false, PART_ALL}, true);
}

INLINE void solve_of_height(const panel_system *s, int vectors, range rows, range cols) {
    const range whole_rows = {rows.first, (int64_t)vectors * LANES};
    const range whole_cols = {cols.first, TILE_COLS};
    if (rows.count == whole_rows.count && cols.count == TILE_COLS)
        solve_tile(s, s->t,
                   (tile_place){vectors, whole_rows, whole_cols, s->b.transposed, PART_ALL},
                   s->forward);
    else
        solve_tile(s, s->t, (tile_place){vectors, rows, cols, s->b.transposed, PART_ALL},
                   s->forward);
}

static NOINLINE void solve_general(const panel_system *s, range rows, range cols) {
    if (rows.count > 2 * (int64_t)LANES)
        solve_of_height(s, 3, rows, cols);
    else if (rows.count > LANES)
        solve_of_height(s, 2, rows, cols);
    else
        solve_of_height(s, 1, rows, cols);
}

INLINE void micro_solve(const panel_system *s, range rows, range cols) {
    if (rows.count == REGISTER_ROWS && cols.count == TILE_COLS && s->forward && s->t.lane == 1 &&
        s->t.step == LANES)
        solve_common(s, rows.first, cols.first);
    else
        solve_general(s, rows, cols);
}

static bool invert_diagonal(const triangular_system *s, scalar *reciprocal) {
    const panels t = panels_of(&s->t);
    bool safe = true;
    for (int64_t j = 0; j < s->t.view.rows; j++) {
        const int64_t lane = (int64_t)((uint64_t)j % LANES);
        const scalar pivot = s->unit_diagonal ? 1 : entry_of(panels_from(t, j - lane, j), lane, 0);
        safe &= has_safe_reciprocal(pivot);
        reciprocal[j] = reciprocal_of(pivot);
    }
    return safe;
}

static NOINLINE bool solve_by_tiles(const triangular_system *s) {
    _Alignas(CACHE_LINE) scalar stack[STACK_SCALARS];
    scalar reciprocal[MAX_ORDER];
    const int64_t n = s->t.view.rows;
    const bool has_slab = s->x.packed.slab != NULL;
    if (n > (has_slab ? MAX_ORDER : DEPTH) || !invert_diagonal(s, reciprocal))
        return false;

    const panels x = packed_panels(has_slab ? s->x.packed : (packing){(char *)stack, .depth = n});
    const int64_t last = (n - 1) / TILE_COLS * TILE_COLS;
    for (range rows = {0, 0}; rows.first < s->x.view.rows; rows.first += rows.count) {
        rows = next_rows(rows.first, s->x.view.rows);
        const panel_system strip = {submatrix(s->x.view, rows, whole(n)),
                                    panels_from(x, has_slab ? rows.first : 0, 0),
                                    panels_of(&s->t),
                                    reciprocal,
                                    (scalar)s->alpha,
                                    s->part == PART_LOWER};
        for (int64_t step = 0; step <= last; step += TILE_COLS) {
            int64_t j = strip.forward ? step : last - step;
            micro_solve(&strip, whole(rows.count), (range){j, min64(TILE_COLS, n - j)});
        }
    }
    return true;
}

bool KERNEL(solve)(const triangular_system *s) {
    if (s->t.view.rows > SHORT_ORDER)
        return solve_by_tiles(s);
    const bool is_solved = KERNEL(solve_short)(s);
    if (is_solved && s->x.packed.slab)
        KERNEL(pack)(&s->x);
    return is_solved;
}

// Eliminates column j of a diagonal patch from its later columns, before column j is scaled:
// a(:,l) -= a(:,j) / pivot * conj(a(l,j)). The product is rounded, so that the pivot of an exactly
// singular matrix comes out as zero as often as in the classical form.
INLINE void eliminate(vec top[TILE_COLS], int diagonal, int j, real pivot) {
    const real lift = 1 / REAL_LIMIT(EPSILON);
    vec column = top[j];
    if (__builtin_expect(pivot < REAL_LIMIT(MIN), false)) { // the quotient could overflow
        column *= lift;
        pivot *= lift * lift;
    }
    const vec quotient = column / pivot;
    UNROLL
    for (int l = j + 1; l < TILE_COLS; l++)
        top[l] -= weighted(quotient, weight(conjugate_of(lane_of(column, diagonal + l))));
}

// Factors the top patch of the tile, whose first pivot is in lane `diagonal`, and solves the others
// with it. Returns the number of good pivots. Each pivot waits for the last, which bounds the speed
// of a small matrix; eliminating as in L D L^H takes the square roots off that chain.
INLINE int factor_columns(register_tile *tile, tile_place at, int diagonal, scalar *reciprocals) {
    vec *top = tile->x[0];
    UNROLL
    for (int j = 0; j < TILE_COLS; j++) {
        const real pivot = real_part(lane_of(top[j], diagonal + j));
        if (j >= at.cols.count || !(pivot > 0))
            return j;
        eliminate(top, diagonal, j, pivot);
        const real root = square_root(pivot);
        const real reciprocal = 1 / root;
        reciprocals[j] = reciprocal;
        UNROLL
        for (int v = 0; v < at.vectors; v++)
            tile->x[v][j] *= reciprocal;
        UNROLL
        for (int l = j + 1; l < TILE_COLS; l++) {
            const weights entry = weight(conjugate_of(lane_of(top[j], diagonal + l)));
            UNROLL
            for (int v = 1; v < at.vectors; v++)
                tile->x[v][l] = subtract_weighted(tile->x[v][l], tile->x[v][j], entry);
        }
        top[j] = vec_select(lanes_between(diagonal + j + 1, LANES), top[j], vec_repeat(root));
    }
    return TILE_COLS;
}

INLINE int factor_tile(const panel_system *s, tile_place at) {
    register_tile tile;
    scalar *reciprocals = s->reciprocal + at.cols.first;
    load_residual(&tile, s, conjugated_if(known_packed(s->x), true), at, whole(at.cols.first));
    const int good = lane_of_row(at.cols.first) == 0
                         ? factor_columns(&tile, at, 0, reciprocals)
                         : factor_columns(&tile, at, LANES - TILE_COLS, reciprocals);
    store_solution(&tile, s, at);
    return good;
}

INLINE int factor_of_height(const panel_system *s, int vectors, range rows, int64_t j) {
    const range whole_rows = {rows.first, (int64_t)vectors * LANES};
    const range cols = {j, vectors > 1 ? TILE_COLS : min64(TILE_COLS, end_of(rows) - j)};
    if (rows.count != whole_rows.count)
        return factor_tile(s, (tile_place){vectors, rows, cols, s->b.transposed, PART_LOWER});
    return factor_tile(
        s, (tile_place){vectors, whole_rows, {j, TILE_COLS}, s->b.transposed, PART_LOWER});
}

static NOINLINE int micro_factor(const panel_system *s, range rows, int64_t j) {
    if (rows.count > 2 * (int64_t)LANES)
        return factor_of_height(s, 3, rows, j);
    return rows.count > LANES ? factor_of_height(s, 2, rows, j) : factor_of_height(s, 1, rows, j);
}

// A matrix that comes from memory would stall each tile. So each fetches the one to its right.
INLINE void prefetch_ahead(const matrix *a, range rows, int64_t j) {
    enum { AHEAD = 2 * TILE_COLS };
    const scalar *data = (const scalar *)a->data;
    if (a->rows < 48 || j + AHEAD >= end_of(rows))
        return;
    if (a->transposed) {
        for (int64_t i = rows.first; i < end_of(rows) && j % LINE_SCALARS == 0; i++)
            __builtin_prefetch(data + j + AHEAD + LINE_SCALARS + i * a->ld, 1);
        return;
    }
    UNROLL
    for (int l = AHEAD; l < AHEAD + TILE_COLS; l++) {
        UNROLL
        for (int i = 0; i < REGISTER_ROWS; i += LINE_SCALARS)
            __builtin_prefetch(data + rows.first + i + (j + l) * a->ld, 1);
    }
}

int64_t KERNEL(factor)(const operand *a) {
    _Alignas(CACHE_LINE) scalar stack[STACK_SCALARS];
    scalar reciprocal[MAX_ORDER];
    const int64_t n = a->view.rows;
    const bool has_slab = a->packed.slab != NULL;
    if (has_slab ? n > MAX_ORDER : n > SMALL_ORDER)
        return DECLINED;
    if (n <= TINY_ORDER && !has_slab && KERNEL(factor_tiny)(&a->view))
        return 0;

    const panels l = packed_panels(has_slab ? a->packed : (packing){(char *)stack, .depth = n});
    const panel_system s = {a->view, l, conjugated_if(l, true), reciprocal, 1, true};
    for (int64_t j = 0; j < n; j += TILE_COLS) {
        const range cols = {j, min64(TILE_COLS, n - j)};
        range rows = next_rows(j - lane_of_row(j), n);
        prefetch_ahead(&a->view, rows, j);
        int good = micro_factor(&s, rows, j);
        if (good < cols.count)
            return j + good + 1;
        while (rows.first + rows.count < n) {
            rows = next_rows(rows.first + rows.count, n);
            prefetch_ahead(&a->view, rows, j);
            micro_solve(&s, rows, cols);
        }
    }
    return 0;
}
