// A product with a small C and a long depth. The depth is cut into parts, each summed on its own,
// and the sums are added up a binary tree. The parts follow from the shape, not from the workers.
#include "static/routines.h"
#include "static/tiling.h"

typedef struct {
    pipeline base;
    const product *whole;
    axis parts;
    char *sums; // NULL in a lean plan, whose one part goes straight to C
    size_t sum_bytes;
    slab_pool a_slabs, b_slabs; // one a worker
} split_k_pipeline;

enum {
    MOST_PARTS = 64,
    LARGEST_SIDE = 256,
    LEAST_DEPTH = 512,
    THIN_DEPTH = 1 << 20,
    SIDE_TO_PACK_FOR = 48
};

// A power of two, with parts deep enough that adding their sums costs next to nothing.
int64_t split_k_parts(const product *p, int64_t tile_size) {
    int64_t side = max64(p->c.rows, p->c.cols);
    if (side > (tile_size ? tile_size : LARGEST_SIDE))
        return 1;
    int64_t least_depth = tile_size ? tile_size : max64(LEAST_DEPTH, 8 * side);
    int64_t parts = 1;
    while (parts < MOST_PARTS && p->a.view.cols / (2 * parts) >= least_depth)
        parts *= 2;
    return parts;
}

// Laid out as C is.
static matrix sum_of(const split_k_pipeline *p, int64_t part) {
    matrix sum = p->whole->c;
    sum.data = p->sums + (size_t)part * p->sum_bytes;
    sum.ld = sum.transposed ? sum.cols : sum.rows;
    return sum;
}

// C = alpha A(:, depth) B(:, depth)^T + beta C
static void multiply_part(const split_k_pipeline *p, const worker *w, range depth, matrix c,
                          coefficient beta) {
    const bool thin = c.cols <= THIN_WIDTH;
    const int64_t slice_depth = thin ? THIN_DEPTH : c.kernels->depth;
    product slice = *p->whole;
    slice.c = c;
    for (int64_t l = 0; l < depth.count; l += slice_depth) {
        range cols = {depth.first + l, min64(slice_depth, depth.count - l)};
        slice.a = (operand){submatrix(p->whole->a.view, whole(c.rows), cols),
                            slab_at(&p->a_slabs, w->index)};
        slice.b = (operand){submatrix(p->whole->b.view, whole(c.cols), cols),
                            slab_at(&p->b_slabs, w->index)};
        slice.beta = l == 0 ? beta : 1;
        tile_pack(&slice.a);
        if (slice.part == PART_ALL)
            tile_pack(&slice.b);
        else
            slice.b.packed = slice.a.packed;
        tile_multiply(&slice, thin);
    }
}

// Flag q is posted when sum q holds its whole subtree: the parts that end with q.
static int64_t run(const pipeline *base, worker *w) {
    const split_k_pipeline *p = (const split_k_pipeline *)base;
    const product *whole = p->whole;
    const int64_t parts = p->parts.tiles;
    if (!p->sums) {
        multiply_part(p, w, indices_of(&p->parts, single(0)), whole->c, whole->beta);
        return 0;
    }
    for (int64_t q = 0; q < parts; q++) {
        if (q * w->count / parts != w->index)
            continue;
        const matrix sum = sum_of(p, q);
        multiply_part(p, w, indices_of(&p->parts, single(q)), sum, 0);
        for (int64_t gap = 1; (q + 1) % (2 * gap) == 0; gap *= 2) {
            if (!await(w, q - gap, 1))
                return 0;
            const matrix earlier = sum_of(p, q - gap);
            sum.kernels->accumulate(&sum, whole->part, 1, &earlier);
        }
        if (q == parts - 1)
            sum.kernels->accumulate(&whole->c, whole->part, whole->beta, &sum);
        post(w, q);
    }
    return 0;
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    split_k_pipeline *p = (split_k_pipeline *)base;
    const matrix *c = &p->whole->c;
    const kernel_table *kernels = c->kernels;
    const int64_t parts = request.lean ? 1 : split_k_parts(p->whole, request.tile_size);
    p->parts = even_axis(p->whole->a.view.cols, parts, request.tile_size ? 1 : 8);
    base->flags = parts;
    // The fewest workers that finish as soon.
    base->workers =
        (int)ceil_div(parts, ceil_div(parts, workers_for(request, work_of(p->whole), parts)));

    p->sum_bytes = (size_t)round_up(c->rows * c->cols * kernels->element_size, 64);
    p->sums = request.lean ? NULL : arena_take(memory, (size_t)parts * p->sum_bytes);
    p->a_slabs = p->b_slabs = (slab_pool){0};
    if (!request.lean && min64(c->rows, c->cols) >= SIDE_TO_PACK_FOR) {
        p->a_slabs = take_slabs(memory, kernels, base->workers, c->rows, kernels->depth);
        if (p->whole->part == PART_ALL)
            p->b_slabs = take_slabs(memory, kernels, base->workers, c->cols, kernels->depth);
    }
}

void static_split_k(executor *e, const product *whole) {
    split_k_pipeline p = {{.plan = plan, .run = run, .operand_bytes = operand_bytes_of(whole)},
                          .whole = whole};
    e->execute(e, &p.base);
}
