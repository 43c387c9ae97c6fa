// L^-1 and L^H L in place. A triangle is halved if that makes products to emulate, or if it cannot
// be packed. The inverse is Du Croz and Higham's method 1B, which keeps L W - I small.
#include "static/routines.h"
#include "static/tiling.h"

static void invert_by_halves(executor *e, quadrants l, inversion what) {
    const bool unit = what.unit_diagonal;
    static_invert(e, &l.a11, what);
    // W21 = -L22^-1 L21 W11
    static_trmm(
        e, &(triangular_system){in_place(transpose(l.a11)), in_place(l.a21), -1, PART_UPPER, unit});
    emulated_trsm(
        e, &(triangular_system){in_place(l.a22), in_place(transpose(l.a21)), 1, PART_LOWER, unit});
    static_invert(e, &l.a22, what);
}

static void square_by_halves(executor *e, quadrants l, inversion what) {
    const operand l21 = in_place(transpose(l.a21));
    // A11 = L11^H L11 + L21^H L21
    static_invert(e, &l.a11, what);
    emulated_multiply(e, &(product){conjugate_operand(l21), l21, l.a11, 1, 1, .part = PART_LOWER});
    // A21^T = L21^T conj(L22)
    static_trmm(e, &(triangular_system){in_place(adjoint(l.a22)), l21, 1, PART_UPPER, false});
    static_invert(e, &l.a22, what);
}

void static_invert(executor *e, const matrix *l, inversion what) {
    const int64_t untiled = l->kernels->small_order;
    if (l->rows <= (e->tile_size ? e->tile_size : untiled) && l->kernels->invert(l, what))
        return;
    const int64_t half = l->rows / 2;
    if ((half > untiled * 3 / 4 || e->tile_size) &&
        !emulation_pays(e, l->kernels, half, half, half) && invert_packed(e, l, what))
        return;
    const quadrants halves = quadrants_of(*l, first_half(l->rows));
    if (what.inverts)
        invert_by_halves(e, halves,
                         (inversion){.inverts = true, .unit_diagonal = what.unit_diagonal});
    if (what.squares)
        square_by_halves(e, halves, (inversion){.squares = true});
}
