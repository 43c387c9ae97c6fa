// Factors a matrix on a context of its own, with two threads and at most 16 MiB of workspace.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tilelib.h>

int main(void) {
    const int64_t n = 1000;
    double *a = (double *)malloc((size_t)(n * n) * sizeof *a);
    lib_context *ctx = NULL;
    int info = a ? lib_context_create(&ctx) : LIB_ERR_NO_MEMORY;
    if (info == 0) {
        lib_context_set_threads(ctx, 2);
        lib_context_set_workspace_cap(ctx, (size_t)16 * 1024 * 1024);
        // The covariance of a random walk with steps of variance 4. Only one triangle is needed.
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = j; i < n; i++)
                a[i + j * n] = 4 * (double)(j + 1);
        info = lib_dpotrf(ctx, 'L', n, a, n);
    }

    double log_determinant = 0;
    for (int64_t j = 0; j < n && info == 0; j++)
        log_determinant += 2 * log(a[j + j * n]);
    printf("%s: log det = %.3f\n", lib_strerror(info), log_determinant);
    lib_context_destroy(ctx);
    free(a);
    return info != 0;
}
