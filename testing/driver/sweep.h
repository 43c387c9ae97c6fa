// Runs every combination of the values that a command line gives.
#ifndef DRIVER_SWEEP_H
#define DRIVER_SWEEP_H

#include "driver/command_line.h"
#include "driver/problem.h"
#include "driver/table.h"

typedef struct {
    int info;
    verdict verdict;
    double emulated_flops; // of one call
} outcome;

// Runs one case on a context that is set up for it, and adds the driver's own cells to its row.
typedef outcome case_runner(lib_context *ctx, const routine *r, const problem *original,
                            table *row);

// Returns the exit status, and frees the request.
int run_sweep(request *q, case_runner *run_case);

#endif
