// The update of a triangle whose factors fit each worker's cache, where passing packed tiles
// between workers would cost more than it saves. Each worker takes whole columns, of equal area,
// so that two of them meet in one cache line of C at most.
#include "static/routines.h"
#include "static/tiling.h"

enum { WIDEST = 48 }; // of a diagonal block

typedef struct {
    product terms[2]; // C is not transposed
    int factors;
    int64_t area; // of the triangle, in the units that are shared out
} triangle_update;

// The columns that cover a stretch of the area.
static range columns_of(const triangle_update *u, range stretch) {
    const int64_t n = u->terms->c.cols;
    int64_t ends[2] = {stretch.first, end_of(stretch)};
    for (int64_t *end = ends; end < ends + 2; end++) {
        const double share = (double)*end / (double)u->area;
        const double place = u->terms->part == PART_UPPER ? sqrt(share) : 1 - sqrt(1 - share);
        *end = *end == u->area ? n : min64((int64_t)(place * (double)n / 4 + 0.5) * 4, n);
    }
    return between(ends[0], ends[1]);
}

static void add_terms(const triangle_update *u, range rows, range cols, matrix_part part) {
    for (int term = 0; term < u->factors && rows.count > 0 && cols.count > 0; term++) {
        product p = u->terms[term];
        p.a.view = rows_of_view(p.a.view, rows);
        p.b.view = rows_of_view(p.b.view, cols);
        p.c = submatrix(p.c, rows, cols);
        p.part = part;
        tile_multiply(&p, false);
    }
}

static void update_trapezoid(const void *argument, range stretch) {
    const triangle_update *u = argument;
    const range cols = columns_of(u, stretch);
    if (u->terms->part == PART_UPPER) {
        add_terms(u, whole(cols.first), cols, PART_ALL);
        add_terms(u, cols, cols, PART_UPPER);
    } else {
        add_terms(u, between(cols.first, u->terms->c.rows), cols, PART_LOWER);
    }
}

// With W = alpha A B^T, both terms are W and its mirror image.
static __attribute__((noinline)) void add_both_terms(product p, range block) {
    _Alignas(64) char stack[sizeof(coefficient) * WIDEST * WIDEST];
    const product w = {
        in_place(rows_of_view(p.a.view, block)), in_place(rows_of_view(p.b.view, block)),
        dense_view(stack, block.count, block.count, p.c.kernels, false), p.alpha, .part = PART_ALL};
    tile_multiply(&w, false);
    p.c = submatrix(p.c, block, block);
    p.c.kernels->add_with_mirror(&p, &w.c);
}

// That spares the register tiles which the diagonal cuts. But it rounds otherwise, so each unit of
// the area is cut into blocks alone, whoever takes it.
static void update_by_blocks(const void *argument, range stretch) {
    const triangle_update *u = argument;
    const matrix *c = &u->terms->c;
    for (int64_t unit = stretch.first; unit < end_of(stretch); unit += SLICE_UNIT) {
        const range own =
            u->area == SLICE_UNIT ? whole(c->cols) : columns_of(u, (range){unit, SLICE_UNIT});
        for (int64_t j = own.first; j < end_of(own); j += WIDEST) {
            const range cols = common(own, (range){j, WIDEST});
            add_both_terms(*u->terms, cols);
            add_terms(u, u->terms->part == PART_UPPER ? whole(j) : between(end_of(cols), c->rows),
                      cols, PART_ALL);
        }
    }
}

// Two real factors repay a worker sooner than their flops say: they move no more of C than one.
static double weight_of(const kernel_table *kernels, int factors) {
    if (factors == 1)
        return triangle_cost(kernels) / independent_cost(kernels);
    return kernels->parts == 1 ? 5 : 2;
}

bool update_small_triangle(executor *e, const product *p, int factors) {
    const kernel_table *kernels = p->c.kernels;
    if (e->tile_size || kernels->panel_rows == 0 || bytes_of(&p->a.view) > 400 << 10 ||
        bytes_of(&p->c) > 2 << 20)
        return false;
    const double work = work_of(p) * weight_of(kernels, factors);
    const bool by_blocks = factors > 1 && bytes_of(&p->c) < 128 << 10;
    const int64_t units = !by_blocks ? 64 : work < SMALL_WORK ? 1 : 2;
    triangle_update u;
    u.factors = factors;
    u.area = units * SLICE_UNIT;
    u.terms[0] = p->c.transposed ? transpose_product(p) : *p;
    if (factors > 1 && (units > 1 || p->c.cols > WIDEST))
        u.terms[1] = mirror_product(u.terms);
    run_in_slices(e, &(sliced_work){by_blocks ? update_by_blocks : update_trapezoid, &u, kernels,
                                    u.area, .work = work});
    return true;
}
