// Scaled residuals in the 1-norm, as in LAPACK's tests, computed with OpenBLAS in double precision.
//
// Each is |R P| / (|P| scale u) for the routine's residual matrix R. P is the identity, or if
// `sampled` a few random columns, which costs O(n^2) and still shows any one wrong entry.
#ifndef DRIVER_RESIDUALS_H
#define DRIVER_RESIDUALS_H

#include "driver/dense.h"
#include "kernels/larger.h"

// LAPACK's threshold.
enum { RESIDUAL_LIMIT = 30 };

// How to read an array as a matrix.
typedef struct {
    const dense *array;
    enum { ABSENT, GENERAL, SYMMETRIC, HERMITIAN, TRIANGULAR, REFLECTORS } kind;
    char uplo, trans,
        diag; // the diagonal of a Hermitian matrix is real, unless `diag` is 'S': as stored
    const dense *taus; // of reflectors, which lie in columns ('L') or rows ('U')
} factor;

// weight x first x second, or weight x first if there is no second.
typedef struct {
    number weight;
    factor first, second;
} term;

static inline factor general(const dense *a, char trans) {
    return (factor){a, GENERAL, 'G', trans, 'N', NULL};
}

static inline factor symmetric(const dense *a, char uplo, bool is_hermitian) {
    return (factor){a, is_hermitian ? HERMITIAN : SYMMETRIC, uplo, 'N', 'N', NULL};
}

static inline factor hermitian(const dense *a, char uplo) {
    return symmetric(a, uplo, true);
}

static inline factor triangular(const dense *a, char uplo, char trans, char diag) {
    return (factor){a, TRIANGULAR, uplo, trans, diag, NULL};
}

static inline char flipped(char trans) {
    return trans == 'N' ? 'C' : 'N';
}

// The square Q of QR or LQ, as LAPACK applies it.
static inline factor orthogonal(const dense *a, const dense *taus, bool lq, char trans) {
    return (factor){a, REFLECTORS, lq ? 'U' : 'L', trans, 'N', taus};
}

// It takes a Q for 1.
double norm_of(factor f);

// |sum of the terms| / (u scale). The first term is a single matrix. A scale of 0 stands for the
// sum of the bounds of the others.
double relative_sum(const term *terms, size_t count, double scale, bool sampled);

// |A X - B| / (|A| |X| u)
double solution_residual(factor a, const dense *x, const dense *b, bool sampled);

// With R = A X - B and s = max(m, n) (|A| |X| + |B|) u: |R| / s, or |A^H R| / (|A| s) if A is tall.
// X and B are the leading rows of their arrays.
double least_squares_residual(factor a, const dense *x, const dense *b);

// |X Y - I| / (n |X| |Y| u)
double inverse_residual(factor x, factor y, bool sampled);

#endif
