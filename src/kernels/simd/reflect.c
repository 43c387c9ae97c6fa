// Householder QR of a narrow panel. One pass scales a reflector and takes its products with all the
// columns, which serve both to apply it and to build T.
#include "kernels/simd/narrow.h"

typedef struct {
    weights weight;
    vec sums[NARROW];
    scalar *v, *columns[NARROW];
} reflector_pass;

INLINE void dot_step(void *pass, row_vector at) {
    reflector_pass *p = pass;
    const vec x = vec_load(p->v + at.row);
    const vec v = in_lanes(at, weighted(x, p->weight), vec_splat(0));
    const weights conjugates = weights_of(vec_conjugate_if(v, true));
    UNROLL
    for (int l = 0; l < NARROW; l++)
        p->sums[l] = add_weighted(p->sums[l], vec_load(p->columns[l] + at.row), conjugates);
    vec_store(p->v + at.row, in_lanes(at, v, x));
}

// Two sums take turns, so that neither waits for its last FMA.
typedef struct {
    weights weight;
    vec squares, other_squares;
    scalar *v, *column;
} column_pass;

INLINE void add_squares(column_pass *p, row_vector at, vec x) {
    x = in_lanes(at, x, vec_splat(0));
    const vec sum = vec_fmadd(x, x, p->other_squares);
    p->other_squares = p->squares;
    p->squares = sum;
}

INLINE void square_step(void *pass, row_vector at) {
    column_pass *p = pass;
    add_squares(p, at, vec_load(p->column + at.row));
}

INLINE void subtract_step(void *pass, row_vector at) {
    column_pass *p = pass;
    const vec before = vec_load(p->column + at.row);
    vec_store(p->column + at.row,
              in_lanes(at, subtract_weighted(before, vec_load(p->v + at.row), p->weight), before));
}

INLINE real squares_below(const matrix *a, int64_t j) {
    column_pass p = {.column = entry_at(a, 0, j)};
    pass_down(j + 1, a->rows, square_step, &p);
    const scalar of_parts = vec_sum(p.squares + p.other_squares);
    return IS_COMPLEX ? real_part(of_parts) + imaginary_part(of_parts) : real_part(of_parts);
}

// Returns tau, and what the entries below the diagonal must still be multiplied by.
INLINE scalar start_reflector(const matrix *a, int64_t j, real squares, weights *scale) {
    scalar *alpha = entry_at(a, j, j);
    *scale = weight(1);
    if (!(squares > 1 / SAFE_SQUARES && squares + squared_modulus(*alpha) < SAFE_SQUARES))
        return TYPED(make_reflector)(a, j);
    const householder h = householder_for(*alpha, squares);
    *alpha = h.beta;
    *scale = weight(reciprocal_of(h.divisor));
    return h.tau;
}

void KERNEL(reflect)(const matrix *panel, const matrix *t) {
    if (panel->transposed || panel->rows < LANES) {
        TYPED(unblocked_reflect)(panel, t);
        return;
    }
    matrix a = *panel;
    a.transposed = false; // for the compiler to see
    for (int64_t j = 0; j < a.cols; j++) {
        reflector_pass p = {.v = entry_at(&a, 0, j)};
        scalar sums[NARROW];
        UNROLL
        for (int l = 0; l < NARROW; l++)
            p.columns[l] = entry_at(&a, 0, min64(l, a.cols - 1));
        const scalar tau = start_reflector(&a, j, squares_below(&a, j), &p.weight);
        pass_down(j + 1, a.rows, dot_step, &p);
        UNROLL
        for (int l = 0; l < NARROW; l++)
            sums[l] = vec_sum(p.sums[l]);
        take_sums(&a, t, j, tau, sums);
        for (int64_t l = j + 1; l < a.cols; l++)
            pass_down(j + 1, a.rows, subtract_step,
                      &(column_pass){weight(sums[l]), .v = p.v, .column = entry_at(&a, 0, l)});
    }
}
