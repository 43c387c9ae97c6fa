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

// In pieces of a constant size, of which the last may overlap the one before.
INLINE void copy_pieces(scalar *to, const scalar *from, size_t bytes, size_t piece) {
    sizes kept;
    for (size_t done = 0; done + piece < bytes; done += piece) {
        memcpy(&kept, (const char *)from + done, piece);
        memcpy((char *)to + done, &kept, piece);
    }
    memcpy(&kept, (const char *)from + bytes - piece, piece);
    memcpy((char *)to + bytes - piece, &kept, piece);
}

// It is not empty. A call of memmove would cost more than a short column does.
INLINE void copy_column(scalar *to, const scalar *from, int64_t count) {
    const size_t bytes = (size_t)count * sizeof *to;
    if (bytes > 512) {
        memmove(to, from, bytes);
    } else if (bytes >= sizeof(sizes)) {
        copy_pieces(to, from, bytes, sizeof(sizes));
    } else if (sizeof *to == 4 && bytes >= 16) {
        copy_pieces(to, from, bytes, 16);
    } else {
        to[0] = from[0];
        to[count / 2] = from[count / 2];
        to[count - 1] = from[count - 1];
    }
}

INLINE void copy_strided(scalar *to, int64_t to_stride, const scalar *from, int64_t from_stride,
                         int64_t count, bool conjugates) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        to[i * to_stride] = conjugate_if(from[i * from_stride], conjugates);
}

// In blocks, so that a transposition uses the whole of each cache line. A few rows go along their
// length.
static void copy_turned(const matrix *to, matrix_part part, const matrix *from) {
    enum { FEW = 8, SHORT = 16, LONG = 64 };
    const matrix target = *to;
    const matrix source = *from;
    scalar *into = (scalar *)target.data;
    const scalar *entries = (const scalar *)source.data;
    const int64_t down = row_stride(&source);
    const int64_t across = col_stride(&source);
    const bool conjugates = target.conjugated != source.conjugated;
    if (part == PART_ALL && target.rows <= FEW) {
        for (int64_t j = 0; j < target.cols; j += LONG)
            for (int64_t i = 0; i < target.rows; i++)
                copy_strided(into + i + j * target.ld, target.ld, entries + i * down + j * across,
                             across, min64(LONG, target.cols - j), conjugates);
        return;
    }
    const int64_t block = !source.transposed ? target.rows : target.cols <= FEW ? LONG : SHORT;
    for (int64_t first = 0; first < target.rows; first += block)
        for (int64_t j = 0; j < target.cols; j++) {
            const range rows =
                common(rows_in_part(part, target.rows, (range){j, 1}), (range){first, block});
            copy_strided(into + rows.first + j * target.ld, 1,
                         entries + rows.first * down + j * across, down, rows.count, conjugates);
        }
}

// Calls `step`, which must be a constant, on each column that meets the part of an array. Apart,
// the loops have no test but their own.
typedef void column_step(const void *state, int64_t j, range rows);

INLINE void visit_columns(matrix a, matrix_part part, column_step *step, const void *state) {
    const int64_t square = min64(a.rows, a.cols);
    int64_t j = 0;
    for (; part == PART_UPPER && j < square; j++)
        step(state, j, whole(j + 1));
    for (; part == PART_LOWER && j < square; j++)
        step(state, j, (range){j, a.rows - j});
    for (; part != PART_LOWER && j < a.cols && a.rows == 1; j++)
        step(state, j, whole(1));
    for (; part != PART_LOWER && j < a.cols && a.rows > 1; j++)
        step(state, j, whole(a.rows));
}

typedef struct {
    scalar *to;
    const scalar *from;
    int64_t to_ld, from_ld;
} two_arrays;

INLINE void copy_step(const void *state, int64_t j, range rows) {
    const two_arrays *s = state;
    copy_column(s->to + rows.first + j * s->to_ld, s->from + rows.first + j * s->from_ld,
                rows.count);
}

