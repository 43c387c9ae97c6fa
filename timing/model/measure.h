// The times of the kernels.
#ifndef MODEL_MEASURE_H
#define MODEL_MEASURE_H

#include "model/dag.h"

// From the times of potrf, trsm, syrk and gemm on whole tiles of that size.
flop_times times_of_weights(const double weights[KERNEL_KINDS], int64_t tile_size);

// In milliseconds, from the trace of a real call like this one, but no larger than n = 4000, on one
// thread. What is in none of the four kinds is spread over them.
flop_times measure_times(model_call call);

#endif
