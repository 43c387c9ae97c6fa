// The task graph of one pipeline: what each worker would do, in its order.
#ifndef RECORD_GRAPH_H
#define RECORD_GRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/region.h"

typedef enum { AWAIT, POST, READ_MEMORY, WRITE_MEMORY, COMPUTE } event_kind;

typedef enum { FACTORS, SOLVES, UPDATES_TRIANGLE, UPDATES, KERNEL_KINDS } kernel_kind;

typedef struct {
    event_kind kind;
    kernel_kind kernel;  // of COMPUTE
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

// Visits the events in an order that a run could take. False if some worker waits for ever, or for
// a flag that there is not.
bool walk_graph(const task_graph *g, void (*visit)(void *argument, int worker, size_t position),
                void *argument);

typedef enum {
    SOUND,
    DEADLOCK,       // a worker waits for ever
    RACE,           // two accesses conflict, and no chain of flags orders them
    UNORDERED_POSTS // so a count would not say which steps are done
} graph_fault;

typedef struct {
    graph_fault fault;
    double work, makespan; // in flops, with waits free of cost
    int busy_workers;
} graph_report;

// Holds for every interleaving: order is judged by vector clocks, not by the run simulated.
graph_report check_graph(const task_graph *g);

#endif
