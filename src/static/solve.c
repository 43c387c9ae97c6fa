#include "static/solve.h"

#include "static/routines.h"

void static_solve(executor *e, const triangular_factors *f, const matrix *b) {
    if (!e->tile_size && b->kernels->solve_small && b->kernels->solve_small(f, b))
        return;
    if (f->pivots.count > 0 && !f->mirrored)
        static_swap_rows(e, b, f->pivots, false);
    for (matrix_part part = PART_LOWER; part <= PART_UPPER; part++) {
        const triangular_system system = triangle_of_factors(f, part, b);
        emulated_trsm(e, &system);
    }
    if (f->pivots.count > 0 && f->mirrored)
        static_swap_rows(e, b, f->pivots, true);
}
