#include "kernels/elementwise.h"
#include "kernels/select.h"
#include "kernels/simd/simd.h"

const kernel_table KERNEL(kernels) = {
    .name = ISA_NAME,
    .element_size = sizeof(scalar),
    .panel_rows = LANES,
    .register_rows = REGISTER_ROWS,
    .depth = DEPTH,
    .block_rows = BLOCK_ROWS,
    .slab_bytes = KERNEL(slab_bytes),
    .pack = KERNEL(pack),
    .multiply = KERNEL(multiply),
    .multiply_thin = KERNEL(multiply_thin),
    .solve = KERNEL(solve),
    .solve_thin = KERNEL(solve_thin),
    .factor = KERNEL(factor),
    .accumulate = TYPED(accumulate),
    .divide = TYPED(divide),
};
