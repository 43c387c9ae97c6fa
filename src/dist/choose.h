// Completes a layout from its predicted traffic.
#ifndef DIST_CHOOSE_H
#define DIST_CHOOSE_H

#include "dist/layout.h"

typedef struct {
    int ranks;
    int64_t rows, cols, element_size;
    bool for_cholesky;
    size_t cap; // of a rank's workspace

    int p, q, c; // 0: to be chosen
    bool wants_layers, allows_symmetric;
} layout_request;

// On a few ranks, the one that sends least of the patterns that use the most. On many, the one that
// should be quickest. It has p = 0 if none fits.
pattern choose_pattern(const layout_request *r);

// Cholesky passes each column on before it can finish the next. This is the time of all those
// steps, over that of one link for the whole triangle.
double chain_of_columns(pattern g);

pattern largest_symmetric_pattern(int ranks);

// The tile for one dimension. Matrices of one purpose and pattern get the same where their
// extents agree.
int64_t choose_tile(pattern g, int64_t extent, bool for_cholesky);

#endif
