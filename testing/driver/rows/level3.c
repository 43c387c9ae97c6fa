#include "driver/rows/rows.h"

// ---- gemm ----

static void turn_unless(bool plain, parameter_id sides[2]) {
    const parameter_id rows = sides[0];
    sides[0] = sides[!plain];
    sides[1] = plain ? sides[1] : rows;
}

static void reshape_gemm(const test_case *c, operand_shapes *shapes) {
    turn_unless(letter_of(c, P_TRANSA) == 'N', shapes->of[A]);
    turn_unless(letter_of(c, P_TRANSB) == 'N', shapes->of[B]);
}

// With beta = 0, C stays NaN.
static void fill_gemm(problem *p, generator *g) {
    fill_general(&p->x[A], g);
    fill_general(&p->x[B], g);
    if (p->beta != 0)
        fill_uniform(&p->x[C], &g->random);
}

static double gemm_flops(const problem *p) {
    return 2 * (double)p->m * (double)p->n * (double)p->k;
}

static void fortran_gemm(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t))f)(
        &p->transa, &p->transb, INT(p->m), INT(p->n), INT(p->k), SCALAR(p->alpha), FORTRAN_ARRAY(A),
        FORTRAN_ARRAY(B), SCALAR(p->beta), FORTRAN_ARRAY(C), 1, 1);
}

// |C - alpha A B - beta C0| / ((|alpha| |A| |B| + |beta| |C0|) u)
static double gemm_residual(const problem *before, const problem *after, bool sampled) {
    const term terms[] = {{.weight = -1, .first = general(&after->x[C], 'N')},
                          {before->alpha, general(&before->x[A], before->transa),
                           general(&before->x[B], before->transb)},
                          {.weight = before->beta, .first = general(&before->x[C], 'N')}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

// ---- syrk ----

// Turns the factors, of which there is one or two.
static void reshape_syrk(const test_case *c, operand_shapes *shapes) {
    for (int x = 0; x < shapes->count - 1; x++)
        turn_unless(letter_of(c, P_TRANS) == 'N', shapes->of[x]);
}

// A Hermitian routine takes these as reals.
static number real_if_hermitian(const problem *p, number x) {
    return p->hermitian ? creal(x) : x;
}

static void fill_syrk(problem *p, generator *g) {
    p->alpha = real_if_hermitian(p, p->alpha);
    p->beta = real_if_hermitian(p, p->beta);
    fill_general(&p->x[A], g);
    if (p->beta != 0)
        fill_uniform(&p->x[B], &g->random);
    poison_other_triangle(&p->x[B], p->uplo);
}

// The op of the second factor.
static char mirrored(const problem *p) {
    return (char)(p->trans != 'N' ? 'N' : p->hermitian ? 'C' : 'T');
}

// The diagonal of a Hermitian result must have been made real, unless nothing was to be done.
static factor result_of(const problem *after, int x) {
    const bool is_untouched = after->beta == 1 && (after->alpha == 0 || after->k == 0);
    factor c = symmetric(&after->x[x], after->uplo, after->hermitian);
    c.diag = is_untouched ? 'N' : 'S';
    return c;
}

static double syrk_flops(const problem *p) {
    return (double)p->n * (double)p->n * (double)p->k;
}

static void fortran_syrk(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, in, in, in, void *, in, size_t, size_t))f)(
        &p->uplo, &p->trans, INT(p->n), INT(p->k), SCALAR(p->alpha), FORTRAN_ARRAY(A),
        SCALAR(p->beta), FORTRAN_ARRAY(B), 1, 1);
}

