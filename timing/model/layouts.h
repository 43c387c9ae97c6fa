// What a distributed routine would cost in each layout that the library can choose.
#ifndef MODEL_LAYOUTS_H
#define MODEL_LAYOUTS_H

#include "record/ranks.h"

typedef struct {
    double flops_per_second; // of a rank
    double bytes_per_second, latency;
    bool is_shared; // all ranks have one link, not one each
} machine;

// All but the bytes sent are of the rank where they are largest.
typedef struct {
    pattern pattern;
    bool is_auto;
    double bytes_sent, memory_bytes, load_seconds, transfer_seconds;
    double chain_seconds; // of Cholesky's columns
    double seconds;       // predicted
} layout_estimate;

enum { MOST_ESTIMATES = 8 };

// The quickest first. Returns how many there are.
size_t estimate_layouts(layout_request request, machine m,
                        layout_estimate estimates[MOST_ESTIMATES]);

#endif
