// B is the taus, except in least squares.
#include <cblas.h>
#include <lapacke.h>

#include "driver/rows/rows.h"

// ---- Operands ----

static operand_shapes factor_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){2, {{P_M, P_N}, {SHORTER_SIDE, ONE}}};
}

static operand_shapes form_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){2, {{P_M, P_N}, {P_K, ONE}}};
}

static parameter_id order_of_q(const test_case *c) {
    return letter_of(c, P_SIDE) == 'L' ? P_M : P_N;
}

static operand_shapes ormqr_shapes(const test_case *c) {
    return (operand_shapes){3, {{order_of_q(c), P_K}, {P_K, ONE}, {P_M, P_N}}};
}

static operand_shapes ormlq_shapes(const test_case *c) {
    return (operand_shapes){3, {{P_K, order_of_q(c)}, {P_K, ONE}, {P_M, P_N}}};
}

static operand_shapes gels_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){2, {{P_M, P_N}, {LONGER_SIDE, P_NRHS}}};
}

static void limit(test_case *c, parameter_id size, parameter_id by) {
    c->of[size].number = fmin(c->of[size].number, c->of[by].number);
}

static void limit_to_order(test_case *c) {
    limit(c, P_K, order_of_q(c));
}

static void limit_to_tall(test_case *c) {
    limit(c, P_N, P_M);
    limit(c, P_K, P_N);
}

static void limit_to_wide(test_case *c) {
    limit(c, P_M, P_N);
    limit(c, P_K, P_M);
}

static void fill_matrix(problem *p, generator *g) {
    fill_general(&p->x[A], g);
}

// By LAPACK. All of A but the reflectors is NaN.
static void fill_reflectors(problem *p, generator *g, bool lq) {
    const dense *a = &p->x[A];
    fill_general(&p->x[A], g);
    fill_uniform(&p->x[C], &g->random);
    if (p->k > 0)
        (lq ? LAPACKE_dgelqf : LAPACKE_dgeqrf)(LAPACK_COL_MAJOR, (int)(lq ? p->k : a->rows),
                                               (int)(lq ? a->cols : p->k), a->data, (int)a->ld,
                                               p->x[B].data);
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            if (lq ? i >= j || i >= p->k : j >= i || j >= p->k)
                *at(a, i, j) = (double)NAN;
}

static void fill_qr(problem *p, generator *g) {
    fill_reflectors(p, g, false);
}

static void fill_lq(problem *p, generator *g) {
    fill_reflectors(p, g, true);
}

static int64_t rows_of_op(const problem *p) {
    return p->trans == 'N' ? p->m : p->n;
}

static void fill_gels(problem *p, generator *g) {
    dense given = block_at(&p->x[B], 0, 0, rows_of_op(p), p->nrhs);
    fill_general(&p->x[A], g);
    fill_uniform(&given, &g->random);
}

static double factor_flops(const problem *p) {
    const double k = fmin((double)p->m, (double)p->n);
    return 2 * k * ((double)p->m * (double)p->n - k * k / 3);
}

static double form_flops(const problem *p) {
    const double k = (double)p->k;
    return 4 * k * ((double)p->m * (double)p->n - (double)(p->m + p->n) * k / 2 + k * k / 3);
}

static double apply_flops(const problem *p) {
    return 2 * (double)p->k *
           (2 * (double)p->m * (double)p->n -
            (double)p->k * (double)(p->side == 'L' ? p->n : p->m));
}

static double gels_flops(const problem *p) {
    const double k = fmin((double)p->m, (double)p->n);
    return factor_flops(p) + (4 * (double)p->m * (double)p->n - k * k) * (double)p->nrhs;
}

// ---- Calls ----

static int call_geqrf(lib_context *ctx, const problem *p) {
    return lib_dgeqrf(ctx, p->m, p->n, ARRAY(A), p->x[B].data);
}

static int call_gelqf(lib_context *ctx, const problem *p) {
    return lib_dgelqf(ctx, p->m, p->n, ARRAY(A), p->x[B].data);
}

static int call_orgqr(lib_context *ctx, const problem *p) {
    return lib_dorgqr(ctx, p->m, p->n, p->k, ARRAY(A), p->x[B].data);
}

static int call_orglq(lib_context *ctx, const problem *p) {
    return lib_dorglq(ctx, p->m, p->n, p->k, ARRAY(A), p->x[B].data);
}

static int call_ormqr(lib_context *ctx, const problem *p) {
    return lib_dormqr(ctx, p->side, p->trans, p->m, p->n, p->k, ARRAY(A), p->x[B].data, ARRAY(C));
}

static int call_ormlq(lib_context *ctx, const problem *p) {
    return lib_dormlq(ctx, p->side, p->trans, p->m, p->n, p->k, ARRAY(A), p->x[B].data, ARRAY(C));
}

