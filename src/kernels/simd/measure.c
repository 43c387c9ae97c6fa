#include "kernels/measure.h"

#include "kernels/simd/simd.h"

void KERNEL(measure)(const norm_pass *pass, const matrix *tile, int64_t i, int64_t j) {
    measure_tile(pass, tile, i, j);
}
