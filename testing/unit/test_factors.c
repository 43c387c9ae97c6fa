// LU, QR and the inverses on LAPACK's hard kinds of matrix, and beside LAPACK's own results.
#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "unit/harness.h"

static const int64_t tile_sizes[] = {0, 1, 3, 8, 24};

static lib_context *context_for(size_t trial) {
    return new_context(1 + (int)(trial % 4), tile_sizes[trial % COUNT(tile_sizes)]);
}

static dense uniform(int64_t rows, int64_t cols, uint64_t *random) {
    dense a = dense_new(rows, cols, 1);
    fill_uniform(&a, random);
    return a;
}

// ---- LAPACK's kinds of matrix ----

typedef enum { PLAIN, DIAGONAL, UPPER, LOWER, NEAR_UNDERFLOW, NEAR_OVERFLOW, KINDS } matrix_kind;

static void shape_as(matrix_kind kind, const dense *a) {
    const double scale = kind == NEAR_UNDERFLOW ? 0x1p-970 : kind == NEAR_OVERFLOW ? 0x1p970 : 1;
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++) {
            const bool is_kept = !(i > j && (kind == DIAGONAL || kind == UPPER)) &&
                                 !(i < j && (kind == DIAGONAL || kind == LOWER));
            const bool is_shifted = i == j && kind >= DIAGONAL && kind <= LOWER;
            *at(a, i, j) = is_kept ? *at(a, i, j) * scale + is_shifted : 0;
        }
}

static void ratios_stay_under_30_on_each_kind(void **state) {
    (void)state;
    static const char *const names[] = {"dgetrf", "dgesv",  "dgetrs", "dgetri",
                                        "dgeqrf", "dgelqf", "dgels"};
    static const char *const conditions[] = {"2", "3e7", "9e14"};
    uint64_t random = 1;
    for (size_t trial = 0; trial < (SANITIZED ? 2 : 6) * COUNT(names) * KINDS; trial++) {
        const routine *r = find_routine(names[trial % COUNT(names)]);
        const matrix_kind kind = (matrix_kind)(trial / COUNT(names) % KINDS);
        const long n = (long)random_between(&random, 1, 70);
        const long m = r->parameters & USES(P_M) ? (long)random_between(&random, 1, 70) : n;
        const test_case c =
            case_of("m=%ld n=%ld nrhs=5 trans=%c family=cond cond=%s", m, n, "NT"[trial / 3 % 2],
                    conditions[kind == PLAIN ? random_between(&random, 0, 2) : 0]);
        problem source = problem_new(find_routine("dgetrf"), &c, NULL);
        shape_as(kind, &source.x[A]);
        problem p = problem_new(r, &c, &source.x[A]);
        lib_context *ctx = context_for(trial);
        if (solve_and_hash(ctx, r, &p) == 0)
            fail_msg("%s fails on kind %d, %ld x %ld", r->name, kind, m, n);
        lib_context_destroy(ctx);
        problem_free(&source);
        problem_free(&p);
    }
}

// ---- LU ----

static void a_zero_column_is_reported_and_the_factors_are_complete(void **state) {
    (void)state;
    const routine *r = find_routine("dgetrf");
    const test_case c = case_of("m=60 n=50");
    for (size_t trial = 0; trial < 20; trial++) {
        const int64_t j = (int64_t)trial * 49 / 19;
        lib_context *ctx = context_for(trial);
        problem before = problem_new(r, &c, NULL);
        for (int64_t col = j; col < 50; col += trial % 2 ? 50 : 1)
            memset(at(&before.x[A], 0, col), 0, 60 * sizeof(double));
        problem after = problem_copy(r, &before);
        assert_int_equal(r->call(ctx, &after), j + 1);
        assert_null(problem_judge(r, &before, &after, 0, false).fault);
        problem_free_copy(r, &after);
        problem_free(&before);
        lib_context_destroy(ctx);
    }
}

