// Householder QR of a narrow panel. One pass scales a reflector and takes its products with all the
// columns, which serve both to apply it and to build T.
#include "kernels/simd/narrow.h"

typedef struct {
    vec weight, sums[NARROW];
    scalar *v, *columns[NARROW];
} reflector_pass;

INLINE void dot_step(void *pass, row_vector at) {
    reflector_pass *p = pass;
    const vec x = vec_load(p->v + at.row);
    const vec v = in_lanes(at, x * p->weight, vec_splat(0));
    UNROLL
    for (int l = 0; l < NARROW; l++)
        p->sums[l] = vec_fmadd(v, vec_load(p->columns[l] + at.row), p->sums[l]);
    vec_store(p->v + at.row, in_lanes(at, v, x));
}

// Two sums take turns, so that neither waits for its last FMA.
typedef struct {
    vec weight, squares, other_squares;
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
              in_lanes(at, vec_fnmadd(vec_load(p->v + at.row), p->weight, before), before));
}

INLINE scalar squares_below(const matrix *a, int64_t j) {
    column_pass p = {.column = entry_at(a, 0, j)};
    pass_down(j + 1, a->rows, square_step, &p);
    return vec_sum(p.squares + p.other_squares);
}

// Returns tau, and what the entries below the diagonal must still be multiplied by.
INLINE scalar start_reflector(const matrix *a, int64_t j, scalar squares, vec *weight) {
    scalar *alpha = entry_at(a, j, j);
    *weight = vec_splat(1);
    if (!(squares > 0x1p-900 && squares < 0x1p900 && fabs(*alpha) < 0x1p450))
        return TYPED(make_reflector)(a, j);
    const householder h = householder_for(*alpha, squares);
    *alpha = h.beta;
    *weight = vec_splat(1 / h.divisor);
    return h.tau;
}

void KERNEL(reflect)(const matrix *panel, const matrix *t) {
    if (panel->transposed || panel->rows < LANES) {
        TYPED(unblocked_reflect)(panel, t);
        return;
    }
    const matrix a = {panel->data, panel->rows, panel->cols, panel->ld, panel->kernels, false};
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
                      &(column_pass){vec_splat(sums[l]), .v = p.v, .column = entry_at(&a, 0, l)});
    }
}
