// Solves with the two triangles of a Cholesky or LU factorization.
#ifndef STATIC_SOLVE_H
#define STATIC_SOLVE_H

#include "kernels/matrix.h"
#include "runtime/pipeline.h"

// A transposed `l` is that of A^T.
static inline triangular_factors cholesky_factors(matrix l) {
    return (triangular_factors){conjugated_when(l, l.transposed), mirror_image(l, !l.transposed),
                                .has_ones = false};
}

static inline triangular_factors lu_factors(matrix a, pivot_list pivots) {
    return (triangular_factors){a, a, pivots, true, false};
}

// Those of A^T or A^H.
static inline triangular_factors mirror_factors(triangular_factors f, bool hermitian) {
    return (triangular_factors){mirror_image(f.upper, hermitian), mirror_image(f.lower, hermitian),
                                f.pivots, f.has_ones, !f.mirrored};
}

// Y^T L^T = B^T for the lower one, and X^T U^T = Y^T for the upper.
static inline triangular_system triangle_of_factors(const triangular_factors *f, matrix_part part,
                                                    const matrix *b) {
    return (triangular_system){in_place(part == PART_LOWER ? f->lower : f->upper),
                               in_place(transpose(*b)), 1, part,
                               f->has_ones && f->mirrored == (part == PART_UPPER)};
}

// B = A^-1 B
void static_solve(executor *e, const triangular_factors *f, const matrix *b);

#endif
