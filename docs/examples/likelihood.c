// A Gaussian-process log-likelihood on threads. The argument is the number of points.
#include "likelihood.h"

// The storage is the n x (n + 1) array [K y].
static int on_threads(process *p, void *storage, double *log_diagonal, double *norm) {
    const int64_t n = p->n;
    double *k = storage;
    double *y = k + n * n;
    fill_covariance(p, 0, 0, n, n, k, n);
    fill_observations(p, 0, 0, n, 1, y, n);
    int info = lib_dpotrf(NULL, 'L', n, k, n);
    if (info == 0)
        info = lib_dtrsm(NULL, 'L', 'L', 'N', 'N', n, 1, 1, k, n, y, n);
    if (info != 0)
        return info;
    add_log_diagonal(log_diagonal, 0, 0, n, n, k, n);
    return lib_dlange(NULL, 'F', n, 1, y, n, norm);
}

int main(int argc, char **argv) {
    const int64_t n = order_from(argc, argv);
    if (n == 0)
        return 2;
    double *storage = malloc((size_t)(n * (n + 1)) * sizeof *storage);
    const int info = storage ? find_likelihood(n, on_threads, storage, true) : LIB_ERR_NO_MEMORY;
    if (info != 0)
        fprintf(stderr, "%s\n", lib_strerror(info));
    free(storage);
    return info != 0;
}
