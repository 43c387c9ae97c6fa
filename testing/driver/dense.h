// Dense arrays of any precision, for the drivers and the tests.
#ifndef DRIVER_DENSE_H
#define DRIVER_DENSE_H

#include <complex.h>
#include <math.h>

#include "driver/support.h"

// Each is a sum of SINGLE and COMPLEX.
typedef enum { IN_D, IN_S, IN_Z, IN_C, PRECISIONS, SINGLE = IN_S, COMPLEX = IN_Z } precision;

static inline char letter_of_precision(precision p) {
    return "dszc"[p];
}

static inline size_t entry_bytes(precision p) {
    return (p & SINGLE ? sizeof(float) : sizeof(double)) * (p & COMPLEX ? 2 : 1);
}

static inline double unit_roundoff(precision p) {
    return p & SINGLE ? 0x1p-24 : 0x1p-53;
}

// The one that checks are computed in.
static inline precision in_double(precision p) {
    return p & COMPLEX ? IN_Z : IN_D;
}

// An entry of any precision.
typedef double complex number;

// An array, or a matrix whose tiles are spread over the ranks and which has no entries.
typedef struct {
    union {
        void *entries;
        double *data; // the same, of an array in IN_D
    };
    int64_t rows, cols, ld;
    precision precision;
    struct shards *shards;
    bool as_generated; // the shards stand for what they were filled with, not for what they hold
} dense;

static inline void *address_of(const dense *a, int64_t i, int64_t j) {
    return (char *)a->entries + (size_t)(i + j * a->ld) * entry_bytes(a->precision);
}

// For an array in IN_D.
static inline double *at(const dense *a, int64_t i, int64_t j) {
    return a->data + i + j * a->ld;
}

static inline number get(const dense *a, int64_t i, int64_t j) {
    const void *entry = address_of(a, i, j);
    if (a->precision & COMPLEX)
        return a->precision & SINGLE ? (number) * (const float complex *)entry
                                     : *(const number *)entry;
    return a->precision & SINGLE ? (double)*(const float *)entry : *(const double *)entry;
}

// Rounds it, and drops what the precision cannot hold.
static inline void put(const dense *a, int64_t i, int64_t j, number x) {
    void *entry = address_of(a, i, j);
    if (a->precision == IN_D)
        *(double *)entry = creal(x);
    else if (a->precision == IN_S)
        *(float *)entry = (float)creal(x);
    else if (a->precision == IN_Z)
        *(number *)entry = x;
    else
        *(float complex *)entry = (float complex)x;
}

static inline number number_of(double re, double im) {
    return __builtin_complex(re, im);
}

// NaN in both parts.
#define POISON number_of((double)NAN, (double)NAN)

static inline size_t dense_bytes(const dense *a) {
    return (size_t)(a->ld * a->cols) * entry_bytes(a->precision);
}

// The rows x cols block of an array from entry (i, j).
static inline dense block_at(const dense *a, int64_t i, int64_t j, int64_t rows, int64_t cols) {
    return (dense){{address_of(a, i, j)}, rows, cols, a->ld, .precision = a->precision};
}

// Filled with POISON, like the `pad` rows between its columns.
dense dense_new(precision p, int64_t rows, int64_t cols, int64_t pad);
dense dense_zeros(precision p, int64_t rows, int64_t cols);
dense dense_identity(precision p, int64_t rows, int64_t cols);
// The leading rows x cols of the triangle 'L' or 'U', with zeros around it.
dense dense_triangle(const dense *a, char uplo, int64_t rows, int64_t cols);
// Of shards, a view of them as they were generated.
dense dense_clone(const dense *a);
dense dense_converted(const dense *a, precision p);
void dense_free(dense *a);

// These two have one size.
void dense_copy(const dense *to, const dense *from);

// Whether (i, j) is in the triangle 'L' or 'U'; any other letter means the whole matrix.
static inline bool in_triangle(char uplo, int64_t i, int64_t j) {
    return uplo == 'L' ? i >= j : uplo != 'U' || i <= j;
}

#endif
