// Estimates of the condition number from a factorization, by Hager's method as Higham refined it.
#include "api/typed.h"

// A = F1 F2 for a lower F1 and an upper F2, or the transpose of that. Pivots change no 1-norm.
typedef struct {
    executor *executor;
    matrix lower, upper, x;
    bool unit_lower, transposed;
    scalar scale; // of each right-hand side, so that a tiny A cannot make a solution overflow
} estimator;

// x = A^-1 x or A^-T x. Returns its 1-norm.
static double solve(const estimator *s, bool transposed) {
    const bool flips = transposed != s->transposed;
    const operand x = in_place(transpose(s->x));
    const scalar *entries = (const scalar *)s->x.data;
    double sum = 0;
    static_trsm(s->executor,
                &(triangular_system){in_place(flips ? transpose(s->upper) : s->lower), x, s->scale,
                                     PART_LOWER, s->unit_lower && !flips});
    static_trsm(s->executor, &(triangular_system){in_place(flips ? transpose(s->lower) : s->upper),
                                                  x, 1, PART_UPPER, s->unit_lower && flips});
    for (int64_t i = 0; i < s->x.rows; i++)
        sum += fabs(entries[i]);
    return sum <= DBL_MAX ? sum : (double)INFINITY;
}

// The column of A^-1 that the signs of x point to.
static int64_t steepest_column(const estimator *s, int64_t last) {
    scalar *x = (scalar *)s->x.data;
    int64_t best = last;
    for (int64_t i = 0; i < s->x.rows; i++)
        x[i] = copysign(1, x[i]);
    solve(s, true);
    for (int64_t i = 0; i < s->x.rows; i++)
        best = fabs(x[i]) > fabs(x[best]) ? i : best;
    return best;
}

// A lower bound on scale |A^-1|.
static double estimate_inverse(const estimator *s) {
    enum { MOST_COLUMNS = 4 };
    const int64_t n = s->x.rows;
    scalar *x = (scalar *)s->x.data;
    s->x.kernels->fill(&s->x, PART_ALL, 1, 1);
    double estimate = solve(s, false) / (double)n;
    for (int64_t tried = 0, last = 0; tried < MOST_COLUMNS && n > 1; tried++) {
        const int64_t j = steepest_column(s, last);
        if (tried > 0 && j == last)
            break;
        s->x.kernels->fill(&s->x, PART_ALL, 0, 0);
        x[last = j] = 1;
        const double size = solve(s, false);
        if (!(size > estimate))
            break;
        estimate = size;
    }
    // Alternating signs catch the matrices that mislead the ascent.
    for (int64_t i = 0; i < n; i++)
        x[i] = (i % 2 ? -1 : 1) * (1 + (scalar)i / (scalar)max64(n - 1, 1));
    return fmax(estimate, solve(s, false) / (1.5 * (double)n));
}

static int find_rcond(library_call *call, const char *routine, estimator s, double anorm,
                      double *rcond) {
    spare_columns memory;
    const int64_t n = s.lower.rows;
    const matrix spare = take_spare(call, &memory, max64(n, 1));
    if (spare.cols == 0)
        return LIB_ERR_NO_MEMORY;
    s.executor = &call->team.base;
    s.x = cols_of_view(spare, whole(1));
    s.scale = fmin(anorm, 1);
    *rcond = n == 0 ? 1 : anorm == 0 || isinf(anorm) ? 0 : s.scale / anorm / estimate_inverse(&s);
    free(memory.allocated);
    if (call->verbose)
        call_report(call, 0, "%s n=%" PRId64, routine, n);
    return 0;
}

// `is_good` is said of the first argument.
static int check(bool is_good, int64_t n, const scalar *a, int64_t lda, double anorm,
                 const double *rcond) {
    int info = first_bad(2, (bool[]){is_good, n >= 0});
    info = info ? info : check_view(3, a, n, n, lda, false, true);
    return info ? info : !(anorm >= 0) ? -5 : rcond ? 0 : -6;
}

int ROUTINE(gecon)(lib_context *ctx, char norm, int64_t n, const scalar *a, int64_t lda,
                   double anorm, double *rcond) {
    library_call call;
    int info =
        check(norm == '1' || is_flag(norm, 'O') || is_flag(norm, 'I'), n, a, lda, anorm, rcond);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;
    const matrix factors = view(&call, a, n, n, lda, false);
    return find_rcond(&call, ROUTINE_NAME("gecon"),
                      (estimator){.lower = factors,
                                  .upper = factors,
                                  .unit_lower = true,
                                  .transposed = is_flag(norm, 'I')},
                      anorm, rcond);
}

int ROUTINE(pocon)(lib_context *ctx, char uplo, int64_t n, const scalar *a, int64_t lda,
                   double anorm, double *rcond) {
    library_call call;
    int info = check(is_uplo(uplo), n, a, lda, anorm, rcond);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;
    const matrix l = view(&call, a, n, n, lda, is_flag(uplo, 'U'));
    return find_rcond(&call, ROUTINE_NAME("pocon"), (estimator){.lower = l, .upper = transpose(l)},
                      anorm, rcond);
}
