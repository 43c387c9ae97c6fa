// For the tests that are compiled once for each precision.
#ifndef UNIT_TYPED_TYPED_H
#define UNIT_TYPED_TYPED_H

#include <lapacke.h>

#include "kernels/precision.h"
#include "unit/harness.h"

#define HERE ((precision)(IS_SINGLE * SINGLE + IS_COMPLEX * COMPLEX))
#define LAPACK(name) JOINED(LAPACKE_, PRECISION, name)

// Exponents: of the largest power of two, the smallest that is normal, and the smallest of all.
enum {
    TOP = REAL_LIMIT(MAX_EXP) - 1,
    BOTTOM = REAL_LIMIT(MIN_EXP) - 1,
    DIGITS = REAL_LIMIT(MANT_DIG),
    LAST_SUBNORMAL = BOTTOM - DIGITS + 1
};

static inline real two_to(int exponent) {
    return (real)ldexp(1, exponent);
}

static inline scalar *entry(const dense *a, int64_t i, int64_t j) {
    return address_of(a, i, j);
}

static inline const routine *row(const char *stem) {
    return serial_routine(HERE, stem);
}

static inline dense uniform(int64_t rows, int64_t cols, uint64_t *random) {
    dense a = dense_new(HERE, rows, cols, 1);
    fill_uniform(&a, random);
    return a;
}

static inline bool is_finite(scalar x) {
    return isfinite(real_part(x)) && isfinite(imaginary_part(x));
}

// To that many units of roundoff, of 1 or of the second if it is larger.
static inline void assert_within(double units, scalar ours, scalar theirs) {
    const double error = (double)modulus_of(ours - theirs) / fmax((double)modulus_of(theirs), 1);
    if (!(error <= units * unit_roundoff(HERE)))
        fail_msg("%.17g is off by %g", (double)real_part(ours), error);
}

#endif
