// X = alpha X T^T. The triangle is halved until a kernel can take it, so most of the work is in
// products that are as deep as they can be.
#include "static/routines.h"
#include "static/tiling.h"

static void multiply_columns(executor *e, triangular_system s, range cols) {
    s.t.view = submatrix(s.t.view, cols, cols);
    s.x.view = cols_of_view(s.x.view, cols);
    static_trmm(e, &s);
}

static void multiply_by_halves(executor *e, const triangular_system *s) {
    const matrix x = s->x.view;
    const range left = whole(first_half(x.cols));
    const range right = between(left.count, x.cols);
    const range first = s->part == PART_LOWER ? right : left;
    const range second = s->part == PART_LOWER ? left : right;
    const product update = {in_place(cols_of_view(x, second)),
                            in_place(submatrix(s->t.view, first, second)),
                            cols_of_view(x, first),
                            s->alpha,
                            1,
                            .part = PART_ALL};
    // X1 = alpha (X1 T11^T + X2 T12^T)
    multiply_columns(e, *s, first);
    if (e)
        emulated_multiply(e, &update);
    else
        tile_multiply(&update, false);
    // X2 = alpha X2 T22^T
    multiply_columns(e, *s, second);
}

static void multiply_thin(executor *e, const triangular_system *s) {
    if (!s->x.view.kernels->multiply_thin_triangle(s))
        multiply_by_halves(e, s);
}

static void multiply_rows(const void *system, range rows) {
    triangular_system s = *(const triangular_system *)system;
    s.x.view = rows_of_view(s.x.view, rows);
    static_trmm(NULL, &s);
}

// Once T fits a core's cache, each worker keeps its own rows of X to the end. It has no executor
// then.
void static_trmm(executor *e, const triangular_system *s) {
    const matrix *x = &s->x.view;
    const double work =
        triangle_cost(x->kernels) * (double)x->rows * (double)x->cols * (double)(x->cols + 4);
    if (e && !e->tile_size && x->rows <= 2 && x->kernels->multiply_thin_triangle)
        multiply_thin(e, s);
    else if ((!e || is_small(e, work, max64(x->rows, x->cols))) && x->cols <= x->kernels->depth / 2)
        x->kernels->multiply_triangle(s);
    else if (e && (e->tile_size ? x->cols <= e->tile_size : bytes_of(&s->t.view) <= 2 << 20))
        run_in_slices(e, &(sliced_work){multiply_rows, s, x->kernels, x->rows, .work = work});
    else
        multiply_by_halves(e, s);
}
