// Solves a system that no rank holds whole, and checks it in place. Run it under mpirun.
#include <math.h>
#include <stdio.h>
#include <tilelib_mpi.h>

enum { N = 2000 };

// A covariance. Its first column is the right-hand side.
static void fill(void *user, int64_t i, int64_t j, int64_t rows, int64_t cols, double *tile,
                 int64_t ld) {
    (void)user;
    for (int64_t col = 0; col < cols; col++)
        for (int64_t row = 0; row < rows; row++)
            tile[row + col * ld] = exp(-fabs((double)(i + row - j - col)) / 100);
}

static void check(int info) {
    if (info != 0) {
        fprintf(stderr, "%s\n", lib_strerror(info));
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static lib_dmatrix *filled(lib_comm *comm, int64_t cols) {
    const lib_layout layout = {.kind = LIB_LAYOUT_AUTO, .symmetric = 1}; // or _2D, _25D, _SBC
    lib_dmatrix *a = NULL;
    check(lib_dmatrix_create(comm, &layout, N, cols, &a));
    lib_dmatrix_visit(a, fill, NULL);
    return a;
}

int main(int argc, char **argv) {
    int level = 0;
    int rank = 0;
    lib_comm *comm = NULL;
    double residual = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    check(lib_comm_create(NULL, MPI_COMM_WORLD, &comm));
    lib_dmatrix *a = filled(comm, N);
    lib_dmatrix *x = filled(comm, 1);
    lib_dmatrix *b = filled(comm, 1);

    check(lib_pdposv(comm, 'L', a, x));
    lib_dmatrix_visit(a, fill, NULL);
    check(lib_pdgemm(comm, 'N', 'N', -1, a, x, 1, b)); // b - A x
    check(lib_pdlange(comm, 'M', b, &residual));
    if (rank == 0)
        printf("largest residual: %.1e\n", residual);

    lib_dmatrix_destroy(a);
    lib_dmatrix_destroy(x);
    lib_dmatrix_destroy(b);
    lib_comm_destroy(comm);
    MPI_Finalize();
    return 0;
}
