// A norm or a condition number goes to B, which has one entry. The norm that an estimate is given
// is alpha. Rates count an entry of A as a flop.
#include <lapacke.h>
#include <stdlib.h>

#include "driver/rows/rows.h"

// ---- Operands ----

static operand_shapes measure_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){2, {{P_M, P_N}, {ONE, ONE}}};
}

static operand_shapes square_measure_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){2, {{P_N, P_N}, {ONE, ONE}}};
}

static operand_shapes copy_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){2, {{P_M, P_N}, {P_M, P_N}}};
}

static operand_shapes set_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){1, {{P_M, P_N}}};
}

static void fill_all(problem *p, generator *g) {
    fill_general(&p->x[A], g);
}

static void fill_trapezoid(problem *p, generator *g) {
    fill_general(&p->x[A], g);
    poison_other_triangle(&p->x[A], p->uplo);
}

static void fill_pocon(problem *p, generator *g) {
    fill_factor(p, g);
    p->alpha = norm_of(symmetric(&p->factored, p->uplo));
}

static void fill_gecon(problem *p, generator *g) {
    int *pivots = allocate((size_t)p->n, sizeof *pivots);
    fill_general(&p->x[A], g);
    p->alpha = norm_of(general(&p->x[A], p->norm == 'I' ? 'T' : 'N'));
    LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, (int)p->n, (int)p->n, p->x[A].data, (int)p->x[A].ld,
                        pivots);
    free(pivots);
}

static double entries(const problem *p) {
    return (double)p->x[A].rows * (double)p->x[A].cols;
}

// ---- Calls ----

static int call_lange(lib_context *ctx, const problem *p) {
    return lib_dlange(ctx, p->norm, p->m, p->n, ARRAY(A), p->x[B].data);
}

static int call_lansy(lib_context *ctx, const problem *p) {
    return lib_dlansy(ctx, p->norm, p->uplo, p->n, ARRAY(A), p->x[B].data);
}

static int call_lantr(lib_context *ctx, const problem *p) {
    return lib_dlantr(ctx, p->norm, p->uplo, p->diag, p->m, p->n, ARRAY(A), p->x[B].data);
}

static int call_lacpy(lib_context *ctx, const problem *p) {
    return lib_dlacpy(ctx, p->uplo, p->m, p->n, ARRAY(A), ARRAY(B));
}

static int call_laset(lib_context *ctx, const problem *p) {
    return lib_dlaset(ctx, p->uplo, p->m, p->n, p->alpha, p->beta, ARRAY(A));
}

static int call_pocon(lib_context *ctx, const problem *p) {
    return lib_dpocon(ctx, p->uplo, p->n, ARRAY(A), p->alpha, p->x[B].data);
}

static int call_gecon(lib_context *ctx, const problem *p) {
    return lib_dgecon(ctx, p->norm, p->n, ARRAY(A), p->alpha, p->x[B].data);
}

// None of these routines can be asked, and none needs more.
static double *work_for(const problem *p) {
    static double *work;
    static int64_t room;
    if (5 * (p->x[A].rows + p->n) >= room) {
        free(work);
        room = 5 * (p->x[A].rows + p->n) + 1;
        work = allocate((size_t)room, sizeof *work);
    }
    return work;
}

static void fortran_lange(fortran_routine *f, const problem *p) {
    *p->x[B].data = ((double (*)(in, in, in, in, in, double *, size_t))f)(
        &p->norm, INT(p->m), INT(p->n), FORTRAN_ARRAY(A), work_for(p), 1);
}

static void fortran_lansy(fortran_routine *f, const problem *p) {
    *p->x[B].data = ((double (*)(in, in, in, in, in, double *, size_t, size_t))f)(
        &p->norm, &p->uplo, INT(p->n), FORTRAN_ARRAY(A), work_for(p), 1, 1);
}

static void fortran_lantr(fortran_routine *f, const problem *p) {
    *p->x[B].data = ((double (*)(in, in, in, in, in, in, in, double *, size_t, size_t, size_t))f)(
        &p->norm, &p->uplo, &p->diag, INT(p->m), INT(p->n), FORTRAN_ARRAY(A), work_for(p), 1, 1, 1);
}

static void fortran_lacpy(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, void *, in, size_t))f)(&p->uplo, INT(p->m), INT(p->n),
                                                          FORTRAN_ARRAY(A), FORTRAN_ARRAY(B), 1);
}

static void fortran_laset(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, void *, in, size_t))f)(&p->uplo, INT(p->m), INT(p->n), &p->alpha,
                                                          &p->beta, FORTRAN_ARRAY(A), 1);
}

static void fortran_estimate(fortran_routine *f, const problem *p, char flag) {
    double *work = work_for(p);
    ((void (*)(in, in, in, in, in, double *, double *, void *, int *, size_t))f)(
        &flag, INT(p->n), FORTRAN_ARRAY(A), &p->alpha, p->x[B].data, work, work + 4 * p->n, INT(0),
        1);
}

static void fortran_pocon(fortran_routine *f, const problem *p) {
    fortran_estimate(f, p, p->uplo);
}

static void fortran_gecon(fortran_routine *f, const problem *p) {
    fortran_estimate(f, p, p->norm);
}

// ---- Residuals, against LAPACK ----

