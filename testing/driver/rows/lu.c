// B is the pivots, whose 64-bit integers lie in the place of doubles. C is the right-hand
// sides, and D the solution where that has its own array.
#include <stdlib.h>

#include "driver/rows/rows.h"

_Static_assert(sizeof(int64_t) == sizeof(double), "an operand holds pivots");

static int64_t *pivots_of(const problem *p) {
    return p->x[B].entries;
}

// LAPACK's are 32 bits wide. With `given`, these start as the problem's.
static int *narrow_pivots(const problem *p, bool given) {
    static _Thread_local int *pivots;
    static _Thread_local int64_t room;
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

static void fortran_getrf(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, void *, in, int *, int *))f)(INT(p->x[A].rows), INT(p->n), FORTRAN_ARRAY(A),
                                                    narrow_pivots(p, false), INT(0));
    widen_pivots(p);
}

// ---- Operands ----

static void fill_factors(problem *p, generator *g) {
    fill_matrix(p, g);
    p->factored = dense_clone(&p->x[A]);
    fortran_getrf(lapack(p, "getrf"), p);
    for (int64_t j = 0; j < p->n; j++)
        if (get(&p->x[A], j, j) == 0)
            die("the factors are made by LU, but pivot %d of the matrix is zero", (int)j + 1);
}

static double gesv_flops(const problem *p) {
    return lu_flops(p) + solve_flops(p);
}

static double getri_flops(const problem *p) {
    return 4 * cube_of_order(p) / 3;
}

// ---- Calls ----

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

static void fortran_mixed(fortran_routine *f, const problem *p) {
    const mixed_work w = mixed_work_for(p);
    ((void (*)(in, in, void *, in, int *, in, in, void *, in, void *, void *, void *, int *,
               int *))f)(INT(p->n), INT(p->nrhs), FORTRAN_ARRAY(A), narrow_pivots(p, false),
                         FORTRAN_ARRAY(C), FORTRAN_ARRAY(D), w.wide, w.narrow, w.next, INT(0),
                         INT(0));
    widen_pivots(p);
}

static void working_getri(fortran_routine *f, const problem *p, void *work, int lwork) {
    ((void (*)(in, void *, in, in, void *, in, int *))f)(
        INT(p->n), FORTRAN_ARRAY(A), narrow_pivots(p, true), work, &lwork, INT(0));
}

static void fortran_getri(fortran_routine *f, const problem *p) {
    call_with_work(working_getri, f, p);
}

// ---- Residuals ----

// Partial pivoting takes each pivot from below, and leaves no entry of L above 1; or above the root
// of 2, since complex pivots are chosen by |Re| + |Im|.
static bool is_pivoted(const problem *p, const dense *l) {
    const double most =
        (p->precision & COMPLEX ? sqrt(2) : 1) * (1 + 8 * unit_roundoff(p->precision));
    for (int64_t j = 0; j < l->cols; j++)
        for (int64_t i = j; i < l->rows; i++)
            if (pivots_of(p)[j] <= j || pivots_of(p)[j] > l->rows || !(cabs(get(l, i, j)) <= most))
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
        put(&l, j, j, 1);
    if (is_pivoted(after, &l)) {
        for (int64_t j = 0; j < swapped.cols; j++)
            for (int64_t i = 0; i < k; i++) {
                const number kept = get(&swapped, i, j);
                put(&swapped, i, j, get(&swapped, pivots_of(after)[i] - 1, j));
                put(&swapped, pivots_of(after)[i] - 1, j, kept);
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

static double getrs_residual(const problem *before, const problem *after, bool sampled) {
    return solution_residual(general(&before->factored, before->trans), &after->x[C], &before->x[C],
                             sampled);
}

static double gesv_residual(const problem *before, const problem *after, bool sampled) {
    return larger_size(
        getrf_residual(before, after, sampled),
        solution_residual(general(&before->x[A], 'N'), &after->x[C], &before->x[C], sampled));
}

static double mixed_residual(const problem *before, const problem *after, bool sampled) {
    return solution_residual(general(&before->x[A], 'N'), &after->x[D], &before->x[C], sampled);
}

static double getri_residual(const problem *before, const problem *after, bool sampled) {
    return inverse_residual(general(&after->x[A], 'N'), general(&before->factored, 'N'), sampled);
}

const routine lu_rows[] = {{.stem = "getrf",
                            .parameters = USES(P_M),
                            .use = {WRITTEN, WRITTEN},
                            .kind = {[B] = PIVOTS},
                            .real_flops = lu_flops,
                            .shapes = {2, {{P_M, P_N}, {SHORTER_SIDE, ONE}}},
                            .fill = fill_matrix,
                            .call_fortran = fortran_getrf,
                            .residual = getrf_residual},
                           {.stem = "getrs",
                            .parameters = USES(P_TRANS) | USES(P_NRHS),
                            .use = {READ, READ, WRITTEN},
                            .kind = {[B] = PIVOTS},
                            .real_flops = solve_flops,
                            .shapes = {3, {{P_N, P_N}, {P_N, ONE}, {P_N, P_NRHS}}},
                            .fill = fill_factors,
                            .call_fortran = fortran_getrs,
                            .residual = getrs_residual},
                           {.stem = "gesv",
                            .parameters = USES(P_NRHS),
                            .use = {WRITTEN, WRITTEN, WRITTEN},
                            .kind = {[B] = PIVOTS},
                            .real_flops = gesv_flops,
                            .shapes = {3, {{P_N, P_N}, {P_N, ONE}, {P_N, P_NRHS}}},
                            .fill = fill_matrix,
                            .call_fortran = fortran_gesv,
                            .residual = gesv_residual},
                           {.stem = "getri",
                            .use = {WRITTEN, READ},
                            .kind = {[B] = PIVOTS},
                            .real_flops = getri_flops,
                            .shapes = {2, {{P_N, P_N}, {P_N, ONE}}},
                            .fill = fill_factors,
                            .call_fortran = fortran_getri,
                            .residual = getri_residual},
                           {.stem = "sgesv",
                            .complex_stem = "cgesv",
                            .parameters = USES(P_NRHS),
                            .use = {WRITTEN, WRITTEN, READ, WRITTEN},
                            .kind = {[B] = PIVOTS},
                            .real_flops = gesv_flops,
                            .shapes = {4, {{P_N, P_N}, {P_N, ONE}, {P_N, P_NRHS}, {P_N, P_NRHS}}},
                            .fill = fill_matrix,
                            .call_fortran = fortran_mixed,
                            .residual = mixed_residual},
                           {0}};
