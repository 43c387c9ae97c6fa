// Kernels that note their times in the trace.
#ifndef API_TRACED_H
#define API_TRACED_H

#include "kernels/select.h"
#include "runtime/companion.h"

// The set that stands for `real`, with the same bits.
const kernel_set *traced_kernels(const kernel_set *real) FOR_COMPANIONS(traced_kernels);

// Starts the trace of TILELIB_TRACE, once a process. Returns 0 or LIB_ERR_ENV_TRACE.
int trace_from_environment(void);

#endif
