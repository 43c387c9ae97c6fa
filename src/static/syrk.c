// C = alpha A A^T + beta C in a triangle, with its tiles dealt cyclically down the
// columns. Each slice of A is packed once, into one half of a ring, and serves as both factors.
// With two factors, it is alpha A B^T plus its mirror image, and both are packed.
#include "static/routines.h"
#include "static/tiling.h"

typedef struct {
    pipeline base;
    const product *whole;
    axis tiles, depth;
    int factors;
    int64_t ring; // slices of A that are kept
    slab_pool slabs;
} syrk_pipeline;

// Both are posted once a slice.
static int64_t a_packed(int64_t i) {
    return i;
}

// Tile (i, j) or its mirror image, whichever is in the triangle.
static int64_t c_updated(const syrk_pipeline *p, int64_t i, int64_t j) {
    return p->tiles.tiles + max64(i, j) * (max64(i, j) + 1) / 2 + min64(i, j);
}

static packing slab_for(const syrk_pipeline *p, int factor, int64_t i, int64_t l) {
    return slab_at(&p->slabs, (l % p->ring * p->factors + factor) * p->tiles.tiles + i);
}

// Tile (i, l) of `x`, which is that factor or its conjugate.
static operand factor_tile(const syrk_pipeline *p, const operand *x, int factor, int64_t i,
                           int64_t l) {
    return (operand){tile_view(x->view, &p->tiles, i, &p->depth, l), slab_for(p, factor, i, l)};
}

static bool pack_a(const syrk_pipeline *p, worker *w, int64_t l) {
    for (int64_t i = w->index; i < p->tiles.tiles; i += w->count) {
        // Row i and column i of C are done with the slice that last used this slab.
        for (int64_t j = 0; j < p->tiles.tiles && l >= p->ring; j++)
            if (!await(w, c_updated(p, i, j), l - p->ring + 1))
                return false;
        for (int factor = 0; factor < p->factors; factor++) {
            const operand tile =
                factor_tile(p, factor == 0 ? &p->whole->a : &p->whole->b, factor, i, l);
            tile_pack(&tile);
        }
        post(w, a_packed(i));
    }
    return true;
}

// C(i,j) += alpha A(i,l) A(j,l)^T
static void update_tile(const syrk_pipeline *p, int64_t i, int64_t j, int64_t l) {
    for (int factor = 0; factor < p->factors; factor++) {
        const int other = p->factors - 1 - factor;
        const int64_t next = other > 0 ? i : i + 1;
        product update = factor == 0 ? *p->whole : mirror_product(p->whole);
        update.c = tile_view(p->whole->c, &p->tiles, i, &p->tiles, j);
        update.part = i == j ? p->whole->part : PART_ALL;
        update.beta = l == 0 ? update.beta : 1;
        update.a = factor_tile(p, &update.a, factor, i, l);
        update.b = factor_tile(p, &update.b, other, j, l);
        update.next_a = next < p->tiles.tiles ? slab_for(p, other, next, l).slab : NULL;
        update.next_b = slab_for(p, factor, j, l).slab;
        tile_multiply(&update, false);
    }
}

static bool update_c(const syrk_pipeline *p, worker *w, int64_t l) {
    const int64_t tiles = p->tiles.tiles;
    int64_t dealt = 0;
    for (int64_t j = 0; j < tiles; j++) {
        const range own = deal_run(w, &dealt, rows_in_part(p->whole->part, tiles, single(j)));
        for (int64_t i = own.first; i < own.first + own.count; i++) {
            if (p->slabs.memory && !(await(w, a_packed(i), l + 1) && await(w, a_packed(j), l + 1)))
                return false;
            update_tile(p, i, j, l);
            post(w, c_updated(p, i, j));
        }
    }
    end_panel(w);
    return true;
}

static int64_t run(const pipeline *base, worker *w) {
    const syrk_pipeline *p = (const syrk_pipeline *)base;
    for (int64_t l = 0; l < p->depth.tiles; l++)
        if ((p->slabs.memory && !pack_a(p, w, l)) || !update_c(p, w, l))
            return 0;
    return 0;
}

// Tiles whose slice of A fits the cache, and at least five a worker.
static axis automatic_tiles(const matrix *c, int64_t depth, int workers) {
    const kernel_table *kernels = c->kernels;
    if (kernels->rounds_by_shape)
        return axis_by_extent(kernels, c->rows);
    int64_t tiles = ceil_div(c->rows, cached_rows(kernels, depth));
    while (workers > 1 && tiles * (tiles + 1) / 2 < 5 * (int64_t)workers)
        tiles++;
    return even_axis(c->rows, tiles, kernels->register_rows);
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    syrk_pipeline *p = (syrk_pipeline *)base;
    const matrix *a = &p->whole->a.view;
    const double work = p->factors * work_of(p->whole);
    if (request.tile_size) {
        p->tiles = uniform_axis(a->rows, request.tile_size);
        p->depth = uniform_axis(a->cols, min64(request.tile_size, a->kernels->depth));
    } else {
        p->depth = even_axis(a->cols, ceil_div(a->cols, a->kernels->depth), 4);
        p->tiles = automatic_tiles(&p->whole->c, largest_tile(&p->depth),
                                   workers_for(request, work, INT64_MAX));
    }
    base->flags = c_updated(p, p->tiles.tiles, 0);
    base->workers = workers_for(request, work, base->flags - p->tiles.tiles);
    p->ring = min64(base->workers > 1 ? 2 : 1, p->depth.tiles);
    p->slabs = request.lean ? (slab_pool){0}
                            : take_slabs(memory, a->kernels, p->ring * p->factors * p->tiles.tiles,
                                         largest_tile(&p->tiles), largest_tile(&p->depth));
}

void static_syrk(executor *e, const product *whole, int factors) {
    const double bytes = factors * bytes_of(&whole->a.view) + bytes_of(&whole->c);
    syrk_pipeline p = {
        {.plan = plan, .run = run, .operand_bytes = bytes}, whole, .factors = factors};
    e->execute(e, &p.base);
}
