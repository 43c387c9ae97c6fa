// The update of a triangle whose factors fit each worker's cache, where passing packed tiles
// between workers would cost more than it saves. The block columns are laid end to end, and each
// worker takes a stretch of them.
#include "static/routines.h"
#include "static/tiling.h"

enum { WIDEST = 48, LENGTH = 24 * 64 }; // of a block column, and of all the stretches together

typedef struct {
    product whole, mirrored; // C is not transposed
    int factors;
    int64_t width;
} triangle_update;

static void add_term(product p, range rows, range cols, matrix_part part) {
    p.a.view = rows_of_view(p.a.view, rows);
    p.b.view = rows_of_view(p.b.view, cols);
    p.c = submatrix(p.c, rows, cols);
    p.part = part;
    tile_multiply(&p, false);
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

// How many of `count` columns, each of that area, lie before `place`.
static int64_t columns_before(int64_t place, int64_t area, int64_t count) {
    return place >= area * count
               ? count
               : min64(max64(place / area + NARROW / 2, 0) / NARROW * NARROW, count);
}

static void update_block(const triangle_update *u, range block) {
    if (u->factors == 1)
        add_term(u->whole, block, block, u->whole.part);
    else
        add_both_terms(u->whole, block);
}

// In area, a diagonal block counts once and any other twice.
static void update_stretch(const void *argument, range stretch) {
    const triangle_update *u = argument;
    const int64_t n = u->whole.c.cols;
    range area = between(n * n * stretch.first / LENGTH, n * n * end_of(stretch) / LENGTH);
    for (int64_t j = 0; j < n; j += u->width) {
        const range cols = {j, min64(u->width, n - j)};
        const range others = u->whole.part == PART_UPPER ? whole(j) : between(end_of(cols), n);
        const int64_t block = cols.count * cols.count;
        if (area.first <= block / 2 && block / 2 < end_of(area))
            update_block(u, cols);
        area.first -= block;
        if (others.count == 0)
            continue;
        const range own = between(j + columns_before(area.first, 2 * others.count, cols.count),
                                  j + columns_before(end_of(area), 2 * others.count, cols.count));
        for (int factor = 0; factor < u->factors && own.count > 0; factor++)
            add_term(factor == 0 ? u->whole : u->mirrored, others, own, PART_ALL);
        area.first -= 2 * cols.count * others.count;
    }
}

bool update_small_triangle(executor *e, const product *p, int factors) {
    const kernel_table *kernels = p->c.kernels;
    if (e->tile_size || kernels->panel_rows == 0 || bytes_of(&p->a.view) > 400 << 10 ||
        bytes_of(&p->c) > 2 << 20)
        return false;
    triangle_update u = {p->c.transposed ? transpose_product(p) : *p, .factors = factors};
    const double work = factors * work_of(p);
    u.width = kernels->element_size > 8 && p->c.cols < 96 ? WIDEST / 2 : WIDEST;
    if (factors > 1 && p->c.cols > u.width)
        u.mirrored = mirror_product(&u.whole);
    run_in_slices(e, &(sliced_work){update_stretch, &u, kernels, LENGTH, work});
    return true;
}