static void a_nan_column_leaves_the_pivots_in_range(void **state) {
    (void)state;
    enum { N = 45 };
    uint64_t random = 2;
    for (size_t trial = 0; trial < 15; trial++) {
        lib_context *ctx = context_for(trial);
        dense a = uniform(N, N, &random);
        int64_t pivots[N];
        for (int64_t i = 0; i < N; i++)
            *at(&a, i, 3 * (int64_t)trial) = (double)NAN;
        assert_int_equal(lib_dgetrf(ctx, N, N, a.data, a.ld, pivots), 0);
        for (int64_t i = 0; i < N; i++)
            assert_in_range(pivots[i], i + 1, N);
        assert_true(isnan(*at(&a, N - 1, N - 1)));
        dense_free(&a);
        lib_context_destroy(ctx);
    }
}

// [1e-310 1; 1e-311 2], alone and in the corner of an identity.
static void a_subnormal_pivot_is_divided_by(void **state) {
    (void)state;
    for (size_t trial = 0; trial < 10; trial++) {
        const int64_t n = trial % 2 ? 2 : 30;
        lib_context *ctx = context_for(trial);
        dense a = dense_identity(n, n);
        int64_t pivots[30];
        *at(&a, 0, 0) = 1e-310;
        *at(&a, 1, 0) = 1e-311;
        *at(&a, 0, 1) = 1;
        *at(&a, 1, 1) = 2;
        assert_int_equal(lib_dgetrf(ctx, n, n, a.data, a.ld, pivots), 0);
        assert_true(fabs(*at(&a, 1, 0) - 0.1) < 1e-12 && fabs(*at(&a, 1, 1) - 1.9) < 1e-12);
        dense_free(&a);
        lib_context_destroy(ctx);
    }
}

// The entries of a sign matrix tie at first, and the earliest row must win.
static void the_pivots_are_lapacks(void **state) {
    (void)state;
    enum { MOST = 330 };
    uint64_t random = 3;
    for (size_t trial = 0; trial < 30; trial++) {
        const int64_t m = random_between(&random, 1, trial % 5 ? 60 : MOST);
        const int64_t n = trial % 3 ? random_between(&random, 1, trial % 5 ? 60 : MOST) : 1;
        lib_context *ctx = context_for(trial);
        dense ours = uniform(m, n, &random);
        int64_t pivots[MOST];
        int expected[MOST];
        for (int64_t i = 0; i < m && n == 1; i++)
            *at(&ours, i, 0) = *at(&ours, i, 0) > 0.7 ? 1 : *at(&ours, i, 0) < -0.7 ? -1 : 0.5;
        dense theirs = dense_clone(&ours);
        assert_int_equal(lib_dgetrf(ctx, m, n, ours.data, ours.ld, pivots), 0);
        LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, (int)m, (int)n, theirs.data, (int)theirs.ld,
                            expected);
        for (int64_t i = 0; i < m && i < n; i++)
            assert_int_equal(pivots[i], expected[i]);
        dense_free(&ours);
        dense_free(&theirs);
        lib_context_destroy(ctx);
    }
}

static void a_singular_matrix_or_a_bad_pivot_changes_nothing(void **state) {
    (void)state;
    const double given[] = {2, 0, 0, 1, 0, 0, 5, 7, 0};
    double a[9];
    double b[] = {1, 2, 3};
    int64_t pivots[] = {1, 2, 3};
    lib_context *ctx = new_context(1, 0);
    memcpy(a, given, sizeof a);
    assert_int_equal(lib_dtrtri(ctx, 'U', 'N', 3, a, 3), 2);
    assert_int_equal(lib_dpotri(ctx, 'L', 3, a, 3), 2);
    assert_int_equal(lib_dgetri(ctx, 3, a, 3, pivots), 2);
    assert_int_equal(lib_dgetri(ctx, 3, a, 3, (int64_t[]){1, 4, 3}), -4);
    assert_int_equal(lib_dgetrs(ctx, 'N', 3, 1, a, 3, (int64_t[]){0, 2, 3}, b, 3), -6);
    assert_memory_equal(a, given, sizeof a);
    assert_int_equal(lib_dgesv(ctx, 3, 1, a, 3, pivots, b, 3), 2);
    assert_true(b[0] == 1 && b[1] == 2 && b[2] == 3);
    assert_int_equal(lib_dgels(ctx, 'N', 3, 3, 1, a, 3, b, 3), 2);
    memset(a, 0, sizeof a);
    assert_int_equal(lib_dgels(ctx, 'N', 3, 2, 1, a, 3, b, 3), 0);
    assert_true(b[0] == 0 && b[1] == 0);
    lib_context_destroy(ctx);
}

