// The product of two pieces, added to a third.
#ifndef DIST_UPDATE_H
#define DIST_UPDATE_H

#include "dist/job.h"

// C(rows, cols) = alpha A(rows, depth) B(cols, depth)^T + beta C(rows, cols), on the indices that
// the pieces have. Those of the three agree.
typedef struct {
    const piece *c, *a, *b;
    range rows, cols, depth;
    coefficient alpha, beta;
    matrix_part part;  // of the matrix, all or lower; in a piece, a triangle is a staircase
    const cuts *tiles; // the stairs
    bool conjugates_a, conjugates_b;
} piece_update;

void update_piece(dist_job *job, const piece_update *u);

#endif
