// The GPU pipelines. Each returns info, or ON_HOST if it has no memory to start with.
#ifndef GPU_ROUTINES_H
#define GPU_ROUTINES_H

#include "gpu/cache.h"

// For a matrix in the memory of that device.
int resident_potrf(device *d, const matrix *a, int64_t tile_size);

// For matrices anywhere. The cache has its operands: A, B and C; T and X; or A.
int cached_multiply(tile_cache *cache, const product *p);
int cached_trsm(tile_cache *cache, const triangular_system *s);
int cached_potrf(tile_cache *cache);

#endif
