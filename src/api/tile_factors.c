#include "api/tile_factors.h"

#include <stdlib.h>

lib_tile_factors *new_tile_factors(const tile_method *method, const matrix *a, int precision,
                                   int64_t tile_size) {
    arena counter = {NULL, sizeof(lib_tile_factors)};
    if (!is_empty(a))
        lay_out_factors(method, a, tile_size, &counter);
    lib_tile_factors *made = aligned_alloc(_Alignof(lib_tile_factors), counter.used);
    if (!made)
        return NULL;
    arena memory = {(char *)made, sizeof *made};
    *made = (lib_tile_factors){is_empty(a) ? (tile_factors){method, .a = *a}
                                           : lay_out_factors(method, a, tile_size, &memory),
                               precision};
    return made;
}

tile_factors factors_on(const lib_tile_factors *handle, const matrix *a) {
    tile_factors f = handle->factors;
    f.a = *a;
    f.triangles.kernels = f.joined.kernels = f.staging.kernels = a->kernels;
    return f;
}

void lib_tile_factors_destroy(lib_tile_factors *factors) {
    free(factors);
}
