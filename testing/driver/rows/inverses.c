#include "driver/rows/rows.h"

static double third_flops(const problem *p) {
    return cube_of_order(p) / 3;
}

static double potri_flops(const problem *p) {
    return 2 * third_flops(p);
}

static void fortran_trtri(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, void *, in, int *, size_t, size_t))f)(&p->uplo, &p->diag, INT(p->n),
                                                                 FORTRAN_ARRAY(A), INT(0), 1, 1);
}

static double trtri_residual(const problem *before, const problem *after, bool sampled) {
    return inverse_residual(triangular(&before->x[A], before->uplo, 'N', before->diag),
                            triangular(&after->x[A], before->uplo, 'N', before->diag), sampled);
}

// |A - L^H L| / (n |L^H| |L| u)
static double lauum_residual(const problem *before, const problem *after, bool sampled) {
    const char uplo = before->uplo;
    const char trans = uplo == 'L' ? 'C' : 'N';
    const term terms[] = {{.weight = -1, .first = hermitian(&after->x[A], uplo)},
                          {1, triangular(&before->x[A], uplo, trans, 'N'),
                           triangular(&before->x[A], uplo, flipped(trans), 'N')}};
    return relative_sum(terms, COUNT(terms), 0, sampled) / fmax((double)before->n, 1);
}

static double potri_residual(const problem *before, const problem *after, bool sampled) {
    return inverse_residual(hermitian(&before->factored, before->uplo),
                            hermitian(&after->x[A], before->uplo), sampled);
}

const routine inverse_rows[] = {{.stem = "trtri",
                                 .parameters = USES(P_UPLO) | USES(P_DIAG),
                                 .use = {TRIANGLE_WRITTEN},
                                 .symmetric = true,
                                 .real_flops = third_flops,
                                 .shapes = {1, {{P_N, P_N}}},
                                 .fill = fill_triangle,
                                 .call_fortran = fortran_trtri,
                                 .residual = trtri_residual},
                                {.stem = "lauum",
                                 .parameters = USES(P_UPLO),
                                 .use = {TRIANGLE_WRITTEN},
                                 .symmetric = true,
                                 .real_flops = third_flops,
                                 .shapes = {1, {{P_N, P_N}}},
                                 .fill = fill_factor,
                                 .call_fortran = fortran_on_triangle,
                                 .residual = lauum_residual},
                                {.stem = "potri",
                                 .parameters = USES(P_UPLO),
                                 .use = {TRIANGLE_WRITTEN},
                                 .symmetric = true,
                                 .real_flops = potri_flops,
                                 .shapes = {1, {{P_N, P_N}}},
                                 .fill = fill_factor,
                                 .call_fortran = fortran_on_triangle,
                                 .residual = potri_residual},
                                {0}};
