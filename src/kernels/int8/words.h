// The bytes of a plane. A step of a panel is two tiles of HALF rows. A tile is 16 lines, each with
// one 32-bit word for every row: four residues, or two magnitudes, that are adjacent in depth.
#ifndef KERNELS_INT8_WORDS_H
#define KERNELS_INT8_WORDS_H

#include <string.h>

#include "kernels/emulation.h"
#include "kernels/simd/simd.h"

enum {
    HALF = PANEL / 2,
    LINE_BYTES = 64,
    TILE_BYTES = HALF * LINE_BYTES,
    STEP_BYTES = 2 * TILE_BYTES,
    WIDE_LANES = 2 * LANES
};

// A word for each lane of a vec,
typedef int32_t words __attribute__((vector_size(LANES * 4)));
typedef uint32_t word_bits __attribute__((vector_size(LANES * 4)));
typedef float floats __attribute__((vector_size(LANES * 4)));
// and a register full of them.
typedef int32_t wide_words __attribute__((vector_size(WIDE_LANES * 4)));
typedef uint16_t wide_halves __attribute__((vector_size(WIDE_LANES * 4)));
typedef uint8_t wide_bytes __attribute__((vector_size(WIDE_LANES * 4)));
typedef int8_t wide_signed_bytes __attribute__((vector_size(WIDE_LANES * 4)));
typedef float wide_floats __attribute__((vector_size(WIDE_LANES * 4)));

#endif
