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
    const matrix upper = mirror_image(*lower, p->hermitian);
    const matrix a = dense_view(stack.bytes, lower->rows, lower->cols, lower->kernels, false);
    a.kernels->copy(&a, PART_LOWER, lower);
    a.kernels->copy(&a, PART_UPPER, &upper);
    if (p->hermitian)
        a.kernels->make_diagonal_real(&a);
    multiply_block(e, *p, a, p->b.view, p->c, p->beta);
}

// A small C that is not transposed, with the symmetric factor packed on the stack.
static __attribute__((noinline)) bool multiply_small(product *p, operand *symmetric) {
    stack_square stack;
    const matrix *a = &symmetric->view;
    if (a->kernels->slab_bytes(a->rows, a->cols) > sizeof stack)
        return false;
    symmetric->packed = (packing){stack.bytes, .depth = a->cols};
    a->kernels->pack_symmetric(a, whole(a->rows), whole(a->cols), symmetric->packed, p->hermitian);
    tile_multiply(p, false);
    symmetric->packed.slab = NULL;
    return true;
}

static bool multiply_packed(executor *e, const product *given) {
    product p = given->c.transposed ? transpose_product(given) : *given;
    operand *symmetric = given->c.transposed ? &p.b : &p.a;
    const int64_t half = given->c.rows / 2;
    if (p.c.kernels->panel_rows == 0 || emulation_pays(e, p.c.kernels, half, given->c.cols, half))
        return false;
    return (is_small(e, work_of(&p), max64(p.c.rows, p.c.cols)) && multiply_small(&p, symmetric)) ||
           (given->c.cols > THIN_WIDTH && symm_packed(e, &p, &symmetric->view));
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
    // C1 += alpha A12 B2^T, and C2 += alpha A21 B1^T
    multiply_block(e, *p, mirror_image(a21, p->hermitian), cols_of_view(p->b.view, second),
                   rows_of_view(p->c, first), 1);
    multiply_block(e, *p, a21, cols_of_view(p->b.view, first), rows_of_view(p->c, second), 1);
}

// ---- syr2k ----

// With W = alpha A B^T, C = beta C + W + its mirror image.
static __attribute__((noinline)) void add_with_transpose(executor *e, const product *p) {
    stack_square stack;
    const matrix w = dense_view(stack.bytes, p->c.rows, p->c.cols, p->c.kernels, false);
    multiply_block(e, *p, p->a.view, p->b.view, w, 0);
    w.kernels->add_with_mirror(p, &w);
}

static void syr2k_on(executor *e, product p, range rows) {
    p.a.view = rows_of_view(p.a.view, rows);
    p.b.view = rows_of_view(p.b.view, rows);
    p.c = submatrix(p.c, rows, rows);
    static_syr2k(e, &p);
}

void static_syr2k(executor *e, const product *p) {
    const int64_t half = p->c.rows / 2;
    const bool emulates = emulation_pays(e, p->c.kernels, half, half, p->a.view.cols);
    if (p->c.kernels->panel_rows > 0 && !emulates && split_k_parts(p, e->tile_size) == 1) {
        if (!update_small_triangle(e, p, 2))
            static_syrk(e, p, 2);
        return;
    }
    if (fits_stack(e, &p->c)) {
        add_with_transpose(e, p);
        return;
    }
    const range first = whole(first_half(p->c.rows));
    const range second = between(first.count, p->c.rows);
    const range rows = p->part == PART_LOWER ? second : first;
    const range cols = p->part == PART_LOWER ? first : second;
    const matrix beside = submatrix(p->c, rows, cols);
    const product mirrored = mirror_product(p);
    syr2k_on(e, *p, first);
    // C(rows,cols) = alpha A(rows) B(cols)^T + the same of the mirror image + beta C(rows,cols)
    multiply_block(e, *p, rows_of_view(p->a.view, rows), rows_of_view(p->b.view, cols), beside,
                   p->beta);
    multiply_block(e, mirrored, rows_of_view(mirrored.a.view, rows),
                   rows_of_view(mirrored.b.view, cols), beside, 1);
    syr2k_on(e, *p, second);
}
