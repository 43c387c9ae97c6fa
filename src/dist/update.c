#include "dist/update.h"

#include "gpu/accelerator.h"
#include "static/routines.h"
#include "static/tiling.h"

// Takes the local products that make up an update.
typedef struct {
    const piece_update *update;
    dist_job *job;  // for the calling thread, if the factors are not packed
    worker *worker; // of each worker, if they are
    int64_t dealt;
} product_sink;

enum { TILE_COLS = 240 };

// Both factors are packed, so the tiles of C are independent steps.
static void multiply_own_tiles(product_sink *sink, const product *whole) {
    const product p = whole->c.transposed ? transpose_product(whole) : *whole;
    const kernel_table *kernels = p.c.kernels;
    const range depth = {0, p.a.view.cols};
    const bool is_cut = p.part == PART_ALL;
    const axis rows =
        even_axis(p.c.rows, is_cut ? ceil_div(p.c.rows, cached_rows(kernels, depth.count)) : 1,
                  kernels->register_rows);
    const axis cols =
        even_axis(p.c.cols, is_cut ? ceil_div(p.c.cols, TILE_COLS) : 1, kernels->panel_rows);
    for (int64_t j = 0; j < cols.tiles; j++) {
        const range own = deal_run(sink->worker, &sink->dealt, (range){0, rows.tiles});
        product tile = p;
        tile.b = suboperand(p.b, indices_of(&cols, single(j)), depth);
        for (int64_t i = own.first; i < end_of(own); i++) {
            const bool is_last = i + 1 == end_of(own);
            const range next_a_rows = indices_of(&rows, single(is_last ? own.first : i + 1));
            const range next_b_rows = indices_of(&cols, single(is_last ? (j + 1) % cols.tiles : j));
            tile.a = suboperand(p.a, indices_of(&rows, single(i)), depth);
            tile.c = tile_view(p.c, &rows, i, &cols, j);
            tile.next_a = suboperand(p.a, next_a_rows, depth).packed.slab;
            tile.next_b = suboperand(p.b, next_b_rows, depth).packed.slab;
            tile_multiply(&tile, false);
            step_done(sink->worker);
        }
    }
}

static void multiply_plain(dist_job *job, const product *p) {
    const int info =
        job->device_error ? job->device_error : offload(job->team, (device_job){.product = p});
    if (info == ON_HOST)
        emulated_multiply(job->team, p);
    else
        job->device_error = info;
}

static void take_block(product_sink *sink, range rows, range cols, matrix_part part) {
    const piece_update *u = sink->update;
    rows = common(rows, u->rows);
    product p = {
        .c = part_of(u->c, rows, cols).view, .alpha = u->alpha, .beta = u->beta, .part = part};
    if (is_empty(&p.c))
        return;
    p.a = part_of(u->a, rows, u->depth);
    p.b = part_of(u->b, cols, u->depth);
    p.a.view.conjugated = u->conjugates_a;
    p.b.view.conjugated = u->conjugates_b;
    if (sink->worker)
        multiply_own_tiles(sink, &p);
    else if (sink->job && p.a.view.cols > 0)
        multiply_plain(sink->job, &p);
    else
        p.c.kernels->accumulate(&p.c, part, p.beta, NULL);
}

// Halving leaves most of a triangle in large rectangles, as emulation needs.
static void take_triangle(product_sink *sink, range span) {
    if (local_range(&sink->update->c->cols, span).count == 0)
        return;
    const range left = leading_tiles(sink->update->tiles, span, span.count / 2, false);
    const range right = between(end_of(left), end_of(span));
    if (right.count == 0) {
        take_block(sink, span, span, PART_LOWER);
    } else {
        take_triangle(sink, left);
        take_block(sink, right, left, PART_ALL);
        take_triangle(sink, right);
    }
}

static void take_update(product_sink sink) {
    const piece_update *u = sink.update;
    if (u->part == PART_LOWER)
        take_triangle(&sink, u->cols);
    take_block(&sink, between(u->part == PART_LOWER ? end_of(u->cols) : 0, end_of(u->rows)),
               u->cols, PART_ALL);
}

static void update_on_worker(const void *update, worker *w) {
    take_update((product_sink){.update = update, .worker = w});
}

void update_piece(dist_job *job, const piece_update *u) {
    const double depth = (double)local_range(&u->a->cols, u->depth).count;
    const double entries = (double)local_range(&u->c->rows, u->rows).count *
                           (double)local_range(&u->c->cols, u->cols).count;
    if (u->a->store.packed.slab && depth > 0)
        share_out(job, 2 * u->c->store.view.kernels->cost * entries * depth, update_on_worker, u);
    else if (depth > 0 || u->beta != 1)
        take_update((product_sink){.update = u, .job = job});
}
