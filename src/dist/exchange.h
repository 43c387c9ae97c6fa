// Moves a block of a matrix between ranks, without blocking. Each of its tiles has a hub and a rim:
// a spread copies the tile from its hub to the ranks of its rim, and a collection adds theirs to
// the hub's. Tiles with the same hub and rim form a parcel, which goes along a tree of just those
// ranks.
//
// All ranks start the same exchanges in the same order.
#ifndef DIST_EXCHANGE_H
#define DIST_EXCHANGE_H

#include "dist/job.h"

// Returns the hub of a tile, and adds the ranks of its rim to the set. The hub may be one of them.
typedef int router(const void *argument, range rows, range cols, rank_set *rim);

typedef struct {
    range rows, cols;
    const cuts *row_cuts, *col_cuts;
    matrix_part part; // for a triangle, the two cuts agree
    router *route;
    const void *argument;
    const dist_matrix *of; // for its kernels and its orientation
    const piece_list *hub; // where this rank keeps the tiles whose hub it is
} shipment;

typedef struct shipped_tile shipped_tile;

// One can be started again: that first waits until its messages have left.
typedef struct {
    receipt sent;
    dist_job *job;
    buffer memory;
    const piece_list *hub;
    const kernel_table *kernels;
    shipped_tile *tiles; // those that this rank has a part in
    double entries;
} exchange;

exchange new_exchange(dist_job *job);

// The hubs' tiles must not change until the spread is finished.
void spread_start(exchange *x, const shipment *s);
// Copies each tile to all those pieces that have a place for it. May be repeated for other pieces.
void spread_finish(exchange *x, const piece_list *rim);

// Takes the terms from the pieces, which are then free.
void collect_start(exchange *x, const shipment *s, const piece_list *rim);
void collect_finish(exchange *x);

// Waits until the messages have left. Every exchange that was started must be finished and settled.
void exchange_settle(exchange *x);

// Spreads or collects a block of any size, a bounded part at a time. At least `ranks` ranks share
// each side of it.
void spread_all(dist_job *job, const shipment *s, const piece_list *rim, int ranks);
void collect_all(dist_job *job, const shipment *s, const piece_list *rim, int ranks);

#endif
