// What Cholesky and the triangular solve share. Both finish a matrix X one tile column at a time,
// and each finished column l updates the open ones: X(:,j) -= X(:,l) T(j,l)^T.
//
// Finished columns are gathered into groups as deep as an update should be. A group is applied to
// the next few groups' columns as each comes up: that is the look-ahead. The rest of its update is
// a backlog, which a rank works off whenever it would wait, and at the latest when the group's
// panels have to make room. Either way a tile gets the same products in the same order.
#ifndef DIST_SWEEP_H
#define DIST_SWEEP_H

#include "dist/steps.h"

typedef struct {
    range columns, backlog;
    piece_list of_x, of_t; // panels
    buffer memory;
} column_group;

typedef enum { X_PANEL, T_PANEL, DIAGONAL, DIAGONAL_SUMS, SUMS, COLUMN_EXCHANGES } column_exchange;

typedef struct {
    exchange exchanges[COLUMN_EXCHANGES];
    range columns;
    column_group *group;
} column_flight;

typedef struct {
    dist_job *job;
    step_map map;

    range column, previous, open; // the one in hand, the last one, and those still to come
    column_flight *flight;        // of the one in hand
    bool starts_group;
    const piece_list *sums; // where this rank's steps add up
    const piece_list *home; // unless NULL, a finished column is delivered here too

    // The rest is the sweep's own.
    column_group groups[MOST_LOOK_AHEAD + 1];
    column_flight flights[MOST_LOOK_AHEAD + 2];
    int64_t groups_begun, published, delivered;
    range delivered_columns;
    piece_list partial_sums;
    buffer diagonal_memory;
} sweep;

// `job` and the first part of `map` are set. The stationary matrix is X, as C, or T, as B.
void sweep_open(sweep *s, role stationary);
void sweep_close(sweep *s);

// Takes the next column in hand. False after the last.
bool sweep_next(sweep *s);

// Together these give some rows of the column all their updates, on each rank that has a share in
// them. The latest column is apart, so that the others need not wait for it.
void apply_earlier_columns(sweep *s, range rows);
void apply_latest_column(sweep *s, range rows);

// The steps on these rows of the column, and the steps that use them once they are finished.
step_box steps_into(const sweep *s, range rows);
step_box steps_from(const sweep *s, range rows);

// Adds up the ranks' shares of a block of the column, if there are any.
void collect_sums(sweep *s, column_exchange which, const shipment *block);

// The ranks that solve some rows of the column: those that hold them in `layer`, of `layers`.
typedef struct {
    const sweep *sweep;
    range rows;
    int layers, layer;
    const piece_list *of_x, *of_t; // where this rank has the column and the diagonal tile
} column_solvers;

// Sends them the diagonal tile of T, from its holder in that layer.
void send_diagonal(sweep *s, const column_solvers *solvers);

// X(rows,j) = X(rows,j) T(j,j)^-T
void solve_column(sweep *s, const column_solvers *solvers, bool unit_diagonal);

// Sends the finished column on its way.
void publish_column(sweep *s, const shipment *column);

#endif
