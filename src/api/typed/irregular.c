// The entry points of Cholesky on irregular tiles.
#include "api/tile_matrix.h"
#include "api/typed/arrays.h"

static bool is_in_precision(const lib_tile_matrix *a) {
    return a && a->precision == PRECISION_INDEX;
}

int ROUTINE(potrf_irregular)(lib_context *ctx, lib_tile_matrix *a) {
    library_call call;
    int info = is_in_precision(a) ? call_begin(&call, ctx) : -1;
    if (info != 0)
        return info;

    info = (int)irregular_potrf(&call.team.base, &a->tiles, call.kernels->tables[PRECISION_INDEX]);
    if (call.verbose)
        call_report(&call, info, ROUTINE_NAME("potrf_irregular") " n=%" PRId64,
                    a->tiles.start[a->tiles.count]);
    return info;
}

int ROUTINE(potrs_irregular)(lib_context *ctx, const lib_tile_matrix *a, int64_t nrhs, scalar *b,
                             int64_t ldb) {
    library_call call;
    if (!is_in_precision(a))
        return -1;
    const int64_t n = a->tiles.start[a->tiles.count];
    int info = nrhs < 0 ? -2 : check_view(3, b, n, nrhs, ldb, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    const matrix sides = view(&call, b, n, nrhs, ldb, false);
    if (!is_empty(&sides))
        irregular_potrs(&call.team.base, &a->tiles, &sides);
    if (call.verbose)
        call_report(&call, 0, ROUTINE_NAME("potrs_irregular") " n=%" PRId64 " nrhs=%" PRId64, n,
                    nrhs);
    return 0;
}
