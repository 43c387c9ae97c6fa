// Products with a symmetric factor, and sums of a product and its transpose. They go to the
// pipelines of gemm and syrk. For emulation, or where nothing can be packed, the triangle is halved
// instead, until a diagonal block fits the stack as a square.
#include "static/routines.h"
#include "static/tiling.h"

typedef struct {
    _Alignas(64) char bytes[32 << 10];
} stack_square;

static bool fits_stack(const executor *e, const matrix *a) {
    return bytes_of(a) <= sizeof(stack_square) && (!e->tile_size || a->rows <= e->tile_size);
}

static void multiply_block(executor *e, product p, matrix a, matrix b, matrix c, coefficient beta) {
    emulated_multiply(e, &(product){in_place(a), in_place(b), c, p.alpha, beta, .part = PART_ALL});
}

// ---- symm ----

static __attribute__((noinline)) void multiply_written_out(executor *e, const product *p) {
    stack_square stack;
    const matrix *lower = &p->a.view;
    const matrix upper = transpose(*lower);
    const matrix a = dense_view(stack.bytes, lower->rows, lower->cols, lower->kernels, false);
    a.kernels->copy(&a, PART_LOWER, lower);
    a.kernels->copy(&a, PART_UPPER, &upper);
    multiply_block(e, *p, a, p->b.view, p->c, p->beta);
}

// A small C that is not transposed, with the symmetric factor packed on the stack.
static __attribute__((noinline)) bool multiply_small(product *p, operand *symmetric) {
    stack_square stack;
    const matrix *a = &symmetric->view;
    if (a->kernels->slab_bytes(a->rows, a->cols) > sizeof stack)
        return false;
    symmetric->packed = (packing){stack.bytes, .depth = a->cols};
    a->kernels->pack_symmetric(a, whole(a->rows), whole(a->cols), symmetric->packed);
    tile_multiply(p, false);
    symmetric->packed.slab = NULL;
    return true;
}

static bool multiply_packed(executor *e, const product *given) {
    product p = given->c.transposed ? transpose_product(given) : *given;
    operand *symmetric = given->c.transposed ? &p.b : &p.a;
    const int64_t half = given->c.rows / 2;
    if (p.c.kernels->panel_rows == 0 || given->c.cols <= THIN_WIDTH ||
        emulation_pays(e, p.c.kernels, half, given->c.cols, half, USUAL_MODULI))
        return false;
    return (is_small(e, work_of(&p), max64(p.c.rows, p.c.cols)) && multiply_small(&p, symmetric)) ||
           symm_packed(e, &p, &symmetric->view);
}

static void symm_on(executor *e, product p, range rows) {
    p.a.view = submatrix(p.a.view, rows, rows);
    p.b.view = cols_of_view(p.b.view, rows);
    p.c = rows_of_view(p.c, rows);
    static_symm(e, &p);
}

void static_symm(executor *e, const product *p) {
    if (multiply_packed(e, p))
        return;
    if (fits_stack(e, &p->a.view)) {
        multiply_written_out(e, p);
        return;
    }
    const range first = whole(first_half(p->c.rows));
    const range second = between(first.count, p->c.rows);
    const matrix a21 = submatrix(p->a.view, second, first);
    symm_on(e, *p, first);
    symm_on(e, *p, second);
    // C1 += alpha A21^T B2^T, and C2 += alpha A21 B1^T
    multiply_block(e, *p, transpose(a21), cols_of_view(p->b.view, second),
                   rows_of_view(p->c, first), 1);
    multiply_block(e, *p, a21, cols_of_view(p->b.view, first), rows_of_view(p->c, second), 1);
}

// ---- syr2k ----

// With W = alpha A B^T, C = beta C + W + W^T.
static __attribute__((noinline)) void add_with_transpose(executor *e, const product *p) {
    stack_square stack;
    const matrix w = dense_view(stack.bytes, p->c.rows, p->c.cols, p->c.kernels, p->c.transposed);
    const matrix mirror = transpose(w);
    multiply_block(e, *p, p->a.view, p->b.view, w, 0);
    w.kernels->accumulate(&p->c, PART_LOWER, p->beta, &w);
    w.kernels->copy(&w, PART_LOWER, &mirror);
    w.kernels->accumulate(&p->c, PART_LOWER, 1, &w);
}

static void add_both_products(executor *e, const product *given) {
    const product p = given->c.transposed ? transpose_product(given) : *given;
    if (is_small(e, 2 * work_of(&p), max64(p.c.rows, p.a.view.cols))) {
        tile_multiply(&p, false);
        tile_multiply(&(product){p.b, p.a, p.c, p.alpha, 1, .part = p.part}, false);
    } else {
        static_syrk(e, &p, 2);
    }
}

static void syr2k_on(executor *e, product p, range rows) {
    p.a.view = rows_of_view(p.a.view, rows);
    p.b.view = rows_of_view(p.b.view, rows);
    p.c = submatrix(p.c, rows, rows);
    static_syr2k(e, &p);
}

void static_syr2k(executor *e, const product *p) {
    const int64_t half = p->c.rows / 2;
    const bool emulates = emulation_pays(e, p->c.kernels, half, half, p->a.view.cols, USUAL_MODULI);
    if (p->c.kernels->panel_rows > 0 && !emulates && split_k_parts(p, e->tile_size) == 1) {
        add_both_products(e, p);
        return;
    }
    if (fits_stack(e, &p->c)) {
        add_with_transpose(e, p);
        return;
    }
    const range first = whole(first_half(p->c.rows));
    const range second = between(first.count, p->c.rows);
    const matrix c21 = submatrix(p->c, second, first);
    syr2k_on(e, *p, first);
    // C21 = alpha (A2 B1^T + B2 A1^T) + beta C21
    multiply_block(e, *p, rows_of_view(p->a.view, second), rows_of_view(p->b.view, first), c21,
                   p->beta);
    multiply_block(e, *p, rows_of_view(p->b.view, second), rows_of_view(p->a.view, first), c21, 1);
    syr2k_on(e, *p, second);
}
