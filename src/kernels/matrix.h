// Index arithmetic, and views of views.
#ifndef KERNELS_MATRIX_H
#define KERNELS_MATRIX_H

#include <math.h>

#include "kernels/kernels.h"
#include "kernels/larger.h"

static inline int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t ceil_div(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t round_up(int64_t a, int64_t multiple) {
    return ceil_div(a, multiple) * multiple;
}

// Orders int64_t for qsort and bsearch.
static inline int by_value(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static inline range whole(int64_t count) {
    return (range){0, count};
}

static inline int64_t end_of(range r) {
    return r.first + r.count;
}

// From `first` up to `end`; empty if that comes first.
static inline range between(int64_t first, int64_t end) {
    return (range){first, max64(end - first, 0)};
}

static inline range common(range a, range b) {
    return between(max64(a.first, b.first), min64(end_of(a), end_of(b)));
}

// Elements between vertical neighbours.
static inline int64_t row_stride(const matrix *a) {
    return a->transposed ? a->ld : 1;
}

// Elements between horizontal neighbours.
static inline int64_t col_stride(const matrix *a) {
    return a->transposed ? 1 : a->ld;
}

// Views are rebuilt field by field. GCC copies a whole one in wide pieces, which stall on the
// narrow stores that have just made it, and that would double the fixed cost of a call.
static inline matrix transpose(matrix a) {
    return (matrix){a.data, a.cols, a.rows, a.ld, a.kernels, !a.transposed, a.conjugated};
}

// The array under a view.
static inline matrix as_stored(matrix a) {
    return (matrix){a.data,
                    a.transposed ? a.cols : a.rows,
                    a.transposed ? a.rows : a.cols,
                    a.ld,
                    a.kernels,
                    false,
                    a.conjugated};
}

static inline matrix conjugated_when(matrix a, bool conjugates) {
    return (matrix){
        a.data, a.rows, a.cols, a.ld, a.kernels, a.transposed, a.conjugated != conjugates};
}

static inline matrix conjugate(matrix a) {
    return conjugated_when(a, true);
}

static inline matrix adjoint(matrix a) {
    return conjugate(transpose(a));
}

// The other half of a symmetric or Hermitian matrix.
static inline matrix mirror_image(matrix a, bool hermitian) {
    return (matrix){
        a.data, a.cols, a.rows, a.ld, a.kernels, !a.transposed, a.conjugated != hermitian};
}

static inline coefficient conjugate_coefficient(coefficient x) {
    return __builtin_conj(x);
}

static inline matrix_part transpose_part(matrix_part part) {
    if (part == PART_ALL)
        return PART_ALL;
    return part == PART_LOWER ? PART_UPPER : PART_LOWER;
}

static inline matrix submatrix(matrix a, range rows, range cols) {
    char *data = a.data + (rows.first * row_stride(&a) + cols.first * col_stride(&a)) *
                              a.kernels->element_size;
    return (matrix){data, rows.count, cols.count, a.ld, a.kernels, a.transposed, a.conjugated};
}

static inline matrix rows_of_view(matrix a, range rows) {
    return submatrix(a, rows, whole(a.cols));
}

static inline matrix cols_of_view(matrix a, range cols) {
    return submatrix(a, whole(a.rows), cols);
}

static inline bool is_empty(const matrix *a) {
    return a->rows == 0 || a->cols == 0;
}

// A column-major array with no padding, or the transpose of one.
static inline matrix dense_view(char *data, int64_t rows, int64_t cols, const kernel_table *kernels,
                                bool transposed) {
    return (matrix){data,    rows,       cols, max64(transposed ? cols : rows, 1),
                    kernels, transposed, false};
}

// The same view. An array of one row, with no padding, is as well one column.
static inline matrix along_memory(matrix a) {
    const bool turns = a.ld == 1;
    return (matrix){a.data,      a.rows,
                    a.cols,      turns ? max64(a.rows, a.cols) : a.ld,
                    a.kernels,   a.transposed != turns,
                    a.conjugated};
}

// The diagonal, as a column.
static inline matrix diagonal_of(matrix a) {
    return (matrix){a.data, min64(a.rows, a.cols), 1, a.ld + 1, a.kernels, true, a.conjugated};
}

// A matrix, cut after its `first` rows and columns.
typedef struct {
    matrix a11, a21, a12, a22;
} quadrants;

static inline quadrants quadrants_of(matrix a, int64_t first) {
    const range top = whole(first);
    const range below = between(first, a.rows);
    const range right = between(first, a.cols);
    return (quadrants){submatrix(a, top, top), submatrix(a, below, top), submatrix(a, top, right),
                       submatrix(a, below, right)};
}

// About n / 2, and a multiple of every vector length once n is large enough.
static inline int64_t first_half(int64_t n) {
    return n > 8 ? (n + 8) / 16 * 8 : n / 2;
}

// The rows of `part` that meet the columns `cols`, in a matrix with `rows` rows.
static inline range rows_in_part(matrix_part part, int64_t rows, range cols) {
    int64_t first = part == PART_LOWER ? cols.first : 0;
    int64_t end = part == PART_UPPER ? min64(rows, cols.first + cols.count) : rows;
    return (range){first, end - first};
}

static inline operand with_slab(matrix a, packing p) {
    return (operand){{a.data, a.rows, a.cols, a.ld, a.kernels, a.transposed, a.conjugated},
                     {p.slab, p.depth, p.first_col, p.is_large, p.is_upper}};
}

static inline operand in_place(matrix a) {
    return with_slab(a, (packing){0});
}

// The packed copy serves as it is.
static inline operand conjugate_operand(operand x) {
    return with_slab(conjugate(x.view), x.packed);
}

// Packed rows start at a multiple of the kernels' panel.
static inline operand suboperand(operand x, range rows, range cols) {
    if (x.packed.slab) {
        x.packed.slab += x.view.kernels->slab_bytes(rows.first, x.packed.depth);
        x.packed.first_col += cols.first;
        x.packed.is_upper = false;
    }
    return with_slab(submatrix(x.view, rows, cols), x.packed);
}

// The pivots for some rows, as a view from the first of them on sees them.
static inline pivot_list pivots_of(pivot_list all, range rows) {
    return (pivot_list){all.rows + rows.first, rows.count, all.base + rows.first, 0};
}

// The same product, written as C^T = alpha B A^T + beta C^T.
static inline product transpose_product(const product *p) {
    return (product){p->b,      p->a,      transpose(p->c),
                     p->alpha,  p->beta,   transpose_part(p->part),
                     p->next_b, p->next_a, p->hermitian};
}

// The second term of syr2k, which adds the mirror image of alpha A B^T to C.
static inline product mirror_product(const product *p) {
    product mirrored = *p;
    mirrored.a = p->hermitian ? conjugate_operand(p->b) : p->b;
    mirrored.b = p->hermitian ? conjugate_operand(p->a) : p->a;
    mirrored.alpha = p->hermitian ? conjugate_coefficient(p->alpha) : p->alpha;
    mirrored.beta = 1;
    return mirrored;
}

// How many rows of A stay in cache at this depth.
static inline int64_t cached_rows(const kernel_table *kernels, int64_t depth) {
    return max64(kernels->block_rows * kernels->depth / max64(depth, 1), 1);
}

static inline double bytes_of(const matrix *a) {
    return (double)a->rows * (double)a->cols * (double)a->kernels->element_size;
}

static inline double operand_bytes_of(const product *p) {
    return bytes_of(&p->a.view) + (p->part == PART_ALL ? bytes_of(&p->b.view) : 0) +
           bytes_of(&p->c);
}

#endif
