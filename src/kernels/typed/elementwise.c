#include "kernels/typed/elementwise.h"

#include "kernels/matrix.h"
#include "kernels/simd/inline.h"

// An addend is laid out as C is: both are transposed, or neither.
void TYPED(accumulate)(const matrix *c, matrix_part part, coefficient beta, const matrix *addend) {
    matrix stored = c->transposed ? transpose(*c) : *c;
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

void TYPED(add_products)(const matrix *y, const matrix *a, const matrix *x) {
    scalar *sums = (scalar *)y->data;
    const scalar *left = (const scalar *)a->data;
    const scalar *right = (const scalar *)x->data;
    for (int64_t i = 0; i < y->rows; i++)
        sums[i] += times(left[i], right[i]);
}

void TYPED(divide)(const triangular_system *s) {
    scalar pivot =
        s->unit_diagonal ? 1 : conjugate_if(*(const scalar *)s->t.view.data, s->t.view.conjugated);
    scalar *x = (scalar *)s->x.view.data;
    int64_t stride = row_stride(&s->x.view);
    for (int64_t i = 0; i < s->x.view.rows; i++)
        x[i * stride] = quotient_of(scaled_by((scalar)s->alpha, x[i * stride]), pivot);
}

// In square blocks, so that a transposition uses the whole of each cache line.
static void copy_stored(const matrix *to, matrix_part part, const matrix *from) {
    const int64_t block = from->transposed ? 16 : to->rows;
    const bool conjugates = IS_COMPLEX && to->conjugated != from->conjugated;
    const int64_t stride = row_stride(from);
    for (int64_t first = 0; first < to->rows; first += block)
        for (int64_t j = 0; j < to->cols; j++) {
            const range rows =
                common(rows_in_part(part, to->rows, (range){j, 1}), (range){first, block});
            scalar *target = (scalar *)to->data + j * to->ld;
            const scalar *source = (const scalar *)from->data + j * col_stride(from);
            if (!from->transposed && !conjugates && rows.count > 0)
                memmove(target + rows.first, source + rows.first,
                        (size_t)rows.count * sizeof *target);
            else
                for (int64_t i = rows.first; i < end_of(rows); i++)
                    target[i] = conjugate_if(source[i * stride], conjugates);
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

void TYPED(copy)(const matrix *to, matrix_part part, const matrix *from) {
    const matrix target = to->transposed ? transpose(*to) : *to;
    const matrix source = to->transposed ? transpose(*from) : *from;
    (from->kernels->element_size == sizeof(scalar) ? copy_stored : convert_stored)(
        &target, to->transposed ? transpose_part(part) : part, &source);
}

void TYPED(fill)(const matrix *a, matrix_part part, coefficient off_diagonal,
                 coefficient diagonal) {
    const matrix stored = a->transposed ? transpose(*a) : *a;
    const matrix_part stored_part = a->transposed ? transpose_part(part) : part;
    for (int64_t j = 0; j < stored.cols; j++) {
        const range rows = rows_in_part(stored_part, stored.rows, (range){j, 1});
        scalar *column = (scalar *)stored.data + j * stored.ld;
        for (int64_t i = rows.first; i < end_of(rows); i++)
            column[i] = (scalar)off_diagonal;
        if (j < stored.rows)
            column[j] = (scalar)diagonal;
    }
}

void TYPED(make_diagonal_real)(const matrix *a) {
    scalar *data = (scalar *)a->data;
    for (int64_t j = 0; j < min64(a->rows, a->cols) && IS_COMPLEX; j++)
        data[j + j * a->ld] = real_part(data[j + j * a->ld]);
}

// `width` is always a constant. The same entries of the next columns are prefetched.
INLINE void swap_in_columns(const matrix *a, int64_t j, int width, pivot_list pivots,
                            bool backward) {
    const int64_t down = row_stride(a);
    const int64_t across = col_stride(a);
    const bool is_cold = a->rows > 256;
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

void TYPED(swap_rows)(const matrix *a, pivot_list pivots, bool backward) {
    const matrix view = *a;
    int64_t j = 0;
    for (; j + 4 <= view.cols; j += 4)
        swap_in_columns(&view, j, 4, pivots, backward);
    for (; j < view.cols; j++)
        swap_in_columns(&view, j, 1, pivots, backward);
}

// T(0:j,j) = -tau(j) T(0:j,0:j) V(:,0:j)^H V(:,j), after Schreiber and Van Loan.
void TYPED(finish_reflectors)(const matrix *t) {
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
