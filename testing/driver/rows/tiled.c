// Tile QR, and LU with incremental pivoting. No other library has their layout, so the factors are
// judged by what they do. C is the right-hand sides; B is not used.
#include "driver/rows/rows.h"

static void call_row(const problem *p, const char *stem, lib_context *ctx) {
    const int info = serial_routine(p->precision, stem)->call(ctx, p);
    if (info != 0)
        die("%s, which the check needs, returns %d: %s", stem, info, lib_strerror(info));
}

static void fill_factors(problem *p, generator *g, const char *stem) {
    lib_context *ctx = NULL;
    fill_matrix(p, g);
    p->factored = dense_clone(&p->x[A]);
    p->handle = allocate(1, sizeof(lib_tile_factors *));
    if (lib_context_create(&ctx) == 0)
        lib_context_set_tile_size(ctx, size_of(g->parameters, P_NB));
    call_row(p, stem, ctx);
    lib_context_destroy(ctx);
}

static void fill_qr(problem *p, generator *g) {
    fill_factors(p, g, "geqrf_tiled");
}

static void fill_lu(problem *p, generator *g) {
    fill_factors(p, g, "getrf_incpiv");
}

static void limit_to_tall(test_case *c) {
    c->of[P_N].number = fmin(c->of[P_N].number, c->of[P_M].number);
}

static double apply_flops(const problem *p) {
    const double k = fmin((double)p->m, (double)p->n);
    return 2 * k * (2 * (double)p->m - k) * (double)p->nrhs;
}

static double least_squares_flops(const problem *p) {
    return apply_flops(p) + solve_flops(p) / 2;
}

// |op(Q) X - Y| / (m |Y| u), where X is used up.
static double residual_with_q(problem p, char trans, dense x, const dense *y, bool sampled) {
    p.x[C] = x;
    p.nrhs = x.cols;
    p.trans = trans;
    call_row(&p, "ormqr_tiled", NULL);
    const term terms[] = {{.weight = -1, .first = general(y, 'N')},
                          {.weight = 1, .first = general(&x, 'N')}};
    const double residual =
        relative_sum(terms, COUNT(terms), (double)p.m * norm_of(terms[0].first), sampled);
    dense_free(&x);
    return residual;
}

// |Y^H Y - X^H X| / (m |X^H| |X| u), which does not rest on the library's Q.
static double gram_residual(const dense *given, const dense *result, bool sampled) {
    const double size = norm_of(general(given, 'N'));
    dense x = dense_converted(given, in_double(given->precision));
    dense y = dense_converted(result, x.precision);
    for (int64_t i = 0; i < x.ld * x.cols && size > 0; i++) {
        put(&x, i, 0, get(&x, i, 0) * ldexp(1, -ilogb(size)));
        put(&y, i, 0, get(&y, i, 0) * ldexp(1, -ilogb(size)));
    }
    dense zeros = dense_zeros(given->precision, x.cols, x.cols);
    const term terms[] = {{.weight = 1, .first = general(&zeros, 'N')},
                          {-1, general(&x, 'C'), general(&x, 'N')},
                          {1, general(&y, 'C'), general(&y, 'N')}};
    const double residual = relative_sum(terms, COUNT(terms), 0, sampled) / fmax((double)x.rows, 1);
    dense_free(&x);
    dense_free(&y);
    dense_free(&zeros);
    return residual;
}

static double geqrf_residual(const problem *before, const problem *after, bool sampled) {
    const dense r = dense_triangle(&after->x[A], 'U', after->m, after->n);
    const double gram = gram_residual(&before->x[A], &r, sampled);
    return larger_size(gram, residual_with_q(*after, 'N', r, &before->x[A], sampled));
}

static double ormqr_residual(const problem *before, const problem *after, bool sampled) {
    return larger_size(gram_residual(&before->x[C], &after->x[C], sampled),
                       residual_with_q(*after, flipped(after->trans), dense_clone(&after->x[C]),
                                       &before->x[C], sampled));
}

static double geqrs_residual(const problem *before, const problem *after, bool sampled) {
    (void)sampled;
    return least_squares_residual(general(&before->factored, 'N'), &after->x[C], &before->x[C]);
}

// |A X - B| / (n |A| |X| u). The n allows for the growth of this pivoting.
static double getrs_residual(const problem *before, const problem *after, bool sampled) {
    return solution_residual(general(&before->factored, 'N'), &after->x[C], &before->x[C],
                             sampled) /
           fmax((double)before->n, 1);
}

// That of a solve.
static double getrf_residual(const problem *before, const problem *after, bool sampled) {
    problem given = {.n = before->n, .factored = before->x[A]};
    problem solved = *after;
    uint64_t random = 0;
    given.x[C] = dense_new(before->precision, before->n, solved.nrhs = 2, 0);
    fill_uniform(&given.x[C], &random);
    solved.x[C] = dense_clone(&given.x[C]);
    call_row(&solved, "getrs_incpiv", NULL);
    const double residual = getrs_residual(&given, &solved, sampled);
    dense_free(&given.x[C]);
    dense_free(&solved.x[C]);
    return residual;
}

const routine tiled_rows[] = {{.stem = "geqrf_tiled",
                               .parameters = USES(P_M),
                               .use = {WRITTEN},
                               .makes_handle = true,
                               .real_flops = qr_flops,
                               .shapes = {1, {{P_M, P_N}}},
                               .fill = fill_matrix,
                               .residual = geqrf_residual},
                              {.stem = "ormqr_tiled",
                               .complex_stem = "unmqr_tiled",
                               .transposes_by = 'C',
                               .parameters = USES(P_TRANS) | USES(P_M) | USES(P_NRHS),
                               .use = {READ, READ, WRITTEN},
                               .real_flops = apply_flops,
                               .shapes = {3, {{P_M, P_N}, {ONE, ONE}, {P_M, P_NRHS}}},
                               .fill = fill_qr,
                               .residual = ormqr_residual},
                              {.stem = "geqrs_tiled",
                               .parameters = USES(P_M) | USES(P_NRHS),
                               .use = {READ, READ, WRITTEN},
                               .limit_sizes = limit_to_tall,
                               .real_flops = least_squares_flops,
                               .shapes = {3, {{P_M, P_N}, {ONE, ONE}, {P_M, P_NRHS}}},
                               .fill = fill_qr,
                               .residual = geqrs_residual},
                              {.stem = "getrf_incpiv",
                               .use = {WRITTEN},
                               .makes_handle = true,
                               .real_flops = lu_flops,
                               .shapes = {1, {{P_N, P_N}}},
                               .fill = fill_matrix,
                               .residual = getrf_residual},
                              {.stem = "getrs_incpiv",
                               .parameters = USES(P_NRHS),
                               .use = {READ, READ, WRITTEN},
                               .real_flops = solve_flops,
                               .shapes = {3, {{P_N, P_N}, {ONE, ONE}, {P_N, P_NRHS}}},
                               .fill = fill_lu,
                               .residual = getrs_residual},
                              {0}};
