// Tile kernels for any CPU, on OpenBLAS. They pack nothing: OpenBLAS does that inside each call.
#include <limits.h>

#include "kernels/matrix.h"
#include "kernels/openblas/library.h"
#include "kernels/select.h"
#include "kernels/typed/elementwise.h"
#include "kernels/typed/unblocked.h"

// Whether the view has several stored columns, further apart than a 32-bit BLAS can be told.
static bool is_too_wide(const matrix *a) {
    return a->ld > INT_MAX && (a->transposed ? a->rows : a->cols) > 1;
}

// With a single stored column, any leading dimension that covers it will do.
static int leading(const matrix *a) {
    return (int)(a->ld > INT_MAX ? max64(a->rows, a->cols) : a->ld);
}

// Each enters OpenBLAS, and gives a routine of this precision.
#define ENTER(name, prototype) ((__typeof__(prototype) *)openblas_enter(PRECISION_INDEX)->name)
#define BLAS(name) ENTER(name, JOINED(cblas_, PRECISION, name))
#define LAPACK(name) ENTER(name, JOINED(PRECISION, name, _))

// CBLAS takes a complex coefficient by its address.
#define GIVEN(coefficient)                                                                         \
    REAL_OR_COMPLEX(, &)(scalar) {                                                                 \
        (scalar)(coefficient)                                                                      \
    }

