// Tile kernels for any CPU, on OpenBLAS. They pack nothing: OpenBLAS does that inside each call.
#include <limits.h>

#include "kernels/elementwise.h"
#include "kernels/matrix.h"
#include "kernels/measure.h"
#include "kernels/openblas/library.h"
#include "kernels/select.h"
#include "kernels/unblocked.h"

// Whether the view has several stored columns, further apart than a 32-bit BLAS can be told.
static bool is_too_wide(const matrix *a) {
    return a->ld > INT_MAX && (a->transposed ? a->rows : a->cols) > 1;
}

// With a single stored column, any leading dimension that covers it will do.
static int leading(const matrix *a) {
    return (int)(a->ld > INT_MAX ? max64(a->rows, a->cols) : a->ld);
}

static enum CBLAS_TRANSPOSE op(bool transposed) {
    return transposed ? CblasTrans : CblasNoTrans;
}

static enum CBLAS_UPLO uplo(matrix_part part) {
    return part == PART_LOWER ? CblasLower : CblasUpper;
}

static void multiply(const product *p);

static void multiply_piece(const product *p, range i, range j, range l) {
    multiply(&(product){.a = in_place(submatrix(p->a.view, i, l)),
                        .b = in_place(submatrix(p->b.view, j, l)),
                        .c = submatrix(p->c, i, j),
                        .alpha = p->alpha,
                        .beta = l.first == 0 ? p->beta : 1});
}

// Takes the product one stored column at a time along a dimension that is too wide.
static void multiply_in_pieces(const product *p) {
    const matrix *a = &p->a.view;
    const matrix *b = &p->b.view;
    range rows = whole(p->c.rows);
    range cols = whole(p->c.cols);
    range depth = whole(a->cols);
    if (p->part != PART_ALL || is_too_wide(&p->c) || (is_too_wide(b) && b->transposed)) {
        for (range col = {0, 1}; col.first < cols.count; col.first++)
            multiply_piece(p, rows_in_part(p->part, rows.count, col), col, depth);
    } else if (is_too_wide(a) && a->transposed) {
        for (range row = {0, 1}; row.first < rows.count; row.first++)
            multiply_piece(p, row, cols, depth);
    } else {
        for (range step = {0, 1}; step.first < depth.count; step.first++)
            multiply_piece(p, rows, cols, step);
    }
}

static void multiply(const product *p) {
    const product stored = p->c.transposed ? transpose_product(p) : *p;
    const matrix *a = &stored.a.view;
    const matrix *b = &stored.b.view;
    const matrix *c = &stored.c;
    if (is_too_wide(a) || is_too_wide(b) || is_too_wide(c)) {
        multiply_in_pieces(&stored);
        return;
    }
    if (p->part == PART_ALL)
        openblas_enter()->TYPED(gemm)(CblasColMajor, op(a->transposed), op(!b->transposed),
                                      (int)c->rows, (int)c->cols, (int)a->cols, p->alpha,
                                      (const scalar *)a->data, leading(a), (const scalar *)b->data,
                                      leading(b), p->beta, (scalar *)c->data, leading(c));
    else
        openblas_enter()->TYPED(syrk)(CblasColMajor, uplo(stored.part), op(a->transposed),
                                      (int)c->rows, (int)a->cols, p->alpha, (const scalar *)a->data,
                                      leading(a), p->beta, (scalar *)c->data, leading(c));
    openblas_leave();
}

// One column is a matrix-vector product, which OpenBLAS does without packing.
static void multiply_thin(const product *p) {
    const matrix *a = &p->a.view;
    const matrix *b = &p->b.view;
    if (p->c.cols > 1 || a->ld > INT_MAX || b->ld > INT_MAX || p->c.ld > INT_MAX) {
        multiply(p);
        return;
    }
    // OpenBLAS's gemv may multiply a NaN in C by a zero beta.
    TYPED(accumulate)(&p->c, PART_ALL, p->beta, NULL);
    const matrix stored = a->transposed ? transpose(*a) : *a;
    openblas_enter()->TYPED(gemv)(CblasColMajor, op(a->transposed), (int)stored.rows,
                                  (int)stored.cols, p->alpha, (const scalar *)a->data, (int)a->ld,
                                  (const scalar *)b->data, (int)col_stride(b), 1,
                                  (scalar *)p->c.data, (int)row_stride(&p->c));
    openblas_leave();
}

