#ifndef KERNELS_LARGER_H
#define KERNELS_LARGER_H

#include <math.h>
#include <stdbool.h>

// Unlike fmax, keeps a NaN.
static inline double larger_size(double a, double b) {
    return __builtin_expect(isnan(a), false) ? a : a > b ? a : b;
}

#endif
