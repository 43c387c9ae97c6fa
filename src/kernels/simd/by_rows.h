// A small matrix on the stack as its packed transpose, so that a vector runs along a row. Steps
// that combine rows then need no sums across lanes, and no masks down a column.
#ifndef KERNELS_SIMD_BY_ROWS_H
#define KERNELS_SIMD_BY_ROWS_H

#include "kernels/simd/simd.h"

// `stack` has room for the slab.
INLINE panels pack_rows(const matrix *a, scalar *stack) {
    const operand rows = {transpose(*a), {(char *)stack, .depth = a->rows}};
    KERNEL(pack)(&rows);
    return packed_panels(rows.packed);
}

// Vector v of row i.
INLINE scalar *in_row(panels rows, int64_t i, int64_t v) {
    return rows.data + v * rows.panel + i * LANES;
}

#endif
