#include "driver/generate.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_family(const generator *g, const char *name) {
    return strcmp(g->parameters->of[P_FAMILY].word, name) == 0;
}

// From 1 down to 1 / spread, in equal ratios.
static double *geometric_series(int64_t count, double spread) {
    double *series = allocate((size_t)count, sizeof *series);
    for (int64_t i = 0; i < count; i++)
        series[i] = i == 0 ? 1 : pow(spread, -(double)i / (double)(count - 1));
    return series;
}

void fill_uniform(dense *a, uint64_t *random) {
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            *at(a, i, j) = random_signed(random);
}

// A = D A E, where D and E each spread over the square root of --cond.
static void grade(dense *a, const generator *g) {
    double spread = sqrt(g->parameters->of[P_COND].number);
    double *row_scale = geometric_series(a->rows, spread);
    double *col_scale = geometric_series(a->cols, spread);
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            *at(a, i, j) *= row_scale[i] * col_scale[j];
    free(row_scale);
    free(col_scale);
}

// Random orthogonal factors around singular values from 1 down to 1 / cond.
static void fill_conditioned(dense *a, generator *g, bool symmetric) {
    const int m = (int)a->rows;
    const int n = (int)a->cols;
    if (m == 0 || n == 0)
        return;
    double *spectrum = geometric_series(m < n ? m : n, g->parameters->of[P_COND].number);
    int seed[4];
    for (int i = 0; i < 4; i++)
        seed[i] = 2 * (int)random_between(&g->random, 0, 2047) + 1;
    int info = symmetric
                   ? LAPACKE_dlagsy(LAPACK_COL_MAJOR, n, n - 1, spectrum, a->data, (int)a->ld, seed)
                   : LAPACKE_dlagge(LAPACK_COL_MAJOR, m, n, m - 1, n - 1, spectrum, a->data,
                                    (int)a->ld, seed);
    if (info != 0)
        die("LAPACK could not generate the matrix (info %d)", info);
    free(spectrum);
}

// exp(-distance / range) between random points in the unit square.
static void fill_covariance(dense *a, generator *g) {
    dense points = dense_new(2, a->rows > a->cols ? a->rows : a->cols, 0);
    fill_uniform(&points, &g->random);
    const double scale = -0.5 / g->parameters->of[P_RANGE].number; // the points are in [-1, 1)
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++) {
            double dx = *at(&points, 0, i) - *at(&points, 0, j);
            double dy = *at(&points, 1, i) - *at(&points, 1, j);
            *at(a, i, j) = exp(scale * sqrt(dx * dx + dy * dy));
        }
    dense_free(&points);
}

// Uses up the file, so that only the first operand comes from it.
static bool fill_from_file(dense *a, generator *g) {
    if (!g->file)
        return false;
    for (int64_t j = 0; j < a->cols; j++)
        memcpy(at(a, 0, j), at(g->file, 0, j), (size_t)a->rows * sizeof(double));
    g->file = NULL;
    return true;
}

void fill_general(dense *a, generator *g) {
    if (fill_from_file(a, g))
        return;
    if (is_family(g, "cond"))
        fill_conditioned(a, g, false);
    else if (is_family(g, "covariance"))
        fill_covariance(a, g);
    else
        fill_uniform(a, &g->random);
    if (is_family(g, "graded"))
        grade(a, g);
}

// The eigenvalues of a random symmetric matrix lie within 1.16 sqrt(n) of zero (Wigner). A shift
// just past that makes it definite, and far from diagonally dominant.
static void fill_shifted_symmetric(dense *a, uint64_t *random) {
    for (int64_t j = 0; j < a->cols; j++) {
        for (int64_t i = j; i < a->rows; i++)
            *at(a, i, j) = *at(a, j, i) = random_signed(random);
        *at(a, j, j) += 1.2 * sqrt((double)a->rows) + 2;
    }
}

void fill_positive_definite(dense *a, generator *g) {
    if (fill_from_file(a, g))
        return;
    if (is_family(g, "cond"))
        fill_conditioned(a, g, true);
    else if (is_family(g, "covariance"))
        fill_covariance(a, g);
    else
        fill_shifted_symmetric(a, &g->random);
    if (is_family(g, "graded"))
        grade(a, g);
}

void poison_other_triangle(dense *a, char uplo) {
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            if (!in_triangle(uplo, i, j))
                *at(a, i, j) = (double)NAN;
}
