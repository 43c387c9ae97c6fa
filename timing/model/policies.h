// List scheduling of a graph on equal workers, each with a memory of its own, that share one bus.
#ifndef MODEL_POLICIES_H
#define MODEL_POLICIES_H

#include "model/dag.h"

// After the first, they are StarPU's (Augonnet, Thibault, Namyst and Wacrenier).
typedef enum {
    STATIC, // the pipeline's own workers and order
    EAGER,  // an idle worker takes the node that has been ready longest
    PRIO,   // or the one with the longest path to the end
    DMDA,   // a ready node goes to the worker that would finish it first, counting transfers
    DMDAS,  // and each worker takes its nodes by priority
    DMDASD, // and nodes of lower priority do not count as being in the way
    POLICIES
} policy;

extern const char *const policy_names[POLICIES];

// The bus moves one tile at a time, each in `transfer_time`. Tiles start on no worker. All but
// EAGER and PRIO fetch a node's tiles as soon as it is ready.
double makespan_of(const dag *g, int workers, policy rule, double transfer_time);

#endif
