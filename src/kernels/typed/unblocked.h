// Textbook loops on any view, for the blocks that a faster kernel cannot take.
#ifndef KERNELS_TYPED_UNBLOCKED_H
#define KERNELS_TYPED_UNBLOCKED_H

#include "kernels/matrix.h"
#include "kernels/precision.h"

static inline scalar *entry_at(const matrix *a, int64_t i, int64_t j) {
    return (scalar *)a->data + i * row_stride(a) + j * col_stride(a);
}

void TYPED(unblocked_eliminate)(const matrix *a, pivot_list pivots);
void TYPED(unblocked_reflect)(const matrix *a, const matrix *t);
void TYPED(unblocked_multiply_triangle)(const triangular_system *s);

// Divides column j below the diagonal by its pivot, unless that is zero.
void TYPED(divide_by_pivot)(const matrix *a, int64_t j);

// Turns column j, from the diagonal down, into a reflector and the entry of R, at any scale.
// Returns tau.
scalar TYPED(make_reflector)(const matrix *a, int64_t j);

// (I - tau v v^H)^H takes (alpha, x) to (beta, 0), where v = (1, x / divisor).
typedef struct {
    real beta;
    scalar tau, divisor;
} householder;

static inline householder householder_for(scalar alpha, real squares_of_x) {
    const real beta =
        -REAL_MATH(copysign)(square_root(squared_modulus(alpha) + squares_of_x), real_part(alpha));
    return (householder){beta, (beta - alpha) / beta, alpha - beta};
}

// Given v^H A(j+1:,l) for reflector j and each column l: completes column j of `t` and row j of R,
// and turns each later sum into the weight of v in that column.
static inline void take_sums(const matrix *a, const matrix *t, int64_t j, scalar tau,
                             scalar *sums) {
    for (int64_t l = 0; l < j; l++)
        *entry_at(t, l, j) = conjugate_of(sums[l] + *entry_at(a, j, l));
    *entry_at(t, j, j) = tau;
    for (int64_t l = j + 1; l < a->cols; l++) {
        sums[l] = times(conjugate_of(tau), sums[l] + *entry_at(a, j, l));
        *entry_at(a, j, l) -= sums[l];
    }
}

#endif
