// The kernels that are plain loops. Each table compiles them for its instructions.
#ifndef KERNELS_TYPED_ELEMENTWISE_H
#define KERNELS_TYPED_ELEMENTWISE_H

#include "kernels/matrix.h"
#include "kernels/typed/measure.h"

// An addend is laid out as C is: both are transposed, or neither.
static void accumulate(const matrix *c, matrix_part part, coefficient beta, const matrix *addend) {
    matrix stored = as_stored(*c);
    matrix_part stored_part = c->transposed ? transpose_part(part) : part;

    for (int64_t j = 0; j < stored.cols; j++) {
        range rows = rows_in_part(stored_part, stored.rows, (range){j, 1});
        scalar *to = (scalar *)stored.data + j * stored.ld;
        const scalar *from = addend ? (const scalar *)addend->data + j * addend->ld : NULL;
        for (int64_t i = rows.first; i < rows.first + rows.count; i++) {
            scalar scaled = beta == 0 ? 0 : scaled_by((scalar)beta, to[i]);
            to[i] = from ? scaled + from[i] : scaled;
        }
    }
}

static void add_with_mirror(const product *p, const matrix *w) {
    const matrix c = p->c;
    const matrix_part part = p->part;
    const scalar beta = (scalar)p->beta;
    const bool hermitian = p->hermitian;
    const scalar *restrict terms = (const scalar *)w->data;
    const int64_t ld = w->ld;
    for (int64_t j = 0; j < c.cols; j++) {
        const range rows = rows_in_part(part, c.rows, (range){j, 1});
        scalar *restrict to = (scalar *)c.data + j * c.ld;
        for (int64_t i = rows.first; i < end_of(rows); i++) {
            const scalar both = terms[i + j * ld] + conjugate_if(terms[j + i * ld], hermitian);
            to[i] = beta == 0 ? both : scaled_by(beta, to[i]) + both;
        }
    }
}

static void add_products(const matrix *y, const matrix *a, const matrix *x) {
    scalar *sums = (scalar *)y->data;
    const scalar *left = (const scalar *)a->data;
    const scalar *right = (const scalar *)x->data;
    for (int64_t i = 0; i < y->rows; i++)
        sums[i] += times(left[i], right[i]);
}

static void divide(const triangular_system *s) {
    scalar pivot =
        s->unit_diagonal ? 1 : conjugate_if(*(const scalar *)s->t.view.data, s->t.view.conjugated);
    scalar *x = (scalar *)s->x.view.data;
    int64_t stride = row_stride(&s->x.view);
    for (int64_t i = 0; i < s->x.view.rows; i++)
        x[i * stride] = quotient_of(scaled_by((scalar)s->alpha, x[i * stride]), pivot);
}

// In pieces, of which the last may overlap the one before. A call of memcpy would cost more than a
// short column does.
INLINE void copy_run(char *to, const char *from, size_t bytes) {
    const size_t piece = sizeof(sizes);
    sizes kept;
    for (size_t done = 0; done + piece < bytes; done += piece) {
        memcpy(&kept, from + done, piece);
        memcpy(to + done, &kept, piece);
    }
    memcpy(&kept, from + bytes - piece, piece);
    memcpy(to + bytes - piece, &kept, piece);
}

INLINE void copy_column(scalar *to, const scalar *from, int64_t count) {
    const size_t bytes = (size_t)count * sizeof *to;
    if (bytes > 512)
        memmove(to, from, bytes);
    else if (bytes >= sizeof(sizes))
        copy_run((char *)to, (const char *)from, bytes);
    else
        for (int64_t i = 0; i < count; i++)
            to[i] = from[i];
}

// In square blocks, so that a transposition uses the whole of each cache line.
static void copy_turned(const matrix *to, matrix_part part, const matrix *from) {
    const matrix target = *to;
    const matrix source = *from;
    const int64_t block = source.transposed ? 16 : target.rows;
    const bool conjugates = target.conjugated != source.conjugated;
    for (int64_t first = 0; first < target.rows; first += block)
        for (int64_t j = 0; j < target.cols; j++) {
            const range rows =
                common(rows_in_part(part, target.rows, (range){j, 1}), (range){first, block});
            for (int64_t i = rows.first; i < end_of(rows); i++)
                ((scalar *)target.data)[i + j * target.ld] = conjugate_if(
                    ((const scalar *)
                         source.data)[i * row_stride(&source) + j * col_stride(&source)],
                    conjugates);
        }
}

static void copy_stored(const matrix *to, matrix_part part, const matrix *from) {
    if (from->transposed || (IS_COMPLEX && to->conjugated != from->conjugated)) {
        copy_turned(to, part, from);
        return;
    }
    const matrix target = *to;
    const matrix source = *from;
    for (int64_t j = 0; j < cols_in_part(part, &target); j++) {
        const range rows = rows_in_part(part, target.rows, (range){j, 1});
        copy_column((scalar *)target.data + rows.first + j * target.ld,
                    (const scalar *)source.data + rows.first + j * source.ld, rows.count);
    }
}

