// Copies a block into panels. The last panel is filled up with zeros.
#include "kernels/simd/simd.h"

size_t KERNEL(slab_bytes)(int64_t rows, int64_t depth) {
    return (size_t)(ceil_div(rows, LANES) * panel_stride(depth)) * sizeof(scalar);
}

INLINE void pack_square(const matrix *a, panels to, range rows, range cols, bool streams) {
    scalar *panel = panels_from(to, rows.first, cols.first).data;
    vec x[LANES];
    load_square(x, square_at(a, rows, cols, PART_ALL));
    UNROLL
    for (int64_t j = 0; j < LANES; j++)
        if (streams)
            vec_stream(panel + j * LANES, x[j]);
    if (!streams)
        store_packed(panel, x, cols.count);
}

// Both loop nests read along memory, and prefetch the lines that their next pass will read: runs
// of a few hundred entries end before the hardware prefetcher has caught up.
INLINE void pack_block(const operand *block, bool streams) {
    const matrix a = block->view;
    const panels to = packed_panels(block->packed);
    const scalar *from = (const scalar *)a.data;
    int64_t full_rows = a.rows / LANES * LANES;
    int64_t full_cols = a.cols / LANES * LANES;

    if (a.transposed) {
        for (int64_t i = 0; i < full_rows; i += LANES)
            for (int64_t l = 0; l < full_cols; l += LANES) {
                UNROLL
                for (int r = 0; r < LANES; r++)
                    __builtin_prefetch(from + (i + LANES + r) * a.ld + l);
                pack_square(&a, to, (range){i, LANES}, (range){l, LANES}, streams);
            }
    } else {
        for (int64_t l = 0; l < full_cols; l += LANES)
            for (int64_t i = 0; i < full_rows; i += LANES) {
                UNROLL
                for (int c = 0; c < LANES; c++)
                    __builtin_prefetch(from + (l + 2 * (int64_t)LANES + c) * a.ld + i);
                pack_square(&a, to, (range){i, LANES}, (range){l, LANES}, streams);
            }
    }
    for (int64_t i = 0; i < full_rows && full_cols < a.cols; i += LANES)
        pack_square(&a, to, (range){i, LANES}, (range){full_cols, a.cols - full_cols}, false);
    for (int64_t l = 0; l < a.cols && full_rows < a.rows; l += LANES)
        pack_square(&a, to, (range){full_rows, a.rows - full_rows},
                    (range){l, min64(LANES, a.cols - l)}, false);
}

void KERNEL(pack)(const operand *block) {
    if (block->packed.is_large) {
        pack_block(block, true);
        end_streaming();
    } else {
        pack_block(block, false);
    }
}
