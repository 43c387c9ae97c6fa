// What the parts of the double share. One thread at a time calls it.
#ifndef DOUBLES_CUDA_INTERNAL_H
#define DOUBLES_CUDA_INTERNAL_H

#include <cusolverDn.h>

#include "doubles/cuda/double.h"
#include "runtime/region.h"

// Counts a call. True if it is to fail.
bool call_fails(void);

// Counts a misuse unless it holds, and returns whether it does.
bool require(bool condition, const char *what);

int current_device(void);
void *new_object(size_t bytes);
void free_object(void *object);

// ---- Memory ----

// The host's view of an array, and the device that it is on, or -1. NULL if it overruns its block.
void *reach(region array, int *device);

static inline region array_at(const void *data, size_t bytes, size_t stride, size_t runs) {
    return (region){(uintptr_t)data, bytes, stride > bytes ? stride : bytes, runs};
}

// ---- Streams ----

// It reads its first arrays and writes the rest, any of which may be empty.
typedef struct operation operation;
struct operation {
    void (*run)(const operation *self);
    int inputs, count;
    region arrays[3];
    void *views[3];
    int numbers[8];
    double _Complex alpha, beta;
    bool is_copy; // others may touch only the memory of the stream's device
};

// NULL is the legacy stream of the current device. Returns whether the call was in order.
bool enqueue(cudaStream_t stream, operation op);
int device_of_stream(cudaStream_t stream);
void drain_streams(void);

struct cublasContext {
    int device;
    cudaStream_t stream;
};

struct cusolverDnContext {
    struct cublasContext base;
};

#endif
