// The LU entry points.
#include "api/batch.h"
#include "api/typed/arrays.h"
#include "static/solve.h"

// A row outside the matrix would be written to.
static bool are_pivots(const int64_t *ipiv, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        if (!ipiv || ipiv[i] < 1 || ipiv[i] > n)
            return false;
    return true;
}

static int factor(library_call *call, matrix a, int64_t *ipiv) {
    if (!is_empty(&a))
        static_getrf(&call->team.base, &a, pivots_in(ipiv, min64(a.rows, a.cols)));
    return first_zero_pivot(&a);
}

static void solve(library_call *call, char trans, matrix a, const int64_t *ipiv, matrix b) {
    triangular_factors factors = lu_factors(a, pivots_in(ipiv, a.rows));
    if (!is_flag(trans, 'N'))
        factors = mirror_factors(factors, is_flag(trans, 'C'));
    if (!is_empty(&b))
        static_solve(&call->team.base, &factors, &b);
}

static int check_matrix(int64_t m, int64_t n, const scalar *a, int64_t lda, const int64_t *ipiv) {
    int info = first_bad(2, (bool[]){m >= 0, n >= 0});
    info = info ? info : check_view(3, a, m, n, lda, false, true);
    return info || ipiv || m == 0 || n == 0 ? info : -5;
}

int ROUTINE(getrf)(lib_context *ctx, int64_t m, int64_t n, scalar *a, int64_t lda, int64_t *ipiv) {
    library_call call;
    int info = check_matrix(m, n, a, lda, ipiv);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    info = factor(&call, view(&call, a, m, n, lda, false), ipiv);
    if (call.verbose)
        call_report(&call, info, ROUTINE_NAME("getrf") " m=%" PRId64 " n=%" PRId64, m, n);
    return info;
}

int ROUTINE(getrs)(lib_context *ctx, char trans, int64_t n, int64_t nrhs, const scalar *a,
                   int64_t lda, const int64_t *ipiv, scalar *b, int64_t ldb) {
    library_call call;
    int info = first_bad(3, (bool[]){is_trans(trans), n >= 0, nrhs >= 0});
    info = info ? info : check_view(4, a, n, n, lda, false, nrhs > 0);
    info = info ? info : nrhs == 0 || are_pivots(ipiv, n) ? 0 : -6;
    info = info ? info : check_view(7, b, n, nrhs, ldb, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    solve(&call, trans, view(&call, a, n, n, lda, false), ipiv,
          view(&call, b, n, nrhs, ldb, false));
    if (call.verbose)
        call_report(&call, 0, ROUTINE_NAME("getrs") " %c n=%" PRId64 " nrhs=%" PRId64, trans, n,
                    nrhs);
    return 0;
}

int ROUTINE(gesv)(lib_context *ctx, int64_t n, int64_t nrhs, scalar *a, int64_t lda, int64_t *ipiv,
                  scalar *b, int64_t ldb) {
    library_call call;
    int info = first_bad(2, (bool[]){n >= 0, nrhs >= 0});
    info = info ? info : check_view(3, a, n, n, lda, false, true);
    info = info ? info : ipiv || n == 0 ? 0 : -5;
    info = info ? info : check_view(6, b, n, nrhs, ldb, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    const matrix factors = view(&call, a, n, n, lda, false);
    info = factor(&call, factors, ipiv);
    if (info == 0)
        solve(&call, 'N', factors, ipiv, view(&call, b, n, nrhs, ldb, false));
    if (call.verbose)
        call_report(&call, info, ROUTINE_NAME("gesv") " n=%" PRId64 " nrhs=%" PRId64, n, nrhs);
    return info;
}

static int invert(library_call *call, matrix a, const int64_t *ipiv) {
    spare_columns memory;
    const matrix spare = take_spare(call, &memory, a.rows);
    const int info = spare.cols > 0 ? first_zero_pivot(&a) : LIB_ERR_NO_MEMORY;
    if (info == 0)
        static_getri(&call->team.base, &a, pivots_in(ipiv, a.rows), &spare);
    free(memory.allocated);
    return info;
}

int ROUTINE(getri)(lib_context *ctx, int64_t n, scalar *a, int64_t lda, const int64_t *ipiv) {
    library_call call;
    int info = n < 0 ? -1 : check_view(2, a, n, n, lda, false, true);
    info = info ? info : are_pivots(ipiv, n) ? call_begin(&call, ctx) : -4;
    if (info != 0)
        return info;

    info = n > 0 ? invert(&call, view(&call, a, n, n, lda, false), ipiv) : 0;
    if (call.verbose)
        call_report(&call, info, ROUTINE_NAME("getri") " n=%" PRId64, n);
    return info;
}

// ---- Batches ----

typedef struct {
    batch base;
    const int64_t *m, *n, *lda;
    scalar *const *a;
    int64_t *const *ipiv;
} lu_batch;

static int check_member(const batch *base, int64_t i) {
    const lu_batch *p = (const lu_batch *)base;
    return check_matrix(p->m[i], p->n[i], p->a[i], p->lda[i], p->ipiv[i]);
}

static double flops_of_member(const batch *base, int64_t i) {
    const lu_batch *p = (const lu_batch *)base;
    return (double)p->m[i] * (double)p->n[i] * (double)min64(p->m[i], p->n[i]);
}

static int run_member(const batch *base, int64_t i, library_call *call) {
    const lu_batch *p = (const lu_batch *)base;
    return factor(call, view(call, p->a[i], p->m[i], p->n[i], p->lda[i], false), p->ipiv[i]);
}

int ROUTINE(getrf_batch)(lib_context *ctx, const int64_t m[], const int64_t n[], scalar *const a[],
                         const int64_t lda[], int64_t *const ipiv[], int64_t count, int info[]) {
    const lu_batch p = {
        {ROUTINE_NAME("getrf_batch"), count, 6, check_member, flops_of_member, run_member},
        m,
        n,
        lda,
        a,
        ipiv};
    return run_batch(ctx, PRECISION_INDEX, &p.base, (bool[]){m, n, a, lda, ipiv}, info);
}
