// The trace of one call, over all ranks: its efficiencies, and its pictures.
#ifndef TIMING_TIMELINE_H
#define TIMING_TIMELINE_H

#include "driver/support.h"
#include "runtime/trace.h"

// Once it has ended, the first rank has all events, in the order of their ends. Times count from
// the start of the call.
typedef struct {
    trace_event *events;
    size_t count;
    int64_t start_ns, duration_ns;
} run_timeline;

// Collective.
void timeline_begin(run_timeline *t);
void timeline_end(run_timeline *t);

// The factors of the POP centre of excellence. Time in kernels is useful.
typedef struct {
    double load_balance, serialization, transfer;
} efficiency;

// Of the threads that ran a kernel or waited.
efficiency efficiency_of(const run_timeline *t);

// They die if the file cannot be written.
void write_json(const run_timeline *t, const char *path);
void write_gantt(const run_timeline *t, const char *title, const char *path);

// Lanes are numbered here as they first appear; messages have one for each rank.
typedef struct {
    int64_t *ids;
    size_t count;
} lane_list;

size_t lane_index(lane_list *lanes, const trace_event *e);

#endif
