// The entry points that invert or square a triangle. Upper is Lower on the transposed view.
#include "api/typed/arrays.h"

// `info` is that of the flags, and n is argument `position`.
static int invert(lib_context *ctx, const char *routine, int info, int position, char uplo,
                  int64_t n, scalar *a, int64_t lda, inversion what) {
    library_call call;
    info = info ? info : n < 0 ? -position : check_view(position + 1, a, n, n, lda, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    const matrix l = view(&call, a, n, n, lda, is_flag(uplo, 'U'));
    info = what.inverts && !what.unit_diagonal ? first_zero_pivot(&l) : 0;
    if (info == 0 && n > 0)
        static_invert(&call.team.base, &l, what);
    if (call.verbose)
        call_report(&call, info, "%s %c n=%" PRId64, routine, uplo, n);
    return info;
}

int ROUTINE(trtri)(lib_context *ctx, char uplo, char diag, int64_t n, scalar *a, int64_t lda) {
    const bool unit = is_flag(diag, 'U');
    return invert(ctx, ROUTINE_NAME("trtri"),
                  first_bad(2, (bool[]){is_uplo(uplo), unit || is_flag(diag, 'N')}), 3, uplo, n, a,
                  lda, (inversion){.inverts = true, .unit_diagonal = unit});
}

int ROUTINE(lauum)(lib_context *ctx, char uplo, int64_t n, scalar *a, int64_t lda) {
    return invert(ctx, ROUTINE_NAME("lauum"), is_uplo(uplo) ? 0 : -1, 2, uplo, n, a, lda,
                  (inversion){.squares = true});
}

int ROUTINE(potri)(lib_context *ctx, char uplo, int64_t n, scalar *a, int64_t lda) {
    return invert(ctx, ROUTINE_NAME("potri"), is_uplo(uplo) ? 0 : -1, 2, uplo, n, a, lda,
                  (inversion){.inverts = true, .squares = true});
}