// OpenBLAS can also conjugate without transposing.
static enum CBLAS_TRANSPOSE op(bool transposed, const matrix *a) {
    if (IS_COMPLEX && a->conjugated)
        return transposed ? CblasConjTrans : CblasConjNoTrans;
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

// Takes the product one stored column at a time: of a triangle, or along a dimension that is too
// wide.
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

// syrk and herk have no form for conj(A) A^T, nor for A^T conj(A).
static bool is_rank_update(const matrix *a, const matrix *b) {
    return !IS_COMPLEX || (!(a->conjugated && !a->transposed) && !(b->conjugated && b->transposed));
}

static void multiply(const product *p) {
    const product stored = p->c.transposed ? transpose_product(p) : *p;
    const matrix *a = &stored.a.view;
    const matrix *b = &stored.b.view;
    const matrix *c = &stored.c;
    if (is_too_wide(a) || is_too_wide(b) || is_too_wide(c) ||
        (p->part != PART_ALL && !is_rank_update(a, b))) {
        multiply_in_pieces(&stored);
        return;
    }
    if (p->part == PART_ALL)
        BLAS(gemm)
    (CblasColMajor, op(a->transposed, a), op(!b->transposed, b), (int)c->rows, (int)c->cols,
     (int)a->cols, GIVEN(p->alpha), (const scalar *)a->data, leading(a), (const scalar *)b->data,
     leading(b), GIVEN(p->beta), (scalar *)c->data, leading(c));
    else if (a->conjugated != b->conjugated)
        ENTER(herk, JOINED(cblas_, PRECISION, REAL_OR_COMPLEX(syrk, herk)))(
            CblasColMajor, uplo(stored.part), op(a->transposed, a), (int)c->rows, (int)a->cols,
            (real)p->alpha, (const scalar *)a->data, leading(a), (real)p->beta, (scalar *)c->data,
            leading(c));
    else BLAS(syrk)(CblasColMajor, uplo(stored.part), op(a->transposed, a), (int)c->rows,
                    (int)a->cols, GIVEN(p->alpha), (const scalar *)a->data, leading(a),
                    GIVEN(p->beta), (scalar *)c->data, leading(c));
    openblas_leave();
}

// OpenBLAS's complex gemv, which its trsv calls too, reads one entry past its vector. So both get a
// copy with one to spare.
enum { LONGEST_VECTOR = 1024 };

static matrix copy_of_row(const matrix *row, scalar room[LONGEST_VECTOR + 1]) {
    const matrix kept = dense_view((char *)room, 1, row->cols, row->kernels, true);
    copy(&kept, PART_ALL, row);
    return kept;
}

// One column is a matrix-vector product, which OpenBLAS does without packing.
static void multiply_thin(const product *p) {
    scalar x[LONGEST_VECTOR + 1];
    if (p->c.cols > 1 || p->a.view.ld > INT_MAX || p->c.ld > INT_MAX) {
        multiply(p);
        return;
    }
    // OpenBLAS's gemv may multiply a NaN in C by a zero beta.
    accumulate(&p->c, PART_ALL, p->beta, NULL);
    for (int64_t l = 0; l < p->a.view.cols; l += LONGEST_VECTOR) {
        const range depth = common(whole(p->a.view.cols), (range){l, LONGEST_VECTOR});
        const matrix a = cols_of_view(p->a.view, depth);
        const matrix b = cols_of_view(p->b.view, depth);
        const matrix stored = as_stored(a);
        copy_of_row(&b, x);
        BLAS(gemv)
        (CblasColMajor, op(a.transposed, &a), (int)stored.rows, (int)stored.cols, GIVEN(p->alpha),
         (const scalar *)a.data, (int)a.ld, x, 1, GIVEN(1), (scalar *)p->c.data,
         (int)row_stride(&p->c));
        openblas_leave();
    }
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
static void apply_triangle(__typeof__(JOINED(cblas_, PRECISION, trsm)) *routine,
                           const triangular_system *s) {
    const matrix *t = &s->t.view;
    const matrix *x = &s->x.view;
    const matrix stored = as_stored(*x);
    routine(CblasColMajor, x->transposed ? CblasLeft : CblasRight, stored_triangle(s),
            op(t->transposed == x->transposed, t), diagonal(s), (int)stored.rows, (int)stored.cols,
            GIVEN(s->alpha), (const scalar *)t->data, leading(t), (scalar *)x->data, leading(x));
}

static bool has_safe_reciprocals(const triangular_system *s) {
    for (int64_t j = 0; j < s->t.view.rows && !s->unit_diagonal; j++)
        if (!has_safe_reciprocal(diagonal_entry(&s->t.view, j)))
            return false;
    return true;
}

static bool solve(const triangular_system *s) {
    const matrix *t = &s->t.view;
    if (is_too_wide(t) || is_too_wide(&s->x.view) || !has_safe_reciprocals(s))
        return false;
    apply_triangle(BLAS(trsm), s);
    openblas_leave();
    return true;
}

static void multiply_triangle(const triangular_system *s) {
    if (is_too_wide(&s->t.view) || is_too_wide(&s->x.view)) {
        TYPED(unblocked_multiply_triangle)(s);
        return;
    }
    apply_triangle(BLAS(trmm), s);
    openblas_leave();
}

// One system goes to trsv, which does not pack, and divides if it is real.
static bool solve_thin(const triangular_system *s) {
    const matrix *t = &s->t.view;
    const matrix *x = &s->x.view;
    scalar room[LONGEST_VECTOR + 1];
    if (x->rows > 1 || t->ld > INT_MAX || (IS_COMPLEX && !has_safe_reciprocals(s)))
        return solve(s);
    if (x->cols > LONGEST_VECTOR)
        return false;
    const matrix kept = copy_of_row(x, room);
    accumulate(&kept, PART_ALL, s->alpha, NULL);
    BLAS(trsv)
    (CblasColMajor, stored_triangle(s), op(t->transposed, t), diagonal(s), (int)t->rows,
     (const scalar *)t->data, (int)t->ld, room, 1);
    openblas_leave();
    copy(x, PART_ALL, &kept);
    return true;
}

// OpenBLAS's complex potrf and lauum read a column past their array. So they get only small
// triangles, on a copy with room after it.
enum { COPIED_ORDER = 40 };

typedef struct {
    scalar entries[IS_COMPLEX ? COPIED_ORDER * (COPIED_ORDER + 2) : 1];
} triangle_copy;

static bool lapack_takes(const matrix *a) {
    return IS_COMPLEX ? a->rows <= COPIED_ORDER : !is_too_wide(a);
}

static matrix copy_in(triangle_copy *room, const matrix *a) {
    if (!IS_COMPLEX)
        return *a;
    const matrix to =
        dense_view((char *)room->entries, a->rows, a->cols, a->kernels, a->transposed);
    copy(&to, PART_LOWER, a);
    return to;
}

static void copy_out(const matrix *a, const matrix *worked) {
    if (IS_COMPLEX)
        copy(a, PART_LOWER, worked);
}

static int64_t factor(const operand *block) {
    triangle_copy room = {0};
    if (!lapack_takes(&block->view))
        return DECLINED;
    const matrix a = copy_in(&room, &block->view);
    const int n = (int)a.rows;
    const int lda = leading(&a);
    int info = 0;
    LAPACK(potrf)(a.transposed ? "U" : "L", &n, (scalar *)a.data, &lda, &info, 1);
    openblas_leave();
    copy_out(&block->view, &a);

    // OpenBLAS takes a NaN for a good pivot.
    for (int64_t j = 0; j < (info > 0 ? info : n); j++)
        if (isnan(real_part(diagonal_entry(&a, j))))
            return j + 1;
    return info;
}

static bool invert(const matrix *given, inversion what) {
    triangle_copy room = {0};
    if (!lapack_takes(given))
        return false;
    const matrix l = copy_in(&room, given);
    const char *triangle = l.transposed ? "U" : "L";
    const int n = (int)l.rows;
    const int lda = leading(&l);
    int info = 0;
    if (what.inverts) {
        LAPACK(trtri)
        (triangle, what.unit_diagonal ? "U" : "N", &n, (scalar *)l.data, &lda, &info, 1, 1);
        openblas_leave();
    }
    if (what.squares) {
        LAPACK(lauum)(triangle, &n, (scalar *)l.data, &lda, &info, 1);
        openblas_leave();
    }
    copy_out(given, &l);
    return true;
}

// OpenBLAS's own LU overflows on a tiny pivot, and its QR gives no products of the reflectors.
const kernel_table TYPED(openblas_kernels) = {
    .register_rows = 24,
    .depth = 512,
    .block_rows = 528,
    .small_order = 128,
    .rounds_by_shape = true,
    .multiply = multiply,
    .multiply_thin = multiply_thin,
    .solve = solve,
    .solve_thin = solve_thin,
    .factor = factor,
    .multiply_triangle = multiply_triangle,
    .invert = invert,
    .eliminate = TYPED(unblocked_eliminate),
    .reflect = TYPED(unblocked_reflect),
    ELEMENTWISE_KERNELS,
};
