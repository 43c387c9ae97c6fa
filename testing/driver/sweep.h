// Runs every combination of the values that a command line gives.
#ifndef DRIVER_SWEEP_H
#define DRIVER_SWEEP_H

#include "driver/command_line.h"
#include "driver/distributed.h"
#include "driver/problem.h"
#include "driver/table.h"

// Of all ranks together.
typedef struct {
    double emulated_flops, device_flops;
    traffic traffic;
} usage;

// What the calls on a context have used since `earlier`, or in all if that is zeros.
usage usage_since(lib_context *ctx, usage earlier);

typedef struct {
    int info;
    verdict verdict;
    usage usage; // of one call
} outcome;

// What a problem was made from.
typedef struct {
    const test_case *parameters;
    const dense *file; // may be NULL
} problem_source;

// Runs one case on a context that is set up for it, and adds the driver's own cells to its row.
typedef outcome case_runner(lib_context *ctx, const routine *r, const problem *original,
                            problem_source source, table *row);

// Returns the exit status, and frees the request.
int run_sweep(request *q, case_runner *run_case);

#endif
