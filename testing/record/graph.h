// The task graph of one pipeline: what each worker would do, in its order.
#ifndef RECORD_GRAPH_H
#define RECORD_GRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/region.h"

typedef enum { AWAIT, POST, READ_MEMORY, WRITE_MEMORY, COMPUTE } event_kind;

typedef struct {
    event_kind kind;
    int64_t flag, posts; // of AWAIT; POST has only the flag
    region memory;
    double flops;
} event;

typedef struct {
    event *events;
    size_t count;
} timeline;

typedef struct {
    int workers;
    int64_t flags;
    timeline *timelines;
    size_t workspace_bytes;
    double operand_bytes;
} task_graph;

task_graph graph_new(int workers, int64_t flags);
void graph_add(task_graph *g, int worker, event e);
void graph_free(task_graph *g);

typedef enum {
    SOUND,
    DEADLOCK,        // a worker waits for ever
    RACE,            // two accesses conflict, and no chain of flags orders them
    UNORDERED_POSTS, // so a count would not say which steps are done
    FLAG_OUT_OF_RANGE
} graph_fault;

typedef struct {
    graph_fault fault;
    double work, makespan; // in flops, with waits free of cost
    int busy_workers;
} graph_report;

// Holds for every interleaving: order is judged by vector clocks, not by the run simulated.
graph_report check_graph(const task_graph *g);

#endif
