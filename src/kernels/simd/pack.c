// Copies a block into panels, and back. The last panel is filled up with zeros.
#include "kernels/simd/simd.h"

size_t KERNEL(slab_bytes)(int64_t rows, int64_t depth) {
    return (size_t)(ceil_div(rows, LANES) * panel_stride(depth)) * sizeof(scalar);
}

// What is done to the entries on their way.
typedef enum { AS_STORED, STREAMED, CONJUGATED } packing_mode;

INLINE void pack_patch(const matrix *a, panels to, range rows, range cols, packing_mode mode) {
    scalar *panel = panels_from(to, rows.first, cols.first).data;
    vec x[TILE_COLS];
    load_patch(x, patch_at(a, rows, cols, PART_ALL));
    UNROLL
    for (int64_t j = 0; j < TILE_COLS; j++) {
        if (j < cols.count && mode == STREAMED)
            vec_stream(panel + j * LANES, x[j]);
        else if (j < cols.count)
            vec_store(panel + j * LANES, vec_conjugate_if(x[j], mode == CONJUGATED));
    }
}

// Both loop nests read along memory, and prefetch the lines that their next pass will read: runs
// of a few hundred entries end before the hardware prefetcher has caught up.
INLINE void pack_block(const operand *block, packing_mode mode) {
    const matrix a = block->view;
    const panels to = packed_panels(block->packed);
    const scalar *from = (const scalar *)a.data;
    int64_t full_rows = a.rows / LANES * LANES;
    int64_t full_cols = a.cols / TILE_COLS * TILE_COLS;

    if (a.transposed) {
        for (int64_t i = 0; i < full_rows; i += LANES)
            for (int64_t l = 0; l < full_cols; l += TILE_COLS) {
                UNROLL
                for (int r = 0; r < TILE_COLS; r++)
                    __builtin_prefetch(from + (i + LANES + lane_of_row(l) + r) * a.ld + l);
                pack_patch(&a, to, (range){i, LANES}, (range){l, TILE_COLS}, mode);
            }
    } else {
        for (int64_t l = 0; l < full_cols; l += TILE_COLS)
            for (int64_t i = 0; i < full_rows; i += LANES) {
                UNROLL
                for (int c = 0; c < TILE_COLS; c++)
                    __builtin_prefetch(from + (l + VECTOR_BYTES / 4 + c) * a.ld + i);
                pack_patch(&a, to, (range){i, LANES}, (range){l, TILE_COLS}, mode);
            }
    }
    for (int64_t i = 0; i < full_rows && full_cols < a.cols; i += LANES)
        pack_patch(&a, to, (range){i, LANES}, (range){full_cols, a.cols - full_cols}, mode);
    for (int64_t l = 0; l < a.cols && full_rows < a.rows; l += TILE_COLS)
        pack_patch(&a, to, (range){full_rows, a.rows - full_rows},
                   (range){l, min64(TILE_COLS, a.cols - l)}, mode);
}

void KERNEL(pack)(const operand *block) {
    if (block->packed.is_large) {
        pack_block(block, STREAMED);
        end_streaming();
    } else {
        pack_block(block, AS_STORED);
    }
}

INLINE void unpack_patch(const matrix *a, panels from, range rows, range cols) {
    vec x[TILE_COLS];
    UNROLL
    for (int j = 0; j < TILE_COLS; j++)
        x[j] = vec_load(panels_from(from, rows.first, cols.first + min64(j, cols.count - 1)).data);
    store_patch(x, patch_at(a, rows, cols, PART_ALL));
}

void KERNEL(unpack)(const operand *block) {
    const matrix a = block->view;
    const panels from = packed_panels(block->packed);
    for (int64_t i = 0; i < a.rows; i += LANES) {
        int64_t l = 0;
        for (; l + TILE_COLS <= a.cols && i + LANES <= a.rows; l += TILE_COLS)
            unpack_patch(&a, from, (range){i, LANES}, (range){l, TILE_COLS});
        for (; l < a.cols; l += TILE_COLS)
            unpack_patch(&a, from, (range){i, min64(LANES, a.rows - i)},
                         (range){l, min64(TILE_COLS, a.cols - l)});
    }
}

// ---- A symmetric or Hermitian matrix, from its lower triangle ----

// The block (rows, cols) of the matrix has this slab.
typedef struct {
    matrix lower;
    range rows, cols;
    packing to;
    bool hermitian;
} symmetric_block;

// Some of the block that lies on one side of the diagonal.
static void pack_beside(const symmetric_block *b, range rows, range cols, bool above) {
    operand part = {submatrix(above ? transpose(b->lower) : b->lower, rows, cols), b->to};
    if (cols.count == 0)
        return;
    part.packed.slab += KERNEL(slab_bytes)(rows.first - b->rows.first, b->to.depth);
    part.packed.first_col += cols.first - b->cols.first;
    if (IS_COMPLEX && above && b->hermitian)
        pack_block(&part, CONJUGATED);
    else
        KERNEL(pack)(&part);
}

