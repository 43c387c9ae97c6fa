// The entry points of tile QR, and of LU with incremental pivoting.
#include "api/tile_factors.h"
#include "api/typed/arrays.h"

// `info` is that of the sizes, and the array is argument `position`.
static int factor(lib_context *ctx, const char *routine, const tile_method *method, int info,
                  int position, int64_t m, int64_t n, scalar *a, int64_t lda,
                  lib_tile_factors **factors) {
    library_call call;
    if (factors)
        *factors = NULL;
    info = info ? info : check_view(position, a, m, n, lda, false, true);
    info = info ? info : factors ? call_begin(&call, ctx) : -(position + 2);
    if (info != 0)
        return info;

    const matrix entries = view(&call, a, m, n, lda, false);
    *factors = new_tile_factors(method, &entries, PRECISION_INDEX, call.team.base.tile_size);
    if (!*factors)
        return LIB_ERR_NO_MEMORY;
    if (!is_empty(&entries))
        tiled_factor(&call.team.base, &(*factors)->factors);
    info = method->has_pivots ? first_zero_pivot(&entries) : 0;
    if (call.verbose)
        call_report(&call, info, "%s m=%" PRId64 " n=%" PRId64, routine, m, n);
    return info;
}

int ROUTINE(geqrf_tiled)(lib_context *ctx, int64_t m, int64_t n, scalar *a, int64_t lda,
                         lib_tile_factors **factors) {
    return factor(ctx, ROUTINE_NAME("geqrf_tiled"), &tile_qr,
                  first_bad(2, (bool[]){m >= 0, n >= 0}), 3, m, n, a, lda, factors);
}

int ROUTINE(getrf_incpiv)(lib_context *ctx, int64_t n, scalar *a, int64_t lda,
                          lib_tile_factors **factors) {
    return factor(ctx, ROUTINE_NAME("getrf_incpiv"), &tile_lu, n >= 0 ? 0 : -1, 2, n, n, a, lda,
                  factors);
}

// What is done to B with the factors.
typedef struct {
    const char *routine;
    const tile_method *method;
    bool backward, solves;
} tiled_use;

static bool are_factors_of(const lib_tile_factors *handle, const tile_method *method, int64_t m,
                           int64_t n) {
    return handle && handle->precision == PRECISION_INDEX && handle->factors.method == method &&
           handle->factors.a.rows == m && handle->factors.a.cols == n;
}

static int use(lib_context *ctx, tiled_use how, int info, int position, int64_t m, int64_t n,
               int64_t nrhs, const scalar *a, int64_t lda, const lib_tile_factors *handle,
               scalar *b, int64_t ldb) {
    library_call call;
    info = info ? info : check_view(position, a, m, n, lda, false, nrhs > 0);
    info = info ? info : are_factors_of(handle, how.method, m, n) ? 0 : -(position + 2);
    info = info ? info : check_view(position + 3, b, m, nrhs, ldb, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    const matrix entries = view(&call, a, m, n, lda, false);
    const matrix sides = view(&call, b, m, nrhs, ldb, false);
    const tile_factors factors = factors_on(handle, &entries);
    info = how.solves && nrhs > 0 ? first_zero_pivot(&entries) : 0;
    if (info == 0 && !is_empty(&entries) && nrhs > 0) {
        tiled_apply(&call.team.base, &factors, &sides, how.backward);
        if (how.solves)
            emulated_trsm(&call.team.base,
                          &(triangular_system){in_place(rows_of_view(entries, whole(n))),
                                               in_place(transpose(rows_of_view(sides, whole(n)))),
                                               1, PART_UPPER, false});
    }
    if (call.verbose)
        call_report(&call, info, "%s m=%" PRId64 " n=%" PRId64 " nrhs=%" PRId64, how.routine, m, n,
                    nrhs);
    return info;
}

int OF_Q(mqr_tiled)(lib_context *ctx, char trans, int64_t m, int64_t n, int64_t nrhs,
                    const scalar *a, int64_t lda, const lib_tile_factors *factors, scalar *b,
                    int64_t ldb) {
    return use(ctx, (tiled_use){NAME_OF_Q("mqr_tiled"), &tile_qr, .backward = is_flag(trans, 'N')},
               first_bad(4, (bool[]){is_trans_by(trans, 'C'), m >= 0, n >= 0, nrhs >= 0}), 5, m, n,
               nrhs, a, lda, factors, b, ldb);
}

int ROUTINE(geqrs_tiled)(lib_context *ctx, int64_t m, int64_t n, int64_t nrhs, const scalar *a,
                         int64_t lda, const lib_tile_factors *factors, scalar *b, int64_t ldb) {
    return use(ctx, (tiled_use){ROUTINE_NAME("geqrs_tiled"), &tile_qr, .solves = true},
               first_bad(3, (bool[]){m >= 0, n >= 0 && n <= m, nrhs >= 0}), 4, m, n, nrhs, a, lda,
               factors, b, ldb);
}

int ROUTINE(getrs_incpiv)(lib_context *ctx, int64_t n, int64_t nrhs, const scalar *a, int64_t lda,
                          const lib_tile_factors *factors, scalar *b, int64_t ldb) {
    return use(ctx, (tiled_use){ROUTINE_NAME("getrs_incpiv"), &tile_lu, .solves = true},
               first_bad(2, (bool[]){n >= 0, nrhs >= 0}), 3, n, n, nrhs, a, lda, factors, b, ldb);
}
