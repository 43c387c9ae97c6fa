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

// The columns `cols` of one panel, whose first column is `panel`.
INLINE void pack_run(const matrix *a, range rows, range cols, scalar *panel) {
    for (int64_t l = 0; l < cols.count; l += LANES) {
        const range square_cols = {cols.first + l, min64(LANES, cols.count - l)};
        vec x[LANES];
        load_square(x, square_at(a, rows, square_cols, PART_ALL));
        store_packed(panel + l * LANES, x, square_cols.count);
    }
}

// The same where the diagonal crosses.
INLINE void pack_crossed(const matrix *lower, range rows, range cols, scalar *panel) {
    vec below[LANES];
    vec above[LANES];
    load_square(below, square_at(lower, rows, rows, PART_LOWER));
    UNROLL
    for (int l = 0; l < LANES; l++)
        above[l] = below[l];
    vec_transpose(above);
    UNROLL
    for (int l = 0; l < LANES; l++)
        if (rows.first + l >= cols.first && rows.first + l < end_of(cols))
            vec_store(panel + (rows.first + l - cols.first) * LANES,
                      vec_select(lanes_between(l, LANES), below[l], above[l]));
}

static void pack_beside(const matrix *a, range rows, range cols, int64_t first_col, packing to) {
    to.first_col += cols.first - first_col;
    if (cols.count > 0)
        KERNEL(pack)(&(operand){submatrix(*a, rows, cols), to});
}

// The columns that the diagonal crosses go a panel at a time.
void KERNEL(pack_symmetric)(const matrix *lower, range rows, range cols, packing to) {
    const matrix upper = transpose(*lower);
    const range crossed = common(cols, rows);
    pack_beside(lower, rows, common(cols, whole(rows.first)), cols.first, to);
    pack_beside(&upper, rows, common(cols, between(end_of(rows), lower->cols)), cols.first, to);
    for (int64_t i = rows.first; i < end_of(rows) && crossed.count > 0; i += LANES) {
        const range own = common(rows, (range){i, LANES});
        const range left = common(crossed, whole(i));
        const range middle = common(crossed, own);
        const range right = common(crossed, between(end_of(own), lower->cols));
        scalar *panel =
            panels_from(packed_panels(to), i - rows.first, crossed.first - cols.first).data;
        pack_run(lower, own, left, panel);
        pack_crossed(lower, own, middle, panel + left.count * LANES);
        pack_run(&upper, own, right, panel + (left.count + middle.count) * LANES);
    }
}
