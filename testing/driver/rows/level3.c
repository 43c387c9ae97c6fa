#include "driver/rows/rows.h"

// ---- gemm ----

static operand_shapes gemm_shapes(const test_case *c) {
    bool a_plain = letter_of(c, P_TRANSA) == 'N';
    bool b_plain = letter_of(c, P_TRANSB) == 'N';
    return (operand_shapes){3,
                            {{a_plain ? P_M : P_K, a_plain ? P_K : P_M},
                             {b_plain ? P_K : P_N, b_plain ? P_N : P_K},
                             {P_M, P_N}}};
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

static int call_gemm(lib_context *ctx, const problem *p) {
    return lib_dgemm(ctx, p->transa, p->transb, p->m, p->n, p->k, p->alpha, ARRAY(A), ARRAY(B),
                     p->beta, ARRAY(C));
}

static void fortran_gemm(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t))f)(
        &p->transa, &p->transb, INT(p->m), INT(p->n), INT(p->k), &p->alpha, FORTRAN_ARRAY(A),
        FORTRAN_ARRAY(B), &p->beta, FORTRAN_ARRAY(C), 1, 1);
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

static operand_shapes syrk_shapes(const test_case *c) {
    bool plain = letter_of(c, P_TRANS) == 'N';
    return (operand_shapes){2, {{plain ? P_N : P_K, plain ? P_K : P_N}, {P_N, P_N}}};
}

static void fill_syrk(problem *p, generator *g) {
    fill_general(&p->x[A], g);
    if (p->beta != 0)
        fill_uniform(&p->x[B], &g->random);
    poison_other_triangle(&p->x[B], p->uplo);
}

static double syrk_flops(const problem *p) {
    return (double)p->n * (double)p->n * (double)p->k;
}

static int call_syrk(lib_context *ctx, const problem *p) {
    return lib_dsyrk(ctx, p->uplo, p->trans, p->n, p->k, p->alpha, ARRAY(A), p->beta, ARRAY(B));
}

static void fortran_syrk(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, in, in, in, void *, in, size_t, size_t))f)(
        &p->uplo, &p->trans, INT(p->n), INT(p->k), &p->alpha, FORTRAN_ARRAY(A), &p->beta,
        FORTRAN_ARRAY(B), 1, 1);
}

