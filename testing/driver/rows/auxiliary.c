// A norm or a condition number goes to B, which has one entry. The norm that an estimate is given
// is alpha. Rates count an entry of A as a flop.
#include "driver/rows/rows.h"

// ---- Operands ----

static void fill_trapezoid(problem *p, generator *g) {
    fill_general(&p->x[A], g);
    poison_other_triangle(&p->x[A], p->uplo);
}

static void fill_pocon(problem *p, generator *g) {
    fill_factor(p, g);
    p->alpha = norm_of(hermitian(&p->factored, p->uplo));
}

static void fill_gecon(problem *p, generator *g) {
    fill_general(&p->x[A], g);
    p->alpha = norm_of(general(&p->x[A], p->norm == 'I' ? 'T' : 'N'));
    ((void (*)(in, in, void *, in, int *, int *))lapack(p, "getrf"))(
        INT(p->n), INT(p->n), FORTRAN_ARRAY(A), scratch_of((size_t)p->n * sizeof(int)), INT(0));
}

static double entries(const problem *p) {
    return (double)p->x[A].rows * (double)p->x[A].cols;
}

// ---- Calls ----

// None of these routines can be asked, and none needs more.
static number *work_for(const problem *p) {
    return scratch_of((size_t)(5 * (p->x[A].rows + p->n)) * sizeof(number));
}

// A norm comes back in the routine's own precision.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CALL_NORM(types, arguments)                                                                \
    put(&p->x[B], 0, 0,                                                                            \
        p->precision &SINGLE ? (double)((float(*) types)f)arguments                                \
                             : ((double(*) types)f)arguments)
// NOLINTEND(bugprone-macro-parentheses)

static void fortran_lange(fortran_routine *f, const problem *p) {
    CALL_NORM((in, in, in, in, in, void *, size_t),
              (&p->norm, INT(p->m), INT(p->n), FORTRAN_ARRAY(A), work_for(p), 1));
}

static void fortran_lansy(fortran_routine *f, const problem *p) {
    CALL_NORM((in, in, in, in, in, void *, size_t, size_t),
              (&p->norm, &p->uplo, INT(p->n), FORTRAN_ARRAY(A), work_for(p), 1, 1));
}

static void fortran_lantr(fortran_routine *f, const problem *p) {
    CALL_NORM((in, in, in, in, in, in, in, void *, size_t, size_t, size_t),
              (&p->norm, &p->uplo, &p->diag, INT(p->m), INT(p->n), FORTRAN_ARRAY(A), work_for(p), 1,
               1, 1));
}

static void fortran_lacpy(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, void *, in, size_t))f)(&p->uplo, INT(p->m), INT(p->n),
                                                          FORTRAN_ARRAY(A), FORTRAN_ARRAY(B), 1);
}

static void fortran_laset(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, void *, in, size_t))f)(
        &p->uplo, INT(p->m), INT(p->n), SCALAR(p->alpha), SCALAR(p->beta), FORTRAN_ARRAY(A), 1);
}

static void fortran_estimate(fortran_routine *f, const problem *p, char flag) {
    number *work = work_for(p);
    ((void (*)(in, in, in, in, in, void *, void *, void *, int *, size_t))f)(
        &flag, INT(p->n), FORTRAN_ARRAY(A), SCALAR(p->alpha), p->x[B].entries, work,
        work + 4 * p->n, INT(0), 1);
}

static void fortran_pocon(fortran_routine *f, const problem *p) {
    fortran_estimate(f, p, p->uplo);
}

static void fortran_gecon(fortran_routine *f, const problem *p) {
    fortran_estimate(f, p, p->norm);
}

// ---- Residuals, against LAPACK ----

// What that routine of LAPACK writes to an operand.
static dense by_lapack(const problem *before, int written, const char *stem) {
    problem p = *before;
    p.x[written] = dense_clone(&before->x[written]);
    serial_routine(p.precision, stem)->call_fortran(lapack(&p, stem), &p);
    return p.x[written];
}

static double value_by_lapack(const problem *before, const char *stem) {
    dense result = by_lapack(before, B, stem);
    const double found = creal(get(&result, 0, 0));
    dense_free(&result);
    return found;
}

