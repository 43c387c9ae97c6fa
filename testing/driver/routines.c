#include "driver/routines.h"

#include <lapacke.h>
#include <math.h>
#include <strings.h>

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

static void factor_by_lapack(dense *a, char uplo) {
    int info = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, uplo, (int)a->rows, a->data, (int)a->ld);
    if (info != 0)
        die("the triangle is made by Cholesky, but pivot %d of the matrix is not positive", info);
}

static void fill_potrs(problem *p, generator *g) {
    fill_system(p, g);
    p->factored = dense_clone(&p->x[A]);
    factor_by_lapack(&p->x[A], p->uplo);
}

// A Cholesky factor, since a random triangle is exponentially ill-conditioned.
static void fill_trsm(problem *p, generator *g) {
    dense *a = &p->x[A];
    fill_system(p, g);
    factor_by_lapack(a, p->uplo);
    for (int64_t j = 0; j < a->rows && p->diag == 'U'; j++) {
        for (int64_t i = j + 1; i < a->rows; i++)
            *(p->uplo == 'L' ? at(a, i, j) : at(a, j, i)) /= *at(a, j, j);
        *at(a, j, j) = (double)NAN;
    }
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

// Fortran takes every argument by address, and then the length of each flag.
typedef const void *in;
#define INT(value) (&(int){(int)(value)})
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
    {"dgemm",
     USES(P_TRANSA) | USES(P_TRANSB) | USES(P_M) | USES(P_K) | USES(P_ALPHA) | USES(P_BETA),
     false,
     {READ, READ, WRITTEN},
     gemm_flops,
     gemm_shapes,
     fill_gemm,
     call_gemm,
     fortran_gemm,
     gemm_residual},
    {"dsyrk",
     USES(P_UPLO) | USES(P_TRANS) | USES(P_K) | USES(P_ALPHA) | USES(P_BETA),
     false,
     {READ, TRIANGLE_WRITTEN},
     syrk_flops,
     syrk_shapes,
     fill_syrk,
     call_syrk,
     fortran_syrk,
     syrk_residual},
    {"dtrsm",
     USES(P_SIDE) | USES(P_UPLO) | USES(P_TRANSA) | USES(P_DIAG) | USES(P_M) | USES(P_ALPHA),
     true,
     {READ, WRITTEN},
     trsm_flops,
     trsm_shapes,
     fill_trsm,
     call_trsm,
     fortran_trsm,
     trsm_residual},
    {"dpotrf",
     USES(P_UPLO),
     true,
     {TRIANGLE_WRITTEN},
     potrf_flops,
     potrf_shapes,
     fill_system,
     call_potrf,
     fortran_potrf,
     potrf_residual},
    {"dpotrs",
     USES(P_UPLO) | USES(P_NRHS),
     true,
     {READ, WRITTEN},
     potrs_flops,
     system_shapes,
     fill_potrs,
     call_potrs,
     fortran_system,
     potrs_residual},
    {"dposv",
     USES(P_UPLO) | USES(P_NRHS),
     true,
     {TRIANGLE_WRITTEN, WRITTEN},
     posv_flops,
     system_shapes,
     fill_system,
     call_posv,
     fortran_system,
     posv_residual},
};

const size_t routine_count = COUNT(routines);

const routine *find_routine(const char *name) {
    for (size_t i = 0; i < routine_count; i++)
        if (strcasecmp(name, routines[i].name) == 0)
            return &routines[i];
    return NULL;
}
