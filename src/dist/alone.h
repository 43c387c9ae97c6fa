// Each of these is false, on all ranks and with nothing done, unless one rank can do it all.
#ifndef DIST_ALONE_H
#define DIST_ALONE_H

#include "dist/routines.h"

// Up to this order, one rank factors a matrix sooner than several.
enum { LONE_ORDER = 240 };

// So may a skinny one be, if it has no more entries than a square of half that order.
static inline bool is_small_and_skinny(int64_t rows, int64_t cols) {
    return max64(rows, cols) <= 4 * (int64_t)LONE_ORDER &&
           rows * cols <= LONE_ORDER * LONE_ORDER / 4;
}

bool multiply_alone(dist_job *job, const dist_product *p);
bool solve_alone(dist_job *job, const dist_system *s);
// Sets `pivot` on that rank, if one fails.
bool cholesky_alone(dist_job *job, const dist_matrix *a, int64_t *pivot);

#endif
