// The QR and LQ entry points. A = L Q is A^T = Q^T L^T, so LQ is QR on the transposed view.
// LAPACK factors A^H instead, which leaves the same array and the conjugates of the taus.
#include "api/typed/arrays.h"

static matrix tau_view(const library_call *call, const scalar *data, int64_t rows,
                       bool conjugated) {
    const matrix taus = view(call, data, rows, 1, max64(rows, 1), false);
    return conjugated ? conjugate(taus) : taus;
}

// The reflectors are the columns of this view.
static matrix reflector_view(const library_call *call, const scalar *a, int64_t m, int64_t n,
                             int64_t lda, bool lq) {
    const matrix stored = view(call, a, m, n, lda, false);
    return lq ? transpose(stored) : stored;
}

static int factor(lib_context *ctx, const char *routine, bool lq, int64_t m, int64_t n, scalar *a,
                  int64_t lda, scalar *tau) {
    library_call call;
    int info = first_bad(2, (bool[]){m >= 0, n >= 0});
    info = info ? info : check_view(3, a, m, n, lda, false, true);
    info = info ? info : tau || m == 0 || n == 0 ? call_begin(&call, ctx) : -5;
    if (info != 0)
        return info;

    const matrix v = reflector_view(&call, a, m, n, lda, lq);
    if (!is_empty(&v))
        emulated_geqrf(&call.team.base, &(qr_problem){v, tau_view(&call, tau, min64(m, n), lq),
                                                      cols_of_view(v, whole(0))});
    if (call.verbose)
        call_report(&call, 0, "%s m=%" PRId64 " n=%" PRId64, routine, m, n);
    return 0;
}

int ROUTINE(geqrf)(lib_context *ctx, int64_t m, int64_t n, scalar *a, int64_t lda, scalar *tau) {
    return factor(ctx, ROUTINE_NAME("geqrf"), false, m, n, a, lda, tau);
}

int ROUTINE(gelqf)(lib_context *ctx, int64_t m, int64_t n, scalar *a, int64_t lda, scalar *tau) {
    return factor(ctx, ROUTINE_NAME("gelqf"), true, m, n, a, lda, tau);
}

static int form(lib_context *ctx, const char *routine, bool lq, int64_t m, int64_t n, int64_t k,
                scalar *a, int64_t lda, const scalar *tau) {
    library_call call;
    int info =
        first_bad(3, (bool[]){m >= 0, lq ? n >= m : n >= 0 && n <= m, k >= 0 && k <= min64(m, n)});
    info = info ? info : check_view(4, a, m, n, lda, false, true);
    info = info ? info : tau || k == 0 ? call_begin(&call, ctx) : -6;
    if (info != 0)
        return info;

    const matrix v = reflector_view(&call, a, m, n, lda, lq);
    if (!is_empty(&v))
        emulated_orgqr(&call.team.base,
                       &(qr_problem){v, tau_view(&call, tau, k, lq), cols_of_view(v, whole(0))});
    if (call.verbose)
        call_report(&call, 0, "%s m=%" PRId64 " n=%" PRId64 " k=%" PRId64, routine, m, n, k);
    return 0;
}

int OF_Q(gqr)(lib_context *ctx, int64_t m, int64_t n, int64_t k, scalar *a, int64_t lda,
              const scalar *tau) {
    return form(ctx, NAME_OF_Q("gqr"), false, m, n, k, a, lda, tau);
}

int OF_Q(glq)(lib_context *ctx, int64_t m, int64_t n, int64_t k, scalar *a, int64_t lda,
              const scalar *tau) {
    return form(ctx, NAME_OF_Q("glq"), true, m, n, k, a, lda, tau);
}

static int apply(lib_context *ctx, const char *routine, bool lq, char side, char trans, int64_t m,
                 int64_t n, int64_t k, const scalar *a, int64_t lda, const scalar *tau, scalar *c,
                 int64_t ldc) {
    const bool left = is_flag(side, 'L');
    const int64_t order = left ? m : n;
    const bool has_work = m > 0 && n > 0 && k > 0;
    library_call call;
    int info = first_bad(5, (bool[]){left || is_flag(side, 'R'), is_trans_by(trans, 'C'), m >= 0,
                                     n >= 0, k >= 0 && k <= order});
    info = info ? info : check_view(6, a, order, k, lda, lq, has_work);
    info = info ? info : tau || !has_work ? 0 : -8;
    info = info ? info : check_view(9, c, m, n, ldc, false, has_work);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    // C Q is (Q^T C^T)^T, and Q^T is the adjoint of the Q of conjugate reflectors.
    const matrix v = view(&call, a, order, k, lda, lq);
    const qr_problem p = {left == lq ? conjugate(v) : v, tau_view(&call, tau, k, !left),
                          view(&call, c, order, left ? n : m, ldc, !left)};
    if (has_work)
        emulated_ormqr(&call.team.base, &p, (is_flag(trans, 'N') != left) != lq);
    if (call.verbose)
        call_report(&call, 0, "%s %c%c m=%" PRId64 " n=%" PRId64 " k=%" PRId64, routine, side,
                    trans, m, n, k);
    return 0;
}

