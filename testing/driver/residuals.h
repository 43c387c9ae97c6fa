// Scaled residuals in the 1-norm, as in LAPACK's tests, computed with OpenBLAS.
//
// Each is |R P| / (|P| scale u) for the routine's residual matrix R. P is the identity, or if
// `sampled` a few random columns, which costs O(n^2) and still shows any one wrong entry.
#ifndef DRIVER_RESIDUALS_H
#define DRIVER_RESIDUALS_H

#include "driver/routines.h"

// LAPACK's threshold.
enum { RESIDUAL_LIMIT = 30 };

double gemm_residual(const problem *before, const problem *after, bool sampled);
double syrk_residual(const problem *before, const problem *after, bool sampled);
double trsm_residual(const problem *before, const problem *after, bool sampled);
double potrf_residual(const problem *before, const problem *after, bool sampled);
double potrs_residual(const problem *before, const problem *after, bool sampled);
double posv_residual(const problem *before, const problem *after, bool sampled);

#endif
