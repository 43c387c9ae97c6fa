// Norms, from passes over the tiles of a matrix: an array, or a rank's share.
#ifndef STATIC_NORMS_H
#define STATIC_NORMS_H

#include "kernels/matrix.h"
#include "runtime/pipeline.h"

static inline int64_t results_of(const norm_pass *pass, int64_t rows, int64_t cols) {
    return max64(pass->kind == ROW_SUMS ? rows : cols, 1);
}

// The sum of the squares, or the largest of any other results.
double combine_results(const norm_pass *pass, int64_t count) FOR_COMPANIONS(combine_results);

// Makes a pass over the whole matrix, and returns its results combined.
typedef double pass_runner(void *argument, const norm_pass *pass);

// Both set the scale of the pass.
double norm_by_passes(norm_pass *pass, const kernel_table *kernels, pass_runner *run,
                      void *argument) FOR_COMPANIONS(norm_by_passes);

double static_norm(executor *e, const matrix *a, norm_pass *pass);

#endif