static double syrk_residual(const problem *before, const problem *after, bool sampled) {
    const dense *a = &before->x[A];
    const term terms[] = {{.weight = -1, .first = result_of(after, B)},
                          {before->alpha, general(a, before->trans), general(a, mirrored(before))},
                          {.weight = before->beta,
                           .first = symmetric(&before->x[B], before->uplo, before->hermitian)}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

// ---- syr2k ----

static void fill_syr2k(problem *p, generator *g) {
    p->beta = real_if_hermitian(p, p->beta);
    fill_gemm(p, g);
    poison_other_triangle(&p->x[C], p->uplo);
}

static double syr2k_flops(const problem *p) {
    return 2 * syrk_flops(p);
}

// It and symm take two flags and two sizes, and then the same.
static void fortran_three(fortran_routine *f, const problem *p, char first, char second,
                          int64_t rows, int64_t cols) {
    ((void (*)(in, in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t))f)(
        &first, &second, INT(rows), INT(cols), SCALAR(p->alpha), FORTRAN_ARRAY(A), FORTRAN_ARRAY(B),
        SCALAR(p->beta), FORTRAN_ARRAY(C), 1, 1);
}

static void fortran_syr2k(fortran_routine *f, const problem *p) {
    fortran_three(f, p, p->uplo, p->trans, p->n, p->k);
}

static double syr2k_residual(const problem *before, const problem *after, bool sampled) {
    const char trans = before->trans;
    const term terms[] = {
        {.weight = -1, .first = result_of(after, C)},
        {before->alpha, general(&before->x[A], trans), general(&before->x[B], mirrored(before))},
        {before->hermitian ? conj(before->alpha) : before->alpha, general(&before->x[B], trans),
         general(&before->x[A], mirrored(before))},
        {.weight = before->beta,
         .first = symmetric(&before->x[C], before->uplo, before->hermitian)}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

// ---- symm ----

static void reshape_by_side(const test_case *c, operand_shapes *shapes) {
    shapes->of[A][0] = shapes->of[A][1] = letter_of(c, P_SIDE) == 'L' ? P_M : P_N;
}

static void fill_symm(problem *p, generator *g) {
    fill_gemm(p, g);
    poison_other_triangle(&p->x[A], p->uplo);
}

static double symm_flops(const problem *p) {
    return 2 * (double)p->m * (double)p->n * (double)p->x[A].rows;
}

static void fortran_symm(fortran_routine *f, const problem *p) {
    fortran_three(f, p, p->side, p->uplo, p->m, p->n);
}

static double symm_residual(const problem *before, const problem *after, bool sampled) {
    const factor a = symmetric(&before->x[A], before->uplo, before->hermitian);
    const factor b = general(&before->x[B], 'N');
    const term terms[] = {{.weight = -1, .first = general(&after->x[C], 'N')},
                          {before->alpha, before->side == 'L' ? a : b, before->side == 'L' ? b : a},
                          {.weight = before->beta, .first = general(&before->x[C], 'N')}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

// ---- trsm and trmm ----

static double trsm_flops(const problem *p) {
    return (double)p->m * (double)p->n * (double)p->x[A].rows;
}

static void fortran_trsm(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t, size_t, size_t))f)(
        &p->side, &p->uplo, &p->transa, &p->diag, INT(p->m), INT(p->n), SCALAR(p->alpha),
        FORTRAN_ARRAY(A), FORTRAN_ARRAY(B), 1, 1, 1, 1);
}

// |op(A) X - alpha B| / (|A| |X| u)
static double trsm_residual(const problem *before, const problem *after, bool sampled) {
    const factor t = triangular(&before->x[A], before->uplo, before->transa, before->diag);
    const factor x = general(&after->x[B], 'N');
    const term terms[] = {{.weight = -before->alpha, .first = general(&before->x[B], 'N')},
                          {1, before->side == 'L' ? t : x, before->side == 'L' ? x : t}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

// |B - alpha op(A) B0| / (|alpha| |A| |B0| u)
static double trmm_residual(const problem *before, const problem *after, bool sampled) {
    const factor t = triangular(&before->x[A], before->uplo, before->transa, before->diag);
    const factor b = general(&before->x[B], 'N');
    const term terms[] = {
        {.weight = -1, .first = general(&after->x[B], 'N')},
        {before->alpha, before->side == 'L' ? t : b, before->side == 'L' ? b : t}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

// What each symmetric routine shares with its Hermitian twin.
#define SYRK_ROW                                                                                   \
    .parameters = USES(P_UPLO) | USES(P_TRANS) | USES(P_K) | USES(P_ALPHA) | USES(P_BETA),         \
    .use = {READ, TRIANGLE_WRITTEN}, .real_flops = syrk_flops,                                     \
    .shapes = {2, {{P_N, P_K}, {P_N, P_N}}}, .reshape = reshape_syrk, .fill = fill_syrk,           \
    .call_fortran = fortran_syrk, .residual = syrk_residual
#define SYR2K_ROW                                                                                  \
    .parameters = USES(P_UPLO) | USES(P_TRANS) | USES(P_K) | USES(P_ALPHA) | USES(P_BETA),         \
    .use = {READ, READ, TRIANGLE_WRITTEN}, .real_flops = syr2k_flops,                              \
    .shapes = {3, {{P_N, P_K}, {P_N, P_K}, {P_N, P_N}}}, .reshape = reshape_syrk,                  \
    .fill = fill_syr2k, .call_fortran = fortran_syr2k, .residual = syr2k_residual
#define SYMM_ROW                                                                                   \
    .parameters = USES(P_SIDE) | USES(P_UPLO) | USES(P_M) | USES(P_ALPHA) | USES(P_BETA),          \
    .use = {READ, READ, WRITTEN}, .real_flops = symm_flops,                                        \
    .shapes = {3, {{P_M, P_M}, {P_M, P_N}, {P_M, P_N}}}, .reshape = reshape_by_side,               \
    .fill = fill_symm, .call_fortran = fortran_symm, .residual = symm_residual

const routine level3_rows[] = {
    {.stem = "gemm",
     .parameters =
         USES(P_TRANSA) | USES(P_TRANSB) | USES(P_M) | USES(P_K) | USES(P_ALPHA) | USES(P_BETA),
     .use = {READ, READ, WRITTEN},
     .real_flops = gemm_flops,
     .shapes = {3, {{P_M, P_K}, {P_K, P_N}, {P_M, P_N}}},
     .reshape = reshape_gemm,
     .fill = fill_gemm,
     .call_fortran = fortran_gemm,
     .residual = gemm_residual},
    {.stem = "syrk", .transposes_by = 'T', SYRK_ROW},
    {.stem = "herk", .hermitian = true, .transposes_by = 'C', SYRK_ROW},
    {.stem = "syr2k", .transposes_by = 'T', SYR2K_ROW},
    {.stem = "her2k", .hermitian = true, .transposes_by = 'C', SYR2K_ROW},
    {.stem = "symm", SYMM_ROW},
    {.stem = "hemm", .hermitian = true, SYMM_ROW},
    {.stem = "trsm",
     .parameters =
         USES(P_SIDE) | USES(P_UPLO) | USES(P_TRANSA) | USES(P_DIAG) | USES(P_M) | USES(P_ALPHA),
     .use = {READ, WRITTEN},
     .symmetric = true,
     .real_flops = trsm_flops,
     .shapes = {2, {{P_M, P_M}, {P_M, P_N}}},
     .reshape = reshape_by_side,
     .fill = fill_triangle,
     .call_fortran = fortran_trsm,
     .residual = trsm_residual},
    {.stem = "trmm",
     .parameters =
         USES(P_SIDE) | USES(P_UPLO) | USES(P_TRANSA) | USES(P_DIAG) | USES(P_M) | USES(P_ALPHA),
     .use = {READ, WRITTEN},
     .symmetric = true,
     .real_flops = trsm_flops,
     .shapes = {2, {{P_M, P_M}, {P_M, P_N}}},
     .reshape = reshape_by_side,
     .fill = fill_triangle,
     .call_fortran = fortran_trsm,
     .residual = trmm_residual},
    {0}};
