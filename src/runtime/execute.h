// The back end that runs a pipeline on the threads and workspace of a context.
#ifndef RUNTIME_EXECUTE_H
#define RUNTIME_EXECUTE_H

#include "runtime/context.h"
#include "runtime/pipeline.h"

// Workspace is at most the operands' size plus this.
enum { SPARE_BYTES = 64 << 20 };

typedef struct {
    executor base;
    lib_context *ctx;
    int threads;
    int most_workers; // that a pipeline has used so far
    int seat;         // of the caller, if it is a worker: it keeps to one workspace
    size_t cap;       // of the workspace
} team_executor;

// Never fails: short of memory or threads, it plans for less.
int64_t execute_on_team(executor *self, pipeline *p) FOR_COMPANIONS(execute_on_team);

#endif
