// The graph of a real pipeline: a node for each call of a kernel, in an order that the run could
// take, with edges wherever the memory that they touch orders two.
#ifndef MODEL_DAG_H
#define MODEL_DAG_H

#include "record/graph.h"

typedef enum { MODEL_POTRF, MODEL_GETRF, MODEL_GEQRF } model_routine;

typedef struct {
    model_routine routine;
    int64_t n, tile_size; // 0: the library's
    int workers;          // that the plan is asked for
} model_call;

enum { MOST_TILES_OF_NODE = 3 };

typedef struct {
    kernel_kind kernel;
    int worker;
    double flops, time;
    double to_end;     // the longest path from its start to the end
    size_t first_edge; // its successors end where those of the next begin
    int predecessors;
    int tile_count;
    size_t tiles[MOST_TILES_OF_NODE]; // of the matrix, with a fixed tile size. It writes the last
} node;

typedef struct {
    node *nodes; // and one more
    size_t count, *successors, tile_count;
    int workers; // that the plan uses
} dag;

// The time of a flop, in each kind of kernel.
typedef struct {
    double of[KERNEL_KINDS];
} flop_times;

// Dies if the graph is too large.
dag record_dag(model_call call, flop_times times);
void dag_free(dag *g);

// Bounds on the makespan with so many workers.
typedef struct {
    double work, critical_path, alap;
} makespan_bounds;

makespan_bounds bounds_of(const dag *g, int workers);

#endif
