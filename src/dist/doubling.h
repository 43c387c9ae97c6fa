// An all-reduce by recursive doubling.
#ifndef DIST_DOUBLING_H
#define DIST_DOUBLING_H

#include "dist/job.h"

// Each of the `count` ranks in `members` has a lower triangle, and ends with the same bits of their
// sum. This rank is number `own`.
void sum_by_doubling(dist_job *job, buffer *memory, const int *members, int count, int own,
                     const operand *triangle);

#endif
