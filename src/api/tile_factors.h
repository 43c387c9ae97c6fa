// What a lib_tile_factors holds.
#ifndef API_TILE_FACTORS_H
#define API_TILE_FACTORS_H

#include "static/tiled/tiled.h"
#include "tilelib.h"

// The memory of the factors follows it, in the same block.
struct lib_tile_factors {
    _Alignas(64) tile_factors factors;
    int precision; // the place of its letter in "sdcz"
};

// For an A that is yet to be factored. NULL if there is no memory.
lib_tile_factors *new_tile_factors(const tile_method *method, const matrix *a, int precision,
                                   int64_t tile_size);

// The factors, on the array and the kernels of another call.
tile_factors factors_on(const lib_tile_factors *handle, const matrix *a);

#endif
