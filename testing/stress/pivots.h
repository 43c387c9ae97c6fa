// Makes a routine meet a pivot that fails.
#ifndef STRESS_PIVOTS_H
#define STRESS_PIVOTS_H

#include "driver/routines.h"

// Changes A so that a random pivot is the first to fail. Returns the info that the call must give,
// or 0 if this one cannot fail and is as it was.
int spoil_pivot(uint64_t *random, const routine *r, const problem *p);

#endif
