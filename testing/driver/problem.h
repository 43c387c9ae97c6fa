// Makes, copies and judges the arguments of a call.
#ifndef DRIVER_PROBLEM_H
#define DRIVER_PROBLEM_H

#include "driver/routines.h"

// `file` may be NULL. Dies if the problem and its copy do not fit in memory.
problem problem_new(const routine *r, const test_case *asked, const dense *file);
void problem_free(problem *p);

// A copy for a call to work on. It shares the operands that the routine only reads. Shards have
// room for one copy only: the original is their recipe.
problem problem_copy(const routine *r, const problem *original);
void problem_restore(const routine *r, problem *copy, const problem *original);
void problem_free_copy(const routine *r, problem *copy);

// Our routine, or else that peer's, on the operands where they were placed. Returns our info.
int problem_call(const routine *r, lib_context *ctx, fortran_routine *peer, const problem *copy);

// A hash of every bit of the operands that the routine writes, or of those that it only reads.
uint64_t problem_hash(const routine *r, const problem *p, bool written);

verdict problem_judge(const routine *r, const problem *original, const problem *result, int info,
                      bool sampled);

#endif
