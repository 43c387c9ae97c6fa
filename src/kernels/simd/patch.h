// A patch is a block of a matrix that is at most one vector high and one register tile wide. It is
// loaded as its columns, however it is stored, and without regard to conjugation.
#ifndef KERNELS_SIMD_PATCH_H
#define KERNELS_SIMD_PATCH_H

#include "kernels/matrix.h"
#include "kernels/simd/lanes.h"

// The sums of a register tile fill as many registers in each precision. So a patch is square in
// double precision, and twice as high as wide in single.
enum { TILE_COLS = IS_SINGLE ? LANES / 2 : LANES };

// The lane of row i, which is a multiple of TILE_COLS.
INLINE int64_t lane_of_row(int64_t i) {
    return IS_SINGLE ? (int64_t)((uint64_t)i % LANES) : 0;
}

// As it is stored. Column j meets the diagonal of the matrix in row j + diagonal.
typedef struct {
    scalar *data;
    int64_t rows, cols, ld, diagonal;
    matrix_part part;
    bool transposed;
} patch;

// If `part` is a triangle, the diagonal must cross the patch.
INLINE patch patch_at(const matrix *a, range rows, range cols, matrix_part part) {
    scalar *data = (scalar *)a->data;
    const int64_t diagonal = part == PART_ALL ? 0 : lane_of_row(cols.first - rows.first);
    if (a->transposed)
        return (patch){data + cols.first + rows.first * a->ld,
                       cols.count,
                       rows.count,
                       a->ld,
                       -diagonal,
                       transpose_part(part),
                       true};
    return (patch){data + rows.first + cols.first * a->ld,
                   rows.count,
                   cols.count,
                   a->ld,
                   diagonal,
                   part,
                   false};
}

INLINE bool is_full(patch s) {
    return s.rows == (s.transposed ? TILE_COLS : LANES) &&
           s.cols == (s.transposed ? LANES : TILE_COLS) && s.part == PART_ALL;
}

INLINE range rows_in_column(patch s, int j) {
    const int64_t diagonal = j + s.diagonal;
    const int64_t first = s.part == PART_LOWER ? max64(diagonal, 0) : 0;
    const int64_t end = s.part == PART_UPPER ? max64(min64(s.rows, diagonal + 1), 0) : s.rows;
    return (range){first, end - first};
}

INLINE lane_mask lanes_in_column(patch s, int j) {
    return lanes_between(rows_in_column(s, j).first, end_of(rows_in_column(s, j)));
}

// Transposes each square of TILE_COLS lanes, by ever larger blocks.
INLINE void transpose_squares(vec x[TILE_COLS]) {
    UNROLL
    for (size_t span = 1; span < TILE_COLS; span *= 2) {
        UNROLL
        for (size_t j = 0; j < TILE_COLS; j++) {
            if (j & span)
                continue;
            const vec left = x[j];
            x[j] = vec_even_blocks(left, x[j + span], span * sizeof(scalar));
            x[j + span] = vec_odd_blocks(left, x[j + span], span * sizeof(scalar));
        }
    }
}

// Whether the stored columns are half a vector long, and go two to a vector.
INLINE bool is_halved(patch s) {
    return IS_SINGLE && s.transposed;
}

INLINE vec load_stored_column(patch s, int j) {
    return j < s.cols ? vec_load_lanes(s.data + j * s.ld, lanes_in_column(s, j)) : vec_splat(0);
}

INLINE void store_stored_column(patch s, int j, vec x) {
    if (j < s.cols)
        vec_store_between(s.data + j * s.ld, rows_in_column(s, j).first,
                          end_of(rows_in_column(s, j)), x);
}

// Loads the columns of the view, with zeros outside the block.
BULKY void load_patch(vec x[TILE_COLS], patch s) {
    if (__builtin_expect(is_full(s), true)) {
        UNROLL
        for (int j = 0; j < TILE_COLS; j++)
            x[j] = is_halved(s)
                       ? vec_load_halves(s.data + j * s.ld, s.data + (j + TILE_COLS) * s.ld)
                       : vec_load(s.data + j * s.ld);
    } else {
        UNROLL
        for (int j = 0; j < TILE_COLS; j++) {
            x[j] = load_stored_column(s, j);
            if (is_halved(s))
                x[j] =
                    vec_even_blocks(x[j], load_stored_column(s, j + TILE_COLS), VECTOR_BYTES / 2);
        }
    }
    if (s.transposed)
        transpose_squares(x);
}

// Overwrites x.
BULKY void store_patch(vec x[TILE_COLS], patch s) {
    if (s.transposed && s.rows < TILE_COLS && s.cols == LANES && s.part == PART_ALL) {
        UNROLL
        for (int i = 0; i < TILE_COLS - 1; i++)
            if (i < s.rows)
                vec_scatter(s.data + i, s.ld, x[i]);
        return;
    }
    if (s.transposed)
        transpose_squares(x);
    if (__builtin_expect(is_full(s), true)) {
        UNROLL
        for (int j = 0; j < TILE_COLS; j++) {
            if (is_halved(s))
                vec_store_halves(s.data + j * s.ld, s.data + (j + TILE_COLS) * s.ld, x[j]);
            else
                vec_store(s.data + j * s.ld, x[j]);
        }
    } else {
        UNROLL
        for (int j = 0; j < TILE_COLS; j++) {
            store_stored_column(s, j, x[j]);
            if (is_halved(s))
                store_stored_column(s, j + TILE_COLS, vec_swap_blocks(x[j], VECTOR_BYTES / 2));
        }
    }
}

INLINE void store_packed(scalar *panel, const vec x[TILE_COLS], int64_t cols) {
    UNROLL
    for (int64_t j = 0; j < TILE_COLS; j++)
        if (j < cols)
            vec_store(panel + j * LANES, x[j]);
}

#endif
