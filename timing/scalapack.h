// ScaLAPACK's own copy of a distributed problem, on the grid and block size that suit it best.
#ifndef TIMING_SCALAPACK_H
#define TIMING_SCALAPACK_H

#include "driver/sweep.h"
#include "stopwatch.h"

// Times each candidate.
problem best_scalapack_problem(const contender *who, const routine *r, problem_source source);
void free_scalapack_problem(const reference *library, problem *p);

#endif