static scalar diagonal_entry(const matrix *a, int64_t j) {
    return ((const scalar *)a->data)[j + j * a->ld];
}

static enum CBLAS_UPLO stored_triangle(const triangular_system *s) {
    return uplo(s->t.view.transposed ? transpose_part(s->part) : s->part);
}

static enum CBLAS_DIAG diagonal(const triangular_system *s) {
    return s->unit_diagonal ? CblasUnit : CblasNonUnit;
}

// trsm or trmm. If X is stored transposed, T is on its left.
static void apply_triangle(__typeof__(cblas_dtrsm) *routine, const triangular_system *s) {
    const matrix *t = &s->t.view;
    const matrix *x = &s->x.view;
    const matrix stored = x->transposed ? transpose(*x) : *x;
    routine(CblasColMajor, x->transposed ? CblasLeft : CblasRight, stored_triangle(s),
            op(t->transposed == x->transposed), diagonal(s), (int)stored.rows, (int)stored.cols,
            s->alpha, (const scalar *)t->data, leading(t), (scalar *)x->data, leading(x));
}

static bool solve(const triangular_system *s) {
    const matrix *t = &s->t.view;
    if (is_too_wide(t) || is_too_wide(&s->x.view))
        return false;
    for (int64_t j = 0; j < t->rows && !s->unit_diagonal; j++)
        if (!has_safe_reciprocal(diagonal_entry(t, j)))
            return false;
    apply_triangle(openblas_enter()->TYPED(trsm), s);
    openblas_leave();
    return true;
}

static void multiply_triangle(const triangular_system *s) {
    if (is_too_wide(&s->t.view) || is_too_wide(&s->x.view)) {
        TYPED(unblocked_multiply_triangle)(s);
        return;
    }
    apply_triangle(openblas_enter()->TYPED(trmm), s);
    openblas_leave();
}

// One system goes to trsv, which divides and does not pack.
static bool solve_thin(const triangular_system *s) {
    const matrix *t = &s->t.view;
    const matrix *x = &s->x.view;
    if (x->rows > 1 || t->ld > INT_MAX || x->ld > INT_MAX)
        return solve(s);
    TYPED(accumulate)(x, PART_ALL, s->alpha, NULL);
    openblas_enter()->TYPED(trsv)(CblasColMajor, stored_triangle(s), op(t->transposed), diagonal(s),
                                  (int)t->rows, (const scalar *)t->data, (int)t->ld,
                                  (scalar *)x->data, (int)col_stride(x));
    openblas_leave();
    return true;
}

static int64_t factor(const operand *block) {
    const matrix *a = &block->view;
    if (is_too_wide(a))
        return DECLINED;
    const int n = (int)a->rows;
    const int lda = leading(a);
    int info = 0;
    openblas_enter()->TYPED(potrf)(a->transposed ? "U" : "L", &n, (scalar *)a->data, &lda, &info,
                                   1);
    openblas_leave();

    // OpenBLAS takes a NaN for a good pivot.
    for (int64_t j = 0; j < (info > 0 ? info : n); j++)
        if (isnan(diagonal_entry(a, j)))
            return j + 1;
    return info;
}

static bool invert(const matrix *l, inversion what) {
    if (is_too_wide(l))
        return false;
    const char *triangle = l->transposed ? "U" : "L";
    const int n = (int)l->rows;
    const int lda = leading(l);
    int info = 0;
    const openblas_routines *openblas = openblas_enter();
    if (what.inverts)
        openblas->TYPED(trtri)(triangle, what.unit_diagonal ? "U" : "N", &n, (scalar *)l->data,
                               &lda, &info, 1, 1);
    if (what.squares)
        openblas->TYPED(lauum)(triangle, &n, (scalar *)l->data, &lda, &info, 1);
    openblas_leave();
    return true;
}

// OpenBLAS's own LU overflows on a tiny pivot, and its QR gives no products of the reflectors.
const kernel_table TYPED(openblas_kernels) = {
    .name = "openblas",
    .register_rows = 24,
    .depth = 512,
    .block_rows = 528,
    .rounds_by_shape = true,
    .multiply = multiply,
    .multiply_thin = multiply_thin,
    .solve = solve,
    .solve_thin = solve_thin,
    .factor = factor,
    .multiply_triangle = multiply_triangle,
    .invert = invert,
    .measure = measure_tile,
    .eliminate = TYPED(unblocked_eliminate),
    .reflect = TYPED(unblocked_reflect),
    ELEMENTWISE_KERNELS,
};