// ---- Triangles ----

// An Inf in one column of B must not meet the zeros of the triangle.
static void trmm_spreads_an_inf_only_along_the_triangle(void **state) {
    (void)state;
    enum { N = 37 };
    uint64_t random = 4;
    lib_context *ctx = new_context(2, 0);
    if (strcmp(lib_context_kernel(ctx), "openblas") == 0) { // it multiplies whole register tiles
        lib_context_destroy(ctx);
        return;
    }
    for (int64_t k = 0; k < N; k += 3) {
        dense t = uniform(N, N, &random);
        dense b = uniform(N, 14, &random);
        *at(&b, k, 5) = (double)INFINITY;
        assert_int_equal(
            lib_dtrmm(ctx, 'L', "LU"[k % 2], 'N', 'N', N, 14, 1, t.data, t.ld, b.data, b.ld), 0);
        for (int64_t i = 0; i < N; i++)
            assert_int_equal(isfinite(*at(&b, i, 5)) != 0, k % 2 ? i > k : i < k);
        dense_free(&t);
        dense_free(&b);
    }
    lib_context_destroy(ctx);
}

// ---- Condition numbers ----

// Of a Cholesky factor's matrix for `norm` 'L'.
static void assert_estimates(lib_context *ctx, char norm, const dense *a) {
    const int n = (int)a->rows;
    const char kind = norm == 'I' ? 'I' : 'O';
    dense factors = dense_clone(a);
    dense inverse = dense_identity(n, n);
    int pivots[64];
    double anorm = 0;
    double rcond = -1;
    assert_int_equal(lib_dlange(ctx, kind, n, n, a->data, a->ld, &anorm), 0);
    for (int i = 0; i < n; i++)
        *at(&inverse, i, i) = anorm;
    if (norm == 'L')
        LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', n, n, factors.data, (int)a->ld, inverse.data, n);
    else
        LAPACKE_dgesv(LAPACK_COL_MAJOR, n, n, factors.data, (int)a->ld, pivots, inverse.data, n);
    assert_int_equal(
        (norm == 'L' ? lib_dpocon : lib_dgecon)(ctx, norm, n, factors.data, a->ld, anorm, &rcond),
        0);
    const double excess = rcond * LAPACKE_dlange(LAPACK_COL_MAJOR, kind, n, n, inverse.data, n);
    if (!(excess > 0.999 && excess < 10))
        fail_msg("the estimate for %c is %g times the truth", norm, excess);
    dense_free(&factors);
    dense_free(&inverse);
}

static void estimates_are_near_the_true_condition_at_any_scale(void **state) {
    (void)state;
    static const double scales[] = {1, 0x1p-970, 0x1p900};
    uint64_t random = 6;
    for (size_t trial = 0; trial < 45; trial++) {
        const char norm = "OIL"[trial % 3];
        const test_case c =
            case_of("n=%ld family=cond cond=1e11", (long)random_between(&random, 1, 64));
        dense a = dense_zeros(size_of(&c, P_N), size_of(&c, P_N));
        lib_context *ctx = context_for(trial);
        (norm == 'L' ? fill_positive_definite : fill_general)(&a, &(generator){&c, NULL, trial});
        cblas_dscal((int)(a.ld * a.cols), scales[trial / 3 % 3], a.data, 1);
        assert_estimates(ctx, norm, &a);
        dense_free(&a);
        lib_context_destroy(ctx);
    }
    double rcond = -1;
    assert_int_equal(lib_dgecon(NULL, '1', 2, (double[]){1, 0.5, 2, 0}, 2, 3, &rcond), 0);
    assert_true(rcond == 0);
    assert_int_equal(lib_dgecon(NULL, '1', 1, (double[]){1}, 1, (double)NAN, &rcond), -5);
}

// ---- Least squares ----