// What that routine of LAPACK makes of the problem.
static problem by_lapack(const problem *before, int written, fortran_routine *f,
                         void (*call)(fortran_routine *, const problem *)) {
    problem p = *before;
    p.x[written] = dense_clone(&before->x[written]);
    call(f, &p);
    return p;
}

static double value_by_lapack(const problem *before, fortran_routine *f,
                              void (*call)(fortran_routine *, const problem *)) {
    problem p = by_lapack(before, B, f, call);
    const double found = *p.x[B].data;
    dense_free(&p.x[B]);
    return found;
}

// The relative difference, over (m + n) u
static double norm_residual(const problem *after, double expected) {
    const double error = fabs(*after->x[B].data - expected);
    return error == 0 ? 0 : error / expected / (double)(after->x[A].rows + after->n) / 0x1p-53;
}

// The quotient of the two estimates, either way round
static double estimate_residual(const problem *after, double expected) {
    const double found = *after->x[B].data;
    return found == expected ? 1
           : found > 0       ? larger(found / expected, expected / found)
                             : (double)INFINITY;
}

// 0 if the trapezoids are equal
static double copy_residual(const problem *after, int x, problem expected) {
    bool equal = true;
    for (int64_t j = 0; j < after->n; j++)
        for (int64_t i = 0; i < after->m; i++)
            equal = equal && (!in_triangle(after->uplo, i, j) ||
                              *at(&after->x[x], i, j) == *at(&expected.x[x], i, j));
    dense_free(&expected.x[x]);
    return equal ? 0 : (double)INFINITY;
}

static double lange_residual(const problem *before, const problem *after, bool sampled) {
    (void)sampled;
    return norm_residual(after, value_by_lapack(before, (fortran_routine *)dlange_, fortran_lange));
}

static double lansy_residual(const problem *before, const problem *after, bool sampled) {
    (void)sampled;
    return norm_residual(after, value_by_lapack(before, (fortran_routine *)dlansy_, fortran_lansy));
}

static double lantr_residual(const problem *before, const problem *after, bool sampled) {
    (void)sampled;
    return norm_residual(after, value_by_lapack(before, (fortran_routine *)dlantr_, fortran_lantr));
}

static double pocon_residual(const problem *before, const problem *after, bool sampled) {
    (void)sampled;
    return estimate_residual(after,
                             value_by_lapack(before, (fortran_routine *)dpocon_, fortran_pocon));
}

static double gecon_residual(const problem *before, const problem *after, bool sampled) {
    (void)sampled;
    return estimate_residual(after,
                             value_by_lapack(before, (fortran_routine *)dgecon_, fortran_gecon));
}

static double lacpy_residual(const problem *before, const problem *after, bool sampled) {
    (void)sampled;
    return copy_residual(after, B, by_lapack(before, B, (fortran_routine *)dlacpy_, fortran_lacpy));
}

static double laset_residual(const problem *before, const problem *after, bool sampled) {
    (void)sampled;
    return copy_residual(after, A, by_lapack(before, A, (fortran_routine *)dlaset_, fortran_laset));
}

const routine auxiliary_rows[] = {
    {.name = "dlange",
     .parameters = USES(P_NORM) | USES(P_M),
     .use = {READ, WRITTEN},
     .flops = entries,
     .shapes = measure_shapes,
     .fill = fill_all,
     .call = call_lange,
     .call_fortran = fortran_lange,
     .residual = lange_residual},
    {.name = "dlansy",
     .parameters = USES(P_NORM) | USES(P_UPLO),
     .use = {READ, WRITTEN},
     .flops = entries,
     .shapes = square_measure_shapes,
     .fill = fill_trapezoid,
     .call = call_lansy,
     .call_fortran = fortran_lansy,
     .residual = lansy_residual},
    {.name = "dlantr",
     .parameters = USES(P_NORM) | USES(P_UPLO) | USES(P_DIAG) | USES(P_M),
     .use = {READ, WRITTEN},
     .flops = entries,
     .shapes = measure_shapes,
     .fill = fill_trapezoid,
     .call = call_lantr,
     .call_fortran = fortran_lantr,
     .residual = lantr_residual},
    {.name = "dlacpy",
     .parameters = USES(P_UPLO) | USES(P_M),
     .use = {READ, TRIANGLE_WRITTEN},
     .flops = entries,
     .shapes = copy_shapes,
     .fill = fill_all,
     .call = call_lacpy,
     .call_fortran = fortran_lacpy,
     .residual = lacpy_residual},
    {.name = "dlaset",
     .parameters = USES(P_UPLO) | USES(P_M) | USES(P_ALPHA) | USES(P_BETA),
     .use = {TRIANGLE_WRITTEN},
     .flops = entries,
     .shapes = set_shapes,
     .fill = fill_all,
     .call = call_laset,
     .call_fortran = fortran_laset,
     .residual = laset_residual},
    {.name = "dpocon",
     .parameters = USES(P_UPLO),
     .use = {READ, WRITTEN},
     .symmetric = true,
     .flops = entries,
     .shapes = square_measure_shapes,
     .fill = fill_pocon,
     .call = call_pocon,
     .call_fortran = fortran_pocon,
     .residual = pocon_residual},
    {.name = "dgecon",
     .parameters = USES(P_NORM),
     .use = {READ, WRITTEN},
     .flops = entries,
     .shapes = square_measure_shapes,
     .fill = fill_gecon,
     .call = call_gecon,
     .call_fortran = fortran_gecon,
     .residual = gecon_residual},
    {0}};
