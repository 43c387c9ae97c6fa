// Operations that take each entry of a matrix on its own.
#include "dist/blocks.h"
#include "dist/exchange.h"
#include "dist/routines.h"

void dist_scale(dist_job *job, const dist_matrix *a, matrix_part part, coefficient beta) {
    for (int k = 0; k < a->own.count; k++)
        scale_piece(job, &a->own.of[k], part, beta);
}

void dist_make_diagonal_real(const dist_job *job, const dist_matrix *a) {
    range run = whole(0);
    for (int64_t i = 0; i < a->rows && !job->rehearsing; i = end_of(run)) {
        run = common(common(block_around(a->row_deal, i), block_around(a->col_deal, i)),
                     whole(a->rows));
        const piece *holder = piece_with(&a->own, run.first, run.first);
        if (holder) {
            const matrix tile = part_of(holder, run, run).view;
            tile.kernels->make_diagonal_real(&tile);
        }
    }
}

static int route_to_owner(const void *argument, range rows, range cols, rank_set *rim) {
    const dist_matrix *const *ends = argument;
    add_rank(rim, owner_of(ends[1], rows.first, cols.first));
    return owner_of(ends[0], rows.first, cols.first);
}

void dist_copy(dist_job *job, const dist_matrix *from, const dist_matrix *to) {
    const dist_matrix *ends[] = {from, to};
    const shipment all = {.rows = whole(from->rows),
                          .cols = whole(from->cols),
                          .row_cuts = &(cuts){{from->row_deal, to->row_deal}, 2},
                          .col_cuts = &(cuts){{from->col_deal, to->col_deal}, 2},
                          .route = route_to_owner,
                          .argument = ends,
                          .of = from,
                          .hub = &from->own};
    forget_buffers(job);
    spread_all(job, &all, &to->own, (int)min64(owners_of(from), owners_of(to)));
}
