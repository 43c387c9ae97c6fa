// Cholesky as tasks, with block columns dealt cyclically to the ranks. Every rank follows the same
// loop, and a panel's arrival releases the updates that read it. Run it under mpirun. The argument
// is the diagonal of the matrix, which is not positive definite for 0.4.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tilelib_mpi.h>

enum { TILES = 12, NB = 96, N = TILES * NB, BUFFERS = 3 };

// Block column j holds its rows from the diagonal down.
static int64_t height(int j) {
    return N - (int64_t)j * NB;
}

static size_t bytes_of(int j) {
    return (size_t)height(j) * NB * sizeof(double);
}

static int factor(lib_task *self, void *const arguments[]) {
    const int k = *(const int *)arguments[0];
    double *panel = arguments[1];
    const int info = lib_dpotrf(NULL, 'L', NB, panel, height(k));
    (void)self;
    if (info != 0)
        return info > 0 ? k * NB + info : info;
    return lib_dtrsm(NULL, 'R', 'L', 'T', 'N', height(k + 1), NB, 1, panel, height(k), panel + NB,
                     height(k));
}

// A(j:,j) -= L(j:,k) L(j,k)^T
static int update(lib_task *self, void *const arguments[]) {
    const int k = *(const int *)arguments[0];
    const int j = *(const int *)arguments[1];
    const double *l = (const double *)arguments[2] + height(k) - height(j);
    (void)self;
    return lib_dgemm(NULL, 'N', 'T', height(j), NB, NB, -1, l, height(k), l, height(k), 1,
                     arguments[3], height(j));
}

static int cholesky(lib_tasks *tasks, lib_comm *comm, int rank, int ranks, double *columns[]) {
    static double buffers[BUFFERS][N * NB]; // the scheduler sees when one is free again
    for (int k = 0; k < TILES; k++) {
        double *panel = k % ranks == rank ? columns[k] : buffers[k % BUFFERS];
        const lib_argument factoring[] = {lib_bytes(LIB_VALUE, &k, sizeof k),
                                          lib_bytes(LIB_INOUT, panel, bytes_of(k))};
        if (k % ranks == rank)
            lib_task_insert(tasks, factor, 2, factoring, &(lib_task_traits){.priority = -k});
        else
            lib_task_receive(tasks, comm, panel, bytes_of(k), k % ranks);
        for (int other = 0; other < ranks && k % ranks == rank; other++)
            if (other != rank)
                lib_task_send(tasks, comm, panel, bytes_of(k), other);
        for (int j = k + 1; j < TILES; j++) {
            const lib_argument updating[] = {lib_bytes(LIB_VALUE, &k, sizeof k),
                                             lib_bytes(LIB_VALUE, &j, sizeof j),
                                             lib_bytes(LIB_INPUT, panel, bytes_of(k)),
                                             lib_bytes(LIB_INOUT, columns[j], bytes_of(j))};
            if (j % ranks == rank)
                lib_task_insert(tasks, update, 4, updating, &(lib_task_traits){.priority = -j});
        }
    }
    return lib_tasks_wait(tasks);
}

// With a diagonal of 1, A(i,j) = 2^-|i-j|, and L(i,j) is that times sqrt(3/4) after column 0.
int main(int argc, char **argv) {
    static double entries[TILES][N * NB]; // a rank touches only its own
    double *columns[TILES];
    int level = 0;
    int rank = 0;
    int ranks = 0;
    lib_comm *comm = NULL;
    lib_tasks *tasks = NULL;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (lib_comm_create(NULL, MPI_COMM_WORLD, &comm) != 0 ||
        lib_tasks_create(NULL, &(lib_task_options){.threads = lib_comm_get_report(comm).threads},
                         &tasks) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    const double diagonal = argc > 1 ? strtod(argv[1], NULL) : 1;
    for (int j = 0; j < TILES; j++) {
        columns[j] = entries[j];
        for (int64_t e = 0; e < height(j) * NB && j % ranks == rank; e++) {
            const int64_t distance = llabs(e % height(j) - e / height(j));
            columns[j][e] = distance == 0 ? diagonal : distance < 99 ? exp2(-(double)distance) : 0;
        }
    }

    const int info = cholesky(tasks, comm, rank, ranks, columns);
    if (rank == (TILES - 1) % ranks && info != 0)
        fprintf(stderr, "%s\n", lib_strerror(info));
    else if (rank == (TILES - 1) % ranks)
        printf("last error: %.1e\n", fabs(columns[TILES - 1][NB * NB - 1] - sqrt(0.75)));
    lib_tasks_destroy(tasks);
    lib_comm_destroy(comm);
    MPI_Finalize();
    return info != 0;
}
