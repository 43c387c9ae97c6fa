// The level 3 BLAS entry points.
#include "api/typed.h"

// A product of no terms only scales C, whatever A and B hold.
static inline void multiply(void (*routine)(executor *, const product *), library_call *call,
                            const product *p) {
    if (p->c.rows == 0 || p->c.cols == 0)
        return;
    if (p->alpha != 0 && p->a.view.cols > 0)
        routine(&call->team.base, p);
    else if (p->beta != 1)
        p->c.kernels->accumulate(&p->c, p->part, p->beta, NULL);
}

int ROUTINE(gemm)(lib_context *ctx, char transa, char transb, int64_t m, int64_t n, int64_t k,
                  scalar alpha, const scalar *a, int64_t lda, const scalar *b, int64_t ldb,
                  scalar beta, scalar *c, int64_t ldc) {
    const bool a_transposed = !is_flag(transa, 'N');
    const bool b_transposed = !is_flag(transb, 'N');
    library_call call;
    int info = first_bad(5, (bool[]){is_trans(transa), is_trans(transb), m >= 0, n >= 0, k >= 0});
    info = info ? info : check_view(7, a, m, k, lda, a_transposed, alpha != 0 && n > 0);
    info = info ? info : check_view(9, b, k, n, ldb, b_transposed, alpha != 0 && m > 0);
    info = info ? info : check_view(12, c, m, n, ldc, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    const operand left = in_place(view(&call, a, m, k, lda, a_transposed));
    const operand right = in_place(view(&call, b, n, k, ldb, !b_transposed));
    multiply(emulated_multiply, &call,
             &(product){left, right, view(&call, c, m, n, ldc, false), alpha, beta, PART_ALL, NULL,
                        NULL});
    if (call.verbose)
        call_report(&call, 0, ROUTINE_NAME("gemm") " %c%c m=%" PRId64 " n=%" PRId64 " k=%" PRId64,
                    transa, transb, m, n, k);
    return 0;
}

int ROUTINE(syrk)(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, scalar alpha,
                  const scalar *a, int64_t lda, scalar beta, scalar *c, int64_t ldc) {
    const bool transposed = !is_flag(trans, 'N');
    library_call call;
    int info = first_bad(4, (bool[]){is_uplo(uplo), is_trans(trans), n >= 0, k >= 0});
    info = info ? info : check_view(6, a, n, k, lda, transposed, alpha != 0);
    info = info ? info : check_view(9, c, n, n, ldc, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    const operand factor = in_place(view(&call, a, n, k, lda, transposed));
    const matrix_part part = is_flag(uplo, 'L') ? PART_LOWER : PART_UPPER;
    multiply(emulated_multiply, &call,
             &(product){factor, factor, view(&call, c, n, n, ldc, false), alpha, beta, part, NULL,
                        NULL});
    if (call.verbose)
        call_report(&call, 0, ROUTINE_NAME("syrk") " %c%c n=%" PRId64 " k=%" PRId64, uplo, trans, n,
                    k);
    return 0;
}

int ROUTINE(symm)(lib_context *ctx, char side, char uplo, int64_t m, int64_t n, scalar alpha,
                  const scalar *a, int64_t lda, const scalar *b, int64_t ldb, scalar beta,
                  scalar *c, int64_t ldc) {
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

    // B A is (A B^T)^T.
    multiply(static_symm, &call,
             &(product){in_place(view(&call, a, order, order, lda, is_flag(uplo, 'U'))),
                        in_place(view(&call, b, others, order, ldb, left)),
                        view(&call, c, order, others, ldc, !left), alpha, beta, .part = PART_ALL});
    if (call.verbose)
        call_report(&call, 0, ROUTINE_NAME("symm") " %c%c m=%" PRId64 " n=%" PRId64, side, uplo, m,
                    n);
    return 0;
}

int ROUTINE(syr2k)(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, scalar alpha,
                   const scalar *a, int64_t lda, const scalar *b, int64_t ldb, scalar beta,
                   scalar *c, int64_t ldc) {
    const bool transposed = !is_flag(trans, 'N');
    library_call call;
    int info = first_bad(4, (bool[]){is_uplo(uplo), is_trans(trans), n >= 0, k >= 0});
    info = info ? info : check_view(6, a, n, k, lda, transposed, alpha != 0);
    info = info ? info : check_view(8, b, n, k, ldb, transposed, alpha != 0);
    info = info ? info : check_view(11, c, n, n, ldc, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    multiply(static_syr2k, &call,
             &(product){in_place(view(&call, a, n, k, lda, transposed)),
                        in_place(view(&call, b, n, k, ldb, transposed)),
                        view(&call, c, n, n, ldc, is_flag(uplo, 'U')), alpha, beta,
                        .part = PART_LOWER});
    if (call.verbose)
        call_report(&call, 0, ROUTINE_NAME("syr2k") " %c%c n=%" PRId64 " k=%" PRId64, uplo, trans,
                    n, k);
    return 0;
}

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
    const triangular_system system = {.t = in_place(view(&call, a, order, order, lda, transposed)),
                                      .x = in_place(view(&call, b, systems, order, ldb, left)),
                                      .alpha = alpha,
                                      .part = is_flag(uplo, 'L') != transposed ? PART_LOWER
                                                                               : PART_UPPER,
                                      .unit_diagonal = unit};
    if (m > 0 && n > 0 && alpha == 0)
        system.x.view.kernels->accumulate(&system.x.view, PART_ALL, 0, NULL);
    else if (m > 0 && n > 0)
        routine(&call.team.base, &system);
    if (call.verbose)
        call_report(&call, 0, "%s %c%c%c%c m=%" PRId64 " n=%" PRId64, name, side, uplo, transa,
                    diag, m, n);
    return 0;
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
