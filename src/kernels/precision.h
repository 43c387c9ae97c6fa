// The precision that kernels and entry points are being compiled for, and its arithmetic. The build
// sets PRECISION for the sources in folders named `typed`; all others see double.
#ifndef KERNELS_PRECISION_H
#define KERNELS_PRECISION_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifndef PRECISION
#define PRECISION d
#endif

#define PASTE(a, b, c) a##b##c
#define JOINED(a, b, c) PASTE(a, b, c)
#define QUOTE(text) #text
#define QUOTED(text) QUOTE(text)

#define TYPED(name) JOINED(PRECISION, _, name)        // an internal name
#define ROUTINE(name) JOINED(lib_, PRECISION, name)   // a public name
#define PARALLEL(name) JOINED(lib_p, PRECISION, name) // that of a distributed routine
#define ROUTINE_NAME(name) QUOTED(PRECISION) name     // as BLAS and LAPACK spell it

// The place of the letter in "sdcz".
#define INDEX_OF_s 0
#define INDEX_OF_d 1
#define INDEX_OF_c 2
#define INDEX_OF_z 3
#define PRECISION_INDEX JOINED(INDEX_OF_, PRECISION, )
#define IS_SINGLE (PRECISION_INDEX % 2 == 0)
#define IS_COMPLEX (PRECISION_INDEX >= 2)

#if IS_SINGLE
typedef float real;
typedef double other_real;
typedef int32_t real_bits;
#define REAL_BITS_MAX INT32_MAX
#define REAL_LIMIT(name) FLT_##name
#define REAL_MATH(function) function##f
#define SAFE_SQUARES 0x1p90F // a sum of squares from 1 over this up to this has lost nothing
#else
typedef double real;
typedef float other_real;
typedef int64_t real_bits;
#define REAL_BITS_MAX INT64_MAX
#define REAL_LIMIT(name) DBL_##name
#define REAL_MATH(function) function
#define SAFE_SQUARES 0x1p900
#endif

#if IS_COMPLEX
typedef __typeof__(__builtin_complex((real)0, (real)0)) scalar;
#define REAL_OR_COMPLEX(if_real, if_complex) if_complex
#else
typedef real scalar;
#define REAL_OR_COMPLEX(if_real, if_complex) if_real
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): strings are joined
// LAPACK's names for the routines of an orthogonal Q, or a unitary one.
#define OF_Q(name) ROUTINE(JOINED(REAL_OR_COMPLEX(or, un), name, ))
#define NAME_OF_Q(name) ROUTINE_NAME(REAL_OR_COMPLEX("or", "un")) name

// And for those that work in single precision too.
#define MIXED(name) ROUTINE(JOINED(REAL_OR_COMPLEX(s, c), name, ))
#define NAME_OF_MIXED(name) ROUTINE_NAME(REAL_OR_COMPLEX("s", "c")) name
// NOLINTEND(bugprone-macro-parentheses)

// Reals in a scalar.
enum { PARTS = REAL_OR_COMPLEX(1, 2) };

static inline real real_part(scalar x) {
    return (real)x;
}

static inline real imaginary_part(scalar x) {
    return REAL_OR_COMPLEX(((void)x, 0), __imag__ x);
}

// A real precision drops the second.
static inline scalar from_parts(real re, real im) {
    (void)im;
    return REAL_OR_COMPLEX(re, __builtin_complex(re, im));
}

static inline scalar conjugate_if(scalar x, bool conjugates) {
    return conjugates ? from_parts(real_part(x), -imaginary_part(x)) : x;
}

static inline scalar conjugate_of(scalar x) {
    return conjugate_if(x, true);
}

// Without the search for infinities that C's operator makes, as in Fortran.
static inline scalar times(scalar a, scalar b) {
    if (!IS_COMPLEX)
        return a * b;
#if defined(FP_FAST_FMA) // written out, or GCC would fuse it only where it vectorizes
    return from_parts(
        REAL_MATH(fma)(real_part(a), real_part(b), -(imaginary_part(a) * imaginary_part(b))),
        REAL_MATH(fma)(real_part(a), imaginary_part(b), imaginary_part(a) * real_part(b)));
#else
    return from_parts(real_part(a) * real_part(b) - imaginary_part(a) * imaginary_part(b),
                      real_part(a) * imaginary_part(b) + imaginary_part(a) * real_part(b));
#endif
}

