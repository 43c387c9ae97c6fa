// Solves with the two triangles of a Cholesky or LU factorization.
#ifndef STATIC_SOLVE_H
#define STATIC_SOLVE_H

#include "kernels/matrix.h"
#include "runtime/pipeline.h"

// A transposed `l` is that of A^T.
static inline triangular_factors cholesky_factors(matrix l) {
    l.conjugated = l.transposed;
    return (triangular_factors){l, adjoint(l), .has_ones = false};
}

static inline triangular_factors lu_factors(matrix a, pivot_list pivots) {
    return (triangular_factors){a, a, pivots, true, false};
}

// Those of A^T or A^H.
static inline triangular_factors mirror_factors(triangular_factors f, bool hermitian) {
    return (triangular_factors){mirror_image(f.upper, hermitian), mirror_image(f.lower, hermitian),
                                f.pivots, f.has_ones, !f.mirrored};
}

// B = A^-1 B
void static_solve(executor *e, const triangular_factors *f, const matrix *b);

#endif
