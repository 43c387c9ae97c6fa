// The precision that kernels and entry points are being compiled for.
#ifndef KERNELS_PRECISION_H
#define KERNELS_PRECISION_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef double scalar;

#define TYPED(name) d_##name        // an internal name
#define ROUTINE(name) lib_d##name   // a public name
#define PARALLEL(name) lib_pd##name // that of a distributed routine
#define ROUTINE_NAME(name) "d" name // as BLAS and LAPACK spell it

static inline scalar square_root(scalar x) {
    return sqrt(x);
}

// As bytes, which go through the integer registers: some CPUs store those twice as fast.
static inline void swap_entries(scalar *x, scalar *y) {
    char kept[2][sizeof(scalar)];
    memcpy(kept[0], x, sizeof *x);
    memcpy(kept[1], y, sizeof *y);
    memcpy(x, kept[1], sizeof *x);
    memcpy(y, kept[0], sizeof *y);
}

// Whether multiplying by 1/x can stand for dividing by x. It cannot where 1/x overflows or is
// subnormal; 0, Inf and NaN give the same both ways.
static inline bool has_safe_reciprocal(scalar x) {
    scalar size = fabs(x);
    return !((size < DBL_MIN && size > 0) || (size > 1 / DBL_MIN && size <= DBL_MAX));
}

#endif
