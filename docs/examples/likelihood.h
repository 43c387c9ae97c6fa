// The log-likelihood of n observations y of a Gaussian process with covariance K = L L^T:
//     -sum log L_ii - |L^-1 y|^2 / 2 - n log(2 pi) / 2
// This is what likelihood.c and likelihood_mpi.c share. The functions on tiles are visitors for
// lib_dmatrix_visit, and a whole array is one tile.
#ifndef LIKELIHOOD_H
#define LIKELIHOOD_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <tilelib.h>

typedef struct {
    int64_t n;     // points, evenly spaced in [0, 1)
    double jitter; // added to the diagonal of K
} process;

// The argument, which is 10000 if there is none; 0 if it is bad.
static int64_t order_from(int argc, char **argv) {
    char *rest = NULL;
    const long n = strtol(argc > 1 ? argv[1] : "10000", &rest, 10);
    if (argc <= 2 && *rest == '\0' && n >= 1 && n <= 1000000)
        return n;
    fprintf(stderr, "usage: %s [n], for n from 1 to 1000000\n", argv[0]);
    return 0;
}

// The lower triangle of a squared exponential of length 0.1. In floating point it is singular.
static void fill_covariance(void *user, int64_t i, int64_t j, int64_t rows, int64_t cols,
                            double *tile, int64_t ld) {
    const process *p = user;
    for (int64_t col = 0; col < cols; col++)
        for (int64_t row = j + col > i ? j + col - i : 0; row < rows; row++) {
            const double lengths = (double)(i + row - j - col) / (double)p->n / 0.1;
            tile[row + col * ld] = i + row == j + col ? 1 + p->jitter : exp(-lengths * lengths / 2);
        }
}

static void fill_observations(void *user, int64_t i, int64_t j, int64_t rows, int64_t cols,
                              double *tile, int64_t ld) {
    const process *p = user;
    (void)j, (void)cols, (void)ld;
    for (int64_t row = 0; row < rows; row++)
        tile[row] = sin(20 * (double)(i + row) / (double)p->n);
}

static void add_log_diagonal(void *sum, int64_t i, int64_t j, int64_t rows, int64_t cols,
                             double *tile, int64_t ld) {
    for (int64_t d = i > j ? i : j; d < i + rows && d < j + cols; d++)
        *(double *)sum += log(tile[d - i + (d - j) * ld]);
}

// Fills K and y, which a failed attempt has spoilt, and finds sum log L_ii and |L^-1 y|.
typedef int attempt(process *p, void *storage, double *log_diagonal, double *norm);

// Only a positive info, which is a failed pivot, calls for more jitter.
static int find_likelihood(int64_t n, attempt *evaluate, void *storage, bool prints) {
    process p = {n, 0};
    double log_diagonal = 0;
    double norm = 0;
    int info = evaluate(&p, storage, &log_diagonal, &norm);
    for (int exponent = -6; info > 0 && exponent < 0; exponent++) {
        if (prints)
            printf("jitter %g: pivot %d failed\n", p.jitter, info);
        p.jitter = pow(10, exponent);
        info = evaluate(&p, storage, &log_diagonal, &norm);
    }
    if (prints && info == 0)
        printf("jitter %g: log-likelihood %.4f\n", p.jitter,
               -log_diagonal - norm * norm / 2 - (double)n * log(2 * acos(-1)) / 2);
    return info;
}

#endif