static int call_gels(lib_context *ctx, const problem *p) {
    return lib_dgels(ctx, p->trans, p->m, p->n, p->nrhs, ARRAY(A), ARRAY(B));
}

static void working_factor(fortran_routine *f, const problem *p, double *work, int lwork) {
    ((void (*)(in, in, void *, in, void *, double *, in, int *))f)(
        INT(p->m), INT(p->n), FORTRAN_ARRAY(A), p->x[B].data, work, &lwork, INT(0));
}

static void working_form(fortran_routine *f, const problem *p, double *work, int lwork) {
    ((void (*)(in, in, in, void *, in, in, double *, in, int *))f)(
        INT(p->m), INT(p->n), INT(p->k), FORTRAN_ARRAY(A), p->x[B].data, work, &lwork, INT(0));
}

static void working_apply(fortran_routine *f, const problem *p, double *work, int lwork) {
    ((void (*)(in, in, in, in, in, in, in, in, void *, in, double *, in, int *, size_t, size_t))f)(
        &p->side, p->trans == 'N' ? "N" : "T", INT(p->m), INT(p->n), INT(p->k), FORTRAN_ARRAY(A),
        p->x[B].data, FORTRAN_ARRAY(C), work, &lwork, INT(0), 1, 1);
}

static void working_gels(fortran_routine *f, const problem *p, double *work, int lwork) {
    ((void (*)(in, in, in, in, void *, in, void *, in, double *, in, int *, size_t))f)(
        p->trans == 'N' ? "N" : "T", INT(p->m), INT(p->n), INT(p->nrhs), FORTRAN_ARRAY(A),
        FORTRAN_ARRAY(B), work, &lwork, INT(0), 1);
}

static void fortran_factor(fortran_routine *f, const problem *p) {
    call_with_work(working_factor, f, p);
}

static void fortran_form(fortran_routine *f, const problem *p) {
    call_with_work(working_form, f, p);
}

static void fortran_apply(fortran_routine *f, const problem *p) {
    call_with_work(working_apply, f, p);
}

static void fortran_gels(fortran_routine *f, const problem *p) {
    call_with_work(working_gels, f, p);
}

// ---- Residuals ----

// result - Q X, or result - X Q
static double product_residual(const dense *result, factor q, const dense *x, bool left,
                               double scale, bool sampled) {
    const term terms[] = {{.weight = -1, .first = general(result, 'N')},
                          {1, left ? q : general(x, 'N'), left ? general(x, 'N') : q}};
    return relative_sum(terms, COUNT(terms), (double)(left ? x->rows : x->cols) * scale, sampled);
}

// A reflector is orthogonal if tau is 0, or 2 / |v|^2.
static double orthogonality(const problem *p, bool lq) {
    const int64_t order = lq ? p->n : p->m;
    double worst = 0;
    for (int64_t j = 0; j < p->x[B].rows; j++) {
        const double tau = *at(&p->x[B], j, 0);
        const int stride = lq ? (int)p->x[A].ld : 1;
        const double *v = at(&p->x[A], j, j);
        const double squares =
            j + 1 < order ? cblas_ddot((int)(order - j - 1), v + stride, stride, v + stride, stride)
                          : 0;
        worst = larger(worst, fabs(tau * (tau * (1 + squares) - 2)));
    }
    return worst / fmax((double)order, 1) / 0x1p-53;
}

// The larger of |A - Q R| / (m |A| u) and the worst reflector's |H^T H - I| / (m u)
static double factor_residual(const problem *before, const problem *after, bool sampled, bool lq) {
    dense r = dense_triangle(&after->x[A], lq ? 'L' : 'U', before->m, before->n);
    const double residual =
        product_residual(&before->x[A], orthogonal(&after->x[A], &after->x[B], lq, 'N'), &r, !lq,
                         norm_of(general(&before->x[A], 'N')), sampled);
    dense_free(&r);
    return larger(residual, orthogonality(after, lq));
}

// |A - Q I| / (m u)
static double form_residual(const problem *before, const problem *after, bool sampled, bool lq) {
    dense ones = dense_identity(before->m, before->n);
    const double residual = product_residual(
        &after->x[A], orthogonal(&before->x[A], &before->x[B], lq, 'N'), &ones, !lq, 1, sampled);
    dense_free(&ones);
    return residual;
}

// |C - op(Q) C0| / (m |C0| u)
static double apply_residual(const problem *before, const problem *after, bool sampled, bool lq) {
    return product_residual(
        &after->x[C], orthogonal(&before->x[A], &before->x[B], lq, before->trans), &before->x[C],
        before->side == 'L', norm_of(general(&before->x[C], 'N')), sampled);
}

static double geqrf_residual(const problem *before, const problem *after, bool sampled) {
    return factor_residual(before, after, sampled, false);
}

