// The memory of converted factors. A store is shaped, measured, and then placed.
#ifndef STATIC_EMULATED_STORE_H
#define STATIC_EMULATED_STORE_H

#include "kernels/emulation.h"
#include "runtime/pipeline.h"

residue_store shape_store(const kernel_table *kernels, int64_t rows, int64_t depth, int64_t width);
// For the part of a Cholesky factor below its first block row, whose rows die as its depth grows.
residue_store shape_triangular_store(const kernel_table *kernels, int64_t rows, int64_t width);
size_t store_bytes(const residue_store *s, int moduli);
void place_store(residue_store *s, arena *memory, int moduli);

// The most moduli for which a store, and a second if there is one, fit in `bytes`.
int moduli_that_fit(const residue_store *first, const residue_store *second, size_t bytes);

#endif
