// A Gaussian-process log-likelihood on ranks in 2.5D. The argument is the number of points. All
// ranks get the same info, so they retry, or give up, together.
#include <tilelib_mpi.h>

#include "likelihood.h"

typedef struct {
    lib_comm *comm;
    lib_dmatrix *k, *y;
} matrices;

static int on_ranks(process *p, void *storage, double *log_diagonal, double *norm) {
    const matrices *m = storage;
    lib_dmatrix_visit(m->k, fill_covariance, p);
    lib_dmatrix_visit(m->y, fill_observations, p);
    int info = lib_pdpotrf(m->comm, 'L', m->k);
    if (info == 0)
        info = lib_pdtrsm(m->comm, 'L', 'L', 'N', 'N', 1, m->k, m->y);
    if (info != 0)
        return info;
    lib_dmatrix_visit(m->k, add_log_diagonal, log_diagonal);
    MPI_Allreduce(MPI_IN_PLACE, log_diagonal, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return lib_pdlange(m->comm, 'F', m->y, norm);
}

static int create(matrices *m, int64_t n) {
    lib_layout layout = {.kind = LIB_LAYOUT_25D, .symmetric = 1};
    int info = lib_comm_create(NULL, MPI_COMM_WORLD, &m->comm);
    if (info == 0)
        info = lib_dmatrix_create(m->comm, &layout, n, n, &m->k);
    layout = lib_dmatrix_layout(m->k); // y goes on the grid that K got
    return info == 0 ? lib_dmatrix_create(m->comm, &layout, n, 1, &m->y) : info;
}

int main(int argc, char **argv) {
    const int64_t n = order_from(argc, argv);
    int level = 0;
    int rank = 0;
    matrices m = {0};
    if (n == 0)
        return 2;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    int info = create(&m, n);
    const lib_layout grid = lib_dmatrix_layout(m.k);
    if (info == 0 && rank == 0)
        printf("grid %d x %d x %d\n", grid.p, grid.q, grid.c);
    if (info == 0)
        info = find_likelihood(n, on_ranks, &m, rank == 0);
    if (info != 0 && rank == 0)
        fprintf(stderr, "%s\n", lib_strerror(info));

    lib_dmatrix_destroy(m.k);
    lib_dmatrix_destroy(m.y);
    lib_comm_destroy(m.comm);
    MPI_Finalize();
    return info != 0;
}