static double syrk_residual(const problem *before, const problem *after, bool sampled) {
    const dense *a = &before->x[A];
    const term terms[] = {
        {.weight = -1, .first = symmetric(&after->x[B], before->uplo)},
        {before->alpha, general(a, before->trans), general(a, flipped(before->trans))},
        {.weight = before->beta, .first = symmetric(&before->x[B], before->uplo)}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

// ---- syr2k ----

static operand_shapes syr2k_shapes(const test_case *c) {
    const operand_shapes one = syrk_shapes(c);
    return (operand_shapes){
        3, {{one.of[A][0], one.of[A][1]}, {one.of[A][0], one.of[A][1]}, {P_N, P_N}}};
}

static void fill_syr2k(problem *p, generator *g) {
    fill_gemm(p, g);
    poison_other_triangle(&p->x[C], p->uplo);
}

static double syr2k_flops(const problem *p) {
    return 2 * syrk_flops(p);
}

static int call_syr2k(lib_context *ctx, const problem *p) {
    return lib_dsyr2k(ctx, p->uplo, p->trans, p->n, p->k, p->alpha, ARRAY(A), ARRAY(B), p->beta,
                      ARRAY(C));
}

// It and symm take two flags and two sizes, and then the same.
static void fortran_three(fortran_routine *f, const problem *p, char first, char second,
                          int64_t rows, int64_t cols) {
    ((void (*)(in, in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t))f)(
        &first, &second, INT(rows), INT(cols), &p->alpha, FORTRAN_ARRAY(A), FORTRAN_ARRAY(B),
        &p->beta, FORTRAN_ARRAY(C), 1, 1);
}

static void fortran_syr2k(fortran_routine *f, const problem *p) {
    fortran_three(f, p, p->uplo, p->trans, p->n, p->k);
}

static double syr2k_residual(const problem *before, const problem *after, bool sampled) {
    const char trans = before->trans;
    const term terms[] = {
        {.weight = -1, .first = symmetric(&after->x[C], before->uplo)},
        {before->alpha, general(&before->x[A], trans), general(&before->x[B], flipped(trans))},
        {before->alpha, general(&before->x[B], trans), general(&before->x[A], flipped(trans))},
        {.weight = before->beta, .first = symmetric(&before->x[C], before->uplo)}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

// ---- symm ----

static operand_shapes symm_shapes(const test_case *c) {
    const parameter_id order = letter_of(c, P_SIDE) == 'L' ? P_M : P_N;
    return (operand_shapes){3, {{order, order}, {P_M, P_N}, {P_M, P_N}}};
}

static void fill_symm(problem *p, generator *g) {
    fill_gemm(p, g);
    poison_other_triangle(&p->x[A], p->uplo);
}

static double symm_flops(const problem *p) {
    return 2 * (double)p->m * (double)p->n * (double)p->x[A].rows;
}

static int call_symm(lib_context *ctx, const problem *p) {
    return lib_dsymm(ctx, p->side, p->uplo, p->m, p->n, p->alpha, ARRAY(A), ARRAY(B), p->beta,
                     ARRAY(C));
}

static void fortran_symm(fortran_routine *f, const problem *p) {
    fortran_three(f, p, p->side, p->uplo, p->m, p->n);
}

static double symm_residual(const problem *before, const problem *after, bool sampled) {
    const factor a = symmetric(&before->x[A], before->uplo);
    const factor b = general(&before->x[B], 'N');
    const term terms[] = {{.weight = -1, .first = general(&after->x[C], 'N')},
                          {before->alpha, before->side == 'L' ? a : b, before->side == 'L' ? b : a},
                          {.weight = before->beta, .first = general(&before->x[C], 'N')}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

// ---- trsm and trmm ----

static operand_shapes trsm_shapes(const test_case *c) {
    parameter_id order = letter_of(c, P_SIDE) == 'L' ? P_M : P_N;
    return (operand_shapes){2, {{order, order}, {P_M, P_N}}};
}

static double trsm_flops(const problem *p) {
    return (double)p->m * (double)p->n * (double)p->x[A].rows;
}

static int call_trsm(lib_context *ctx, const problem *p) {
    return lib_dtrsm(ctx, p->side, p->uplo, p->transa, p->diag, p->m, p->n, p->alpha, ARRAY(A),
                     ARRAY(B));
}

static int call_trmm(lib_context *ctx, const problem *p) {
    return lib_dtrmm(ctx, p->side, p->uplo, p->transa, p->diag, p->m, p->n, p->alpha, ARRAY(A),
                     ARRAY(B));
}

static void fortran_trsm(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t, size_t, size_t))f)(
        &p->side, &p->uplo, &p->transa, &p->diag, INT(p->m), INT(p->n), &p->alpha, FORTRAN_ARRAY(A),
        FORTRAN_ARRAY(B), 1, 1, 1, 1);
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

const routine level3_rows[] = {
    {.name = "dgemm",
     .parameters =
         USES(P_TRANSA) | USES(P_TRANSB) | USES(P_M) | USES(P_K) | USES(P_ALPHA) | USES(P_BETA),
     .use = {READ, READ, WRITTEN},
     .flops = gemm_flops,
     .shapes = gemm_shapes,
     .fill = fill_gemm,
     .call = call_gemm,
     .call_fortran = fortran_gemm,
     .residual = gemm_residual},
    {.name = "dsyrk",
     .parameters = USES(P_UPLO) | USES(P_TRANS) | USES(P_K) | USES(P_ALPHA) | USES(P_BETA),
     .use = {READ, TRIANGLE_WRITTEN},
     .flops = syrk_flops,
     .shapes = syrk_shapes,
     .fill = fill_syrk,
     .call = call_syrk,
     .call_fortran = fortran_syrk,
     .residual = syrk_residual},
    {.name = "dsyr2k",
     .parameters = USES(P_UPLO) | USES(P_TRANS) | USES(P_K) | USES(P_ALPHA) | USES(P_BETA),
     .use = {READ, READ, TRIANGLE_WRITTEN},
     .flops = syr2k_flops,
     .shapes = syr2k_shapes,
     .fill = fill_syr2k,
     .call = call_syr2k,
     .call_fortran = fortran_syr2k,
     .residual = syr2k_residual},
    {.name = "dsymm",
     .parameters = USES(P_SIDE) | USES(P_UPLO) | USES(P_M) | USES(P_ALPHA) | USES(P_BETA),
     .use = {READ, READ, WRITTEN},
     .flops = symm_flops,
     .shapes = symm_shapes,
     .fill = fill_symm,
     .call = call_symm,
     .call_fortran = fortran_symm,
     .residual = symm_residual},
    {.name = "dtrsm",
     .parameters =
         USES(P_SIDE) | USES(P_UPLO) | USES(P_TRANSA) | USES(P_DIAG) | USES(P_M) | USES(P_ALPHA),
     .use = {READ, WRITTEN},
     .symmetric = true,
     .flops = trsm_flops,
     .shapes = trsm_shapes,
     .fill = fill_triangle,
     .call = call_trsm,
     .call_fortran = fortran_trsm,
     .residual = trsm_residual},
    {.name = "dtrmm",
     .parameters =
         USES(P_SIDE) | USES(P_UPLO) | USES(P_TRANSA) | USES(P_DIAG) | USES(P_M) | USES(P_ALPHA),
     .use = {READ, WRITTEN},
     .symmetric = true,
     .flops = trsm_flops,
     .shapes = trsm_shapes,
     .fill = fill_triangle,
     .call = call_trmm,
     .call_fortran = fortran_trsm,
     .residual = trmm_residual},
    {0}};
