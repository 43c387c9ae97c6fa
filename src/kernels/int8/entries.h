// Entries of any precision, to and from vectors of doubles: their real parts in one, and their
// imaginary parts, or zeros, in another.
#ifndef KERNELS_INT8_ENTRIES_H
#define KERNELS_INT8_ENTRIES_H

#include "kernels/int8/words.h"

// At most LANES x LANES entries. The data of `place` is not of doubles, unless the entries are.
typedef struct {
    patch place;
    int64_t entry_bytes;
    bool is_single, is_complex;
} entry_square;

INLINE entry_square square_at(const matrix *a, range rows, range cols, matrix_part part) {
    const matrix block = submatrix(*a, rows, cols);
    return (entry_square){patch_at(&block, whole(rows.count), whole(cols.count), part),
                          a->kernels->element_size, is_single(a->kernels), a->kernels->parts > 1};
}

INLINE char *stored_column(entry_square s, int64_t j) {
    return (char *)s.place.data + j * s.place.ld * s.entry_bytes;
}

INLINE range stored_rows(entry_square s, int64_t j) {
    return j < s.place.cols ? rows_in_part(s.place.part, s.place.rows, (range){j, 1}) : whole(0);
}

// Real number i of an array.
INLINE double real_at(const char *data, int64_t i, bool single) {
    return single ? (double)((const float *)data)[i] : ((const double *)data)[i];
}

// Those of the LANES reals from `first` on that are `wanted`, and zeros.
INLINE vec load_reals(const char *data, int64_t first, range wanted, bool single) {
    vec x = {0};
    wanted = common(wanted, (range){first, LANES});
    if (wanted.count < LANES) {
        for (int64_t i = wanted.first; i < end_of(wanted); i++)
            x[i - first] = real_at(data, i, single);
        return x;
    }
    if (!single)
        return vec_load((const double *)data + first);
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = (double)((const float *)data)[first + lane];
    return x;
}

INLINE void store_reals(char *data, int64_t first, range wanted, bool single, vec x) {
    const floats narrow = __builtin_convertvector(x, floats);
    wanted = common(wanted, (range){first, LANES});
    if (wanted.count == LANES && single)
        memcpy((float *)data + first, &narrow, sizeof narrow);
    else if (wanted.count == LANES)
        vec_store((double *)data + first, x);
    for (int64_t i = wanted.first; i < end_of(wanted) && wanted.count < LANES; i++) {
        if (single)
            ((float *)data)[i] = narrow[i - first];
        else
            ((double *)data)[i] = x[i - first];
    }
}

// (x0, x2, ..., y0, y2, ...) and the same of the odd lanes, by ever larger blocks; or back.
INLINE void sort_lanes(vec *x, vec *y, bool back) {
    UNROLL
    for (size_t step = 1; step < LANES; step *= 2) {
        const size_t bytes = back ? step * sizeof(double) : VECTOR_BYTES / 2 / step;
        const vec even = vec_even_blocks(*x, *y, bytes);
        *y = vec_odd_blocks(*x, *y, bytes);
        *x = even;
    }
}

INLINE void transpose_parts(vec re[LANES], vec im[LANES], entry_square s) {
    if (s.place.transposed)
        transpose_squares(re);
    if (s.place.transposed && s.is_complex)
        transpose_squares(im);
}

// The columns of the view, as they are stored: not conjugated. Zeros lie outside the block.
INLINE void load_entries(vec re[LANES], vec im[LANES], entry_square s) {
    UNROLL
    for (int64_t j = 0; j < LANES; j++) {
        const range rows = stored_rows(s, j);
        const range reals = s.is_complex ? (range){2 * rows.first, 2 * rows.count} : rows;
        re[j] = im[j] = vec_splat(0);
        if (rows.count > 0)
            re[j] = load_reals(stored_column(s, j), 0, reals, s.is_single);
        if (rows.count > 0 && s.is_complex) {
            im[j] = load_reals(stored_column(s, j), LANES, reals, s.is_single);
            sort_lanes(&re[j], &im[j], false);
        }
    }
    transpose_parts(re, im, s);
}

// Overwrites both.
INLINE void store_entries(vec re[LANES], vec im[LANES], entry_square s) {
    transpose_parts(re, im, s);
    UNROLL
    for (int64_t j = 0; j < LANES; j++) {
        const range rows = stored_rows(s, j);
        const range reals = s.is_complex ? (range){2 * rows.first, 2 * rows.count} : rows;
        if (rows.count > 0 && s.is_complex) {
            sort_lanes(&re[j], &im[j], true);
            store_reals(stored_column(s, j), LANES, reals, s.is_single, im[j]);
        }
        if (rows.count > 0)
            store_reals(stored_column(s, j), 0, reals, s.is_single, re[j]);
    }
}

INLINE vec larger_sizes(vec x, vec y) {
    const vec_bits x_is_larger = (vec_bits)(x > y);
    return (vec)(((vec_bits)x & x_is_larger) | ((vec_bits)y & ~x_is_larger));
}

// From 0.92 of the modulus up to it, and all of it for a real entry. It keeps a NaN.
INLINE vec modulus_from_below(vec re, vec im) {
    return larger_sizes(larger_sizes(vec_abs(re), vec_abs(im)),
                        (vec_abs(re) + vec_abs(im)) * 0.7071);
}

#endif