// The relative difference, over (m + n) u
static double norm_residual(const problem *before, const problem *after, bool sampled) {
    const double expected = value_by_lapack(before, before->stem);
    const double error = cabs(get(&after->x[B], 0, 0) - expected);
    (void)sampled;
    return error == 0 ? 0
                      : error / expected / (double)(after->x[A].rows + after->n) /
                            unit_roundoff(after->precision);
}

// The quotient of the two estimates, either way round
static double estimate_residual(const problem *before, const problem *after, bool sampled) {
    const double expected = value_by_lapack(before, before->stem);
    const double found = creal(get(&after->x[B], 0, 0));
    (void)sampled;
    return found == expected ? 1
           : found > 0       ? larger_size(found / expected, expected / found)
                             : (double)INFINITY;
}

// 0 if the trapezoids are equal
static double copy_residual(const problem *before, const problem *after, bool sampled) {
    const int x = before->x[B].entries ? B : A;
    dense expected = by_lapack(before, x, before->stem);
    bool equal = true;
    (void)sampled;
    for (int64_t j = 0; j < after->n; j++)
        for (int64_t i = 0; i < after->m; i++)
            equal = equal && (!in_triangle(after->uplo, i, j) ||
                              get(&after->x[x], i, j) == get(&expected, i, j));
    dense_free(&expected);
    return equal ? 0 : (double)INFINITY;
}

#define LANSY_ROW                                                                                  \
    .parameters = USES(P_NORM) | USES(P_UPLO), .use = {READ, WRITTEN}, .kind = {[B] = REALS},      \
    .real_flops = entries, .shapes = {2, {{P_N, P_N}, {ONE, ONE}}}, .fill = fill_trapezoid,        \
    .call_fortran = fortran_lansy, .residual = norm_residual

const routine auxiliary_rows[] = {
    {.stem = "lange",
     .parameters = USES(P_NORM) | USES(P_M),
     .use = {READ, WRITTEN},
     .kind = {[B] = REALS},
     .real_flops = entries,
     .shapes = {2, {{P_M, P_N}, {ONE, ONE}}},
     .fill = fill_matrix,
     .call_fortran = fortran_lange,
     .residual = norm_residual},
    {.stem = "lansy", LANSY_ROW},
    {.stem = "lanhe", .hermitian = true, LANSY_ROW},
    {.stem = "lantr",
     .parameters = USES(P_NORM) | USES(P_UPLO) | USES(P_DIAG) | USES(P_M),
     .use = {READ, WRITTEN},
     .kind = {[B] = REALS},
     .real_flops = entries,
     .shapes = {2, {{P_M, P_N}, {ONE, ONE}}},
     .fill = fill_trapezoid,
     .call_fortran = fortran_lantr,
     .residual = norm_residual},
    {.stem = "lacpy",
     .parameters = USES(P_UPLO) | USES(P_M),
     .use = {READ, TRIANGLE_WRITTEN},
     .real_flops = entries,
     .shapes = {2, {{P_M, P_N}, {P_M, P_N}}},
     .fill = fill_matrix,
     .call_fortran = fortran_lacpy,
     .residual = copy_residual},
    {.stem = "laset",
     .parameters = USES(P_UPLO) | USES(P_M) | USES(P_ALPHA) | USES(P_BETA),
     .use = {TRIANGLE_WRITTEN},
     .real_flops = entries,
     .shapes = {1, {{P_M, P_N}}},
     .fill = fill_matrix,
     .call_fortran = fortran_laset,
     .residual = copy_residual},
    {.stem = "pocon",
     .parameters = USES(P_UPLO),
     .use = {READ, WRITTEN},
     .kind = {[B] = REALS},
     .symmetric = true,
     .real_flops = entries,
     .shapes = {2, {{P_N, P_N}, {ONE, ONE}}},
     .fill = fill_pocon,
     .call_fortran = fortran_pocon,
     .residual = estimate_residual},
    {.stem = "gecon",
     .parameters = USES(P_NORM),
     .use = {READ, WRITTEN},
     .kind = {[B] = REALS},
     .real_flops = entries,
     .shapes = {2, {{P_N, P_N}, {ONE, ONE}}},
     .fill = fill_gecon,
     .call_fortran = fortran_gecon,
     .residual = estimate_residual},
    {0}};
