// The entry points that factor in single precision and solve in double.
#include "api/typed/arrays.h"
#include "static/refine.h"

#if !IS_SINGLE
// The fall back. Returns the info of the factorization.
static int solve_in_double(lib_context *ctx, library_call *call, const mixed_system *s, char uplo) {
    scalar *a = (scalar *)s->a.data;
    scalar *x = (scalar *)s->x.data;
    if (!is_empty(&s->x))
        static_copy(&call->team.base, &s->x, PART_ALL, &s->b);
    return uplo ? ROUTINE(posv)(ctx, uplo, s->x.rows, s->x.cols, a, s->a.ld, x, s->x.ld)
                : ROUTINE(gesv)(ctx, s->x.rows, s->x.cols, a, s->a.ld, s->pivots.rows, x, s->x.ld);
}

// `uplo` is 0 for LU. `info` is that of the five arguments before B.
static int solve(lib_context *ctx, const char *routine, int info, char uplo, int64_t n,
                 int64_t nrhs, scalar *a, int64_t lda, pivot_list pivots, const scalar *b,
                 int64_t ldb, scalar *x, int64_t ldx, int *iter) {
    library_call call;
    info = info ? info : check_view(6, b, n, nrhs, ldb, false, true);
    info = info ? info : check_view(8, x, n, nrhs, ldx, false, true);
    info = info ? info : iter ? call_begin(&call, ctx) : -10;
    if (info != 0)
        return info;

    const mixed_system system = {
        view(&call, a, n, n, lda, is_flag(uplo, 'U')), view(&call, b, n, nrhs, ldb, false),
        view(&call, x, n, nrhs, ldx, false), pivots, call.kernels->tables[PRECISION_INDEX - 1]};
    *iter = n == 0 ? 0 : nrhs == 0 ? NOT_TRIED : static_refine(&call.team.base, &system);
    info = *iter < 0 ? solve_in_double(ctx, &call, &system, uplo) : 0;
    if (call.verbose)
        call_report(&call, info, "%s n=%" PRId64 " nrhs=%" PRId64 " iter=%d", routine, n, nrhs,
                    *iter);
    return info;
}

int MIXED(gesv)(lib_context *ctx, int64_t n, int64_t nrhs, scalar *a, int64_t lda, int64_t *ipiv,
                const scalar *b, int64_t ldb, scalar *x, int64_t ldx, int *iter) {
    int info = first_bad(2, (bool[]){n >= 0, nrhs >= 0});
    info = info ? info : check_view(3, a, n, n, lda, false, true);
    info = info ? info : ipiv || n == 0 ? 0 : -5;
    return solve(ctx, NAME_OF_MIXED("gesv"), info, 0, n, nrhs, a, lda, pivots_in(ipiv, n), b, ldb,
                 x, ldx, iter);
}

int MIXED(posv)(lib_context *ctx, char uplo, int64_t n, int64_t nrhs, scalar *a, int64_t lda,
                const scalar *b, int64_t ldb, scalar *x, int64_t ldx, int *iter) {
    int info = first_bad(3, (bool[]){is_uplo(uplo), n >= 0, nrhs >= 0});
    info = info ? info : check_view(4, a, n, n, lda, false, true);
    return solve(ctx, NAME_OF_MIXED("posv"), info, uplo, n, nrhs, a, lda, (pivot_list){0}, b, ldb,
                 x, ldx, iter);
}
#endif
