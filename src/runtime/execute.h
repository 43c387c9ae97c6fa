// The back end that runs a pipeline on the threads and workspace of a context.
#ifndef RUNTIME_EXECUTE_H
#define RUNTIME_EXECUTE_H

#include "runtime/context.h"
#include "runtime/pipeline.h"

typedef struct {
    executor base;
    lib_context *ctx;
    int threads;
    int most_workers; // that a pipeline has used so far
} team_executor;

// Never fails: short of memory or threads, it plans for less.
int64_t execute_on_team(executor *self, pipeline *p);

#endif
