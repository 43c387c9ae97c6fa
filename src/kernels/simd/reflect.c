// Householder QR of a narrow panel. One pass a column scales the last reflector, applies it, and
// takes the products of this column with all: they give its norm, its weight in the later columns,
// and its column of V^H V.
#include "kernels/simd/narrow.h"

typedef struct {
    weights scale, of_last[NARROW]; // of the last reflector: for itself, and in each later column
    vec sums[NARROW];
    scalar *a;
    int64_t ld, cols;
    int j; // always a constant
} reflector_pass;

INLINE vec scale_last_reflector(const reflector_pass *p, row_vector at) {
    return scale_rows(p->a + (p->j - 1) * p->ld, at, p->scale);
}

INLINE void scale_step(void *pass, row_vector at) {
    scale_last_reflector(pass, at);
}

INLINE vec updated_rows(const reflector_pass *p, int l, row_vector at, vec v) {
    scalar *rows = p->a + at.row + l * p->ld;
    const vec before = vec_load(rows);
    if (p->j == 0 || l < p->j)
        return before;
    const vec x = in_lanes(at, subtract_weighted(before, v, p->of_last[l]), before);
    vec_store(rows, x);
    return x;
}

// Row j is updated too, but takes no part in the sums.
INLINE void reflect_step(void *pass, row_vector at) {
    reflector_pass *p = pass;
    const int j = p->j;
    const vec zero = vec_splat(0);
    const vec v = j > 0 ? scale_last_reflector(p, at) : zero;
    const vec own = updated_rows(p, j, at, v);
    const row_vector below = {at.row, at.is_partial,
                              lanes_between(max64(j + 1 - at.row, 0), LANES)};
    const weights conjugates =
        weights_of(vec_conjugate_if(in_lanes(below, in_lanes(at, own, zero), zero), true));
    UNROLL
    for (int l = 0; l < NARROW; l++)
        if (l <= j || l < p->cols)
            p->sums[l] = add_weighted(p->sums[l],
                                      l == j       ? own
                                      : l == j - 1 ? v
                                                   : updated_rows(p, l, at, v),
                                      conjugates);
}

// Whether they have neither overflowed nor lost digits to underflow. A NaN shows in the total.
INLINE bool add_up(reflector_pass *p, scalar sums[NARROW]) {
    real least = 1;
    real total = 0;
    UNROLL
    for (int l = 0; l < NARROW; l++) {
        if (l >= p->cols)
            break;
        sums[l] = vec_sum(p->sums[l]);
        least = pivot_size(sums[l]) < least ? pivot_size(sums[l]) : least;
        total += pivot_size(sums[l]);
    }
    return least > 1 / SAFE_SQUARES && total < SAFE_SQUARES;
}

// Sums that are not safe are taken again, with the column scaled first.
INLINE void reflect_column(reflector_pass *p, const matrix *a, const matrix *t) {
    const int j = p->j;
    scalar *alpha = entry_at(a, j, j);
    scalar sums[NARROW] = {0};
    scalar tau = 0;
    for (bool is_scaled = false;; is_scaled = true) {
        UNROLL
        for (int l = 0; l < NARROW; l++)
            p->sums[l] = vec_splat(0);
        pass_down(j, a->rows, reflect_step, p);
        const bool safe = add_up(p, sums) && squared_modulus(*alpha) < SAFE_SQUARES;
        p->scale = weight(1);
        if (is_scaled)
            break;
        if (safe) {
            const householder h = householder_for(*alpha, real_part(sums[j]));
            const scalar scale = reciprocal_of(h.divisor);
            *alpha = h.beta;
            tau = h.tau;
            p->scale = weight(scale);
            UNROLL
            for (int l = 0; l < NARROW; l++)
                sums[l] = times(conjugate_of(scale), sums[l]);
            break;
        }
        tau = TYPED(make_reflector)(a, j);
        if (j + 1 == a->rows) // the sums are empty
            break;
        UNROLL
        for (int l = j; l < NARROW; l++)
            p->of_last[l] = weight(0);
    }
    take_sums(a, t, j, tau, sums);
    UNROLL
    for (int l = j + 1; l < NARROW; l++)
        p->of_last[l] = weight(sums[l]);
}

void KERNEL(reflect)(const matrix *panel, const matrix *t) {
    if (row_stride(panel) > 1 || panel->rows < LANES) {
        TYPED(unblocked_reflect)(panel, t);
        return;
    }
    // The compiler is to see that it is not transposed. If it is, it has one column.
    const matrix a = {panel->data,    panel->rows, panel->cols, panel->ld,
                      panel->kernels, false,       false};
    reflector_pass p;
    p.a = (scalar *)a.data;
    p.ld = a.ld;
    p.cols = a.cols;
    p.scale = weight(1);
    UNROLL
    for (int j = 0; j < NARROW; j++) {
        if (j >= a.cols)
            break;
        p.j = j;
        reflect_column(&p, &a, t);
    }
    p.j = (int)a.cols;
    pass_down(a.cols, a.rows, scale_step, &p);
}