int OF_Q(mqr)(lib_context *ctx, char side, char trans, int64_t m, int64_t n, int64_t k,
              const scalar *a, int64_t lda, const scalar *tau, scalar *c, int64_t ldc) {
    return apply(ctx, NAME_OF_Q("mqr"), false, side, trans, m, n, k, a, lda, tau, c, ldc);
}

int OF_Q(mlq)(lib_context *ctx, char side, char trans, int64_t m, int64_t n, int64_t k,
              const scalar *a, int64_t lda, const scalar *tau, scalar *c, int64_t ldc) {
    return apply(ctx, NAME_OF_Q("mlq"), true, side, trans, m, n, k, a, lda, tau, c, ldc);
}

// ---- Least squares, with the tall one of A and A^T ----

static bool is_zero(const matrix *a) {
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            if (((const scalar *)a->data)[i * row_stride(a) + j * col_stride(a)] != 0)
                return false;
    return true;
}

// B(0:n) = R^-1 B(0:n), or R^-H B(0:n)
static int solve_with_r(executor *e, const matrix *a, const matrix *b, bool of_adjoint) {
    const matrix r = rows_of_view(*a, whole(a->cols));
    const int info = first_zero_pivot(&r);
    if (info == 0)
        emulated_trsm(e, &(triangular_system){in_place(of_adjoint ? adjoint(r) : r),
                                              in_place(transpose(rows_of_view(*b, whole(a->cols)))),
                                              1, of_adjoint ? PART_LOWER : PART_UPPER, false});
    return info;
}

// X = R^-1 Q^H B. A Q that could be emulated is kept, if there is room for its taus.
static int fit(library_call *call, const matrix *a, const matrix *b) {
    executor *e = &call->team.base;
    spare_columns memory;
    const bool is_deep = emulation_pays(e, a->kernels, a->rows, a->cols / 2, a->cols / 4);
    const matrix spare = take_spare(call, &memory, is_deep ? a->cols : 1);
    if (is_deep && spare.cols > 0) {
        const matrix taus = cols_of_view(spare, whole(1));
        emulated_geqrf(e, &(qr_problem){*a, taus, cols_of_view(*b, whole(0))});
        emulated_ormqr(e, &(qr_problem){*a, taus, *b}, true);
    } else {
        static_reduce(e, &(qr_problem){*a, .b = *b});
    }
    free(memory.allocated);
    return solve_with_r(e, a, b, false);
}

// X = Q [R^-H B; 0], the shortest with A^H X = B
static int shortest(library_call *call, const matrix *a, const matrix *b) {
    executor *e = &call->team.base;
    spare_columns memory;
    const matrix spare = take_spare(call, &memory, a->cols);
    const matrix taus = cols_of_view(spare, whole(1));
    const matrix rest = rows_of_view(*b, between(a->cols, a->rows));
    if (spare.cols == 0)
        return LIB_ERR_NO_MEMORY;
    emulated_geqrf(e, &(qr_problem){*a, taus, cols_of_view(*b, whole(0))});
    const int info = solve_with_r(e, a, b, true);
    if (info == 0) {
        rest.kernels->fill(&rest, PART_ALL, 0, 0);
        emulated_ormqr(e, &(qr_problem){*a, taus, *b}, false);
    }
    free(memory.allocated);
    return info;
}

// A^T is the conjugate of A^H. So if that is the tall one, it is the conjugate system that is
// solved.
static int solve_with_tall(library_call *call, const matrix *tall, const matrix *b, bool fits) {
    const matrix conjugates = conjugate(*b);
    if (IS_COMPLEX && tall->transposed)
        b->kernels->copy(b, PART_ALL, &conjugates);
    const int info = fits ? fit(call, tall, b) : shortest(call, tall, b);
    if (IS_COMPLEX && tall->transposed)
        b->kernels->copy(b, PART_ALL, &conjugates);
    return info;
}

int ROUTINE(gels)(lib_context *ctx, char trans, int64_t m, int64_t n, int64_t nrhs, scalar *a,
                  int64_t lda, scalar *b, int64_t ldb) {
    library_call call;
    int info = first_bad(4, (bool[]){is_trans_by(trans, 'C'), m >= 0, n >= 0, nrhs >= 0});
    info = info ? info : check_view(5, a, m, n, lda, false, nrhs > 0);
    info = info ? info : check_view(7, b, max64(m, n), nrhs, ldb, false, true);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;

    const matrix tall = reflector_view(&call, a, m, n, lda, m < n);
    const matrix sides = view(&call, b, tall.rows, nrhs, ldb, false);
    if (!is_empty(&sides) && is_zero(&tall))
        sides.kernels->fill(&sides, PART_ALL, 0, 0);
    else if (!is_empty(&sides))
        info = solve_with_tall(&call, &tall, &sides, is_flag(trans, 'N') == (m >= n));
    if (call.verbose)
        call_report(&call, info,
                    ROUTINE_NAME("gels") " %c m=%" PRId64 " n=%" PRId64 " nrhs=%" PRId64, trans, m,
                    n, nrhs);
    return info;
}
