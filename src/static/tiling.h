// How pipelines cut matrices into tiles, and where the packed copies of tiles live.
#ifndef STATIC_TILING_H
#define STATIC_TILING_H

#include "kernels/engine.h"
#include "runtime/pipeline.h"

// One dimension, cut into `tiles` that are as equal as whole units allow. The last unit may be
// short.
typedef struct {
    int64_t extent, unit, units, tiles;
    bool reversed; // tile 0 is at the far end
} axis;

// At most `tiles` tiles.
static inline axis even_axis(int64_t extent, int64_t tiles, int64_t unit) {
    int64_t units = ceil_div(extent, unit);
    return (axis){extent, unit, units, max64(min64(tiles, units), 1), false};
}

static inline axis uniform_axis(int64_t extent, int64_t tile_size) {
    return even_axis(extent, INT64_MAX, min64(tile_size, extent));
}

// For kernels that round by shape, whose tiles must not follow the thread count.
axis axis_by_extent(const kernel_table *kernels, int64_t extent);

static inline int64_t largest_tile(const axis *x) {
    return min64(ceil_div(x->units, x->tiles) * x->unit, x->extent);
}

static inline int64_t start_of(const axis *x, int64_t tile) {
    return min64((x->tiles == x->units ? tile : tile * x->units / x->tiles) * x->unit, x->extent);
}

// The tile that holds an index, on an axis that is not reversed.
static inline int64_t tile_holding(const axis *x, int64_t index) {
    return ((index / x->unit + 1) * x->tiles - 1) / x->units;
}

// The indices that a run of tiles covers.
static inline range indices_of(const axis *x, range tiles) {
    int64_t first = start_of(x, tiles.first);
    int64_t end = start_of(x, tiles.first + tiles.count);
    return (range){x->reversed ? x->extent - end : first, end - first};
}

static inline range single(int64_t tile) {
    return (range){tile, 1};
}

static inline matrix tile_view(matrix a, const axis *rows, int64_t i, const axis *cols, int64_t j) {
    return submatrix(a, indices_of(rows, single(i)), indices_of(cols, single(j)));
}

// Deals `tiles` to the workers cyclically, going on from the `dealt` before them, and returns this
// worker's share. The share is gathered into one run: where the tiles of two workers meet in
// memory, their caches fight over the lines at the seam.
static inline range deal_run(const worker *w, int64_t *dealt, range tiles) {
    const int64_t turn = (w->index + w->count - *dealt % w->count) % w->count;
    const int64_t each = tiles.count / w->count;
    const int64_t extra = tiles.count % w->count;
    *dealt += tiles.count;
    return (range){tiles.first + turn * each + min64(turn, extra), each + (turn < extra)};
}

// Equal packed slabs in the workspace. All zeros is a pool for a matrix that is not packed.
typedef struct {
    char *memory;
    size_t slab_bytes;
    int64_t depth;
} slab_pool;

// Takes nothing if the kernels do not pack.
slab_pool take_slabs(arena *memory, const kernel_table *kernels, int64_t count, int64_t rows,
                     int64_t depth);

static inline packing slab_at(const slab_pool *pool, int64_t index) {
    char *slab = pool->memory ? pool->memory + (size_t)index * pool->slab_bytes : NULL;
    return (packing){.slab = slab, .depth = pool->depth};
}

// A matrix that a left-looking pipeline sweeps. Its columns are cut uniformly, and each `span`
// tiles of a row share a slab, so that narrow tiles still give deep products.
typedef struct {
    matrix view;
    axis rows, cols;
    int64_t span;
    int64_t ring; // tile rows this far apart share slabs; 0: it is a lower triangle, kept whole
    slab_pool slabs;
} swept_matrix;

// Gives the matrix its slabs.
void take_swept_slabs(swept_matrix *a, arena *memory);

// The number of the slab that holds tile (i, j).
int64_t slab_index(const swept_matrix *a, int64_t i, int64_t j);

// The tiles (i, cols), which share a slab.
operand swept_tiles(const swept_matrix *a, int64_t i, range cols);

// Where the slab of tile (i, j) is, for prefetching; NULL if there is none.
const char *slab_of(const swept_matrix *a, int64_t i, int64_t j);

// How many workers a problem repays, at most one a step. Work is in real double flops; a fixed tile
// size overrides it.
int workers_for(plan_request request, double work, int64_t steps) FOR_COMPANIONS(workers_for);

// The spare bytes for a conducting pipeline that has taken some for itself: what is left of the
// limit, up to what the pipelines that it runs could want.
size_t spare_beside(const pipeline *p, plan_request request, size_t taken);

// A multiple of every register tile, and of a cache line.
enum { SLICE_UNIT = 24 };

// Calls `step` on slices that together cover an extent, and do not depend on each other.
typedef struct {
    void (*step)(const void *argument, range slice);
    const void *argument;
    const kernel_table *kernels;
    int64_t extent;
    double work;
    bool is_sloped; // the work grows or falls along the extent, as in a triangle
} sliced_work;

void run_in_slices(executor *e, const sliced_work *all);

// The weight of a flop in steps that do not wait for each other, and so repay a worker sooner.
// Complex ones also move less data.
static inline double independent_cost(const kernel_table *kernels) {
    return kernels->cost * (1 + kernels->parts);
}

// The same for a solve or a product with a triangle, or into one. In single precision, its edges
// and its transposes take as long as in double.
static inline double triangle_cost(const kernel_table *kernels) {
    return fmax(independent_cost(kernels), 2);
}

// The work of a product: its flops, plus the cost of bringing each entry in.
static inline double work_of(const product *p) {
    double m = (double)p->c.rows;
    double n = (double)p->c.cols;
    double k = (double)p->a.view.cols;
    return independent_cost(p->c.kernels) * (2 * m * n * k + 4 * (m * k + n * k + m * n)) /
           (p->part == PART_ALL ? 1 : 2);
}

// Below this much work, a routine is one kernel call on the caller's thread, with no workspace.
extern const double SMALL_WORK;

// Whether that is so, given the largest extent of the problem.
static inline bool is_small(const executor *e, double work, int64_t extent) {
    return e->tile_size > 0 ? extent <= e->tile_size && work < SMALL_WORK : work < SMALL_WORK;
}

#endif
