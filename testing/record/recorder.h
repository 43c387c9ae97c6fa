// The recording back end. It runs the text of a pipeline for each worker in turn, with kernels
// that only note what they would read, write and compute. One recorder works at a time.
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "kernels/emulation.h"
#include "record/graph.h"
#include "runtime/pipeline.h"

typedef struct {
    executor base;
    kernel_table kernels; // for the views that a pipeline is given
    plan_request request;
    task_graph graph; // of the last pipeline; has no workers if the small path took the call
    int worker;
    uintptr_t next_address;
    region workspace;
    double flops;     // in all, also outside the pipelines
    bool only_counts; // those, and keeps no events
    bool strayed;     // a packed block lay outside the workspace
} recorder;

// The kernels have the geometry of `model`.
void recorder_start(recorder *r, const kernel_table *model, plan_request request);
void recorder_finish(recorder *r);

// A store of that many rows, of which only the summaries have addresses: they stand for the rows.
residue_store recorded_store(recorder *r, int64_t rows, int64_t chunk);

// A view with an address but no memory: a pipeline that touched it would crash.
matrix recorded_matrix(recorder *r, int64_t rows, int64_t cols, bool transposed);

#endif
