// Estimates of the condition number from a factorization, by Hager's method as Higham refined it.
#include "api/typed/arrays.h"
#include "static/solve.h"

// Pivots change no 1-norm, so the factors have none.
typedef struct {
    executor *executor;
    triangular_factors factors;
    matrix x;
    real scale; // of each right-hand side, so that a tiny A cannot make a solution overflow
} estimator;

// x = A^-1 x or A^-H x. Returns its 1-norm.
static double solve(const estimator *s, bool adjoint) {
    const triangular_factors factors = adjoint ? mirror_factors(s->factors, true) : s->factors;
    scalar *x = (scalar *)s->x.data;
    double sum = 0;
    for (int64_t i = 0; i < s->x.rows; i++)
        x[i] *= s->scale;
    static_solve(s->executor, &factors, &s->x);
    for (int64_t i = 0; i < s->x.rows; i++)
        sum += (double)modulus_of(x[i]);
    return sum <= DBL_MAX ? sum : (double)INFINITY;
}

// The column of A^-1 that the signs of x point to.
static int64_t steepest_column(const estimator *s, int64_t last) {
    scalar *x = (scalar *)s->x.data;
    for (int64_t i = 0; i < s->x.rows; i++)
        x[i] = x[i] == 0 ? 1 : x[i] / modulus_of(x[i]);
    solve(s, true);
    int64_t best = last;
    real largest = modulus_of(x[best]);
    for (int64_t i = 0; i < s->x.rows; i++)
        if (modulus_of(x[i]) > largest) {
            largest = modulus_of(x[i]);
            best = i;
        }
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
        x[i] = (real)(i % 2 ? -1 : 1) * (1 + (real)i / (real)max64(n - 1, 1));
    return fmax(estimate, solve(s, false) / (1.5 * (double)n));
}

static int find_rcond(library_call *call, const char *routine, triangular_factors factors,
                      real anorm, real *rcond) {
    spare_columns memory;
    const int64_t n = factors.lower.rows;
    const matrix spare = take_spare(call, &memory, max64(n, 1));
    if (spare.cols == 0)
        return LIB_ERR_NO_MEMORY;
    const estimator s = {&call->team.base, factors, cols_of_view(spare, whole(1)),
                         anorm < 1 ? anorm : 1};
    *rcond = n == 0 ? 1
             : anorm == 0 || isinf(anorm)
                 ? 0
                 : (real)((double)s.scale / (double)anorm / estimate_inverse(&s));
    free(memory.allocated);
    if (call->verbose)
        call_report(call, 0, "%s n=%" PRId64, routine, n);
    return 0;
}

// `is_good` is said of the first argument.
static int check(bool is_good, int64_t n, const scalar *a, int64_t lda, real anorm,
                 const real *rcond) {
    int info = first_bad(2, (bool[]){is_good, n >= 0});
    info = info ? info : check_view(3, a, n, n, lda, false, true);
    return info ? info : !(anorm >= 0) ? -5 : rcond ? 0 : -6;
}

int ROUTINE(gecon)(lib_context *ctx, char norm, int64_t n, const scalar *a, int64_t lda, real anorm,
                   real *rcond) {
    library_call call;
    const norm_kind kind = kind_of_norm(norm, false);
    int info = check(kind == COLUMN_SUMS || kind == ROW_SUMS, n, a, lda, anorm, rcond);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;
    const triangular_factors factors =
        lu_factors(view(&call, a, n, n, lda, false), (pivot_list){0});
    return find_rcond(&call, ROUTINE_NAME("gecon"),
                      kind == ROW_SUMS ? mirror_factors(factors, true) : factors, anorm, rcond);
}

int ROUTINE(pocon)(lib_context *ctx, char uplo, int64_t n, const scalar *a, int64_t lda, real anorm,
                   real *rcond) {
    library_call call;
    int info = check(is_uplo(uplo), n, a, lda, anorm, rcond);
    info = info ? info : call_begin(&call, ctx);
    if (info != 0)
        return info;
    const matrix l = view(&call, a, n, n, lda, is_flag(uplo, 'U'));
    return find_rcond(&call, ROUTINE_NAME("pocon"), cholesky_factors(l), anorm, rcond);
}
