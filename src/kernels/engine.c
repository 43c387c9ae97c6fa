// Halves the blocks that a kernel declines: too large for its stack, a diagonal without safe
// reciprocals, or a leading dimension that a 32-bit BLAS cannot take.
#include "kernels/engine.h"

static void solve_by_halves(const triangular_system *s, bool thin) {
    matrix t = s->t.view;
    matrix x = s->x.view;
    range left = whole(first_half(t.rows));
    range right = {left.count, t.rows - left.count};
    range first = s->part == PART_LOWER ? left : right;
    range second = s->part == PART_LOWER ? right : left;
    operand x1 = in_place(submatrix(x, whole(x.rows), first));
    operand x2 = in_place(submatrix(x, whole(x.rows), second));
    operand t11 = in_place(submatrix(t, first, first));
    operand t21 = in_place(submatrix(t, second, first));
    operand t22 = in_place(submatrix(t, second, second));

    // X1 = alpha B1 T11^-T
    tile_solve(&(triangular_system){t11, x1, s->alpha, s->part, s->unit_diagonal}, thin);
    // B2^T = alpha B2^T - T21 X1^T
    product update = {.a = t21, .b = x1, .c = transpose(x2.view), .alpha = -1, .beta = s->alpha};
    tile_multiply(&update, thin);
    // X2 = B2 T22^-T
    tile_solve(&(triangular_system){t22, x2, 1, s->part, s->unit_diagonal}, thin);
}

void tile_solve(const triangular_system *s, bool thin) {
    const kernel_table *kernels = s->x.view.kernels;
    if (thin ? kernels->solve_thin(s) : kernels->solve(s))
        return;
    if (s->t.view.rows == 1)
        kernels->divide(s);
    else
        solve_by_halves(s, thin);
    tile_pack(&s->x);
}

int64_t tile_factor(const operand *a) {
    int64_t info = a->view.kernels->factor(a);
    if (info != DECLINED)
        return info;

    range first = whole(first_half(a->view.rows));
    range second = {first.count, a->view.rows - first.count};
    operand a11 = in_place(submatrix(a->view, first, first));
    operand a21 = in_place(submatrix(a->view, second, first));
    operand a22 = in_place(submatrix(a->view, second, second));

    // A11 = L11 L11^H
    info = tile_factor(&a11);
    if (info != 0)
        return info;
    // L21 = A21 L11^-H
    tile_solve(
        &(triangular_system){.t = conjugate_operand(a11), .x = a21, .alpha = 1, .part = PART_LOWER},
        false);
    // A22 = A22 - L21 L21^H
    product update = {.a = a21,
                      .b = conjugate_operand(a21),
                      .c = a22.view,
                      .alpha = -1,
                      .beta = 1,
                      .part = PART_LOWER};
    tile_multiply(&update, false);
    // A22 = L22 L22^H
    info = tile_factor(&a22);
    if (info != 0)
        return first.count + info;
    tile_pack(a);
    return 0;
}
