#include "driver/routines.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "driver/distributed.h"
#include "driver/residuals.h"

// ---- Operands ----

static operand_shapes gemm_shapes(const test_case *c) {
    bool a_plain = letter_of(c, P_TRANSA) == 'N';
    bool b_plain = letter_of(c, P_TRANSB) == 'N';
    return (operand_shapes){3,
                            {{a_plain ? P_M : P_K, a_plain ? P_K : P_M},
                             {b_plain ? P_K : P_N, b_plain ? P_N : P_K},
                             {P_M, P_N}}};
}

static operand_shapes syrk_shapes(const test_case *c) {
    bool plain = letter_of(c, P_TRANS) == 'N';
    return (operand_shapes){2, {{plain ? P_N : P_K, plain ? P_K : P_N}, {P_N, P_N}}};
}

static operand_shapes trsm_shapes(const test_case *c) {
    parameter_id order = letter_of(c, P_SIDE) == 'L' ? P_M : P_N;
    return (operand_shapes){2, {{order, order}, {P_M, P_N}}};
}

static operand_shapes potrf_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){1, {{P_N, P_N}}};
}

static operand_shapes system_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){2, {{P_N, P_N}, {P_N, P_NRHS}}};
}

// With beta = 0, C stays NaN.
static void fill_gemm(problem *p, generator *g) {
    fill_general(&p->x[A], g);
    fill_general(&p->x[B], g);
    if (p->beta != 0)
        fill_uniform(&p->x[C], &g->random);
}

static void fill_syrk(problem *p, generator *g) {
    fill_general(&p->x[A], g);
    if (p->beta != 0)
        fill_uniform(&p->x[B], &g->random);
    poison_other_triangle(&p->x[B], p->uplo);
}

static void fill_system(problem *p, generator *g) {
    fill_positive_definite(&p->x[A], g);
    poison_other_triangle(&p->x[A], p->uplo);
    fill_uniform(&p->x[B], &g->random);
}

// Shards are factored by tilelib. The check of a solve does not rest on that.
static void factor(const problem *p) {
    const dense *a = &p->x[A];
    int info = a->shards ? find_routine("pdpotrf")->call(NULL, p)
                         : LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, p->uplo, (int)a->rows, a->data,
                                               (int)a->ld);
    if (info != 0)
        die("the triangle is made by Cholesky, but pivot %d of the matrix is not positive", info);
}

static void fill_potrs(problem *p, generator *g) {
    fill_system(p, g);
    p->factored = dense_clone(&p->x[A]);
    factor(p);
}

typedef struct {
    double *pivots;
    char uplo;
} unit_scaling;

static void read_pivots(void *scaling, int64_t i, int64_t j, const dense *tile) {
    for (int64_t d = 0; i == j && d < tile->rows; d++)
        ((unit_scaling *)scaling)->pivots[i + d] = *at(tile, d, d);
}

static void divide_by_pivots(void *scaling, int64_t i, int64_t j, const dense *tile) {
    const unit_scaling *s = scaling;
    for (int64_t col = 0; col < tile->cols; col++)
        for (int64_t row = 0; row < tile->rows; row++)
            *at(tile, row, col) /=
                i + row == j + col ? (double)NAN : s->pivots[s->uplo == 'L' ? j + col : i + row];
}

// A Cholesky factor, since a random triangle is exponentially ill-conditioned.
static void fill_trsm(problem *p, generator *g) {
    const dense *a = &p->x[A];
    fill_system(p, g);
    factor(p);
    if (p->diag != 'U')
        return;
    unit_scaling scaling = {allocate((size_t)a->rows, sizeof(double)), p->uplo};
    visit_tiles(a, read_pivots, &scaling);
    sum_over_ranks(scaling.pivots, (size_t)a->rows);
    visit_tiles(a, divide_by_pivots, &scaling);
    free(scaling.pivots);
}

// ---- Flops, to leading order ----

static double gemm_flops(const problem *p) {
    return 2 * (double)p->m * (double)p->n * (double)p->k;
}

static double syrk_flops(const problem *p) {
    return (double)p->n * (double)p->n * (double)p->k;
}

static double trsm_flops(const problem *p) {
    return (double)p->m * (double)p->n * (double)p->x[A].rows;
}

static double potrf_flops(const problem *p) {
    return (double)p->n * (double)p->n * (double)p->n / 3;
}

static double potrs_flops(const problem *p) {
    return 2 * (double)p->n * (double)p->n * (double)p->nrhs;
}

static double posv_flops(const problem *p) {
    return potrf_flops(p) + potrs_flops(p);
}

// ---- Calls ----

#define ARRAY(name) p->x[name].data, p->x[name].ld

static int call_gemm(lib_context *ctx, const problem *p) {
    return lib_dgemm(ctx, p->transa, p->transb, p->m, p->n, p->k, p->alpha, ARRAY(A), ARRAY(B),
                     p->beta, ARRAY(C));
}

static int call_syrk(lib_context *ctx, const problem *p) {
    return lib_dsyrk(ctx, p->uplo, p->trans, p->n, p->k, p->alpha, ARRAY(A), p->beta, ARRAY(B));
}

