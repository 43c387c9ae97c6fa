#include "static/tiling.h"

#include <math.h>

const double SMALL_WORK = 1e6;

slab_pool take_slabs(arena *memory, const kernel_table *kernels, int64_t count, int64_t rows,
                     int64_t depth) {
    if (kernels->panel_rows == 0)
        return (slab_pool){0};
    size_t bytes = kernels->slab_bytes(rows, depth);
    return (slab_pool){arena_take(memory, (size_t)count * bytes), bytes, depth};
}

// The slabs of a triangle go column by column, each from the diagonal down.
int64_t slab_index(const swept_matrix *a, int64_t i, int64_t j) {
    int64_t s = j / a->span;
    if (a->ring > 0)
        return i % a->ring * ceil_div(a->cols.tiles, a->span) + s;
    return s * a->rows.tiles - a->span * s * (s + 1) / 2 + i;
}

void take_swept_slabs(swept_matrix *a, arena *memory) {
    int64_t last_row = (a->ring > 0 ? a->ring : a->rows.tiles) - 1;
    int64_t count = slab_index(a, last_row, a->cols.tiles - 1) + 1;
    a->slabs = take_slabs(memory, a->view.kernels, count, largest_tile(&a->rows),
                          min64(a->span * a->cols.unit, a->cols.extent));
}

operand swept_tiles(const swept_matrix *a, int64_t i, range cols) {
    const range columns = indices_of(&a->cols, cols);
    const matrix tiles = submatrix(a->view, indices_of(&a->rows, single(i)), columns);
    if (!a->slabs.memory)
        return in_place(tiles);
    const range sharing = {cols.first / a->span * a->span, a->span};
    return with_slab(
        tiles, (packing){slab_at(&a->slabs, slab_index(a, i, cols.first)).slab, a->slabs.depth,
                         columns.first - indices_of(&a->cols, sharing).first, false, false});
}

const char *slab_of(const swept_matrix *a, int64_t i, int64_t j) {
    return i < a->rows.tiles ? slab_at(&a->slabs, slab_index(a, i, j)).slab : NULL;
}

// Starting and joining w workers costs time that grows with w, so the best w grows as the square
// root of the work: two from SMALL_WORK on, 64 from about a Gflop. Workers that must take turns on
// a CPU gain nothing, and each needs enough work to hide the switches.
int workers_for(plan_request request, double work, int64_t steps) {
    const double repaid =
        fmin(2 * sqrt(work / SMALL_WORK), fmax(request.cpus, work / (20 * SMALL_WORK)));
    int64_t workers = min64(request.threads, steps);
    if (request.tile_size == 0 && repaid < (double)workers)
        workers = (int64_t)repaid;
    return (int)max64(workers, 1);
}

axis axis_by_extent(const kernel_table *kernels, int64_t extent) {
    const int64_t size = min64(max64(extent / 4, 128), kernels->block_rows);
    return even_axis(extent, round_up(ceil_div(extent, size), extent > size ? 2 : 1),
                     kernels->register_rows);
}

size_t spare_beside(const pipeline *p, plan_request request, size_t taken) {
    const double wanted = request.tile_size ? (double)INFINITY : 64 * p->operand_bytes + (64 << 10);
    const size_t left = request.lean || taken > request.limit ? 0 : request.limit - taken;
    return (wanted < (double)left ? (size_t)wanted : left) / 64 * 64;
}
