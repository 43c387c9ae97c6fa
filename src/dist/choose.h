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

// Among the patterns that use the most ranks, the one that sends least. It has p = 0 if none fits.
pattern choose_pattern(const layout_request *r);

pattern largest_symmetric_pattern(int ranks);

// The tile for one dimension. Matrices of one purpose and pattern get the same where their
// extents agree.
int64_t choose_tile(pattern g, int64_t extent, bool for_cholesky);

#endif
