// What the tests under mpirun share. A failed check aborts its rank, and mpirun ends the others.
#ifndef MPI_HARNESS_H
#define MPI_HARNESS_H

#include "driver/mpi/ranks.h"
#include "unit/harness.h"

// Starts MPI at that thread level, or by MPI_Init if it is negative, and `world` on it. Only the
// first rank prints.
void start_mpi(int level);
void stop_mpi(void);

int own_rank(void);
void assert_agreed(int info);

// The serial routines that have a distributed namesake. The first are those in IN_D.
enum { SPREAD_IN_D = 6, SPREAD_ROUTINES = 26 };

static inline const routine *spread_routine(size_t index) {
    static const char *const stems[] = {"gemm", "syrk", "trsm", "potrf", "potrs", "posv"};
    const size_t common = SPREAD_IN_D * (size_t)PRECISIONS;
    return index < common
               ? serial_routine((precision)(index / SPREAD_IN_D), stems[index % SPREAD_IN_D])
               : serial_routine(index == common ? IN_Z : IN_C, "herk");
}

// Makes `world` a new one, on those ranks and that context.
void renew_world(MPI_Comm ranks, lib_context *ctx);

lib_dmatrix *new_matrix(const lib_layout *layout, int64_t m, int64_t n);

// Any kind, grid, tile and origin that fits the ranks.
lib_layout random_layout(uint64_t *random, int ranks);
lib_comm_options random_options(uint64_t *random);

// An operand as the block from (i, j) of a larger matrix of NaN.
typedef struct {
    lib_layout layout;
    int64_t i, j;
} embedding;

// Whole matrices in one layout, or blocks in a layout each.
void random_places(uint64_t *random, embedding places[OPERANDS]);

// The operands of a serial problem, which all ranks have, spread over `world`.
typedef struct {
    const routine *serial;
    const problem *original;
    problem spread;
    shards operands[OPERANDS];
    void *outer[OPERANDS];
    embedding places[OPERANDS];
} spread_problem;

void spread_problem_open(spread_problem *s, const routine *serial, const problem *original,
                         const embedding places[OPERANDS]);
void spread_problem_close(spread_problem *s);

// The distributed namesake of the serial routine. Returns its info.
int spread_problem_call(const spread_problem *s);

// These two gather the operands on the first rank, and check there that all else is still NaN.
void assert_solved(const spread_problem *s);
void assert_intact(const spread_problem *s);

// All of that for one case, such as "n=40 uplo=U", with every operand in one layout.
void check_case(const char *serial_name, test_case c, lib_layout layout);

#endif
