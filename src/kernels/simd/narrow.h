// Passes down the columns of a narrow panel, from some row on, in whole vectors. The first and the
// last may start above the rows that are left; they keep those lanes as they are. That needs no
// masked store, which is slow on some CPUs, but a panel at least one vector high.
#ifndef KERNELS_SIMD_NARROW_H
#define KERNELS_SIMD_NARROW_H

#include "kernels/simd/simd.h"
#include "kernels/typed/unblocked.h"

typedef struct {
    int64_t row; // of its first lane
    bool is_partial;
    lane_mask lanes; // those to work on, if it is
} row_vector;

INLINE vec in_lanes(row_vector at, vec x, vec other) {
    return at.is_partial ? vec_select(at.lanes, x, other) : x;
}

// Returns the new vector.
INLINE vec scale_rows(scalar *column, row_vector at, weights scale) {
    const vec before = vec_load(column + at.row);
    const vec x = in_lanes(at, weighted(before, scale), before);
    vec_store(column + at.row, x);
    return x;
}

// Calls `step`, which must be a constant, on the vectors that cover the rows from `first` to m.
INLINE void pass_down(int64_t first, int64_t m, void (*step)(void *, row_vector), void *state) {
    if (first >= m)
        return;
    int64_t i = min64((int64_t)((uint64_t)first / LANES * LANES), m - LANES);
    step(state, (row_vector){i, true, lanes_between(first - i, LANES)});
    for (i += LANES; i + LANES <= m; i += LANES)
        step(state, (row_vector){.row = i});
    if (i < m)
        step(state, (row_vector){m - LANES, true, lanes_between(i + LANES - m, LANES)});
}

#endif
