// B is the pivots, whose 64-bit integers lie in the place of its doubles. C is the right-hand
// sides.
#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>

#include "driver/rows/rows.h"

_Static_assert(sizeof(int64_t) == sizeof(double), "an operand holds pivots");

static int64_t *pivots_of(const problem *p) {
    return (int64_t *)(void *)p->x[B].data;
}

// LAPACK's are 32 bits wide. With `given`, these start as the problem's.
static int *narrow_pivots(const problem *p, bool given) {
    static int *pivots;
    static int64_t room;
    if (p->x[B].rows >= room) {
        free(pivots);
        room = p->x[B].rows + 1;
        pivots = allocate((size_t)room, sizeof *pivots);
    }
    for (int64_t i = 0; i < p->x[B].rows && given; i++)
        pivots[i] = (int)pivots_of(p)[i];
    return pivots;
}

static void widen_pivots(const problem *p) {
    const int *pivots = narrow_pivots(p, false);
    for (int64_t i = 0; i < p->x[B].rows; i++)
        pivots_of(p)[i] = pivots[i];
}

// ---- Operands ----

static operand_shapes getrf_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){2, {{P_M, P_N}, {SHORTER_SIDE, ONE}}};
}

static operand_shapes getri_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){2, {{P_N, P_N}, {P_N, ONE}}};
}

static operand_shapes system_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){3, {{P_N, P_N}, {P_N, ONE}, {P_N, P_NRHS}}};
}

static void fill_matrix(problem *p, generator *g) {
    fill_general(&p->x[A], g);
    fill_uniform(&p->x[C], &g->random);
}

static void fill_factors(problem *p, generator *g) {
    const dense *a = &p->x[A];
    fill_matrix(p, g);
    p->factored = dense_clone(a);
    const int info = LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, (int)p->n, (int)p->n, a->data,
                                         (int)a->ld, narrow_pivots(p, false));
    if (info != 0)
        die("the factors are made by LU, but pivot %d of the matrix is zero", info);
    widen_pivots(p);
}

static double getrf_flops(const problem *p) {
    const double k = (double)p->x[B].rows;
    return k * ((double)p->x[A].rows * (double)p->n - k * k / 3);
}

static double getrs_flops(const problem *p) {
    return 2 * (double)p->n * (double)p->n * (double)p->nrhs;
}

static double gesv_flops(const problem *p) {
    return getrf_flops(p) + getrs_flops(p);
}

static double getri_flops(const problem *p) {
    return 4 * cube_of_order(p) / 3;
}

// ---- Calls ----

static int call_getrf(lib_context *ctx, const problem *p) {
    return lib_dgetrf(ctx, p->m, p->n, ARRAY(A), pivots_of(p));
}

static int call_getrs(lib_context *ctx, const problem *p) {
    return lib_dgetrs(ctx, p->trans, p->n, p->nrhs, ARRAY(A), pivots_of(p), ARRAY(C));
}

static int call_gesv(lib_context *ctx, const problem *p) {
    return lib_dgesv(ctx, p->n, p->nrhs, ARRAY(A), pivots_of(p), ARRAY(C));
}

static int call_getri(lib_context *ctx, const problem *p) {
    return lib_dgetri(ctx, p->n, ARRAY(A), pivots_of(p));
}

static void fortran_getrf(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, void *, in, int *, int *))f)(INT(p->m), INT(p->n), FORTRAN_ARRAY(A),
                                                    narrow_pivots(p, false), INT(0));
    widen_pivots(p);
}

static void fortran_getrs(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, in, void *, in, int *, size_t))f)(
        &p->trans, INT(p->n), INT(p->nrhs), FORTRAN_ARRAY(A), narrow_pivots(p, true),
        FORTRAN_ARRAY(C), INT(0), 1);
}

static void fortran_gesv(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, void *, in, int *, void *, in, int *))f)(
        INT(p->n), INT(p->nrhs), FORTRAN_ARRAY(A), narrow_pivots(p, false), FORTRAN_ARRAY(C),
        INT(0));
    widen_pivots(p);
}

static void working_getri(fortran_routine *f, const problem *p, double *work, int lwork) {
    ((void (*)(in, void *, in, in, double *, in, int *))f)(
        INT(p->n), FORTRAN_ARRAY(A), narrow_pivots(p, true), work, &lwork, INT(0));
}

