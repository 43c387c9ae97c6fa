// The level 3 BLAS entry points.
#include "api/batch.h"
#include "api/typed/arrays.h"

// A product of no terms only scales C, whatever A and B hold.
static inline void multiply(void (*routine)(executor *, const product *), library_call *call,
                            const product *p) {
    const bool has_terms = p->alpha != 0 && p->a.view.cols > 0;
    if (is_empty(&p->c) || (!has_terms && p->beta == 1))
        return;
    if (has_terms)
        routine(&call->team.base, p);
    else
        p->c.kernels->accumulate(&p->c, p->part, p->beta, NULL);
    if (p->hermitian && p->part != PART_ALL)
        p->c.kernels->make_diagonal_real(&p->c);
}

// gemm, syrk and herk, which a device may take.
static inline int multiply_anywhere(library_call *call, const product *p) {
    const int info = is_empty(&p->c) ? 0 : offload(&call->team.base, (device_job){.product = p});
    if (info == ON_HOST)
        multiply(emulated_multiply, call, p);
    return info == ON_HOST ? 0 : info;
}

typedef struct {
    char transa, transb;
    int64_t m, n, k;
    scalar alpha, beta;
    const scalar *a, *b, *c;
    int64_t lda, ldb, ldc;
} gemm_arguments;

static inline __attribute__((always_inline)) int check_gemm(const gemm_arguments *g) {
    int info = first_bad(
        5, (bool[]){is_trans(g->transa), is_trans(g->transb), g->m >= 0, g->n >= 0, g->k >= 0});
    info = info ? info
                : check_view(7, g->a, g->m, g->k, g->lda, !is_flag(g->transa, 'N'),
                             g->alpha != 0 && g->n > 0);
    info = info ? info
                : check_view(9, g->b, g->k, g->n, g->ldb, !is_flag(g->transb, 'N'),
                             g->alpha != 0 && g->m > 0);
    return info ? info : check_view(12, g->c, g->m, g->n, g->ldc, false, true);
}

static inline __attribute__((always_inline)) int run_gemm(library_call *call,
                                                          const gemm_arguments *g) {
    return multiply_anywhere(
        call, &(product){in_place(view_of_op(call, g->transa, g->a, g->m, g->k, g->lda)),
                         in_place(transpose(view_of_op(call, g->transb, g->b, g->k, g->n, g->ldb))),
                         view(call, g->c, g->m, g->n, g->ldc, false), (coefficient)g->alpha,
                         (coefficient)g->beta, .part = PART_ALL});
}

// NOLINTBEGIN(readability-non-const-parameter): C is written through its view
int ROUTINE(gemm)(lib_context *ctx, char transa, char transb, int64_t m, int64_t n, int64_t k,
                  scalar alpha, const scalar *a, int64_t lda, const scalar *b, int64_t ldb,
                  scalar beta, scalar *c, int64_t ldc) {
    const gemm_arguments g = {transa, transb, m, n, k, alpha, beta, a, b, c, lda, ldb, ldc};
    library_call call;
    int info = check_gemm(&g);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    info = run_gemm(&call, &g);
    if (call.verbose)
        call_report(&call, info,
                    ROUTINE_NAME("gemm") " %c%c m=%" PRId64 " n=%" PRId64 " k=%" PRId64, transa,
                    transb, m, n, k);
    return info;
}

// NOLINTEND(readability-non-const-parameter)

// ---- A batch of those ----

typedef struct {
    batch base;
    gemm_arguments shared;
    const int64_t *m, *n, *k, *lda, *ldb, *ldc;
    const scalar *const *a, *const *b;
    scalar *const *c;
} gemm_batch;

static gemm_arguments member_of(const batch *base, int64_t i) {
    const gemm_batch *p = (const gemm_batch *)base;
    const gemm_arguments *g = &p->shared;
    return (gemm_arguments){g->transa, g->transb, p->m[i], p->n[i],   p->k[i],   g->alpha, g->beta,
                            p->a[i],   p->b[i],   p->c[i], p->lda[i], p->ldb[i], p->ldc[i]};
}

static int check_member(const batch *base, int64_t i) {
    const gemm_arguments g = member_of(base, i);
    return check_gemm(&g);
}

static double flops_of_member(const batch *base, int64_t i) {
    const gemm_arguments g = member_of(base, i);
    return 2 * (double)g.m * (double)g.n * (double)(g.k + 2);
}

static int run_member(const batch *base, int64_t i, library_call *call) {
    const gemm_arguments g = member_of(base, i);
    return run_gemm(call, &g);
}

