// The entries of a kernel table that the SIMD kernels fill.
#ifndef KERNELS_SIMD_TABLE_H
#define KERNELS_SIMD_TABLE_H

#include "kernels/elementwise.h"
#include "kernels/simd/simd.h"

#define SIMD_KERNELS                                                                               \
    .panel_rows = LANES, .register_rows = REGISTER_ROWS, .depth = DEPTH, .block_rows = BLOCK_ROWS, \
    .slab_bytes = KERNEL(slab_bytes), .pack = KERNEL(pack),                                        \
    .pack_symmetric = KERNEL(pack_symmetric), .multiply = KERNEL(multiply),                        \
    .multiply_thin = KERNEL(multiply_thin), .solve = KERNEL(solve),                                \
    .solve_thin = KERNEL(solve_thin), .factor = KERNEL(factor),                                    \
    .multiply_triangle = KERNEL(multiply_triangle), .invert = KERNEL(invert),                      \
    .eliminate = KERNEL(eliminate), .reflect = KERNEL(reflect), .measure = KERNEL(measure),        \
    ELEMENTWISE_KERNELS

#endif
