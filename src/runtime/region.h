// The memory of a tile, and whether two tiles share a byte.
#ifndef RUNTIME_REGION_H
#define RUNTIME_REGION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// `runs` runs of `bytes` bytes, `stride` apart. It is not empty, and its runs do not overlap.
typedef struct {
    uintptr_t start;
    size_t bytes, stride, runs;
} region;

static inline uintptr_t region_end(region r) {
    return r.start + (r.runs - 1) * r.stride + r.bytes;
}

static inline bool is_same_region(region a, region b) {
    return a.start == b.start && a.bytes == b.bytes && a.runs == b.runs && a.stride == b.stride;
}

// By the first run of `r` that ends after `start`.
static inline bool meets_run(region r, uintptr_t start, size_t bytes) {
    if (start >= region_end(r))
        return false;
    const size_t run = start < r.start + r.bytes ? 0 : (start - r.start - r.bytes) / r.stride + 1;
    return r.start + run * r.stride < start + bytes;
}

static inline bool regions_overlap(region a, region b) {
    if (a.start >= region_end(b) || b.start >= region_end(a))
        return false;
    // With one stride, if a run of the later one meets the earlier one, so does its first.
    if (a.stride == b.stride)
        return a.start <= b.start ? meets_run(a, b.start, b.bytes) : meets_run(b, a.start, a.bytes);
    const region few = a.runs < b.runs ? a : b;
    const region many = a.runs < b.runs ? b : a;
    for (size_t run = 0; run < few.runs; run++)
        if (meets_run(many, few.start + run * few.stride, few.bytes))
            return true;
    return false;
}

#endif
