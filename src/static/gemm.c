// C = alpha A B^T + beta C, with the tiles of C dealt to a grid of workers.
//
// A round applies one slice of the depth to one band of columns. The workers pack that piece of B
// together, into one half of a ring, so a worker can start a round before the others end the last.
// Each packs its own rows of A just before it uses them, which leaves them in its cache.
#include "static/routines.h"
#include "static/tiling.h"

typedef struct {
    pipeline base;
    const product *whole;
    const matrix *symmetric; // the view of the factor that is, by its lower triangle; or NULL
    axis rows, cols, depth;
    int64_t grid_rows, grid_cols;
    int64_t band, ring; // tile columns of a band; rounds of B that are kept
    slab_pool a_slabs, b_slabs;
} gemm_pipeline;

typedef struct {
    int64_t number, slice, first_col;
} gemm_round;

// Both are posted once a round. j counts from the start of the band.
static int64_t b_packed(int64_t j) {
    return j;
}

static int64_t c_updated(const gemm_pipeline *p, int64_t i, int64_t j) {
    return (1 + i) * p->band + j;
}

static operand b_tile(const gemm_pipeline *p, gemm_round r, int64_t j) {
    return (operand){tile_view(p->whole->b.view, &p->cols, r.first_col + j, &p->depth, r.slice),
                     slab_at(&p->b_slabs, r.number % p->ring * p->band + j)};
}

static void pack_tile(const gemm_pipeline *p, const matrix *factor, const operand *tile, range rows,
                      int64_t slice) {
    if (factor == p->symmetric)
        factor->kernels->pack_symmetric(factor, rows, indices_of(&p->depth, single(slice)),
                                        tile->packed, p->whole->hermitian);
    else
        tile_pack(tile);
}

static bool pack_b(const gemm_pipeline *p, worker *w, gemm_round r) {
    for (int64_t j = w->index; j < p->band; j += w->count) {
        // The round that last used this slab is over.
        for (int64_t i = 0; i < p->rows.tiles && r.number >= p->ring; i++)
            if (!await(w, c_updated(p, i, j), r.number - p->ring + 1))
                return false;
        operand b = b_tile(p, r, j);
        pack_tile(p, &p->whole->b.view, &b, indices_of(&p->cols, single(r.first_col + j)), r.slice);
        post(w, b_packed(j));
    }
    return true;
}

// C(i,j) += alpha A(i,l) B(j,l)^T
static bool update_c(const gemm_pipeline *p, worker *w, gemm_round r) {
    product update = *p->whole;
    update.beta = r.slice == 0 ? p->whole->beta : 1;
    const axis grid = even_axis(p->rows.tiles, p->grid_rows, 1);
    const range own = indices_of(&grid, single(w->index / p->grid_cols));
    for (int64_t i = own.first; i < own.first + own.count; i++) {
        update.a = (operand){tile_view(p->whole->a.view, &p->rows, i, &p->depth, r.slice),
                             slab_at(&p->a_slabs, w->index)};
        pack_tile(p, &p->whole->a.view, &update.a, indices_of(&p->rows, single(i)), r.slice);
        for (int64_t j = w->index % p->grid_cols; j < p->band; j += p->grid_cols) {
            if (p->b_slabs.memory && !await(w, b_packed(j), r.number + 1))
                return false;
            update.b = b_tile(p, r, j);
            update.c = tile_view(p->whole->c, &p->rows, i, &p->cols, r.first_col + j);
            tile_multiply(&update, p->whole->c.cols <= THIN_WIDTH);
            post(w, c_updated(p, i, j));
        }
    }
    end_panel(w);
    return true;
}

static int64_t run(const pipeline *base, worker *w) {
    const gemm_pipeline *p = (const gemm_pipeline *)base;
    gemm_round r = {0};
    if (p->symmetric && !p->a_slabs.memory)
        return 0;
    for (r.first_col = 0; r.first_col < p->cols.tiles; r.first_col += p->band)
        for (r.slice = 0; r.slice < p->depth.tiles; r.slice++, r.number++)
            if ((p->b_slabs.memory && !pack_b(p, w, r)) || !update_c(p, w, r))
                return 0;
    return 0;
}

// The grid whose workers move the least data. Each packs its rows of A. Workers above one another
// share their columns of B and meet in the cache lines of C, which triples the cost of a column.
static void choose_grid(gemm_pipeline *p, int workers, int64_t most_rows, int64_t most_cols) {
    double least = 0;
    p->grid_rows = p->grid_cols = 0;
    for (; p->grid_rows == 0; workers--)
        for (int64_t rows = 1; rows <= min64(workers, most_rows); rows++) {
            int64_t cols = workers / rows;
            double cost = (double)p->whole->c.rows / (double)rows +
                          (rows > 1 ? 3 : 1) * (double)p->whole->c.cols / (double)cols;
            if (rows * cols == workers && cols <= most_cols &&
                (p->grid_rows == 0 || cost < least)) {
                least = cost;
                p->grid_rows = rows;
                p->grid_cols = cols;
            }
        }
    p->base.workers = (int)(p->grid_rows * p->grid_cols);
}