static void fortran_getri(fortran_routine *f, const problem *p) {
    call_with_work(working_getri, f, p);
}

// ---- Residuals ----

// Partial pivoting takes each pivot from below, and leaves no entry of L above 1.
static bool is_pivoted(const problem *p, const dense *l) {
    for (int64_t j = 0; j < l->cols; j++)
        if (pivots_of(p)[j] <= j || pivots_of(p)[j] > l->rows ||
            !(fabs(*at(l, (int64_t)cblas_idamax((int)l->rows, at(l, 0, j), 1), j)) <= 1 + 0x1p-51))
            return false;
    return true;
}

// |L U - P A| / (n |A| u)
static double getrf_residual(const problem *before, const problem *after, bool sampled) {
    const dense *factors = &after->x[A];
    const int64_t k = after->x[B].rows;
    dense l = dense_triangle(factors, 'L', factors->rows, k);
    dense u = dense_triangle(factors, 'U', k, factors->cols);
    dense swapped = dense_clone(&before->x[A]);
    double residual = (double)INFINITY;
    for (int64_t j = 0; j < k; j++)
        *at(&l, j, j) = 1;
    if (is_pivoted(after, &l)) {
        for (int64_t j = 0; j < swapped.cols; j++)
            for (int64_t i = 0; i < k; i++) {
                const double kept = *at(&swapped, i, j);
                *at(&swapped, i, j) = *at(&swapped, pivots_of(after)[i] - 1, j);
                *at(&swapped, pivots_of(after)[i] - 1, j) = kept;
            }
        const term terms[] = {{.weight = -1, .first = general(&swapped, 'N')},
                              {1, general(&l, 'N'), general(&u, 'N')}};
        residual =
            relative_sum(terms, COUNT(terms), (double)before->n * norm_of(terms[0].first), sampled);
    }
    dense_free(&l);
    dense_free(&u);
    dense_free(&swapped);
    return residual;
}

// |op(A) X - B| / (|A| |X| u)
static double solution_residual(factor a, const problem *before, const problem *after,
                                bool sampled) {
    const term terms[] = {{.weight = -1, .first = general(&before->x[C], 'N')},
                          {1, a, general(&after->x[C], 'N')}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

static double getrs_residual(const problem *before, const problem *after, bool sampled) {
    return solution_residual(general(&before->factored, before->trans), before, after, sampled);
}

static double gesv_residual(const problem *before, const problem *after, bool sampled) {
    return larger(getrf_residual(before, after, sampled),
                  solution_residual(general(&before->x[A], 'N'), before, after, sampled));
}

static double getri_residual(const problem *before, const problem *after, bool sampled) {
    return inverse_residual(general(&after->x[A], 'N'), general(&before->factored, 'N'), sampled);
}

const routine lu_rows[] = {{.name = "dgetrf",
                            .parameters = USES(P_M),
                            .use = {WRITTEN, WRITTEN},
                            .flops = getrf_flops,
                            .shapes = getrf_shapes,
                            .fill = fill_matrix,
                            .call = call_getrf,
                            .call_fortran = fortran_getrf,
                            .residual = getrf_residual},
                           {.name = "dgetrs",
                            .parameters = USES(P_TRANS) | USES(P_NRHS),
                            .use = {READ, READ, WRITTEN},
                            .flops = getrs_flops,
                            .shapes = system_shapes,
                            .fill = fill_factors,
                            .call = call_getrs,
                            .call_fortran = fortran_getrs,
                            .residual = getrs_residual},
                           {.name = "dgesv",
                            .parameters = USES(P_NRHS),
                            .use = {WRITTEN, WRITTEN, WRITTEN},
                            .flops = gesv_flops,
                            .shapes = system_shapes,
                            .fill = fill_matrix,
                            .call = call_gesv,
                            .call_fortran = fortran_gesv,
                            .residual = gesv_residual},
                           {.name = "dgetri",
                            .use = {WRITTEN, READ},
                            .flops = getri_flops,
                            .shapes = getri_shapes,
                            .fill = fill_factors,
                            .call = call_getri,
                            .call_fortran = fortran_getri,
                            .residual = getri_residual},
                           {0}};
