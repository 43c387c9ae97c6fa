#include "dist/powers.h"

#include <string.h>

#include "dist/exchange.h"

// The rows that `steps` products need, to give those of each rank.
typedef struct {
    const stencil *a;
    const dist_matrix *x;
    int64_t steps;
    cuts rows, cols;
} ghost_zone;

static range own_rows(const dist_matrix *x) {
    if (x->own.count == 0)
        return whole(0);
    const range block = {x->own.of[0].rows.class * x->row_deal.block, x->row_deal.block};
    return common(block, whole(x->rows));
}

static range widened(const dist_matrix *x, range rows, int64_t below, int64_t above) {
    return rows.count > 0
               ? common(between(rows.first - below, end_of(rows) + above), whole(x->rows))
               : rows;
}

static range rows_for(const stencil *a, const dist_matrix *x, int64_t steps) {
    return widened(x, own_rows(x), steps * a->below, steps * a->above);
}

static ghost_zone zone_for(const stencil *a, const dist_matrix *x, int64_t steps) {
    const int64_t block = x->row_deal.block;
    const cyclic starts = {block, steps * a->below % block, 1};
    const cyclic ends = {block, block - steps * a->above % block, 1};
    return (ghost_zone){a, x, steps, {{x->row_deal, starts, ends}, 3}, {{undivided()}, 1}};
}

static int route_to_zones(const void *argument, range rows, range cols, rank_set *rim) {
    const ghost_zone *z = argument;
    const range users = widened(z->x, rows, z->steps * z->a->above, z->steps * z->a->below);
    for (int64_t i = users.first; i < end_of(users); i = end_of(block_around(z->x->row_deal, i)))
        add_rank(rim, owner_of(z->x, i, cols.first));
    return owner_of(z->x, rows.first, cols.first);
}

static shipment shipment_to(const ghost_zone *z, range cols) {
    return (shipment){whole(z->x->rows), cols, &z->rows, &z->cols,  PART_ALL,
                      route_to_zones,    z,    z->x,     &z->x->own};
}

stencil shape_stencil(const dist_matrix *like, const int64_t *offsets, int ghost_steps) {
    stencil a = {offsets, .ghost_steps = ghost_steps};
    for (int64_t d = 0; d < like->cols; d++)
        if (offsets[d] > -like->rows && offsets[d] < like->rows) {
            a.below = max64(a.below, -offsets[d]);
            a.above = max64(a.above, offsets[d]);
        }
    const range rows = rows_for(&a, like, ghost_steps - 1);
    a.diagonals = (piece){all_of(rows), all_of(whole(like->cols)),
                          in_place(dense_view(NULL, rows.count, like->cols, like->kernels, false))};
    return a;
}

void fetch_diagonals(dist_job *job, const stencil *a, const dist_matrix *diagonals) {
    const ghost_zone zone = zone_for(a, diagonals, a->ghost_steps - 1);
    const shipment all = shipment_to(&zone, whole(diagonals->cols));
    spread_all(job, &all, &(piece_list){{a->diagonals}, 1}, owners_of(diagonals));
}

// V(rows, t + 1) = A(rows, :) V(:, t), where V is in three pieces: ghost, own and ghost.
typedef struct {
    const stencil *a;
    const piece_list *v;
    range rows;
    int64_t t;
} power_step;

static void multiply_rows(const power_step *s, const piece *target, range rows) {
    const piece *diagonals = &s->a->diagonals;
    const matrix sums = part_of(target, rows, (range){s->t + 1, 1}).view;
    sums.kernels->accumulate(&sums, PART_ALL, 0, NULL);
    for (int64_t d = 0; d < diagonals->store.view.cols; d++) {
        const int64_t offset = s->a->offsets[d];
        if (offset < -s->a->below || offset > s->a->above)
            continue;
        for (const piece *source = s->v->of; source < s->v->of + s->v->count; source++) {
            const range from =
                common((range){rows.first + offset, rows.count}, source->rows.window);
            const range to = {from.first - offset, from.count};
            if (from.count == 0)
                continue;
            const matrix y = submatrix(sums, (range){to.first - rows.first, to.count}, whole(1));
            const matrix entries = part_of(diagonals, to, (range){d, 1}).view;
            const matrix x = part_of(source, from, (range){s->t, 1}).view;
            y.kernels->add_products(&y, &entries, &x);
        }
    }
}

static void multiply_own_rows(const void *argument, worker *w) {
    enum { CACHED_ROWS = 2048 };
    const power_step *s = argument;
    const int64_t each = ceil_div(s->rows.count, w->count);
    const range own = common((range){s->rows.first + w->index * each, each}, s->rows);
    for (const piece *target = s->v->of; target < s->v->of + s->v->count; target++) {
        const range rows = common(own, target->rows.window);
        for (int64_t i = rows.first; i < end_of(rows); i += CACHED_ROWS)
            multiply_rows(s, target, common((range){i, CACHED_ROWS}, rows));
    }
}

static piece_list zone_pieces(const ghost_zone *z, range cols, buffer *memory) {
    const range own = own_rows(z->x);
    const range all = rows_for(z->a, z->x, z->steps);
    piece_list v = {{{all_of(own), all_of(whole(z->x->cols)), z->x->own.of[0].store},
                     {.rows = all_of(between(all.first, own.first)), .cols = all_of(cols)},
                     {.rows = all_of(between(end_of(own), end_of(all))), .cols = all_of(cols)}},
                    3};
    buffer_empty(memory);
    place_piece(&v.of[1], memory, z->x->kernels, false, false);
    place_piece(&v.of[2], memory, z->x->kernels, false, false);
    return v;
}

void dist_powers(dist_job *job, const stencil *a, const dist_matrix *v) {
    buffer ghost_memory = new_buffer(job);
    exchange ring[2] = {new_exchange(job), new_exchange(job)};
    for (int64_t t = 0, turn = 0; t + 1 < v->cols; turn = 1 - turn) {
        const ghost_zone zone = zone_for(a, v, min64(a->ghost_steps, v->cols - 1 - t));
        const piece_list pieces = zone_pieces(&zone, (range){t, zone.steps}, &ghost_memory);
        const shipment ghosts = shipment_to(&zone, (range){t, 1});
        spread_start(&ring[turn], &ghosts);
        spread_finish(&ring[turn], &pieces);
        for (int64_t left = zone.steps - 1; left >= 0; left--, t++) {
            const power_step step = {a, &pieces, rows_for(a, v, left), t};
            share_out(job, 8 * (double)step.rows.count * (double)a->diagonals.store.view.cols,
                      multiply_own_rows, &step);
        }
    }
    exchange_settle(&ring[0]);
    exchange_settle(&ring[1]);
}
