// Norms of distributed matrices: one pass over each rank's tiles, and an all-reduce.
#include <stdlib.h>

#include "api/mpi/typed/matrix.h"
#include "static/norms.h"

typedef struct {
    lib_comm *comm;
    matrix_handle a;
    const kernel_table *kernels;
    int64_t count; // of results
    const norm_pass *pass;
} spread_norm;

static void take_tile(void *norm, int64_t i, int64_t j, int64_t rows, int64_t cols, scalar *tile,
                      int64_t ld) {
    const spread_norm *n = norm;
    n->kernels->measure(n->pass, &(matrix){(char *)tile, rows, cols, ld, n->kernels, false, false},
                        i, j);
}

// MPI's maximum says nothing of NaN, but the bits of sizes are ordered as they are, with NaN on
// top.
static double run_pass(void *argument, const norm_pass *pass) {
    spread_norm *n = argument;
    mpi_transport *net = &n->comm->net;
    n->pass = pass;
    memset(pass->results, 0, (size_t)n->count * sizeof *pass->results);
    ROUTINE(matrix_visit)(&n->a, take_tile, n);
    if (pass->kind != LARGEST)
        mpi_transport_check(net, MPI_Allreduce(MPI_IN_PLACE, pass->results, (int)n->count,
                                               MPI_DOUBLE, MPI_SUM, net->comm));
    double largest = fabs(combine_results(pass, n->count));
    int64_t bits = 0;
    memcpy(&bits, &largest, sizeof bits);
    bits = ~bits;
    agree_on_least(&net->base, &bits, 1);
    bits = ~bits;
    memcpy(&largest, &bits, sizeof largest);
    return largest;
}

static int find_norm(lib_comm *comm, opinion own, norm_pass pass, const matrix_handle *a,
                     real *value) {
    if (!is_usable(comm))
        return LIB_ERR_MPI;
    library_call call = {0};
    own.info = own.info != 0 ? own.info : call_begin(&call, comm->ctx);
    const int64_t count = own.info == 0 ? results_of(&pass, a->entries.rows, a->entries.cols) : 1;
    pass.results = malloc((size_t)count * sizeof *pass.results);
    if (own.info == 0 && !pass.results)
        own.info = LIB_ERR_NO_MEMORY;
    const int info = agree(comm, &own, NULL, 0);
    if (info == 0 && own.info == 0) {
        spread_norm norm = {comm, *a, call.kernels->tables[PRECISION_INDEX], count, NULL};
        *value = (real)norm_by_passes(&pass, norm.kernels, run_pass, &norm);
    }
    free(pass.results);
    return comm->net.base.failed ? LIB_ERR_MPI : info;
}

int PARALLEL(lange)(lib_comm *comm, char norm, const matrix_handle *a, real *value) {
    const norm_pass pass = {.kind = kind_of_norm(norm, false), .part = PART_ALL};
    const opinion own = {first_bad(3, (bool[]){pass.kind != NO_NORM, belongs_to(a, comm), value}),
                         {pass.kind, mark_of_matrix(a)}};
    return find_norm(comm, own, pass, a, value);
}

static int find_symmetric_norm(lib_comm *comm, bool hermitian, char norm, char uplo,
                               const matrix_handle *a, real *value) {
    const matrix_part part = is_flag(uplo, 'L') ? PART_LOWER : PART_UPPER;
    const norm_pass pass = {.kind = kind_of_norm(norm, true),
                            .part = part,
                            .symmetric = true,
                            .real_diagonal = hermitian};
    const opinion own = {
        first_bad(4, (bool[]){pass.kind != NO_NORM, is_uplo(uplo), is_square(a, comm), value}),
        {pass.kind, part, mark_of_matrix(a)}};
    return find_norm(comm, own, pass, a, value);
}

int PARALLEL(lansy)(lib_comm *comm, char norm, char uplo, const matrix_handle *a, real *value) {
    return find_symmetric_norm(comm, false, norm, uplo, a, value);
}

#if IS_COMPLEX
int PARALLEL(lanhe)(lib_comm *comm, char norm, char uplo, const matrix_handle *a, real *value) {
    return find_symmetric_norm(comm, true, norm, uplo, a, value);
}
#endif