static double gelqf_residual(const problem *before, const problem *after, bool sampled) {
    return factor_residual(before, after, sampled, true);
}

static double orgqr_residual(const problem *before, const problem *after, bool sampled) {
    return form_residual(before, after, sampled, false);
}

static double orglq_residual(const problem *before, const problem *after, bool sampled) {
    return form_residual(before, after, sampled, true);
}

static double ormqr_residual(const problem *before, const problem *after, bool sampled) {
    return apply_residual(before, after, sampled, false);
}

static double ormlq_residual(const problem *before, const problem *after, bool sampled) {
    return apply_residual(before, after, sampled, true);
}

// With R = op(A) X - B and s = max(m, n) (|A| |X| + |B|) u: |R| / s, or |op(A)^T R| / (|A| s) if
// op(A) is tall.
static double gels_residual(const problem *before, const problem *after, bool sampled) {
    const factor a = general(&before->x[A], before->trans);
    const factor transposed = general(&before->x[A], flipped(before->trans));
    const dense b = block_at(&before->x[B], 0, 0, rows_of_op(before), before->nrhs);
    const dense x = block_at(&after->x[B], 0, 0, before->m + before->n - b.rows, b.cols);
    const double scale = (double)before->x[B].rows * 0x1p-53 *
                         (norm_of(a) * norm_of(general(&x, 'N')) + norm_of(general(&b, 'N')));
    dense r = apply_factor(a, &x);
    (void)sampled;
    for (int64_t j = 0; j < r.cols; j++)
        cblas_daxpy((int)r.rows, -1, at(&b, 0, j), 1, at(&r, 0, j), 1);
    dense projected = b.rows > x.rows ? apply_factor(transposed, &r) : dense_clone(&r);
    const double size = norm_of(general(&projected, 'N'));
    dense_free(&r);
    dense_free(&projected);
    return size == 0 ? 0 : size / (b.rows > x.rows ? norm_of(transposed) : 1) / scale;
}

const routine qr_rows[] = {{.name = "dgeqrf",
                            .parameters = USES(P_M),
                            .use = {WRITTEN, WRITTEN},
                            .flops = factor_flops,
                            .shapes = factor_shapes,
                            .fill = fill_matrix,
                            .call = call_geqrf,
                            .call_fortran = fortran_factor,
                            .residual = geqrf_residual},
                           {.name = "dormqr",
                            .parameters = USES(P_SIDE) | USES(P_TRANS) | USES(P_M) | USES(P_K),
                            .use = {READ, READ, WRITTEN},
                            .limit_sizes = limit_to_order,
                            .flops = apply_flops,
                            .shapes = ormqr_shapes,
                            .fill = fill_qr,
                            .call = call_ormqr,
                            .call_fortran = fortran_apply,
                            .residual = ormqr_residual},
                           {.name = "dorgqr",
                            .parameters = USES(P_M) | USES(P_K),
                            .use = {WRITTEN, READ},
                            .limit_sizes = limit_to_tall,
                            .flops = form_flops,
                            .shapes = form_shapes,
                            .fill = fill_qr,
                            .call = call_orgqr,
                            .call_fortran = fortran_form,
                            .residual = orgqr_residual},
                           {.name = "dgelqf",
                            .parameters = USES(P_M),
                            .use = {WRITTEN, WRITTEN},
                            .flops = factor_flops,
                            .shapes = factor_shapes,
                            .fill = fill_matrix,
                            .call = call_gelqf,
                            .call_fortran = fortran_factor,
                            .residual = gelqf_residual},
                           {.name = "dormlq",
                            .parameters = USES(P_SIDE) | USES(P_TRANS) | USES(P_M) | USES(P_K),
                            .use = {READ, READ, WRITTEN},
                            .limit_sizes = limit_to_order,
                            .flops = apply_flops,
                            .shapes = ormlq_shapes,
                            .fill = fill_lq,
                            .call = call_ormlq,
                            .call_fortran = fortran_apply,
                            .residual = ormlq_residual},
                           {.name = "dorglq",
                            .parameters = USES(P_M) | USES(P_K),
                            .use = {WRITTEN, READ},
                            .limit_sizes = limit_to_wide,
                            .flops = form_flops,
                            .shapes = form_shapes,
                            .fill = fill_lq,
                            .call = call_orglq,
                            .call_fortran = fortran_form,
                            .residual = orglq_residual},
                           {.name = "dgels",
                            .parameters = USES(P_TRANS) | USES(P_M) | USES(P_NRHS),
                            .use = {WRITTEN, WRITTEN},
                            .flops = gels_flops,
                            .shapes = gels_shapes,
                            .fill = fill_gels,
                            .call = call_gels,
                            .call_fortran = fortran_gels,
                            .residual = gels_residual},
                           {0}};
