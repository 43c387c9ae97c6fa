// A small matrix on the stack as its packed transpose, so that a vector runs along a row. Steps
// that combine rows then need no sums across lanes, and no masks down a column.
#ifndef KERNELS_SIMD_BY_ROWS_H
#define KERNELS_SIMD_BY_ROWS_H

#include "kernels/simd/simd.h"

INLINE panels pack_rows(const matrix *a, packing slab) {
    KERNEL(pack)(&(operand){transpose(*a), slab});
    return packed_panels(slab);
}

// Vector v of row i.
INLINE scalar *in_row(panels rows, int64_t i, int64_t v) {
    return rows.data + v * rows.panel + i * rows.step;
}

#endif
