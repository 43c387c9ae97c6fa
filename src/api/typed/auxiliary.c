// The entry points for norms, copies and fills.
#include "api/typed/arrays.h"
#include "static/norms.h"

// As in LAPACK, any other letter means the whole matrix.
static matrix_part part_of_flag(char uplo) {
    return is_flag(uplo, 'L') ? PART_LOWER : is_flag(uplo, 'U') ? PART_UPPER : PART_ALL;
}

// `info` is that of the arguments before the array, which is argument `position`.
static int find_norm(lib_context *ctx, const char *routine, int info, int position, norm_pass *pass,
                     int64_t m, int64_t n, const scalar *a, int64_t lda, real *value) {
    library_call call;
    spare_columns memory;
    info = info ? info : check_view(position, a, m, n, lda, false, true);
    info = info ? info : value ? call_begin(&call, ctx) : -(position + 2);
    if (info != 0)
        return info;

    const matrix entries = view(&call, a, pass->part == PART_UPPER ? min64(m, n) : m,
                                pass->part == PART_LOWER ? min64(m, n) : n, lda, false);
    const int64_t results = is_empty(&entries) ? 1 : results_of(pass, entries.rows, entries.cols);
    const matrix spare =
        take_spare(&call, &memory, ceil_div(results * (int64_t)sizeof(double), sizeof(scalar)));
    pass->results = (double *)spare.data;
    if (spare.cols == 0)
        return LIB_ERR_NO_MEMORY;
    *value = is_empty(&entries) ? 0 : (real)static_norm(&call.team.base, &entries, pass);
    if (memory.allocated)
        free(memory.allocated);
    if (call.verbose)
        call_report(&call, 0, "%s m=%" PRId64 " n=%" PRId64, routine, m, n);
    return 0;
}

int ROUTINE(lange)(lib_context *ctx, char norm, int64_t m, int64_t n, const scalar *a, int64_t lda,
                   real *value) {
    norm_pass pass = {.kind = kind_of_norm(norm, false), .part = PART_ALL};
    return find_norm(ctx, ROUTINE_NAME("lange"),
                     first_bad(3, (bool[]){pass.kind != NO_NORM, m >= 0, n >= 0}), 4, &pass, m, n,
                     a, lda, value);
}

static int find_symmetric_norm(lib_context *ctx, const char *routine, bool hermitian, char norm,
                               char uplo, int64_t n, const scalar *a, int64_t lda, real *value) {
    norm_pass pass = {kind_of_norm(norm, true), part_of_flag(uplo), .symmetric = true,
                      .real_diagonal = hermitian};
    return find_norm(ctx, routine,
                     first_bad(3, (bool[]){pass.kind != NO_NORM, is_uplo(uplo), n >= 0}), 4, &pass,
                     n, n, a, lda, value);
}

int ROUTINE(lansy)(lib_context *ctx, char norm, char uplo, int64_t n, const scalar *a, int64_t lda,
                   real *value) {
    return find_symmetric_norm(ctx, ROUTINE_NAME("lansy"), false, norm, uplo, n, a, lda, value);
}

#if IS_COMPLEX
int ROUTINE(lanhe)(lib_context *ctx, char norm, char uplo, int64_t n, const scalar *a, int64_t lda,
                   real *value) {
    return find_symmetric_norm(ctx, ROUTINE_NAME("lanhe"), true, norm, uplo, n, a, lda, value);
}
#endif

int ROUTINE(lantr)(lib_context *ctx, char norm, char uplo, char diag, int64_t m, int64_t n,
                   const scalar *a, int64_t lda, real *value) {
    norm_pass pass = {kind_of_norm(norm, false), part_of_flag(uplo),
                      .unit_diagonal = is_flag(diag, 'U')};
    const int info =
        first_bad(5, (bool[]){pass.kind != NO_NORM, is_uplo(uplo),
                              pass.unit_diagonal || is_flag(diag, 'N'), m >= 0, n >= 0});
    return find_norm(ctx, ROUTINE_NAME("lantr"), info, 6, &pass, m, n, a, lda, value);
}

int ROUTINE(lacpy)(lib_context *ctx, char uplo, int64_t m, int64_t n, const scalar *a, int64_t lda,
                   scalar *b, int64_t ldb) {
    library_call call;
    int info = first_bad(3, (bool[]){true, m >= 0, n >= 0});
    info = info ? info : check_view(4, a, m, n, lda, false, true);
    info = info ? info : check_view(6, b, m, n, ldb, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    const matrix from = view(&call, a, m, n, lda, false);
    const matrix to = view(&call, b, m, n, ldb, false);
    if (!is_empty(&to))
        static_copy(&call.team.base, &to, part_of_flag(uplo), &from);
    if (call.verbose)
        call_report(&call, 0, ROUTINE_NAME("lacpy") " m=%" PRId64 " n=%" PRId64, m, n);
    return 0;
}

int ROUTINE(laset)(lib_context *ctx, char uplo, int64_t m, int64_t n, scalar alpha, scalar beta,
                   scalar *a, int64_t lda) {
    library_call call;
    int info = first_bad(3, (bool[]){true, m >= 0, n >= 0});
    info = info ? info : check_view(6, a, m, n, lda, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    const matrix to = view(&call, a, m, n, lda, false);
    if (!is_empty(&to))
        to.kernels->fill(&to, part_of_flag(uplo), (coefficient)alpha, (coefficient)beta);
    if (call.verbose)
        call_report(&call, 0, ROUTINE_NAME("laset") " m=%" PRId64 " n=%" PRId64, m, n);
    return 0;
}
