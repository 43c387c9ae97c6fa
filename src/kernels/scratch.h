// The scratch of an emulated update of one tile of C.
#ifndef KERNELS_SCRATCH_H
#define KERNELS_SCRATCH_H

#include "kernels/emulation.h"

enum { BLOCK_ENTRIES = PANEL * PANEL, FMA_PANEL_BYTES = 66 << 10 }; // the second for each part

// First one chunk of a plane of B, then the blocks of C, then a byte for the state of each block.
// A block holds floats while it is certified, and then a byte an entry for each modulus and part,
// with one more for the third product of complex factors. At the
// end, all but the states is room to pack a slice of B and of one panel of A for the FMA kernel.
typedef struct {
    size_t blocks_at, block_bytes, states_at, bytes;
} scratch_layout;

// For a tile of that size, with factors as in that store.
static inline scratch_layout layout_scratch(int64_t rows, int64_t cols, const residue_store *s) {
    const size_t blocks = (size_t)(ceil_div(rows, PANEL) * ceil_div(cols, PANEL));
    scratch_layout layout = {.blocks_at = (size_t)(round_up(cols, PANEL) * s->chunk)};
    // The spare cache line spreads the blocks of one modulus over the cache's sets.
    layout.block_bytes =
        (size_t)max64((s->moduli + 1) * s->parts - 1, sizeof(float)) * BLOCK_ENTRIES + 64;
    const size_t emulating = layout.blocks_at + blocks * layout.block_bytes;
    const size_t packing_for_fma =
        (size_t)(ceil_div(cols, PANEL) + 1) * (size_t)s->parts * FMA_PANEL_BYTES;
    layout.states_at = emulating > packing_for_fma ? emulating : packing_for_fma;
    layout.bytes = layout.states_at + (size_t)round_up((int64_t)blocks, 64);
    return layout;
}

#endif
