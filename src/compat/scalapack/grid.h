// The caller's BLACS grid and descriptors, as tilelib sees them.
#ifndef COMPAT_SCALAPACK_GRID_H
#define COMPAT_SCALAPACK_GRID_H

#include <stdbool.h>

#include "tilelib_mpi.h"

// The same on all its ranks. It lives as long as the BLACS context.
typedef struct {
    lib_comm *comm;
    int rows, cols;
    lib_layout_kind kind; // from TILELIB_LAYOUT
    double least_flops;   // a smaller call is left to ScaLAPACK
} blacs_grid;

// Collective over the grid, the first time. NULL if this rank is not on it, or it cannot be used.
const blacs_grid *grid_of(int context);

// Either type of descriptor.
typedef struct {
    int context, rows, cols, lld;
    lib_layout layout; // without its grid
    bool is_supported; // it is not replicated, and its first block is like the others
} description;

description describe(const int *descriptor);

// The layout of the array as it lies, in as many layers as the grid is to use.
lib_layout layout_on(const blacs_grid *grid, const description *d);

// Whether a matrix should move to the symmetric layout to be factored, and back.
bool factors_in_sbc(const blacs_grid *grid);

#endif
