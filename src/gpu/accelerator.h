// All that the rest of the library knows of the GPUs of a context.
#ifndef GPU_ACCELERATOR_H
#define GPU_ACCELERATOR_H

#include "kernels/kernels.h"
#include "runtime/pipeline.h"
#include "runtime/trace.h"
#include "tilelib_cuda.h"

// In place of an info: nothing was done, and the host is to do it.
enum { ON_HOST = -1 };

// Exactly one is given, and its output is not empty. A product may have no terms.
typedef struct {
    const product *product;
    const triangular_system *system;
    const matrix *to_factor;
} device_job;

typedef void host_copy(executor *e, const matrix *to, matrix_part part, const matrix *from);

typedef void trace_adder(trace_event event); // NULL while there is no trace

typedef struct accelerator accelerator;
struct accelerator {
    int (*run)(accelerator *self, executor *e, device_job job, trace_adder *trace); // info
    int (*set_stream)(accelerator *self, int device, struct CUstream_st *stream);
    void (*set_cap)(accelerator *self, size_t bytes);
    void (*release)(accelerator *self); // the memory
    void (*close)(accelerator *self);
    _Atomic int64_t flops;
};

// What libtilelib_cuda exports. Only that of the same version will do.
typedef int accelerator_opener(int count, const int devices[], host_copy *copy, accelerator **made);
#define OPEN_ACCELERATOR "lib_internal_open_accelerator"
#define CUDA_LIBRARY "libtilelib_cuda.so." LIB_VERSION

// Whether a job on host memory is worth moving. The limits are guesses, not measurements. With a
// fixed tile size, any is.
static inline bool device_pays(const executor *e, double flops, double bytes) {
    return e->accelerator && flops > 0 &&
           (e->tile_size > 0 || (flops >= 1e9 && flops >= 16 * bytes));
}

static inline int offload(executor *e, device_job job) {
    return __builtin_expect(!e->accelerator, true)
               ? ON_HOST
               : e->accelerator->run(e->accelerator, e, job, is_tracing() ? trace_add : NULL);
}

#endif
