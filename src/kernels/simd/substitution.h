// Register tiles of a block that meets a triangle.
#ifndef KERNELS_SIMD_SUBSTITUTION_H
#define KERNELS_SIMD_SUBSTITUTION_H

#include "kernels/simd/simd.h"

// X T^T = alpha B
typedef struct {
    matrix b;
    panels x, t;        // X packed, and T
    scalar *reciprocal; // of the diagonal of T
    scalar alpha;
    bool forward; // T is lower
} panel_system;

// One register tile of X. Whatever is a constant here costs no tests and no index arithmetic.
typedef struct {
    int vectors;
    range rows, cols;
    bool transposed;
    matrix_part top; // the part of the first patch that belongs to B
} tile_place;

INLINE patch patch_of(matrix b, tile_place at, int v) {
    const int64_t offset = (int64_t)v * LANES;
    const range rows = {at.rows.first + offset,
                        v == at.vectors - 1 ? at.rows.count - offset : LANES};
    b.transposed = at.transposed;
    return patch_at(&b, rows, at.cols, v == 0 ? at.top : PART_ALL);
}

// tile = tile T(cols, cols)^-T
INLINE void substitute(register_tile *tile, const panel_system *s, panels t, tile_place at,
                       bool forward) {
    t = panels_from(t, at.cols.first, at.cols.first);
    UNROLL
    for (int step = 0; step < TILE_COLS; step++) {
        const int j = forward ? step : TILE_COLS - 1 - step;
        if (j >= at.cols.count)
            continue;
        UNROLL
        for (int earlier = 0; earlier < step; earlier++) {
            const int l = forward ? earlier : TILE_COLS - 1 - earlier;
            if (!forward && l >= at.cols.count)
                continue;
            const weights entry = weight(entry_of(t, j, l));
            UNROLL
            for (int v = 0; v < at.vectors; v++)
                tile->x[v][j] = subtract_weighted(tile->x[v][j], tile->x[v][l], entry);
        }
        UNROLL
        for (int v = 0; v < at.vectors; v++)
            tile->x[v][j] = weighted(tile->x[v][j], weight(s->reciprocal[at.cols.first + j]));
    }
}

#endif
