// The inner loops of thin products and solves: a large A against at most THIN_WIDTH vectors. They
// read A once, along memory, and copy none of it. `width` is always a constant.
#ifndef KERNELS_SIMD_THIN_H
#define KERNELS_SIMD_THIN_H

#include "kernels/simd/simd.h"

// How many columns or rows of A are read side by side, at most.
enum { STREAMS = 8 };

// Vector j starts at data + j * ld.
typedef struct {
    scalar *data;
    int64_t ld;
} vectors;

INLINE vectors vectors_from(vectors v, int64_t i) {
    return (vectors){v.data + i, v.ld};
}

INLINE void clear_vectors(vectors v, int width) {
    for (int64_t q = 0; q < width * v.ld; q += LANES)
        vec_store(v.data + q, vec_splat(0));
}

INLINE vec load_some(const scalar *from, int64_t lanes, bool conjugated) {
    return vec_conjugate_if(lanes == LANES ? vec_load(from)
                                           : vec_load_lanes(from, lanes_between(0, lanes)),
                            conjugated);
}

// ---- A runs down its columns: add them up, a few at a time. ----

typedef struct {
    weights b[THIN_WIDTH][STREAMS];
    bool conjugated; // A is
} column_weights;

INLINE void add_rows(vectors sum, const scalar *a, int64_t lda, const column_weights *by,
                     int columns, int width, int64_t rows) {
    vec s[THIN_WIDTH];
    UNROLL
    for (int j = 0; j < width; j++)
        s[j] = vec_load(sum.data + j * sum.ld);
    UNROLL
    for (int l = 0; l < columns; l++) {
        vec x = load_some(a + l * lda, rows, by->conjugated);
        UNROLL
        for (int j = 0; j < width; j++)
            s[j] = add_weighted(s[j], x, by->b[j][l]);
    }
    UNROLL
    for (int j = 0; j < width; j++)
        vec_store(sum.data + j * sum.ld, s[j]);
}

INLINE void add_column_group(vectors sum, const matrix *a, panels b, int64_t first, int columns,
                             int width) {
    const int64_t lda = a->ld;
    const int64_t rows = a->rows;
    const scalar *from = (const scalar *)a->data + first * lda;
    column_weights by;
    by.conjugated = a->conjugated;
    UNROLL
    for (int j = 0; j < width; j++) {
        UNROLL
        for (int l = 0; l < columns; l++)
            by.b[j][l] = weight(entry_of(b, j, first + l));
    }
    int64_t i = 0;
    for (; i + LANES <= rows; i += LANES)
        add_rows(vectors_from(sum, i), from + i, lda, &by, columns, width, LANES);
    if (i < rows)
        add_rows(vectors_from(sum, i), from + i, lda, &by, columns, width, rows - i);
}

// sum += A B^T. The sums have room for whole vectors.
INLINE void add_columns(vectors sum, matrix a, panels b, int width) {
    const int columns = width == 1 ? STREAMS : STREAMS / 2;
    int64_t l = 0;
    for (; l + columns <= a.cols; l += columns)
        add_column_group(sum, &a, b, l, columns, width);
    for (; l < a.cols; l++)
        add_column_group(sum, &a, b, l, 1, width);
}

// ---- A runs along its rows: dot products, a few rows at a time. ----

typedef struct {
    const scalar *a[STREAMS];
    vec sum[THIN_WIDTH][STREAMS];
    bool conjugates_b;
} dot_products;

INLINE void add_dots(dot_products *dots, int rows, int width, vectors b, int64_t l, int64_t lanes) {
    weights y[THIN_WIDTH];
    UNROLL
    for (int j = 0; j < width; j++)
        y[j] = weights_of(load_some(b.data + j * b.ld + l, lanes, dots->conjugates_b));
    UNROLL
    for (int r = 0; r < rows; r++) {
        vec x = load_some(dots->a[r] + l, lanes, false);
        UNROLL
        for (int j = 0; j < width; j++)
            dots->sum[j][r] = add_weighted(dots->sum[j][r], x, y[j]);
    }
}

// sum = A B^T, where conj(A) B^T is conj(A B^H). The sums have room for a multiple of STREAMS rows.
INLINE void dot_rows(vectors sum, matrix a, vectors b, bool b_conjugated, int width) {
    dot_products dots;
    dots.conjugates_b = b_conjugated != a.conjugated;
    const int rows = width == 1 ? STREAMS : width == 2 ? STREAMS / 2 : STREAMS / 4;
    for (int64_t i = 0; i < a.rows; i += rows) {
        UNROLL
        for (int r = 0; r < rows; r++) {
            dots.a[r] = (const scalar *)a.data + min64(i + r, a.rows - 1) * a.ld;
            UNROLL
            for (int j = 0; j < width; j++)
                dots.sum[j][r] = vec_splat(0);
        }
        int64_t l = 0;
        for (; l + LANES <= a.cols; l += LANES)
            add_dots(&dots, rows, width, b, l, LANES);
        if (l < a.cols)
            add_dots(&dots, rows, width, b, l, a.cols - l);
        UNROLL
        for (int r = 0; r < rows; r++) {
            UNROLL
            for (int j = 0; j < width; j++)
                sum.data[i + r + j * sum.ld] = conjugate_if(vec_sum(dots.sum[j][r]), a.conjugated);
        }
    }
}

#endif
