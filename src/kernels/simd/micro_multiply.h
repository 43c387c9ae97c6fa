// C = alpha A B^T + beta C on register tiles.
#ifndef KERNELS_SIMD_MICRO_MULTIPLY_H
#define KERNELS_SIMD_MICRO_MULTIPLY_H

#include "kernels/simd/simd.h"

// A deep product stops every so many steps to prefetch so many lines of each stream into L2.
enum { PREFETCH_STEPS = 16, PREFETCH_LINES = VECTOR_BYTES / 16 };

typedef struct {
    const char *next;
    int64_t stride;
} prefetch_stream;

// `tiles` register tiles of rows x cols, one below the other; several only if they are whole or
// `deep`. Unless they are `deep`, there may be several such columns of them, `across`.
typedef struct {
    panels a, b;
    scalar *c;
    int64_t ldc, tiles, across, rows, cols, depth;
    scalar alpha, beta;
    enum {
        ADDS,
        OVERWRITES,
        SCALES
    } form;           // the first two have a real alpha, and a beta of 1 and 0
    matrix_part part; // the diagonal crosses the first vector (lower) or the last (upper)
    int64_t diagonal; // in this lane of the first column
    bool deep;        // both factors are packed, and there is time to prefetch
    prefetch_stream ahead_a, ahead_b;
    int64_t zeros_of_a, zeros_of_b; // steps that a deep one skips; the first grows with the row
} micro_product;

void KERNEL(micro_multiply)(micro_product *p);

#endif
