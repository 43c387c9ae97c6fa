// Checks and completes the layout that a user asks for.
#ifndef API_MPI_LAYOUT_H
#define API_MPI_LAYOUT_H

#include "api/mpi/comm.h"

static inline bool is_extent(int64_t n) {
    return n >= 0 && n <= INT32_MAX;
}

// Collective: checks a layout, m and n as arguments 1 to 3, and fills in what the layout leaves
// open.
int complete_layout(lib_comm *comm, lib_layout *layout, int64_t m, int64_t n, int64_t element_size);

// This rank's pieces under a complete layout, with no memory.
dist_matrix lay_out(const lib_layout *layout, int rank, int64_t m, int64_t n);

#endif
