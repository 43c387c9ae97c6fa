#include "static/solve.h"

#include "static/routines.h"

void static_solve(executor *e, const triangular_factors *f, const matrix *b) {
    if (!e->tile_size && b->kernels->solve_small && b->kernels->solve_small(f, b))
        return;
    const operand rows = in_place(transpose(*b));
    if (f->pivots.count > 0 && !f->mirrored)
        static_swap_rows(e, b, f->pivots, false);
    // Y^T L^T = B^T
    emulated_trsm(e, &(triangular_system){in_place(f->lower), rows, 1, PART_LOWER,
                                          f->has_ones && !f->mirrored});
    // X^T U^T = Y^T
    emulated_trsm(e, &(triangular_system){in_place(f->upper), rows, 1, PART_UPPER,
                                          f->has_ones && f->mirrored});
    if (f->pivots.count > 0 && f->mirrored)
        static_swap_rows(e, b, f->pivots, true);
}
