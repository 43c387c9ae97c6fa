// LU of a matrix that is a few vectors wide, right-looking, by rows. One pass down the rows updates
// them and finds the next pivot.
#include "kernels/simd/by_rows.h"

enum { MOST_VECTORS = 6, MOST_ROWS = 64 };

// Takes row j, times the entries of column j, from the rows below it. `rows` starts at the vector
// that holds column j, and `vectors` is always a constant. Returns the row of the next pivot.
INLINE int64_t update_below(panels rows, int vectors, int64_t j, int64_t m, scalar reciprocal) {
    const int64_t lane = (int64_t)((uint64_t)j % LANES);
    const int64_t next = lane + 1 < LANES ? lane + 1 : vectors > 1 ? rows.panel : 0;
    const lane_mask own = lanes_between(lane, lane + 1);
    const lane_mask later = lanes_between(lane + 1, LANES);
    const scalar next_u = in_row(rows, j, 0)[next];
    pivot_candidate best = {-1, j + 1};
    vec u[MOST_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++)
        u[v] = vec_load(in_row(rows, j, v));
    for (int64_t i = j + 1; i < m; i++) {
        scalar *row = in_row(rows, i, 0);
        const scalar l = times(row[lane], reciprocal);
        const vec first = vec_load(row);
        consider_pivot(&best, multiply_add(-next_u, l, row[next]), i);
        vec_store(row, vec_select(later, subtract_weighted(first, u[0], weight(l)),
                                  vec_select(own, vec_repeat(l), first)));
        UNROLL
        for (int v = 1; v < vectors; v++)
            vec_store(row + v * rows.panel,
                      subtract_weighted(vec_load(row + v * rows.panel), u[v], weight(l)));
    }
    return best.row;
}

INLINE int64_t update_of_width(panels rows, int64_t vectors, int64_t j, int64_t m,
                               scalar reciprocal) {
    switch (vectors) {
    case 1:
        return update_below(rows, 1, j, m, reciprocal);
    case 2:
        return update_below(rows, 2, j, m, reciprocal);
    case 3:
        return update_below(rows, 3, j, m, reciprocal);
    case 4:
        return update_below(rows, 4, j, m, reciprocal);
    case 5:
        return update_below(rows, 5, j, m, reciprocal);
    default:
        return update_below(rows, MOST_VECTORS, j, m, reciprocal);
    }
}

bool KERNEL(eliminate_small)(const matrix *a, pivot_list pivots) {
    _Alignas(CACHE_LINE) scalar stack[MOST_VECTORS * (MOST_ROWS * LANES + LINE_SCALARS)];
    const int64_t m = a->rows;
    const int64_t vectors = ceil_div(a->cols, LANES);
    if (m <= TINY_ORDER && m == a->cols)
        return KERNEL(eliminate_tiny)(a, pivots);
    // A tall, narrow matrix fills its vectors better by columns.
    if (m > MOST_ROWS || vectors > MOST_VECTORS || (a->cols <= NARROW && m > 2 * a->cols + LANES))
        return false;
    const packing slab = {(char *)stack, .depth = m};
    const panels rows = pack_rows(a, slab);
    pivot_candidate first = {-1, 0};
    for (int64_t i = 0; i < m; i++)
        consider_pivot(&first, *in_row(rows, i, 0), i);
    for (int64_t j = 0, row = first.row; j < pivots.count; j++) {
        const int64_t own = (int64_t)((uint64_t)j / LANES);
        const scalar pivot = in_row(rows, row, own)[j - own * LANES];
        if (pivot == 0 || !has_safe_reciprocal(pivot))
            return false;
        pivots.rows[j] = pivots.base + row;
        for (int64_t v = 0; v < vectors; v++) {
            const vec kept = vec_load(in_row(rows, j, v));
            vec_store(in_row(rows, j, v), vec_load(in_row(rows, row, v)));
            vec_store(in_row(rows, row, v), kept);
        }
        row = update_of_width(panels_from(rows, own * LANES, 0), vectors - own, j, m,
                              reciprocal_of(pivot));
    }
    KERNEL(unpack)(&(operand){transpose(*a), slab});
    return true;
}
