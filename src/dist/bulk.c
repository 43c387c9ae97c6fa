// Exchanges of whole matrices, through two small buffers.
#include "dist/exchange.h"

enum { ENTRIES_AT_ONCE = 1 << 20 }; // for each rank

// Whole tiles, unless they are too wide; those of a triangle must stay square.
static range next_columns(const shipment *s, int64_t first, int ranks) {
    const int64_t width = max64((int64_t)ranks * ENTRIES_AT_ONCE / max64(s->rows.count, 1), 1);
    const range tiles = leading_tiles(s->col_cuts, between(first, end_of(s->cols)), width, false);
    return s->part == PART_ALL ? (range){first, min64(tiles.count, width)} : tiles;
}

static void finish(exchange *x, const piece_list *rim, bool collecting) {
    if (collecting)
        collect_finish(x);
    else
        spread_finish(x, rim);
}

static void exchange_all(dist_job *job, const shipment *all, const piece_list *rim, int ranks,
                         bool collecting) {
    exchange ring[2] = {new_exchange(job), new_exchange(job)};
    shipment part = *all;
    int turn = 0;
    for (part.cols = next_columns(all, all->cols.first, ranks); part.cols.count > 0;
         part.cols = next_columns(all, end_of(part.cols), ranks)) {
        if (collecting)
            collect_start(&ring[turn], &part, rim);
        else
            spread_start(&ring[turn], &part);
        turn = 1 - turn;
        finish(&ring[turn], rim, collecting);
    }
    finish(&ring[1 - turn], rim, collecting);
    exchange_settle(&ring[0]);
    exchange_settle(&ring[1]);
}

void spread_all(dist_job *job, const shipment *s, const piece_list *rim, int ranks) {
    exchange_all(job, s, rim, ranks, false);
}

void collect_all(dist_job *job, const shipment *s, const piece_list *rim, int ranks) {
    exchange_all(job, s, rim, ranks, true);
}
