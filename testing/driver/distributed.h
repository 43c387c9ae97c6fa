// What the drivers need for routines on several ranks. mpi/ implements it, and one_rank.c stands in
// where there is no MPI. Until start_ranks, there is one rank.
#ifndef DRIVER_DISTRIBUTED_H
#define DRIVER_DISTRIBUTED_H

#include "driver/routines.h"

// NULL past the last.
const routine *distributed_routine(size_t index);

// The routines will compute on `ctx`.
void start_ranks(lib_context *ctx);
void stop_ranks(void);

bool is_first_rank(void);
int rank_count(void);
int threads_per_rank(lib_context *ctx);
void sum_over_ranks(double *values, size_t count);
double max_over_ranks(double x); // also a barrier

// Takes each rank's items, and returns them all on the first rank, and none on the others.
void *gather_on_first_rank(void *items, size_t *count, size_t size);

// Of all ranks together, so far.
typedef struct {
    double bytes, messages;
} traffic;

traffic traffic_so_far(void);

// Where a problem lies.
typedef struct grid {
    int p, q; // as ScaLAPACK sees it
    int64_t tile;
    char name[40];
    bool column_major;
    int blacs_context; // for a call of ScaLAPACK
    void *stencil;
} grid;

// Gives each operand, whose size is set, shards of NaN in the case's layout.
void spread_operands(const routine *r, const test_case *c, problem *p);
void free_operands(problem *p);

// Gets the tile whose first entry is (i, j). The tiles on a diagonal are square.
typedef void tile_visitor(void *user, int64_t i, int64_t j, const dense *tile);

typedef struct shards {
    void (*visit)(const dense *a, tile_visitor *visit, void *user);
    void *matrix;
    recipe recipe;
} shards;

// Visits this rank's tiles. An array is one tile.
static inline void visit_tiles(const dense *a, tile_visitor *visit, void *user) {
    if (a->shards)
        a->shards->visit(a, visit, user);
    else
        visit(user, 0, 0, a);
}

static inline void regenerate_tile(void *r, int64_t i, int64_t j, const dense *tile) {
    generate_block(r, i, j, tile);
}

// Fills shards by their recipe.
static inline void regenerate(const dense *a) {
    visit_tiles(a, regenerate_tile, &a->shards->recipe);
}

#endif
