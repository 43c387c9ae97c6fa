// The Cholesky entry points. A = U^H U is A^T = L L^H, on the transposed view, with L = U^T.
#include "api/batch.h"
#include "api/typed/arrays.h"
#include "static/solve.h"

static matrix factor_view(const library_call *call, char uplo, int64_t n, const scalar *a,
                          int64_t lda) {
    return view(call, a, n, n, lda, is_flag(uplo, 'U'));
}

// An order past 2^31 does not fit the address space, so an index fits an int.
static int factor(library_call *call, matrix l) {
    const int info = l.rows > 0 ? offload(&call->team.base, (device_job){.to_factor = &l}) : 0;
    return info == ON_HOST ? (int)emulated_potrf(&call->team.base, &l) : info;
}

// A device may take either of the two triangles.
static int solve_with_devices(executor *e, const triangular_factors *factors, const matrix *b) {
    int info = 0;
    for (matrix_part part = PART_LOWER; part <= PART_UPPER && info == 0; part++) {
        const triangular_system system = triangle_of_factors(factors, part, b);
        info = offload(e, (device_job){.system = &system});
        if (info == ON_HOST && part == PART_LOWER)
            return ON_HOST;
        if (info == ON_HOST)
            emulated_trsm(e, &system);
    }
    return info == ON_HOST ? 0 : info;
}

static inline __attribute__((always_inline)) int solve(library_call *call, matrix l, matrix b) {
    executor *e = &call->team.base;
    const triangular_factors factors = cholesky_factors(l);
    const int info = is_empty(&b)     ? 0
                     : e->accelerator ? solve_with_devices(e, &factors, &b)
                                      : ON_HOST;
    if (info == ON_HOST)
        static_solve(e, &factors, &b);
    return info == ON_HOST ? 0 : info;
}

static int check_matrix(char uplo, int64_t n, const scalar *a, int64_t lda) {
    const int info = first_bad(2, (bool[]){is_uplo(uplo), n >= 0});
    return info ? info : check_view(3, a, n, n, lda, false, true);
}

static int check_system(char uplo, int64_t n, int64_t nrhs, const scalar *a, int64_t lda,
                        bool a_touched, const scalar *b, int64_t ldb) {
    int info = first_bad(3, (bool[]){is_uplo(uplo), n >= 0, nrhs >= 0});
    info = info ? info : check_view(4, a, n, n, lda, false, a_touched);
    return info ? info : check_view(6, b, n, nrhs, ldb, false, true);
}

int ROUTINE(potrf)(lib_context *ctx, char uplo, int64_t n, scalar *a, int64_t lda) {
    library_call call;
    int info = check_matrix(uplo, n, a, lda);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    info = factor(&call, factor_view(&call, uplo, n, a, lda));
    if (call.verbose)
        call_report(&call, info, ROUTINE_NAME("potrf") " %c n=%" PRId64, uplo, n);
    return info;
}

int ROUTINE(potrs)(lib_context *ctx, char uplo, int64_t n, int64_t nrhs, const scalar *a,
                   int64_t lda, scalar *b, int64_t ldb) {
    library_call call;
    int info = check_system(uplo, n, nrhs, a, lda, nrhs > 0, b, ldb);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    info = solve(&call, factor_view(&call, uplo, n, a, lda), view(&call, b, n, nrhs, ldb, false));
    if (call.verbose)
        call_report(&call, info, ROUTINE_NAME("potrs") " %c n=%" PRId64 " nrhs=%" PRId64, uplo, n,
                    nrhs);
    return info;
}

int ROUTINE(posv)(lib_context *ctx, char uplo, int64_t n, int64_t nrhs, scalar *a, int64_t lda,
                  scalar *b, int64_t ldb) {
    library_call call;
    int info = check_system(uplo, n, nrhs, a, lda, true, b, ldb);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    const matrix l = factor_view(&call, uplo, n, a, lda);
    info = factor(&call, l);
    if (info == 0)
        info = solve(&call, l, view(&call, b, n, nrhs, ldb, false));
    if (call.verbose)
        call_report(&call, info, ROUTINE_NAME("posv") " %c n=%" PRId64 " nrhs=%" PRId64, uplo, n,
                    nrhs);
    return info;
}

// ---- Batches ----

typedef struct {
    batch base;
    char uplo;
    const int64_t *n, *lda, *nrhs, *ldb; // potrf has no nrhs
    scalar *const *a, *const *b;
} cholesky_batch;

static int check_member(const batch *base, int64_t i) {
    const cholesky_batch *p = (const cholesky_batch *)base;
    return p->nrhs ? check_system(p->uplo, p->n[i], p->nrhs[i], p->a[i], p->lda[i], true, p->b[i],
                                  p->ldb[i])
                   : check_matrix(p->uplo, p->n[i], p->a[i], p->lda[i]);
}

static double flops_of_member(const batch *base, int64_t i) {
    const cholesky_batch *p = (const cholesky_batch *)base;
    const double n = (double)p->n[i];
    return n * n * (n / 3 + (p->nrhs ? 2 * (double)p->nrhs[i] : 0));
}

// One worker is fastest on a matrix that fits its cache if that is one tile.
static int factor_member(library_call *call, matrix l) {
    if (l.rows == 0 || bytes_of(&l) > 1 << 20 || call->team.base.tile_size)
        return factor(call, l);
    team_executor whole_matrix = call->team;
    whole_matrix.base.tile_size = l.rows;
    return (int)static_potrf(&whole_matrix.base, &l);
}

static int run_member(const batch *base, int64_t i, library_call *call) {
    const cholesky_batch *p = (const cholesky_batch *)base;
    const matrix l = factor_view(call, p->uplo, p->n[i], p->a[i], p->lda[i]);
    int info = factor_member(call, l);
    if (info == 0 && p->nrhs)
        info = solve(call, l, view(call, p->b[i], l.rows, p->nrhs[i], p->ldb[i], false));
    return info;
}

int ROUTINE(potrf_batch)(lib_context *ctx, char uplo, const int64_t n[], scalar *const a[],
                         const int64_t lda[], int64_t count, int info[]) {
    const cholesky_batch p = {
        {ROUTINE_NAME("potrf_batch"), count, 5, check_member, flops_of_member, run_member},
        uplo,
        n,
        lda,
        .a = a};
    return run_batch(ctx, PRECISION_INDEX, &p.base, (bool[]){true, n, a, lda}, info);
}

int ROUTINE(posv_batch)(lib_context *ctx, char uplo, const int64_t n[], const int64_t nrhs[],
                        scalar *const a[], const int64_t lda[], scalar *const b[],
                        const int64_t ldb[], int64_t count, int info[]) {
    const cholesky_batch p = {
        {ROUTINE_NAME("posv_batch"), count, 8, check_member, flops_of_member, run_member},
        uplo,
        n,
        lda,
        nrhs,
        ldb,
        a,
        b};
    return run_batch(ctx, PRECISION_INDEX, &p.base, (bool[]){true, n, nrhs, a, lda, b, ldb}, info);
}
