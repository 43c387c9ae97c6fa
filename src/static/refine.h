// Mixed precision: a factorization in single precision, and a solution refined to double.
#ifndef STATIC_REFINE_H
#define STATIC_REFINE_H

#include "kernels/matrix.h"
#include "runtime/pipeline.h"

// A X = B. With no pivots, A is the view of a Hermitian matrix that cholesky_factors would take.
typedef struct {
    matrix a, b, x;
    pivot_list pivots;
    const kernel_table *single;
} mixed_system;

// LAPACK's codes for a refinement that has failed.
enum { NOT_TRIED = -1, OUT_OF_RANGE = -2, NOT_FACTORED = -3, NOT_CONVERGED = -31 };

// Returns the steps of refinement, or one of those. It writes only X and the pivots.
int static_refine(executor *e, const mixed_system *system);

#endif
