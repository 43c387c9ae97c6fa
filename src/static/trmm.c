// X = alpha X T^T. The triangle is halved until a kernel can take it, so most of the work is in
// products that are as deep as they can be.
#include "static/routines.h"
#include "static/tiling.h"

static void multiply_rows(const void *system, range rows) {
    triangular_system s = *(const triangular_system *)system;
    s.x.view = rows_of_view(s.x.view, rows);
    s.x.view.kernels->multiply_triangle(&s);
}

static void multiply_columns(executor *e, triangular_system s, range cols) {
    s.t.view = submatrix(s.t.view, cols, cols);
    s.x.view = cols_of_view(s.x.view, cols);
    static_trmm(e, &s);
}

void static_trmm(executor *e, const triangular_system *s) {
    const matrix x = s->x.view;
    const int64_t n = x.cols;
    if (n <= min64(e->tile_size ? e->tile_size : INT64_MAX, x.kernels->depth * 3 / 4)) {
        const double work = x.kernels->cost * (double)x.rows * (double)n * (double)(n + 4);
        run_in_slices(e, &(sliced_work){multiply_rows, s, x.kernels, x.rows, work});
        return;
    }
    const range left = whole(first_half(n));
    const range right = between(left.count, n);
    const range first = s->part == PART_LOWER ? right : left;
    const range second = s->part == PART_LOWER ? left : right;
    // X1 = alpha (X1 T11^T + X2 T12^T)
    multiply_columns(e, *s, first);
    emulated_multiply(e, &(product){in_place(cols_of_view(x, second)),
                                    in_place(submatrix(s->t.view, first, second)),
                                    cols_of_view(x, first), s->alpha, 1, .part = PART_ALL});
    // X2 = alpha X2 T22^T
    multiply_columns(e, *s, second);
}
