// The triangular solve and the Cholesky factorization of a tile, left-looking, one register tile
// at a time. Each tile is loaded, updated, solved, stored and packed in one visit, as in BLASFEO
// (Frison, Kouzoupis, Sartor, Zanelli and Diehl).
#include "kernels/simd/substitution.h"

enum { MAX_ORDER = 512 };

// tile = alpha B(rows, cols) - X(rows, solved) T(cols, solved)^T
INLINE void load_residual(register_tile *tile, const panel_system *s, panels t, tile_place at,
                          range solved) {
    const lane_offsets t_rows = offsets_for(at.cols.count, t.lane);
    clear(tile);
    add_product(tile, (tile_shape){at.vectors, LANES, false},
                panels_from(known_packed(s->x), at.rows.first, solved.first),
                panels_from(t, at.cols.first, solved.first), &t_rows, solved.count,
                lanes_between(0, LANES));
    UNROLL
    for (int v = 0; v < at.vectors; v++) {
        vec b[LANES];
        load_square(b, square_of(s->b, at, v));
        UNROLL
        for (int j = 0; j < LANES; j++)
            tile->x[v][j] = vec_fmsub(vec_splat(s->alpha), b[j], tile->x[v][j]);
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
        store_square(tile->x[v], square_of(b, at, v));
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
    const range cols = {j, LANES};
    if (s->b.transposed)
        solve_tile(s, known_packed(s->t), (tile_place){VECTORS, rows, cols, true, PART_ALL}, true);
    else
        solve_tile(s, known_packed(s->t), (tile_place){VECTORS, rows, cols, false, PART_ALL}, true);
}

INLINE void solve_of_height(const panel_system *s, int vectors, range rows, range cols) {
    const range whole_rows = {rows.first, (int64_t)vectors * LANES};
    const range whole_cols = {cols.first, LANES};
    if (rows.count == whole_rows.count && cols.count == LANES)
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
    if (rows.count == REGISTER_ROWS && cols.count == LANES && s->forward && s->t.lane == 1 &&
        s->t.step == LANES)
        solve_common(s, rows.first, cols.first);
    else
        solve_general(s, rows, cols);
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
    scalar reciprocal[MAX_ORDER];
    const int64_t n = s->t.view.rows;
    const bool has_slab = s->x.packed.slab != NULL;
    if (n > (has_slab ? MAX_ORDER : DEPTH) || !invert_diagonal(s, reciprocal))
        return false;

    const panels x = packed_panels(has_slab ? s->x.packed : (packing){(char *)stack, .depth = n});
    const int64_t last = (n - 1) / LANES * LANES;
    for (range rows = {0, 0}; rows.first < s->x.view.rows; rows.first += rows.count) {
        rows = next_rows(rows.first, s->x.view.rows);
        const panel_system strip = {submatrix(s->x.view, rows, whole(n)),
                                    panels_from(x, has_slab ? rows.first : 0, 0),
                                    panels_of(&s->t),
                                    reciprocal,
                                    s->alpha,
                                    s->part == PART_LOWER};
        for (int64_t step = 0; step <= last; step += LANES) {
            int64_t j = strip.forward ? step : last - step;
            micro_solve(&strip, whole(rows.count), (range){j, min64(LANES, n - j)});
        }
    }
    return true;
}

// Eliminates column j of a diagonal square from its later columns, before column j is scaled:
// a(:,l) -= a(:,j) / pivot * a(l,j). The product is rounded, so that the pivot of an exactly
// singular matrix comes out as zero as often as in the classical form.
INLINE void eliminate(vec top[LANES], int j, scalar pivot) {
    vec column = top[j];
    if (__builtin_expect(pivot < DBL_MIN, false)) { // the quotient could overflow
        column *= 0x1p100;
        pivot *= 0x1p200;
    }
    const vec quotient = column / pivot;
    UNROLL
    for (int l = j + 1; l < LANES; l++)
        top[l] -= quotient * column[l];
}

// Factors the top square of the tile and solves the others with it. Returns the number of good
// pivots. Each pivot waits for the last, which bounds the speed of a small matrix; eliminating as
// in L D L^T takes the square roots off that chain.
INLINE int factor_columns(register_tile *tile, tile_place at, scalar *reciprocal) {
    vec *top = tile->x[0];
    UNROLL
    for (int j = 0; j < LANES; j++) {
        const scalar pivot = top[j][j];
        if (j >= at.cols.count || !(pivot > 0))
            return j;
        eliminate(top, j, pivot);
        const scalar root = square_root(pivot);
        reciprocal[j] = 1 / root;
        UNROLL
        for (int v = 0; v < at.vectors; v++)
            tile->x[v][j] *= reciprocal[j];
        UNROLL
        for (int l = j + 1; l < LANES; l++) {
            UNROLL
            for (int v = 1; v < at.vectors; v++)
                tile->x[v][l] = vec_fnmadd(tile->x[v][j], vec_splat(top[j][l]), tile->x[v][l]);
        }
        top[j] = vec_select(lanes_between(j + 1, LANES), top[j], vec_splat(root));
    }
    return LANES;
}

INLINE int factor_tile(const panel_system *s, tile_place at) {
    register_tile tile;
    load_residual(&tile, s, known_packed(s->x), at, whole(at.cols.first));
    int good = factor_columns(&tile, at, s->reciprocal + at.cols.first);
    store_solution(&tile, s, at);
    return good;
}

INLINE int factor_of_height(const panel_system *s, int vectors, range rows) {
    const range whole_rows = {rows.first, (int64_t)vectors * LANES};
    const range cols = {rows.first, vectors > 1 ? LANES : rows.count};
    if (rows.count != whole_rows.count)
        return factor_tile(s, (tile_place){vectors, rows, cols, s->b.transposed, PART_LOWER});
    return factor_tile(
        s, (tile_place){vectors, whole_rows, {rows.first, LANES}, s->b.transposed, PART_LOWER});
}

static NOINLINE int micro_factor(const panel_system *s, range rows) {
    if (rows.count > 2 * (int64_t)LANES)
        return factor_of_height(s, 3, rows);
    return rows.count > LANES ? factor_of_height(s, 2, rows) : factor_of_height(s, 1, rows);
}

int64_t KERNEL(factor)(const operand *a) {
    _Alignas(CACHE_LINE) scalar stack[STACK_SCALARS];
    scalar reciprocal[MAX_ORDER];
    const int64_t n = a->view.rows;
    const bool has_slab = a->packed.slab != NULL;
    if (has_slab ? n > MAX_ORDER : ceil_div(n, LANES) * panel_stride(n) > STACK_SCALARS)
        return DECLINED;

    const panels l = packed_panels(has_slab ? a->packed : (packing){(char *)stack, .depth = n});
    const panel_system s = {a->view, l, l, reciprocal, 1, true};
    for (int64_t j = 0; j < n; j += LANES) {
        const range cols = {j, min64(LANES, n - j)};
        range rows = next_rows(j, n);
        int good = micro_factor(&s, rows);
        if (good < cols.count)
            return j + good + 1;
        while (rows.first + rows.count < n) {
            rows = next_rows(rows.first + rows.count, n);
            micro_solve(&s, rows, cols);
        }
    }
    return 0;
}