int ROUTINE(gemm_batch)(lib_context *ctx, char transa, char transb, const int64_t m[],
                        const int64_t n[], const int64_t k[], scalar alpha, const scalar *const a[],
                        const int64_t lda[], const scalar *const b[], const int64_t ldb[],
                        scalar beta, scalar *const c[], const int64_t ldc[], int64_t count,
                        int info[]) {
    const gemm_batch p = {
        {ROUTINE_NAME("gemm_batch"), count, 14, check_member, flops_of_member, run_member},
        {transa, transb, .alpha = alpha, .beta = beta},
        m,
        n,
        k,
        lda,
        ldb,
        ldc,
        a,
        b,
        c};
    return run_batch(ctx, PRECISION_INDEX, &p.base,
                     (bool[]){true, true, m, n, k, true, a, lda, b, ldb, true, c, ldc}, info);
}

// ---- Symmetric and Hermitian matrices ----

static inline int rank_update(lib_context *ctx, const char *name, bool hermitian, char uplo,
                              char trans, int64_t n, int64_t k, scalar alpha, const scalar *a,
                              int64_t lda, scalar beta, scalar *c, int64_t ldc) {
    library_call call;
    int info = first_bad(
        4, (bool[]){is_uplo(uplo), is_trans_by(trans, hermitian ? 'C' : 'T'), n >= 0, k >= 0});
    info = info ? info : check_view(6, a, n, k, lda, !is_flag(trans, 'N'), alpha != 0);
    info = info ? info : check_view(9, c, n, n, ldc, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    const matrix factor = view_of_op(&call, trans, a, n, k, lda);
    info = multiply_anywhere(
        &call, &(product){in_place(factor), in_place(conjugated_when(factor, hermitian)),
                          view(&call, c, n, n, ldc, false), (coefficient)alpha, (coefficient)beta,
                          is_flag(uplo, 'L') ? PART_LOWER : PART_UPPER, .hermitian = hermitian});
    if (call.verbose)
        call_report(&call, info, "%s %c%c n=%" PRId64 " k=%" PRId64, name, uplo, trans, n, k);
    return info;
}

static inline int rank_2k_update(lib_context *ctx, const char *name, bool hermitian, char uplo,
                                 char trans, int64_t n, int64_t k, scalar alpha, const scalar *a,
                                 int64_t lda, const scalar *b, int64_t ldb, scalar beta, scalar *c,
                                 int64_t ldc) {
    const bool transposed = !is_flag(trans, 'N');
    library_call call;
    int info = first_bad(
        4, (bool[]){is_uplo(uplo), is_trans_by(trans, hermitian ? 'C' : 'T'), n >= 0, k >= 0});
    info = info ? info : check_view(6, a, n, k, lda, transposed, alpha != 0);
    info = info ? info : check_view(8, b, n, k, ldb, transposed, alpha != 0);
    info = info ? info : check_view(11, c, n, n, ldc, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    multiply(
        static_syr2k, &call,
        &(product){in_place(view_of_op(&call, trans, a, n, k, lda)),
                   in_place(conjugated_when(view_of_op(&call, trans, b, n, k, ldb), hermitian)),
                   view(&call, c, n, n, ldc, false), (coefficient)alpha, (coefficient)beta,
                   is_flag(uplo, 'L') ? PART_LOWER : PART_UPPER, .hermitian = hermitian});
    if (call.verbose)
        call_report(&call, 0, "%s %c%c n=%" PRId64 " k=%" PRId64, name, uplo, trans, n, k);
    return 0;
}

static inline int multiply_by_symmetric(lib_context *ctx, const char *name, bool hermitian,
                                        char side, char uplo, int64_t m, int64_t n, scalar alpha,
                                        const scalar *a, int64_t lda, const scalar *b, int64_t ldb,
                                        scalar beta, scalar *c, int64_t ldc) {
    const bool left = is_flag(side, 'L');
    const int64_t order = left ? m : n;
    const int64_t others = left ? n : m;
    library_call call;
    int info = first_bad(4, (bool[]){left || is_flag(side, 'R'), is_uplo(uplo), m >= 0, n >= 0});
    info = info ? info : check_view(6, a, order, order, lda, false, alpha != 0 && others > 0);
    info = info ? info : check_view(8, b, m, n, ldb, false, alpha != 0);
    info = info ? info : check_view(11, c, m, n, ldc, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    // B A is (A^T B^T)^T. The upper triangle of A is the lower one of A^T.
    matrix lower = view(&call, a, order, order, lda, is_flag(uplo, 'U'));
    lower.conjugated = hermitian && lower.transposed == left;
    multiply(static_symm, &call,
             &(product){in_place(lower), in_place(view(&call, b, others, order, ldb, left)),
                        view(&call, c, order, others, ldc, !left), (coefficient)alpha,
                        (coefficient)beta, PART_ALL, .hermitian = hermitian});
    if (call.verbose)
        call_report(&call, 0, "%s %c%c m=%" PRId64 " n=%" PRId64, name, side, uplo, m, n);
    return 0;
}

int ROUTINE(syrk)(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, scalar alpha,
                  const scalar *a, int64_t lda, scalar beta, scalar *c, int64_t ldc) {
    return rank_update(ctx, ROUTINE_NAME("syrk"), false, uplo, trans, n, k, alpha, a, lda, beta, c,
                       ldc);
}

int ROUTINE(syr2k)(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, scalar alpha,
                   const scalar *a, int64_t lda, const scalar *b, int64_t ldb, scalar beta,
                   scalar *c, int64_t ldc) {
    return rank_2k_update(ctx, ROUTINE_NAME("syr2k"), false, uplo, trans, n, k, alpha, a, lda, b,
                          ldb, beta, c, ldc);
}

int ROUTINE(symm)(lib_context *ctx, char side, char uplo, int64_t m, int64_t n, scalar alpha,
                  const scalar *a, int64_t lda, const scalar *b, int64_t ldb, scalar beta,
                  scalar *c, int64_t ldc) {
    return multiply_by_symmetric(ctx, ROUTINE_NAME("symm"), false, side, uplo, m, n, alpha, a, lda,
                                 b, ldb, beta, c, ldc);
}

#if IS_COMPLEX
int ROUTINE(herk)(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, real alpha,
                  const scalar *a, int64_t lda, real beta, scalar *c, int64_t ldc) {
    return rank_update(ctx, ROUTINE_NAME("herk"), true, uplo, trans, n, k, alpha, a, lda, beta, c,
                       ldc);
}

int ROUTINE(her2k)(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, scalar alpha,
                   const scalar *a, int64_t lda, const scalar *b, int64_t ldb, real beta, scalar *c,
                   int64_t ldc) {
    return rank_2k_update(ctx, ROUTINE_NAME("her2k"), true, uplo, trans, n, k, alpha, a, lda, b,
                          ldb, beta, c, ldc);
}

int ROUTINE(hemm)(lib_context *ctx, char side, char uplo, int64_t m, int64_t n, scalar alpha,
                  const scalar *a, int64_t lda, const scalar *b, int64_t ldb, scalar beta,
                  scalar *c, int64_t ldc) {
    return multiply_by_symmetric(ctx, ROUTINE_NAME("hemm"), true, side, uplo, m, n, alpha, a, lda,
                                 b, ldb, beta, c, ldc);
}
#endif

// ---- Triangles ----

// trsm and trmm differ only in what they do with T.
static inline int apply_triangle(void (*routine)(executor *, const triangular_system *),
                                 const char *name, lib_context *ctx, char side, char uplo,
                                 char transa, char diag, int64_t m, int64_t n, scalar alpha,
                                 const scalar *a, int64_t lda, scalar *b, int64_t ldb) {
    const bool left = is_flag(side, 'L');
    const bool unit = is_flag(diag, 'U');
    const int64_t order = left ? m : n;
    const int64_t systems = left ? n : m;
    library_call call;
    int info = first_bad(6, (bool[]){left || is_flag(side, 'R'), is_uplo(uplo), is_trans(transa),
                                     unit || is_flag(diag, 'N'), m >= 0, n >= 0});
    info = info ? info : check_view(8, a, order, order, lda, false, alpha != 0 && systems > 0);
    info = info ? info : check_view(10, b, m, n, ldb, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    // op(A) X is (X^T op(A)^T)^T, so T is op(A) on the left and op(A)^T on the right.
    const bool transposed = is_flag(transa, 'N') != left;
    const matrix op = view_of_op(&call, transa, a, order, order, lda);
    const triangular_system system = {.t = in_place(left ? op : transpose(op)),
                                      .x = in_place(view(&call, b, systems, order, ldb, left)),
                                      .alpha = (coefficient)alpha,
                                      .part = is_flag(uplo, 'L') != transposed ? PART_LOWER
                                                                               : PART_UPPER,
                                      .unit_diagonal = unit};
    info = m == 0 || n == 0           ? 0
           : routine == emulated_trsm ? offload(&call.team.base, (device_job){.system = &system})
                                      : ON_HOST;
    if (info == ON_HOST && alpha == 0)
        system.x.view.kernels->accumulate(&system.x.view, PART_ALL, 0, NULL);
    else if (info == ON_HOST)
        routine(&call.team.base, &system);
    info = info == ON_HOST ? 0 : info;
    if (call.verbose)
        call_report(&call, info, "%s %c%c%c%c m=%" PRId64 " n=%" PRId64, name, side, uplo, transa,
                    diag, m, n);
    return info;
}

int ROUTINE(trsm)(lib_context *ctx, char side, char uplo, char transa, char diag, int64_t m,
                  int64_t n, scalar alpha, const scalar *a, int64_t lda, scalar *b, int64_t ldb) {
    return apply_triangle(emulated_trsm, ROUTINE_NAME("trsm"), ctx, side, uplo, transa, diag, m, n,
                          alpha, a, lda, b, ldb);
}

int ROUTINE(trmm)(lib_context *ctx, char side, char uplo, char transa, char diag, int64_t m,
                  int64_t n, scalar alpha, const scalar *a, int64_t lda, scalar *b, int64_t ldb) {
    return apply_triangle(static_trmm, ROUTINE_NAME("trmm"), ctx, side, uplo, transa, diag, m, n,
                          alpha, a, lda, b, ldb);
}