static void copy_stored(const matrix *to, matrix_part part, const matrix *from) {
    if (from->transposed || (IS_COMPLEX && to->conjugated != from->conjugated))
        copy_turned(to, part, from);
    else
        visit_columns(*to, part, copy_step,
                      &(two_arrays){(scalar *)to->data, (scalar *)from->data, to->ld, from->ld});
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

typedef struct {
    real run __attribute__((vector_size(sizeof(sizes))));
    scalar *to;
    int64_t ld;
} filling;

// The last piece may overlap the one before.
INLINE void fill_step(const void *state, int64_t j, range rows) {
    enum { RUN = sizeof(sizes) / sizeof(scalar) };
    const filling *s = state;
    scalar *to = s->to + rows.first + j * s->ld;
    if (rows.count >= RUN) {
        for (int64_t i = 0; i + 2 * (int64_t)RUN <= rows.count; i += 2 * (int64_t)RUN) {
            memcpy(to + i, &s->run, sizeof s->run);
            memcpy(to + i + RUN, &s->run, sizeof s->run);
        }
        memcpy(to + max64(rows.count - 2 * (int64_t)RUN, 0), &s->run, sizeof s->run);
        memcpy(to + rows.count - RUN, &s->run, sizeof s->run);
    } else if (RUN > 4 && rows.count >= 4) {
        memcpy(to, &s->run, sizeof s->run / 2);
        memcpy(to + rows.count - RUN / 2, &s->run, sizeof s->run / 2);
    } else {
        memcpy(to, &s->run, sizeof *to);
        memcpy(to + rows.count / 2, &s->run, sizeof *to);
        memcpy(to + rows.count - 1, &s->run, sizeof *to);
    }
}

static void fill(const matrix *a, matrix_part part, coefficient off_diagonal,
                 coefficient diagonal) {
    const scalar entry = (scalar)off_diagonal;
    const matrix stored = as_stored(*a);
    filling s = {.to = (scalar *)stored.data, stored.ld};
    UNROLL
    for (size_t i = 0; i < sizeof s.run / sizeof(real); i++)
        s.run[i] = i % PARTS ? imaginary_part(entry) : real_part(entry);
    visit_columns(stored, a->transposed ? transpose_part(part) : part, fill_step, &s);
    for (int64_t j = 0; j < min64(stored.rows, stored.cols); j++)
        s.to[j + j * s.ld] = (scalar)diagonal;
}

static void make_diagonal_real(const matrix *a) {
    scalar *data = (scalar *)a->data;
    for (int64_t j = 0; j < min64(a->rows, a->cols) && IS_COMPLEX; j++)
        data[j + j * a->ld] = real_part(data[j + j * a->ld]);
}

// The same entries of the next columns are prefetched, if these are few.
INLINE void swap_in_columns(const matrix *a, int64_t j, int64_t width, pivot_list pivots,
                            bool backward) {
    const int64_t down = row_stride(a);
    const int64_t across = col_stride(a);
    const bool is_cold = width <= 4 && a->rows * (int64_t)sizeof(scalar) > 2048;
    scalar *first = (scalar *)a->data + j * across;
    for (int64_t step = 0; step < pivots.count; step++) {
        const int64_t i = backward ? pivots.count - 1 - step : step;
        scalar *x = first + i * down;
        const int64_t row = pivots.rows[i] - pivots.base;
        scalar *y = first + (row < pivots.count ? row : row + pivots.gap) * down;
        if (width > 4 && x == y)
            continue;
        for (int64_t c = 0; c < width; c++)
            swap_entries(x + c * across, y + c * across);
        for (int64_t c = 0; c < width && is_cold; c++)
            __builtin_prefetch(y + (width + c) * across, 1, 2);
    }
}

static void swap_rows(const matrix *a, pivot_list pivots, bool backward) {
    const matrix view = *a;
    int64_t j = 0;
    if (pivots.count <= 3) { // the loop over so few would cost more than their swaps
        swap_in_columns(&view, 0, view.cols, pivots, backward);
        return;
    }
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
