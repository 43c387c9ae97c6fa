// B is the taus, except in least squares.
#include "driver/rows/rows.h"

// ---- Operands ----

static parameter_id order_of_q(const test_case *c) {
    return letter_of(c, P_SIDE) == 'L' ? P_M : P_N;
}

// The reflectors are as long as Q.
static void reshape_by_side(const test_case *c, operand_shapes *shapes) {
    shapes->of[A][shapes->of[A][0] == P_K] = order_of_q(c);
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

static void working_factor(fortran_routine *f, const problem *p, void *work, int lwork) {
    ((void (*)(in, in, void *, in, void *, void *, in, int *))f)(
        INT(p->m), INT(p->n), FORTRAN_ARRAY(A), p->x[B].entries, work, &lwork, INT(0));
}

// By LAPACK. All of A but the reflectors is NaN.
static void fill_reflectors(problem *p, generator *g, bool lq) {
    const dense *a = &p->x[A];
    problem panel = *p;
    panel.m = lq ? p->k : a->rows;
    panel.n = lq ? a->cols : p->k;
    fill_matrix(p, g);
    call_with_work(working_factor, lapack(p, lq ? "gelqf" : "geqrf"), &panel);
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            if (lq ? i >= j || i >= p->k : j >= i || j >= p->k)
                put(a, i, j, POISON);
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
    return qr_flops(p) + (4 * (double)p->m * (double)p->n - k * k) * (double)p->nrhs;
}

// ---- Calls ----

static const char *trans_of(const problem *p) {
    return p->trans == 'N' ? "N" : p->precision & COMPLEX ? "C" : "T";
}

static void working_form(fortran_routine *f, const problem *p, void *work, int lwork) {
    ((void (*)(in, in, in, void *, in, in, void *, in, int *))f)(
        INT(p->m), INT(p->n), INT(p->k), FORTRAN_ARRAY(A), p->x[B].entries, work, &lwork, INT(0));
}

static void working_apply(fortran_routine *f, const problem *p, void *work, int lwork) {
    ((void (*)(in, in, in, in, in, in, in, in, void *, in, void *, in, int *, size_t, size_t))f)(
        &p->side, trans_of(p), INT(p->m), INT(p->n), INT(p->k), FORTRAN_ARRAY(A), p->x[B].entries,
        FORTRAN_ARRAY(C), work, &lwork, INT(0), 1, 1);
}

static void working_gels(fortran_routine *f, const problem *p, void *work, int lwork) {
    ((void (*)(in, in, in, in, void *, in, void *, in, void *, in, int *, size_t))f)(
        trans_of(p), INT(p->m), INT(p->n), INT(p->nrhs), FORTRAN_ARRAY(A), FORTRAN_ARRAY(B), work,
        &lwork, INT(0), 1);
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

// A reflector is unitary if |tau|^2 |v|^2 = 2 Re tau.
static double orthogonality(const problem *p, bool lq) {
    const int64_t order = lq ? p->n : p->m;
    double worst = 0;
    for (int64_t j = 0; j < p->x[B].rows; j++) {
        const number tau = get(&p->x[B], j, 0);
        double squares = 1;
        for (int64_t i = j + 1; i < order; i++) {
            const number x = lq ? get(&p->x[A], j, i) : get(&p->x[A], i, j);
            squares += creal(x * conj(x));
        }
        worst = larger_size(worst, fabs(creal(tau * conj(tau)) * squares - 2 * creal(tau)));
    }
    return worst / fmax((double)order, 1) / unit_roundoff(p->precision);
}

// The larger of |A - Q R| / (m |A| u) and the worst reflector's |H^H H - I| / (m u)
static double factor_residual(const problem *before, const problem *after, bool sampled, bool lq) {
    dense r = dense_triangle(&after->x[A], lq ? 'L' : 'U', before->m, before->n);
    const double residual =
        product_residual(&before->x[A], orthogonal(&after->x[A], &after->x[B], lq, 'N'), &r, !lq,
                         norm_of(general(&before->x[A], 'N')), sampled);
    dense_free(&r);
    return larger_size(residual, orthogonality(after, lq));
}

// |A - Q I| / (m u)
static double form_residual(const problem *before, const problem *after, bool sampled, bool lq) {
    dense ones = dense_identity(before->precision, before->m, before->n);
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

static double gels_residual(const problem *before, const problem *after, bool sampled) {
    (void)sampled;
    return least_squares_residual(general(&before->x[A], before->trans), &after->x[B],
                                  &before->x[B]);
}

const routine qr_rows[] = {{.stem = "geqrf",
                            .parameters = USES(P_M),
                            .use = {WRITTEN, WRITTEN},
                            .real_flops = qr_flops,
                            .shapes = {2, {{P_M, P_N}, {SHORTER_SIDE, ONE}}},
                            .fill = fill_matrix,
                            .call_fortran = fortran_factor,
                            .residual = geqrf_residual},
                           {.stem = "ormqr",
                            .complex_stem = "unmqr",
                            .transposes_by = 'C',
                            .parameters = USES(P_SIDE) | USES(P_TRANS) | USES(P_M) | USES(P_K),
                            .use = {READ, READ, WRITTEN},
                            .limit_sizes = limit_to_order,
                            .real_flops = apply_flops,
                            .shapes = {3, {{P_M, P_K}, {P_K, ONE}, {P_M, P_N}}},
                            .reshape = reshape_by_side,
                            .fill = fill_qr,
                            .call_fortran = fortran_apply,
                            .residual = ormqr_residual},
                           {.stem = "orgqr",
                            .complex_stem = "ungqr",
                            .parameters = USES(P_M) | USES(P_K),
                            .use = {WRITTEN, READ},
                            .limit_sizes = limit_to_tall,
                            .real_flops = form_flops,
                            .shapes = {2, {{P_M, P_N}, {P_K, ONE}}},
                            .fill = fill_qr,
                            .call_fortran = fortran_form,
                            .residual = orgqr_residual},
                           {.stem = "gelqf",
                            .parameters = USES(P_M),
                            .use = {WRITTEN, WRITTEN},
                            .real_flops = qr_flops,
                            .shapes = {2, {{P_M, P_N}, {SHORTER_SIDE, ONE}}},
                            .fill = fill_matrix,
                            .call_fortran = fortran_factor,
                            .residual = gelqf_residual},
                           {.stem = "ormlq",
                            .complex_stem = "unmlq",
                            .transposes_by = 'C',
                            .parameters = USES(P_SIDE) | USES(P_TRANS) | USES(P_M) | USES(P_K),
                            .use = {READ, READ, WRITTEN},
                            .limit_sizes = limit_to_order,
                            .real_flops = apply_flops,
                            .shapes = {3, {{P_K, P_M}, {P_K, ONE}, {P_M, P_N}}},
                            .reshape = reshape_by_side,
                            .fill = fill_lq,
                            .call_fortran = fortran_apply,
                            .residual = ormlq_residual},
                           {.stem = "orglq",
                            .complex_stem = "unglq",
                            .parameters = USES(P_M) | USES(P_K),
                            .use = {WRITTEN, READ},
                            .limit_sizes = limit_to_wide,
                            .real_flops = form_flops,
                            .shapes = {2, {{P_M, P_N}, {P_K, ONE}}},
                            .fill = fill_lq,
                            .call_fortran = fortran_form,
                            .residual = orglq_residual},
                           {.stem = "gels",
                            .transposes_by = 'C',
                            .parameters = USES(P_TRANS) | USES(P_M) | USES(P_NRHS),
                            .use = {WRITTEN, WRITTEN},
                            .real_flops = gels_flops,
                            .shapes = {2, {{P_M, P_N}, {LONGER_SIDE, P_NRHS}}},
                            .fill = fill_gels,
                            .call_fortran = fortran_gels,
                            .residual = gels_residual},
                           {0}};
