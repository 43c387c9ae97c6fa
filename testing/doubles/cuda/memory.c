// The double's devices, their memory, and copies.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "doubles/cuda/internal.h"

double_state cuda_double = {.memory_bytes = (size_t)1 << 30U};

static _Thread_local int current;

bool call_fails(void) {
    return ++cuda_double.calls == cuda_double.failing_call;
}

bool require(bool condition, const char *what) {
    cuda_double.misuses += !condition;
    if (!condition && !cuda_double.is_tolerant) {
        fprintf(stderr, "the CUDA double wants %s\n", what);
        abort();
    }
    return condition;
}

void *new_object(size_t bytes) {
    void *object = calloc(1, bytes);
    if (!object)
        abort();
    cuda_double.objects++;
    return object;
}

void free_object(void *object) {
    cuda_double.objects -= object != NULL;
    free(object);
}

// ---- Devices ----

int current_device(void) {
    return current;
}

cudaError_t cudaGetLastError(void) {
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    *count = DOUBLE_DEVICES;
    return call_fails() || cuda_double.has_no_driver ? cudaErrorInsufficientDriver : cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
    if (call_fails())
        return cudaErrorUnknown;
    *device = current;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    if (call_fails() || device < 0 || device >= DOUBLE_DEVICES)
        return cudaErrorInvalidDevice;
    current = device;
    return cudaSuccess;
}

// ---- Blocks ----

typedef struct block block;
struct block {
    block *next;
    char *address, *contents;
    size_t bytes;
    int device; // -1: pinned
};

static block *blocks;
static size_t used[DOUBLE_DEVICES];

static block **link_to(uintptr_t address) {
    block **link = &blocks;
    while (*link && address - (uintptr_t)(*link)->address >= (*link)->bytes)
        link = &(*link)->next;
    return link;
}

void *reach(region array, int *device) {
    const block *b = *link_to(array.start);
    *device = b ? b->device : -1;
    if (!b)
        return (void *)array.start; // NOLINT(performance-no-int-to-ptr)
    return region_end(array) <= (uintptr_t)b->address + b->bytes
               ? b->contents + (array.start - (uintptr_t)b->address)
               : NULL;
}

static cudaError_t allocate_on(int device, void **address, size_t bytes) {
    if (call_fails() || (device >= 0 && used[device] + bytes > cuda_double.memory_bytes))
        return cudaErrorMemoryAllocation;
    block *b = new_object(sizeof *b);
    *b = (block){blocks, NULL, malloc(bytes), bytes, device};
    b->address =
        device < 0 ? b->contents : mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!b->contents || b->address == MAP_FAILED)
        abort();
    memset(b->contents, 0xFF, bytes);
    blocks = b;
    *address = b->address;
    if (device >= 0 && (used[device] += bytes) > cuda_double.peak_bytes)
        cuda_double.peak_bytes = used[device];
    return cudaSuccess;
}

// As in CUDA, it first waits for all streams.
static cudaError_t free_block(void *address, bool is_pinned) {
    block **link = link_to((uintptr_t)address);
    block *b = *link;
    if (!address ||
        !require(b && b->address == address && (b->device < 0) == is_pinned,
                 "the start of a block of that kind") ||
        !b)
        return address ? cudaErrorInvalidValue : cudaSuccess;
    drain_streams();
    *link = b->next;
    if (!is_pinned) {
        used[b->device] -= b->bytes;
        munmap(b->address, b->bytes);
    }
    free(b->contents);
    free_object(b);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    return allocate_on(current, devPtr, size);
}

cudaError_t cudaMallocHost(void **ptr, size_t size) {
    return allocate_on(-1, ptr, size);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags) {
    (void)flags;
    return allocate_on(-1, pHost, size);
}

cudaError_t cudaFree(void *devPtr) {
    return free_block(devPtr, false);
}

cudaError_t cudaFreeHost(void *ptr) {
    return free_block(ptr, true);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    *total = cuda_double.memory_bytes;
    *free = *total > used[current] ? *total - used[current] : 0;
    return call_fails() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr) {
    const block *b = *link_to((uintptr_t)ptr);
    if (call_fails())
        return cudaErrorUnknown;
    attributes->type = !b              ? cudaMemoryTypeUnregistered
                       : b->device < 0 ? cudaMemoryTypeHost
                                       : cudaMemoryTypeDevice;
    attributes->device = !b ? -2 : b->device < 0 ? 0 : b->device;
    return cudaSuccess;
}

// ---- Copies ----

static void copy_runs(const operation *op) {
    for (size_t run = 0; run < op->arrays[0].runs && op->arrays[0].bytes > 0; run++)
        memcpy((char *)op->views[1] + run * op->arrays[1].stride,
               (const char *)op->views[0] + run * op->arrays[0].stride, op->arrays[0].bytes);
}

static bool enqueue_copy(region to, region from, cudaStream_t stream) {
    int target = 0;
    int source = 0;
    reach(to, &target);
    reach(from, &source);
    cuda_double.bytes_in += source < 0 && target >= 0 ? to.bytes * to.runs : 0;
    cuda_double.bytes_out += source >= 0 && target < 0 ? to.bytes * to.runs : 0;
    return enqueue(stream, (operation){copy_runs, 1, 2, {from, to}, .is_copy = true});
}

// CUDA allows pageable memory, but the copy then overlaps nothing.
cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
    const bool good = !call_fails() &&
                      require(kind == cudaMemcpyDefault && width <= dpitch && width <= spitch &&
                                  dpitch <= INT32_MAX && spitch <= INT32_MAX,
                              "pitches that hold a row") &&
                      require(*link_to((uintptr_t)dst) && *link_to((uintptr_t)src),
                              "no pageable memory in a stream") &&
                      enqueue_copy(array_at(dst, width, dpitch, height),
                                   array_at(src, width, spitch, height), stream);
    return good ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind) {
    (void)kind;
    return enqueue_copy(array_at(dst, count, 0, 1), array_at(src, count, 0, 1), NULL)
               ? cudaStreamSynchronize(NULL)
               : cudaErrorInvalidValue;
}
