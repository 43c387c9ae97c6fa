// The ranks of the drivers: all of MPI_COMM_WORLD.
#ifndef DRIVER_MPI_RANKS_H
#define DRIVER_MPI_RANKS_H

#include "driver/distributed.h"
#include "tilelib_mpi.h"

// NULL outside start_ranks and stop_ranks.
extern lib_comm *world;

static inline lib_dmatrix *matrix_of(const problem *p, int x) {
    return p->x[x].shards->matrix;
}

#endif
