#include "driver/rows/rows.h"

static double potrf_flops(const problem *p) {
    return cube_of_order(p) / 3;
}

static double posv_flops(const problem *p) {
    return potrf_flops(p) + solve_flops(p);
}

static void fortran_system(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, void *, in, void *, in, int *, size_t))f)(
        &p->uplo, INT(p->n), INT(p->nrhs), FORTRAN_ARRAY(A), FORTRAN_ARRAY(B), INT(0), 1);
}

// |L L^H - A| / (n |A| u)
static double potrf_residual(const problem *before, const problem *after, bool sampled) {
    const char uplo = before->uplo;
    const char trans = uplo == 'L' ? 'N' : 'C';
    const term terms[] = {{.weight = -1, .first = hermitian(&before->x[A], uplo)},
                          {1, triangular(&after->x[A], uplo, trans, 'N'),
                           triangular(&after->x[A], uplo, flipped(trans), 'N')}};
    return relative_sum(terms, COUNT(terms), (double)before->n * norm_of(terms[0].first), sampled);
}

static double potrs_residual(const problem *before, const problem *after, bool sampled) {
    return solution_residual(hermitian(&before->factored, before->uplo), &after->x[B],
                             &before->x[B], sampled);
}

static double posv_residual(const problem *before, const problem *after, bool sampled) {
    return larger_size(potrf_residual(before, after, sampled),
                       solution_residual(hermitian(&before->x[A], before->uplo), &after->x[B],
                                         &before->x[B], sampled));
}

static double mixed_residual(const problem *before, const problem *after, bool sampled) {
    return solution_residual(hermitian(&before->x[A], before->uplo), &after->x[C], &before->x[B],
                             sampled);
}

static void fortran_mixed(fortran_routine *f, const problem *p) {
    const mixed_work w = mixed_work_for(p);
    ((void (*)(in, in, in, void *, in, in, in, void *, in, void *, void *, void *, int *, int *,
               size_t))f)(&p->uplo, INT(p->n), INT(p->nrhs), FORTRAN_ARRAY(A), FORTRAN_ARRAY(B),
                          FORTRAN_ARRAY(C), w.wide, w.narrow, w.next, INT(0), INT(0), 1);
}

const routine cholesky_rows[] = {{.stem = "potrf",
                                  .parameters = USES(P_UPLO),
                                  .use = {TRIANGLE_WRITTEN},
                                  .symmetric = true,
                                  .real_flops = potrf_flops,
                                  .shapes = {1, {{P_N, P_N}}},
                                  .fill = fill_system,
                                  .call_fortran = fortran_on_triangle,
                                  .residual = potrf_residual},
                                 {.stem = "potrs",
                                  .parameters = USES(P_UPLO) | USES(P_NRHS),
                                  .use = {READ, WRITTEN},
                                  .symmetric = true,
                                  .real_flops = solve_flops,
                                  .shapes = {2, {{P_N, P_N}, {P_N, P_NRHS}}},
                                  .fill = fill_factor,
                                  .call_fortran = fortran_system,
                                  .residual = potrs_residual},
                                 {.stem = "posv",
                                  .parameters = USES(P_UPLO) | USES(P_NRHS),
                                  .use = {TRIANGLE_WRITTEN, WRITTEN},
                                  .symmetric = true,
                                  .real_flops = posv_flops,
                                  .shapes = {2, {{P_N, P_N}, {P_N, P_NRHS}}},
                                  .fill = fill_system,
                                  .call_fortran = fortran_system,
                                  .residual = posv_residual},
                                 {.stem = "sposv",
                                  .complex_stem = "cposv",
                                  .parameters = USES(P_UPLO) | USES(P_NRHS),
                                  .use = {TRIANGLE_WRITTEN, READ, WRITTEN},
                                  .symmetric = true,
                                  .real_flops = posv_flops,
                                  .shapes = {3, {{P_N, P_N}, {P_N, P_NRHS}, {P_N, P_NRHS}}},
                                  .fill = fill_system,
                                  .call_fortran = fortran_mixed,
                                  .residual = mixed_residual},
                                 {0}};