enum {
    BAND_COLS = 3072, // a worker's part of a packed band stays in the last-level cache
    COL_UNIT = 8,     // a multiple of every panel
};

// Cuts C evenly, into a multiple of the grid in both directions.
static void cut_automatically(gemm_pipeline *p, plan_request request) {
    const matrix *c = &p->whole->c;
    const kernel_table *kernels = c->kernels;
    const int64_t k = p->whole->a.view.cols;
    const int64_t col_units = ceil_div(c->cols, COL_UNIT);
    choose_grid(p, workers_for(request, work_of(p->whole), INT64_MAX),
                ceil_div(c->rows, kernels->register_rows), col_units);
    p->depth = even_axis(k, ceil_div(k, c->cols <= THIN_WIDTH ? k : kernels->depth), 4);

    const int64_t height =
        c->cols <= THIN_WIDTH ? c->rows : cached_rows(kernels, largest_tile(&p->depth));
    p->rows = even_axis(c->rows, round_up(ceil_div(c->rows, height), p->grid_rows),
                        kernels->register_rows);

    // A band has a tile for each worker to pack, if it is wide enough.
    const int64_t bands = ceil_div(c->cols, BAND_COLS * p->grid_cols);
    p->band = min64(p->grid_rows, col_units / bands / p->grid_cols) * p->grid_cols;
    p->cols = even_axis(c->cols, bands * p->band, COL_UNIT);
}

// Cuts C without regard to the workers, in one band.
static void cut_fixed(gemm_pipeline *p, plan_request request) {
    const matrix *c = &p->whole->c;
    const int64_t size = request.tile_size;
    p->rows = size ? uniform_axis(c->rows, size) : axis_by_extent(c->kernels, c->rows);
    p->cols = size && c->cols > THIN_WIDTH ? uniform_axis(c->cols, size)
                                           : axis_by_extent(c->kernels, c->cols);
    p->depth = uniform_axis(p->whole->a.view.cols,
                            size ? min64(size, c->kernels->depth) : c->kernels->depth);
    p->band = p->cols.tiles;
    choose_grid(p, workers_for(request, work_of(p->whole), INT64_MAX), p->rows.tiles,
                p->cols.tiles);
}

// A is read where it lies only if it is reused little, and small enough to be in cache.
static bool packing_a_pays(const product *p) {
    return p->c.cols >= 32 || bytes_of(&p->a.view) > 1 << 20;
}

// A panel of B that runs along the depth is a few steady streams even where it lies.
static bool packing_b_pays(const gemm_pipeline *p) {
    const matrix *b = &p->whole->b.view;
    return p->rows.extent >= (b->transposed ? 2 * b->kernels->block_rows : 48);
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    gemm_pipeline *p = (gemm_pipeline *)base;
    const matrix *c = &p->whole->c;
    const kernel_table *kernels = c->kernels;
    if (request.tile_size || kernels->rounds_by_shape)
        cut_fixed(p, request);
    else
        cut_automatically(p, request);

    const bool packs = !request.lean && c->cols > THIN_WIDTH;
    const int64_t depth = largest_tile(&p->depth);
    p->ring = min64(p->grid_rows > 1 ? 2 : 1, p->cols.tiles / p->band * p->depth.tiles);
    p->a_slabs = p->b_slabs = (slab_pool){0};
    const bool packs_both = request.tile_size || p->symmetric;
    if (packs && (packs_both || packing_a_pays(p->whole)))
        p->a_slabs = take_slabs(memory, kernels, base->workers, largest_tile(&p->rows), depth);
    if (packs && (packs_both || packing_b_pays(p)))
        p->b_slabs = take_slabs(memory, kernels, p->ring * p->band, largest_tile(&p->cols), depth);
    base->flags = c_updated(p, p->rows.tiles, 0);
}

void static_gemm(executor *e, const product *whole) {
    gemm_pipeline p = {{.plan = plan, .run = run, .operand_bytes = operand_bytes_of(whole)},
                       .whole = whole};
    e->execute(e, &p.base);
}

bool symm_packed(executor *e, const product *whole, const matrix *symmetric) {
    gemm_pipeline p = {{.plan = plan, .run = run, .operand_bytes = operand_bytes_of(whole)},
                       whole,
                       .symmetric = symmetric};
    e->execute(e, &p.base);
    return p.a_slabs.memory != NULL;
}