static int call_trsm(lib_context *ctx, const problem *p) {
    return lib_dtrsm(ctx, p->side, p->uplo, p->transa, p->diag, p->m, p->n, p->alpha, ARRAY(A),
                     ARRAY(B));
}

static int call_potrf(lib_context *ctx, const problem *p) {
    return lib_dpotrf(ctx, p->uplo, p->n, ARRAY(A));
}

static int call_potrs(lib_context *ctx, const problem *p) {
    return lib_dpotrs(ctx, p->uplo, p->n, p->nrhs, ARRAY(A), ARRAY(B));
}

static int call_posv(lib_context *ctx, const problem *p) {
    return lib_dposv(ctx, p->uplo, p->n, p->nrhs, ARRAY(A), ARRAY(B));
}

#define FORTRAN_ARRAY(name) p->x[name].data, INT(p->x[name].ld)

static void fortran_gemm(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t))f)(
        &p->transa, &p->transb, INT(p->m), INT(p->n), INT(p->k), &p->alpha, FORTRAN_ARRAY(A),
        FORTRAN_ARRAY(B), &p->beta, FORTRAN_ARRAY(C), 1, 1);
}

static void fortran_syrk(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, in, in, in, void *, in, size_t, size_t))f)(
        &p->uplo, &p->trans, INT(p->n), INT(p->k), &p->alpha, FORTRAN_ARRAY(A), &p->beta,
        FORTRAN_ARRAY(B), 1, 1);
}

static void fortran_trsm(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t, size_t, size_t))f)(
        &p->side, &p->uplo, &p->transa, &p->diag, INT(p->m), INT(p->n), &p->alpha, FORTRAN_ARRAY(A),
        FORTRAN_ARRAY(B), 1, 1, 1, 1);
}

static void fortran_potrf(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, void *, in, int *, size_t))f)(&p->uplo, INT(p->n), FORTRAN_ARRAY(A), INT(0),
                                                     1);
}

static void fortran_system(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, void *, in, void *, in, int *, size_t))f)(
        &p->uplo, INT(p->n), INT(p->nrhs), FORTRAN_ARRAY(A), FORTRAN_ARRAY(B), INT(0), 1);
}

const routine routines[] = {
    {.name = "dgemm",
     .parameters =
         USES(P_TRANSA) | USES(P_TRANSB) | USES(P_M) | USES(P_K) | USES(P_ALPHA) | USES(P_BETA),
     .use = {READ, READ, WRITTEN},
     .flops = gemm_flops,
     .shapes = gemm_shapes,
     .fill = fill_gemm,
     .call = call_gemm,
     .call_fortran = fortran_gemm,
     .residual = gemm_residual},
    {.name = "dsyrk",
     .parameters = USES(P_UPLO) | USES(P_TRANS) | USES(P_K) | USES(P_ALPHA) | USES(P_BETA),
     .use = {READ, TRIANGLE_WRITTEN},
     .flops = syrk_flops,
     .shapes = syrk_shapes,
     .fill = fill_syrk,
     .call = call_syrk,
     .call_fortran = fortran_syrk,
     .residual = syrk_residual},
    {.name = "dtrsm",
     .parameters =
         USES(P_SIDE) | USES(P_UPLO) | USES(P_TRANSA) | USES(P_DIAG) | USES(P_M) | USES(P_ALPHA),
     .use = {READ, WRITTEN},
     .symmetric = true,
     .flops = trsm_flops,
     .shapes = trsm_shapes,
     .fill = fill_trsm,
     .call = call_trsm,
     .call_fortran = fortran_trsm,
     .residual = trsm_residual},
    {.name = "dpotrf",
     .parameters = USES(P_UPLO),
     .use = {TRIANGLE_WRITTEN},
     .symmetric = true,
     .flops = potrf_flops,
     .shapes = potrf_shapes,
     .fill = fill_system,
     .call = call_potrf,
     .call_fortran = fortran_potrf,
     .residual = potrf_residual},
    {.name = "dpotrs",
     .parameters = USES(P_UPLO) | USES(P_NRHS),
     .use = {READ, WRITTEN},
     .symmetric = true,
     .flops = potrs_flops,
     .shapes = system_shapes,
     .fill = fill_potrs,
     .call = call_potrs,
     .call_fortran = fortran_system,
     .residual = potrs_residual},
    {.name = "dposv",
     .parameters = USES(P_UPLO) | USES(P_NRHS),
     .use = {TRIANGLE_WRITTEN, WRITTEN},
     .symmetric = true,
     .flops = posv_flops,
     .shapes = system_shapes,
     .fill = fill_system,
     .call = call_posv,
     .call_fortran = fortran_system,
     .residual = posv_residual},
};

const size_t routine_count = COUNT(routines);

const routine *routine_at(size_t index) {
    return index < routine_count ? &routines[index] : distributed_routine(index - routine_count);
}

const routine *find_routine(const char *name) {
    for (size_t i = 0; routine_at(i); i++)
        if (strcasecmp(name, routine_at(i)->name) == 0)
            return routine_at(i);
    return NULL;
}
