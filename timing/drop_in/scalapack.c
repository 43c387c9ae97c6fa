// A plain ScaLAPACK program, on one row of ranks with blocks of 64. For each order that it is
// given, it prints the least time of each routine.
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

typedef const void *in;
void Cblacs_get(int context, int what, int *answer);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
int numroc_(in n, in block, in own, in first, in count);
void pdgemm_(in transa, in transb, in m, in n, in k, in alpha, in a, in ia, in ja, in desca, in b,
             in ib, in jb, in descb, in beta, double *c, in ic, in jc, in descc);
void pdpotrf_(in uplo, in n, double *a, in ia, in ja, in desca, int *info, size_t length);
void pdgetrf_(in m, in n, double *a, in ia, in ja, in desca, int *pivots, int *info);

enum { BLOCK = 64, ROUTINES = 3 };
static const int one = 1;
static int rank, ranks;

static void fill(double *a, int n, int cols) {
    for (int local = 0; local < cols; local++) {
        const int j = (local / BLOCK * ranks + rank) * BLOCK + local % BLOCK;
        for (int i = 0; i < n; i++)
            a[(size_t)i + (size_t)local * (size_t)n] = i == j ? n : 1.0 / (1 + abs(i - j) % 97);
    }
}

static void time_order(int context, int n) {
    static const char *const names[ROUTINES] = {"pdgemm", "pdpotrf", "pdgetrf"};
    const int cols = numroc_(&n, &(int){BLOCK}, &rank, &(int){0}, &ranks);
    const int layout[] = {1, context, n, n, BLOCK, BLOCK, 0, 0, n};
    double *a = calloc(2 * (size_t)n * (size_t)cols + 1, sizeof *a);
    int *pivots = calloc((size_t)n + BLOCK, sizeof *pivots);
    if (!a || !pivots)
        abort();
    double *c = a + (size_t)n * (size_t)cols;
    fill(a, n, cols);
    for (int r = 0; r < ROUTINES; r++) {
        double least = (double)INFINITY;
        for (int round = 0, info = 0; round < 1 + 8000 / n; round++) {
            fill(c, n, cols);
            MPI_Barrier(MPI_COMM_WORLD);
            const double start = MPI_Wtime();
            if (r == 0)
                pdgemm_("N", "N", &n, &n, &n, &(double){1}, a, &one, &one, layout, a, &one, &one,
                        layout, &(double){1}, c, &one, &one, layout);
            else if (r == 1)
                pdpotrf_("L", &n, c, &one, &one, layout, &info, 1);
            else
                pdgetrf_(&n, &n, c, &one, &one, layout, pivots, &info);
            MPI_Barrier(MPI_COMM_WORLD);
            least = fmin(least, info == 0 ? MPI_Wtime() - start : (double)INFINITY);
        }
        if (rank == 0)
            printf("%s %d %g\n", names[r], n, least);
    }
    free(a);
    free(pivots);
}

int main(int argc, char **argv) {
    int context = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "R", 1, ranks);
    for (int i = 1; i < argc; i++)
        time_order(context, (int)strtol(argv[i], NULL, 10));
    MPI_Finalize();
    return 0;
}
