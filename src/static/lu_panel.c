#include "static/lu_panel.h"

void meet(crew *c) {
    if (c->size == 1)
        return;
    post(c->worker, c->first_flag + c->member);
    c->meetings++;
    for (int other = 0; other < c->size; other++)
        wait_for(c->worker, c->first_flag + other, c->meetings);
}

range share_of_crew(const crew *c, const kernel_table *kernels, int64_t extent) {
    if (c->size == 1 || extent == 0)
        return whole(extent);
    const axis shares = even_axis(extent, c->size, kernels->register_rows);
    return c->member < shares.tiles ? indices_of(&shares, single(c->member)) : whole(0);
}

static void swap_own_columns(const crew *c, const matrix *a, pivot_list pivots) {
    const matrix own = cols_of_view(*a, share_of_crew(c, a->kernels, a->cols));
    if (own.cols > 0)
        a->kernels->swap_rows(&own, pivots, false);
}

void apply_panel(crew *c, const lu_panel *panel, const matrix *columns, packing u) {
    const range top = whole(panel->pivots.count);
    const operand c1 = {transpose(rows_of_view(*columns, top)), u};
    const range own = share_of_crew(c, columns->kernels, columns->cols);
    const range rows = share_of_crew(c, columns->kernels, panel->l21.view.rows);
    swap_own_columns(c, columns, panel->pivots);
    if (own.count > 0)
        tile_solve(&(triangular_system){panel->l11, suboperand(c1, own, top), 1, PART_LOWER, true},
                   false);
    meet(c);
    if (rows.count > 0)
        tile_multiply(
            &(product){suboperand(panel->l21, rows, top), c1,
                       rows_of_view(*columns, (range){top.count + rows.first, rows.count}), -1, 1,
                       .part = PART_ALL},
            false);
    meet(c);
}

void factor_panel(crew *c, const matrix *a, pivot_list pivots) {
    if (a->cols <= min64(NARROW, a->rows)) {
        if (c->member == 0)
            a->kernels->eliminate(a, pivots);
        meet(c);
        return;
    }
    const int64_t half = a->cols > a->rows ? a->rows : first_half(a->cols);
    const matrix left = cols_of_view(*a, whole(half));
    const matrix right = cols_of_view(*a, between(half, a->cols));
    const lu_panel factored = panel_in_place(&left, pivots_of(pivots, whole(half)));
    factor_panel(c, &left, factored.pivots);
    apply_panel(c, &factored, &right, (packing){0});
    if (half == a->rows)
        return;
    const matrix rest = rows_of_view(right, between(half, a->rows));
    const pivot_list later = pivots_of(pivots, between(half, pivots.count));
    factor_panel(c, &rest, later);
    swap_own_columns(c, &factored.l21.view, later);
    meet(c);
}
