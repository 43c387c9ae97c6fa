#include "driver/rows/rows.h"

static operand_shapes system_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){2, {{P_N, P_N}, {P_N, P_NRHS}}};
}

static double potrf_flops(const problem *p) {
    return cube_of_order(p) / 3;
}

static double potrs_flops(const problem *p) {
    return 2 * (double)p->n * (double)p->n * (double)p->nrhs;
}

static double posv_flops(const problem *p) {
    return potrf_flops(p) + potrs_flops(p);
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

static void fortran_system(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, void *, in, void *, in, int *, size_t))f)(
        &p->uplo, INT(p->n), INT(p->nrhs), FORTRAN_ARRAY(A), FORTRAN_ARRAY(B), INT(0), 1);
}

// |L L^T - A| / (n |A| u)
static double potrf_residual(const problem *before, const problem *after, bool sampled) {
    const char uplo = before->uplo;
    const char trans = uplo == 'L' ? 'N' : 'T';
    const term terms[] = {{.weight = -1, .first = symmetric(&before->x[A], uplo)},
                          {1, triangular(&after->x[A], uplo, trans, 'N'),
                           triangular(&after->x[A], uplo, flipped(trans), 'N')}};
    return relative_sum(terms, COUNT(terms), (double)before->n * norm_of(terms[0].first), sampled);
}

// |A X - B| / (|A| |X| u)
static double solution_residual(const dense *a, const problem *before, const problem *after,
                                bool sampled) {
    const term terms[] = {{.weight = -1, .first = general(&before->x[B], 'N')},
                          {1, symmetric(a, before->uplo), general(&after->x[B], 'N')}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

static double potrs_residual(const problem *before, const problem *after, bool sampled) {
    return solution_residual(&before->factored, before, after, sampled);
}

static double posv_residual(const problem *before, const problem *after, bool sampled) {
    return larger(potrf_residual(before, after, sampled),
                  solution_residual(&before->x[A], before, after, sampled));
}

const routine cholesky_rows[] = {{.name = "dpotrf",
                                  .parameters = USES(P_UPLO),
                                  .use = {TRIANGLE_WRITTEN},
                                  .symmetric = true,
                                  .flops = potrf_flops,
                                  .shapes = square_shapes,
                                  .fill = fill_system,
                                  .call = call_potrf,
                                  .call_fortran = fortran_on_triangle,
                                  .residual = potrf_residual},
                                 {.name = "dpotrs",
                                  .parameters = USES(P_UPLO) | USES(P_NRHS),
                                  .use = {READ, WRITTEN},
                                  .symmetric = true,
                                  .flops = potrs_flops,
                                  .shapes = system_shapes,
                                  .fill = fill_factor,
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
                                 {0}};
