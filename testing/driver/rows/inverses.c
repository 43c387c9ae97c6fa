#include "driver/rows/rows.h"

static double third_flops(const problem *p) {
    return cube_of_order(p) / 3;
}

static double potri_flops(const problem *p) {
    return 2 * third_flops(p);
}

static int call_trtri(lib_context *ctx, const problem *p) {
    return lib_dtrtri(ctx, p->uplo, p->diag, p->n, ARRAY(A));
}

static int call_lauum(lib_context *ctx, const problem *p) {
    return lib_dlauum(ctx, p->uplo, p->n, ARRAY(A));
}

static int call_potri(lib_context *ctx, const problem *p) {
    return lib_dpotri(ctx, p->uplo, p->n, ARRAY(A));
}

static void fortran_trtri(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, void *, in, int *, size_t, size_t))f)(&p->uplo, &p->diag, INT(p->n),
                                                                 FORTRAN_ARRAY(A), INT(0), 1, 1);
}

static double trtri_residual(const problem *before, const problem *after, bool sampled) {
    return inverse_residual(triangular(&before->x[A], before->uplo, 'N', before->diag),
                            triangular(&after->x[A], before->uplo, 'N', before->diag), sampled);
}

// |A - L^T L| / (n |L^T| |L| u)
static double lauum_residual(const problem *before, const problem *after, bool sampled) {
    const char uplo = before->uplo;
    const char trans = uplo == 'L' ? 'T' : 'N';
    const term terms[] = {{.weight = -1, .first = symmetric(&after->x[A], uplo)},
                          {1, triangular(&before->x[A], uplo, trans, 'N'),
                           triangular(&before->x[A], uplo, flipped(trans), 'N')}};
    return relative_sum(terms, COUNT(terms), 0, sampled) / fmax((double)before->n, 1);
}

static double potri_residual(const problem *before, const problem *after, bool sampled) {
    return inverse_residual(symmetric(&before->factored, before->uplo),
                            symmetric(&after->x[A], before->uplo), sampled);
}

const routine inverse_rows[] = {{.name = "dtrtri",
                                 .parameters = USES(P_UPLO) | USES(P_DIAG),
                                 .use = {TRIANGLE_WRITTEN},
                                 .symmetric = true,
                                 .flops = third_flops,
                                 .shapes = square_shapes,
                                 .fill = fill_triangle,
                                 .call = call_trtri,
                                 .call_fortran = fortran_trtri,
                                 .residual = trtri_residual},
                                {.name = "dlauum",
                                 .parameters = USES(P_UPLO),
                                 .use = {TRIANGLE_WRITTEN},
                                 .symmetric = true,
                                 .flops = third_flops,
                                 .shapes = square_shapes,
                                 .fill = fill_factor,
                                 .call = call_lauum,
                                 .call_fortran = fortran_on_triangle,
                                 .residual = lauum_residual},
                                {.name = "dpotri",
                                 .parameters = USES(P_UPLO),
                                 .use = {TRIANGLE_WRITTEN},
                                 .symmetric = true,
                                 .flops = potri_flops,
                                 .shapes = square_shapes,
                                 .fill = fill_factor,
                                 .call = call_potri,
                                 .call_fortran = fortran_on_triangle,
                                 .residual = potri_residual},
                                {0}};
