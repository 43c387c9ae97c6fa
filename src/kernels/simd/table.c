// The tables of one instruction set in one precision: without and with a matrix unit.
#include "kernels/emulation.h"
#include "kernels/select.h"
#include "kernels/simd/simd.h"
#include "kernels/typed/elementwise.h"

#define SIMD_KERNELS                                                                               \
    .panel_rows = LANES, .register_rows = REGISTER_ROWS, .depth = DEPTH,                           \
    .block_rows = (int64_t)BLOCK_PANELS * LANES, .small_order = SMALL_ORDER,                       \
    .slab_bytes = KERNEL(slab_bytes), .pack = KERNEL(pack),                                        \
    .pack_symmetric = KERNEL(pack_symmetric), .multiply = KERNEL(multiply),                        \
    .multiply_thin = KERNEL(multiply_thin), .solve = KERNEL(solve),                                \
    .solve_thin = KERNEL(solve_thin), .factor = KERNEL(factor),                                    \
    .multiply_triangle = KERNEL(multiply_triangle),                                                \
    .multiply_thin_triangle = KERNEL(multiply_thin_triangle), .invert = KERNEL(invert),            \
    .eliminate = KERNEL(eliminate), .reflect = KERNEL(reflect),                                    \
    .eliminate_small = KERNEL(eliminate_small), .solve_small = KERNEL(solve_small),                \
    .invert_tiny = KERNEL(invert_tiny), .reflect_each = KERNEL(reflect_each),                      \
    .reflect_long = KERNEL(reflect_long), ELEMENTWISE_KERNELS

const kernel_table KERNEL(kernels) = {SIMD_KERNELS};
const kernel_table KERNEL(emulating_kernels) = {.emulation = &EMULATION, SIMD_KERNELS};
