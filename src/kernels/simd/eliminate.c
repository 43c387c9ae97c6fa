// LU of a narrow panel, left-looking. One pass a column scales the last one, updates this one and
// finds its pivot.
#include "kernels/simd/narrow.h"

typedef struct {
    weights u[NARROW], reciprocal;
    vec_bits largest; // the bits of sizes are ordered as the sizes are, with NaN on top
    vec_bits rows, lanes;
    scalar *a;
    int64_t ld;
    int j; // always a constant
} column_pass;

INLINE vec scale_last_column(const column_pass *p, row_vector at) {
    return scale_rows(p->a + (p->j - 1) * p->ld, at, p->reciprocal);
}

INLINE void scale_step(void *pass, row_vector at) {
    scale_last_column(pass, at);
}

INLINE void eliminate_step(void *pass, row_vector at) {
    column_pass *p = pass;
    scalar *column = p->a + at.row + p->j * p->ld;
    const vec before = vec_load(column);
    vec x = before;
    UNROLL
    for (int l = 0; l < p->j - 1; l++)
        x = subtract_weighted(x, vec_load(p->a + at.row + l * p->ld), p->u[l]);
    if (p->j > 0) {
        x = subtract_weighted(x, scale_last_column(p, at), p->u[p->j - 1]);
        vec_store(column, in_lanes(at, x, before));
    }
    x = vec_abs(in_lanes(at, x, vec_splat(0)));
    const vec_bits size = (vec_bits)(IS_COMPLEX ? x + vec_swap_parts(x) : x);
    const vec_bits is_larger = size > p->largest;
    p->largest ^= (p->largest ^ size) & is_larger;
    p->rows ^= (p->rows ^ (p->lanes + (real_bits)at.row)) & is_larger;
}

// The first row with the largest entry. A branch here could not be predicted.
INLINE int64_t pivot_row(const column_pass *p) {
    int64_t largest = 0;
    int64_t row = INT64_MAX;
    UNROLL
    for (int lane = 0; lane < REAL_LANES; lane += PARTS)
        largest = max64(largest, p->largest[lane]);
    const vec_bits rows = p->rows | ((p->largest != (real_bits)largest) & REAL_BITS_MAX);
    UNROLL
    for (int lane = 0; lane < REAL_LANES; lane += PARTS)
        row = min64(row, rows[lane]);
    return row;
}

// U(0:j,j) = L(0:j,0:j)^-1 A(0:j,j)
INLINE void solve_for_u(column_pass *p) {
    scalar u[NARROW];
    const int j = p->j;
    UNROLL
    for (int i = 0; i < j; i++) {
        u[i] = p->a[i + p->j * p->ld];
        UNROLL
        for (int l = 0; l < i; l++)
            u[i] = multiply_add(-p->a[i + l * p->ld], u[l], u[i]);
        p->a[i + p->j * p->ld] = u[i];
        p->u[i] = weight(u[i]);
    }
}

void KERNEL(eliminate)(const matrix *a, pivot_list pivots) {
    const int64_t m = a->rows;
    const int64_t n = a->cols;
    if (m < LANES || m > REAL_BITS_MAX - LANES) {
        TYPED(unblocked_eliminate)(a, pivots);
        return;
    }
    column_pass p = {.a = (scalar *)a->data, .ld = a->ld};
    UNROLL
    for (int lane = 0; lane < REAL_LANES; lane++)
        p.lanes[lane] = lane / PARTS;
    UNROLL
    for (int j = 0; j < NARROW; j++) {
        if (j >= n)
            break;
        p.j = j;
        p.largest = (vec_bits){0};
        p.rows = p.largest + j;
        solve_for_u(&p);
        pass_down(j, m, eliminate_step, &p);

        const int64_t row = pivot_row(&p);
        const scalar pivot = p.a[row + j * p.ld];
        pivots.rows[j] = pivots.base + row;
        UNROLL
        for (int l = 0; l < NARROW; l++)
            if (l < n)
                swap_entries(p.a + j + l * p.ld, p.a + row + l * p.ld);
        const bool is_usual = pivot != 0 && has_safe_reciprocal(pivot);
        p.reciprocal = weight(__builtin_expect(is_usual, true) ? reciprocal_of(pivot) : 1);
        if (!is_usual)
            TYPED(divide_by_pivot)(a, j);
    }
    p.j = (int)n;
    pass_down(n, m, scale_step, &p);
}