// The same for one panel.
INLINE void pack_run(const symmetric_block *b, range rows, range cols, bool above) {
    const matrix a = above ? transpose(b->lower) : b->lower;
    const matrix part = submatrix(a, rows, cols);
    const panels to =
        panels_from(packed_panels(b->to), rows.first - b->rows.first, cols.first - b->cols.first);
    const packing_mode mode = IS_COMPLEX && above && b->hermitian ? CONJUGATED : AS_STORED;
    int64_t l = 0;
    for (; l + TILE_COLS <= cols.count && rows.count == LANES && part.transposed; l += TILE_COLS)
        pack_patch(&part, to, whole(LANES), (range){l, TILE_COLS}, mode);
    for (; l + TILE_COLS <= cols.count && rows.count == LANES && !part.transposed; l += TILE_COLS)
        pack_patch(&part, to, whole(LANES), (range){l, TILE_COLS}, mode);
    for (; l < cols.count; l += TILE_COLS)
        pack_patch(&part, to, whole(rows.count), (range){l, min64(TILE_COLS, cols.count - l)},
                   mode);
}

// The diagonal square of one panel, as far as it is in the block.
static void pack_crossed(const symmetric_block *b, range rows) {
    const matrix upper = transpose(b->lower);
    const panels to = panels_from(packed_panels(b->to), rows.first - b->rows.first, 0);
    for (int64_t j = rows.first; j < end_of(rows); j += TILE_COLS) {
        const range cols = common(rows, (range){j, TILE_COLS});
        vec below[TILE_COLS];
        vec above[TILE_COLS];
        load_patch(below, patch_at(&b->lower, rows, cols, PART_LOWER));
        load_patch(above, patch_at(&upper, rows, cols, PART_UPPER));
        UNROLL
        for (int64_t l = 0; l < TILE_COLS; l++) {
            const int64_t lane = j + l - rows.first;
            if (j + l < b->cols.first || j + l >= min64(end_of(cols), end_of(b->cols)))
                continue;
            scalar *column = to.data + (j + l - b->cols.first) * LANES;
            vec_store(column, vec_select(lanes_between(lane, LANES), below[l],
                                         vec_conjugate_if(above[l], b->hermitian)));
            if (IS_COMPLEX && b->hermitian)
                column[lane] = real_part(column[lane]);
        }
    }
}

// Up to this order, a whole matrix is packed sooner an entry at a time.
enum { SCALAR_ORDER = sizeof(scalar) == 16 ? 24 : 11 };

static void pack_entries(const matrix *lower, panels to, bool hermitian) {
    const int64_t n = lower->rows;
    const panels from = panels_of(&(operand){.view = *lower});
    scalar *last_panel = to.data + (n - 1) / LANES * to.panel;
    for (int64_t j = 0; j < n; j++)
        vec_store(last_panel + j * LANES, vec_splat(0));
    for (uint64_t j = 0; j < (uint64_t)n; j++) {
        const scalar *column = from.data + (int64_t)j * from.step;
        scalar *row = to.data + (int64_t)(j / LANES) * to.panel + j % LANES;
        for (uint64_t i = j; i < (uint64_t)n; i++) {
            const scalar x = column[(int64_t)i * from.lane];
            to.data[(int64_t)(i / LANES) * to.panel + (int64_t)(i % LANES + j * LANES)] = x;
            row[i * LANES] = conjugate_if(x, hermitian);
        }
        if (IS_COMPLEX && hermitian)
            row[j * LANES] = real_part(row[j * LANES]);
    }
}

// The columns that the diagonal crosses go a panel at a time.
void KERNEL(pack_symmetric)(const matrix *lower, range rows, range cols, packing to,
                            bool hermitian) {
    if (lower->rows <= SCALAR_ORDER && rows.count == lower->rows && cols.count == lower->cols) {
        pack_entries(lower, packed_panels(to), hermitian);
        return;
    }
    const symmetric_block block = {*lower, rows, cols, to, hermitian};
    const range crossed = common(cols, rows);
    pack_beside(&block, rows, common(cols, whole(rows.first)), false);
    pack_beside(&block, rows, common(cols, between(end_of(rows), lower->cols)), true);
    for (int64_t i = rows.first; i < end_of(rows) && crossed.count > 0; i += LANES) {
        const range own = common(rows, (range){i, LANES});
        pack_run(&block, own, common(crossed, whole(i)), false);
        pack_crossed(&block, own);
        pack_run(&block, own, common(crossed, between(end_of(own), lower->cols)), true);
    }
}
