// A^-1 = U^-1 L^-1 P, as LAPACK has it (Du Croz and Higham's method B): U is inverted, and
// X L = U^-1 is solved from the right, a block of columns at a time. Each block of L is moved out
// of the way first.
#include "static/routines.h"
#include "static/tiling.h"

typedef struct {
    pipeline base;
    matrix a, spare;
    matrix moved; // workspace, or the spare
} getri_pipeline;

static void solve_with_l(executor *e, const matrix *a, const matrix *moved) {
    const kernel_table *kernels = a->kernels;
    const axis cols = uniform_axis(a->cols, moved->cols);
    for (int64_t j = cols.tiles - 1; j >= 0; j--) {
        const range own = indices_of(&cols, single(j));
        const range later = between(end_of(own), a->cols);
        const matrix x = cols_of_view(*a, own);
        const matrix l = cols_of_view(*moved, whole(own.count));
        const matrix source = rows_of_view(x, between(own.first + 1, a->rows));
        const matrix target = rows_of_view(l, between(own.first + 1, a->rows));
        kernels->copy(&target, PART_LOWER, &source);
        kernels->fill(&source, PART_LOWER, 0, 0);
        // X(:,own) = (U^-1(:,own) - X(:,later) L(later,own)) L(own,own)^-1
        if (later.count > 0)
            emulated_multiply(e, &(product){in_place(cols_of_view(*a, later)),
                                            in_place(transpose(rows_of_view(l, later))), x, -1, 1,
                                            .part = PART_ALL});
        emulated_trsm(e, &(triangular_system){in_place(transpose(rows_of_view(l, own))),
                                              in_place(x), 1, PART_UPPER, true});
    }
}

static int64_t conduct(pipeline *base, executor *inner) {
    const getri_pipeline *p = (const getri_pipeline *)base;
    solve_with_l(inner, &p->a, &p->moved);
    return 0;
}

// At most a quarter of the limit goes to L, and the rest to the products.
static void plan(pipeline *base, plan_request request, arena *memory) {
    getri_pipeline *p = (getri_pipeline *)base;
    const int64_t n = p->a.rows;
    const int64_t column = n * p->a.kernels->element_size;
    const size_t limit = request.lean ? 0 : request.limit / 64 * 64;
    const int64_t wanted = request.tile_size ? request.tile_size : max64(n / 8, 240);
    const int64_t width = min64(min64(wanted, n), (int64_t)(limit / 4) / column);
    base->workers = request.threads;
    base->spare_bytes = spare_beside(base, request, (size_t)round_up(width * column, 64));
    p->moved = width > 0 ? dense_view(arena_take(memory, (size_t)(width * column)), n, width,
                                      p->a.kernels, false)
                         : p->spare;
}

void static_getri(executor *e, const matrix *a, pivot_list pivots, const matrix *spare) {
    if (!e->tile_size && a->kernels->invert_tiny && a->kernels->invert_tiny(a, pivots))
        return;
    const matrix transposed = transpose(*a);
    static_invert(e, &transposed, (inversion){.inverts = true});
    if (spare->cols >= min64(a->cols, 24) && is_small(e, 0, a->cols))
        solve_with_l(e, a, spare);
    else
        e->execute(
            e, &(getri_pipeline){{.plan = plan, .conduct = conduct, .operand_bytes = bytes_of(a)},
                                 *a,
                                 .spare = *spare}
                    .base);
    static_swap_rows(e, &transposed, pivots, true);
}
