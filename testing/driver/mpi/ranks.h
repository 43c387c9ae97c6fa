// The ranks of the drivers: all of MPI_COMM_WORLD.
#ifndef DRIVER_MPI_RANKS_H
#define DRIVER_MPI_RANKS_H

#include "driver/distributed.h"
#include "tilelib_mpi.h"

// NULL outside start_ranks and stop_ranks.
extern lib_comm *world;

static inline void *matrix_of(const problem *p, int x) {
    return p->x[x].shards->matrix;
}

// The functions of tilelib_mpi.h in one precision, on `world`.
typedef struct {
    const named_call *calls;
    int (*create)(const lib_layout *layout, int64_t m, int64_t n, void **a);
    int (*view)(void *a, int64_t i, int64_t j, int64_t m, int64_t n, void **block);
    void (*destroy)(void *a);
    lib_layout (*layout_of)(const void *a);
    int (*scatter)(int root, const dense *array, void *a);
    int (*gather)(int root, const dense *array, const void *a);
    void (*visit)(void *a, tile_visitor *visitor, void *user);
    int (*create_stencil)(const void *diagonals, const int64_t *offsets, int ghost_steps, void **a);
    void (*destroy_stencil)(void *a);
} distributed_api;

extern const distributed_api s_distributed, d_distributed, c_distributed, z_distributed;

static inline const distributed_api *api_in(precision p) {
    return p & COMPLEX  ? p & SINGLE ? &c_distributed : &z_distributed
           : p & SINGLE ? &s_distributed
                        : &d_distributed;
}

#endif
