// The steps of LU with incremental pivoting (Quintana-Orti and van de Geijn): getrf and gessm on
// one tile, tstrf and ssssm on two. A pivot is the largest entry of its column in those tiles
// alone.
#include "static/lu_panel.h"
#include "static/tiled/tiled.h"

static pivot_list pivots_of_block(const tile_factors *f, elimination step, const inner_block *b) {
    return (pivot_list){f->pivots + step.victim * min64(f->a.rows, f->a.cols) + b->cols.first,
                        b->cols.count, 0, b->bottom.first - end_of(b->top)};
}

// C1 = L1^-1 (P C)1 and C2 = (P C)2 - L2 C1
static void apply_block(const tile_factors *f, elimination step, const inner_block *b, block_row c,
                        bool thin) {
    const operand c1 = in_place(transpose(c.top));
    matrix both = c.top;
    both.rows = end_of(b->bottom) - b->top.first;
    if (both.cols == 0)
        return;
    both.kernels->swap_rows(&both, pivots_of_block(f, step, b), false);
    tile_solve(&(triangular_system){in_place(b->triangle), c1, 1, PART_LOWER, true}, thin);
    if (c.bottom.rows > 0)
        tile_multiply(&(product){in_place(b->below), c1, c.bottom, -1, 1, .part = PART_ALL}, thin);
}

static void factor_block(const tile_factors *f, elimination step, const inner_block *b) {
    const bool couples = step.pivot != step.victim;
    const pivot_list pivots = pivots_of_block(f, step, b);
    const matrix panel = couples
                             ? stack_block(f, step, b)
                             : submatrix(f->a, between(b->top.first, end_of(b->bottom)), b->cols);
    const matrix top = rows_of_view(panel, whole(panel.cols));
    factor_panel(&(crew){.size = 1}, &panel, pivots_of(pivots, whole(pivots.count)));
    panel.kernels->copy(&b->triangle, PART_ALL, &top);
    if (couples)
        unstack_block(f, b, &panel);
}

static void eliminate(const tile_factors *f, elimination step) {
    for (int64_t number = 0; number < inner_blocks(f, step); number++) {
        const inner_block b = inner_block_at(f, step, number);
        factor_block(f, step, &b);
        apply_block(f, step, &b, right_of(f, step, &b), false);
    }
}

static void apply(const tile_factors *f, elimination step, const tile_target *to) {
    for (int64_t number = 0; number < inner_blocks(f, step); number++) {
        const inner_block b = inner_block_at(f, step, number);
        apply_block(f, step, &b, beside(&b, &to->c), to->thin);
    }
}

const tile_method tile_lu = {eliminate, apply, true};
