// Cholesky of a matrix with more than 2^31 entries, under a workspace cap. Only its lower triangle
// is touched, and no copy is kept: A x is taken first, and compared with L L^T x.
#include <cblas.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/generate.h"
#include "tilelib.h"

enum { N = 47000, CAP = 256 << 20 };

// Returns the largest sum of a column from the diagonal down, which is at most the norm.
static double fill_lower(double *a) {
    const recipe definite = {SHIFTED_SYMMETRIC, N, N, .random = 1};
    double norm = 0;
    for (int64_t j = 0; j < N; j++) {
        double *from_diagonal = a + j + j * N;
        generate_block(&definite, j, j, &(dense){{from_diagonal}, N - j, 1, N, .precision = IN_D});
        norm = fmax(norm, cblas_dasum((int)(N - j), from_diagonal, 1));
    }
    return norm;
}

int main(void) {
    static double x[N];
    static double product[N];
    uint64_t random = 2;
    double *a = allocate((size_t)N * N, sizeof *a);
    for (int i = 0; i < N; i++)
        x[i] = random_signed(&random);
    const double scale = fill_lower(a) * cblas_dasum(N, x, 1) * DBL_EPSILON / 2;
    cblas_dsymv(CblasColMajor, CblasLower, N, 1, a, N, x, 1, 0, product, 1);

    lib_context_set_workspace_cap(NULL, CAP);
    const int info = lib_dpotrf(NULL, 'L', N, a, N);
    const size_t held = lib_context_workspace(NULL);

    cblas_dtrmv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, N, a, N, x, 1);
    cblas_dtrmv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, N, a, N, x, 1);
    cblas_daxpy(N, -1, product, 1, x, 1);
    const double residual = cblas_dasum(N, x, 1) / scale;
    printf("n = %d: info %d, |L L^T x - A x| / (|A| |x| u) = %.3g, workspace %zu MiB\n", N, info,
           residual, held >> 20U);
    free(a);
    return info == 0 && residual < 30 && held <= CAP ? EXIT_SUCCESS : EXIT_CHECK_FAILED;
}