static void assert_close(double ours, double theirs) {
    if (!(fabs(ours - theirs) <= 1e-11 * fmax(fabs(theirs), 1)))
        fail_msg("%.17g should be %.17g", ours, theirs);
}

// So X is also the shortest, and the rows below it have the norm of the residual.
static void assert_solves_as_lapack(lib_context *ctx, int64_t tall, int64_t thin, size_t trial) {
    uint64_t random = trial;
    const char trans = "NT"[trial / 2 % 2];
    const int64_t m = trial % 2 ? thin : tall;
    const int64_t n = trial % 2 ? tall : thin;
    const int64_t unknowns = trans == 'N' ? n : m;
    dense a = uniform(m, n, &random);
    dense ours = uniform(tall, random_between(&random, 1, 2 * thin + 1), &random);
    dense copy = dense_clone(&a);
    dense theirs = dense_clone(&ours);
    assert_int_equal(lib_dgels(ctx, trans, m, n, ours.cols, a.data, a.ld, ours.data, ours.ld), 0);
    LAPACKE_dgels(LAPACK_COL_MAJOR, trans, (int)m, (int)n, (int)ours.cols, copy.data, (int)a.ld,
                  theirs.data, (int)ours.ld);
    for (int64_t j = 0; j < ours.cols; j++) {
        for (int64_t i = 0; i < unknowns; i++)
            assert_close(*at(&ours, i, j), *at(&theirs, i, j));
        assert_close(cblas_dnrm2((int)(tall - unknowns), at(&ours, unknowns, j), 1),
                     cblas_dnrm2((int)(tall - unknowns), at(&theirs, unknowns, j), 1));
    }
    for (int64_t j = 0; j < thin; j++)
        assert_close(fabs(*at(&a, j, j)), fabs(*at(&copy, j, j)));
    dense_free(&a);
    dense_free(&ours);
    dense_free(&copy);
    dense_free(&theirs);
}

static void least_squares_match_lapack_also_along_a_tree(void **state) {
    (void)state;
    uint64_t random = 5;
    for (size_t trial = 0; trial < (SANITIZED ? 20 : 60); trial++) {
        lib_context *ctx = context_for(trial);
        const int64_t thin = random_between(&random, 1, trial % 5 ? 20 : 40);
        lib_context_set_workspace_cap(ctx, trial % 7 ? SIZE_MAX : 0);
        assert_solves_as_lapack(ctx, 2 * thin + random_between(&random, 0, trial % 5 ? 600 : 9000),
                                thin, trial);
        lib_context_destroy(ctx);
    }
}

static void reflectors_take_subnormal_and_huge_columns(void **state) {
    (void)state;
    static const double scales[] = {0x1p-1074, 0x1p-1030, 0x1p-520, 0x1p520, 0x1p1020};
    lib_context *ctx = new_context(1, 0);
    for (size_t i = 0; i < COUNT(scales); i++) {
        double a[9] = {3 * scales[i], [8] = 4 * scales[i]};
        double tau = 0;
        assert_int_equal(lib_dgeqrf(ctx, 9, 1, a, 9, &tau), 0);
        assert_true(a[0] == -5 * scales[i]);
        assert_close(a[8], 0.5);
        assert_close(tau, 1.6);
    }
    lib_context_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ratios_stay_under_30_on_each_kind),
        cmocka_unit_test(a_zero_column_is_reported_and_the_factors_are_complete),
        cmocka_unit_test(a_nan_column_leaves_the_pivots_in_range),
        cmocka_unit_test(a_subnormal_pivot_is_divided_by),
        cmocka_unit_test(the_pivots_are_lapacks),
        cmocka_unit_test(a_singular_matrix_or_a_bad_pivot_changes_nothing),
        cmocka_unit_test(trmm_spreads_an_inf_only_along_the_triangle),
        cmocka_unit_test(estimates_are_near_the_true_condition_at_any_scale),
        cmocka_unit_test(least_squares_match_lapack_also_along_a_tree),
        cmocka_unit_test(reflectors_take_subnormal_and_huge_columns),
    };
    return run_on_each_kernel(tests, COUNT(tests));
}
