// Tile operations that take any block. Every level-3 update goes through tile_multiply.
#ifndef KERNELS_ENGINE_H
#define KERNELS_ENGINE_H

#include "kernels/matrix.h"

// `thin`: C has at most THIN_WIDTH columns. That is said of the whole problem, not of the tile, so
// that an entry is summed in the same order however the problem is shared out.
static inline void tile_multiply(const product *p, bool thin) {
    if (thin)
        p->c.kernels->multiply_thin(p);
    else
        p->c.kernels->multiply(p);
}

// Does nothing to a block that has no slab.
static inline void tile_pack(const operand *block) {
    if (block->packed.slab)
        block->view.kernels->pack(block);
}

// `thin`: X has at most THIN_WIDTH rows.
void tile_solve(const triangular_system *s, bool thin);

// Returns LAPACK's info, relative to the tile.
int64_t tile_factor(const operand *a);

#endif