// A coefficient that is real scales each part alone, so that a NaN in one stays out of the other.
static inline scalar scaled_by(scalar alpha, scalar x) {
    return imaginary_part(alpha) == 0 ? real_part(alpha) * x : times(alpha, x);
}

// a b + c
static inline scalar multiply_add(scalar a, scalar b, scalar c) {
    const real re = REAL_MATH(fma)(real_part(a), real_part(b), real_part(c));
    if (!IS_COMPLEX)
        return re;
    const real im = REAL_MATH(fma)(imaginary_part(a), real_part(b), imaginary_part(c));
    return from_parts(REAL_MATH(fma)(-imaginary_part(a), imaginary_part(b), re),
                      REAL_MATH(fma)(real_part(a), imaginary_part(b), im));
}

static inline real squared_modulus(scalar x) {
    const real square = real_part(x) * real_part(x);
    return IS_COMPLEX ? square + imaginary_part(x) * imaginary_part(x) : square;
}

static inline real modulus_of(scalar x) {
    if (!IS_COMPLEX)
        return REAL_MATH(fabs)(real_part(x));
    const real square = squared_modulus(x);
    return square > 1 / SAFE_SQUARES && square < SAFE_SQUARES
               ? REAL_MATH(sqrt)(square)
               : REAL_MATH(hypot)(real_part(x), imaginary_part(x));
}

// |Re x| + |Im x|, by which LAPACK chooses pivots.
static inline real pivot_size(scalar x) {
    const real size = REAL_MATH(fabs)(real_part(x));
    return IS_COMPLEX ? size + REAL_MATH(fabs)(imaginary_part(x)) : size;
}

static inline real square_root(real x) {
    return REAL_MATH(sqrt)(x);
}

// Whether multiplying by reciprocal_of(x) can stand for dividing by x. For a real x it cannot where
// 1/x overflows or is subnormal; 0, Inf and NaN give the same both ways.
static inline bool has_safe_reciprocal(scalar x) {
    const real size = pivot_size(x);
    if (IS_COMPLEX)
        return squared_modulus(x) > REAL_LIMIT(MIN) && squared_modulus(x) < 1 / REAL_LIMIT(MIN);
    return !((size < REAL_LIMIT(MIN) && size > 0) ||
             (size > 1 / REAL_LIMIT(MIN) && size <= REAL_LIMIT(MAX)));
}

static inline scalar reciprocal_of(scalar x) {
    return IS_COMPLEX ? conjugate_of(x) / squared_modulus(x) : 1 / real_part(x);
}

static inline scalar times_two_to(scalar x, int exponent) {
    return from_parts(REAL_MATH(scalbn)(real_part(x), exponent),
                      REAL_MATH(scalbn)(imaginary_part(x), exponent));
}

// a / b at any scale. C's complex division can overflow on its way to a modest quotient.
static inline scalar quotient_of(scalar a, scalar b) {
    const real a_size = pivot_size(a / 2);
    const real b_size = pivot_size(b / 2);
    if (!IS_COMPLEX || !(a_size > 0 && b_size > 0 && isfinite(a_size) && isfinite(b_size)))
        return a / b;
    const int a_exponent = REAL_MATH(ilogb)(a_size);
    const int b_exponent = REAL_MATH(ilogb)(b_size);
    return times_two_to(times_two_to(a, -a_exponent) / times_two_to(b, -b_exponent),
                        a_exponent - b_exponent);
}

// As bytes, which go through the integer registers: some CPUs store those twice as fast.
static inline void swap_entries(scalar *x, scalar *y) {
    char kept[2][sizeof(scalar)];
    memcpy(kept[0], x, sizeof *x);
    memcpy(kept[1], y, sizeof *y);
    memcpy(x, kept[1], sizeof *x);
    memcpy(y, kept[0], sizeof *y);
}

#endif