static void convert_stored(const matrix *to, matrix_part part, const matrix *from) {
    for (int64_t j = 0; j < to->cols; j++) {
        const range rows = rows_in_part(part, to->rows, (range){j, 1});
        real *target = (real *)to->data + j * to->ld * PARTS;
        const other_real *source = (const other_real *)from->data + j * from->ld * PARTS;
        for (int64_t i = rows.first * PARTS; i < end_of(rows) * PARTS; i++)
            target[i] = (real)source[i];
    }
}

static void copy(const matrix *to, matrix_part part, const matrix *from) {
    if (to->transposed) {
        const matrix target = transpose(*to);
        const matrix source = transpose(*from);
        copy(&target, transpose_part(part), &source);
    } else if (from->kernels->element_size == sizeof(scalar)) {
        copy_stored(to, part, from);
    } else {
        convert_stored(to, part, from);
    }
}

static void fill(const matrix *a, matrix_part part, coefficient off_diagonal,
                 coefficient diagonal) {
    enum { RUN = sizeof(sizes) / sizeof(scalar) };
    const scalar entry = (scalar)off_diagonal;
    real run __attribute__((vector_size(sizeof(sizes)))) = {0};
    UNROLL
    for (int i = 0; i < RUN * PARTS; i++)
        run[i] = i % PARTS ? imaginary_part(entry) : real_part(entry);
    const matrix stored = as_stored(*a);
    const matrix_part stored_part = a->transposed ? transpose_part(part) : part;
    for (int64_t j = 0; j < cols_in_part(stored_part, &stored); j++) {
        const range rows = rows_in_part(stored_part, stored.rows, (range){j, 1});
        scalar *column = (scalar *)stored.data + j * stored.ld;
        int64_t i = rows.first;
#pragma GCC unroll 4
        for (; i + RUN <= end_of(rows); i += RUN)
            memcpy(column + i, &run, sizeof run);
        for (; i < end_of(rows); i++)
            column[i] = entry;
        if (j < stored.rows)
            column[j] = (scalar)diagonal;
    }
}

static void make_diagonal_real(const matrix *a) {
    scalar *data = (scalar *)a->data;
    for (int64_t j = 0; j < min64(a->rows, a->cols) && IS_COMPLEX; j++)
        data[j + j * a->ld] = real_part(data[j + j * a->ld]);
}

// `width` is always a constant. The same entries of the next columns are prefetched.
INLINE void swap_in_columns(const matrix *a, int64_t j, int width, pivot_list pivots,
                            bool backward) {
    const int64_t down = row_stride(a);
    const int64_t across = col_stride(a);
    const bool is_cold = a->rows * (int64_t)sizeof(scalar) > 2048;
    scalar *first = (scalar *)a->data + j * across;
    for (int64_t step = 0; step < pivots.count; step++) {
        const int64_t i = backward ? pivots.count - 1 - step : step;
        scalar *x = first + i * down;
        const int64_t row = pivots.rows[i] - pivots.base;
        scalar *y = first + (row < pivots.count ? row : row + pivots.gap) * down;
        for (int c = 0; c < width; c++)
            swap_entries(x + c * across, y + c * across);
        for (int c = 0; c < width && is_cold; c++)
            __builtin_prefetch(y + (width + c) * across, 1, 2);
    }
}

static void swap_rows(const matrix *a, pivot_list pivots, bool backward) {
    const matrix view = *a;
    int64_t j = 0;
    for (; j + 4 <= view.cols; j += 4)
        swap_in_columns(&view, j, 4, pivots, backward);
    for (; j < view.cols; j++)
        swap_in_columns(&view, j, 1, pivots, backward);
}

// T(0:j,j) = -tau(j) T(0:j,0:j) V(:,0:j)^H V(:,j), after Schreiber and Van Loan.
static void finish_reflectors(const matrix *t) {
    scalar *data = (scalar *)t->data;
    const int64_t ld = t->ld;
    UNROLL
    for (int j = 1; j < NARROW; j++) {
        if (j >= t->cols)
            break;
        scalar *column = data + j * ld;
        UNROLL
        for (int i = 0; i < j; i++) {
            scalar sum = 0;
            UNROLL
            for (int l = i; l < j; l++)
                sum += times(data[i + l * ld], column[l]);
            column[i] = -times(column[j], sum);
        }
    }
}

#define ELEMENTWISE_KERNELS                                                                        \
    .element_size = sizeof(scalar), .parts = PARTS, .cost = (double)(sizeof(scalar) * PARTS) / 8,  \
    .accumulate = accumulate, .add_with_mirror = add_with_mirror, .add_products = add_products,    \
    .divide = divide, .copy = copy, .fill = fill, .make_diagonal_real = make_diagonal_real,        \
    .swap_rows = swap_rows, .finish_reflectors = finish_reflectors, .measure = measure_tile

#endif
