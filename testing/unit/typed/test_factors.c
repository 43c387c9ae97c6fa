// LU, QR and the inverses on LAPACK's hard kinds of matrix, and beside LAPACK's own results.
#include <string.h>

#include "unit/typed/typed.h"

static const int64_t tile_sizes[] = {0, 1, 3, 8, 24};

static lib_context *context_for(size_t trial) {
    return new_context(1 + (int)(trial % 4), tile_sizes[trial % COUNT(tile_sizes)]);
}

// ---- LAPACK's kinds of matrix ----

typedef enum { PLAIN, DIAGONAL, UPPER, LOWER, NEAR_UNDERFLOW, NEAR_OVERFLOW, KINDS } matrix_kind;

static void shape_as(matrix_kind kind, const dense *a) {
    const real scale = two_to(kind == NEAR_UNDERFLOW  ? BOTTOM + DIGITS - 1
                              : kind == NEAR_OVERFLOW ? TOP - DIGITS
                                                      : 0);
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++) {
            const bool is_kept = !(i > j && (kind == DIAGONAL || kind == UPPER)) &&
                                 !(i < j && (kind == DIAGONAL || kind == LOWER));
            const bool is_shifted = i == j && kind >= DIAGONAL && kind <= LOWER;
            *entry(a, i, j) = is_kept ? *entry(a, i, j) * scale + (real)is_shifted : 0;
        }
}

static void ratios_stay_under_30_on_each_kind(void **state) {
    (void)state;
    static const char *const names[] = {"getrf", "gesv", "getrs",       "getri",       "geqrf",
                                        "gelqf", "gels", "geqrf_tiled", "getrf_incpiv"};
    const double conditions[] = {2, sqrt(0.1 / unit_roundoff(HERE)), 0.1 / unit_roundoff(HERE)};
    uint64_t random = 1;
    for (size_t trial = 0; trial < (SLOWED ? 1 : 4) * COUNT(names) * KINDS; trial++) {
        const routine *r = row(names[trial % COUNT(names)]);
        const matrix_kind kind = (matrix_kind)(trial / COUNT(names) % KINDS);
        const long n = (long)random_between(&random, 1, 70);
        const long m = r->parameters & USES(P_M) ? (long)random_between(&random, 1, 70) : n;
        const test_case c =
            case_of("m=%ld n=%ld nrhs=5 trans=%c family=cond cond=%g", m, n, "NT"[trial / 3 % 2],
                    conditions[kind == PLAIN ? random_between(&random, 0, 2) : 0]);
        problem source = problem_new(row("getrf"), &c, NULL);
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
    const routine *r = row("getrf");
    const test_case c = case_of("m=60 n=50");
    for (size_t trial = 0; trial < 20; trial++) {
        const int64_t j = (int64_t)trial * 49 / 19;
        lib_context *ctx = context_for(trial);
        problem before = problem_new(r, &c, NULL);
        for (int64_t col = j; col < 50; col += trial % 2 ? 50 : 1)
            memset(entry(&before.x[A], 0, col), 0, 60 * sizeof(scalar));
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
            *entry(&a, i, 3 * (int64_t)trial) = (real)NAN;
        assert_int_equal(ROUTINE(getrf)(ctx, N, N, a.entries, a.ld, pivots), 0);
        for (int64_t i = 0; i < N; i++)
            assert_in_range(pivots[i], i + 1, N);
        assert_true(isnan(real_part(*entry(&a, N - 1, N - 1))));
        dense_free(&a);
        lib_context_destroy(ctx);
    }
}

// [10 s 1; s 2] for a subnormal s, alone and in the corner of an identity.
static void a_subnormal_pivot_is_divided_by(void **state) {
    (void)state;
    for (size_t trial = 0; trial < 10; trial++) {
        const int64_t n = trial % 2 ? 2 : 30;
        lib_context *ctx = context_for(trial);
        dense a = dense_identity(HERE, n, n);
        int64_t pivots[30];
        *entry(&a, 0, 0) = 10 * two_to(BOTTOM - 12);
        *entry(&a, 1, 0) = two_to(BOTTOM - 12);
        *entry(&a, 0, 1) = 1;
        *entry(&a, 1, 1) = 2;
        assert_int_equal(ROUTINE(getrf)(ctx, n, n, a.entries, a.ld, pivots), 0);
        assert_within(2, *entry(&a, 1, 0), (real)0.1);
        assert_within(2, *entry(&a, 1, 1), (real)1.9);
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
            *entry(&ours, i, 0) =
                REAL_MATH(trunc)(real_part(*entry(&ours, i, 0)) * 7 / 5) + (real)(i == m - 1);
        dense theirs = dense_clone(&ours);
        assert_int_equal(ROUTINE(getrf)(ctx, m, n, ours.entries, ours.ld, pivots), 0);
        LAPACK(getrf_work)
        (LAPACK_COL_MAJOR, (int)m, (int)n, theirs.entries, (int)theirs.ld, expected);
        for (int64_t i = 0; i < m && i < n; i++)
            assert_int_equal(pivots[i], expected[i]);
        dense_free(&ours);
        dense_free(&theirs);
        lib_context_destroy(ctx);
    }
}

static void a_singular_matrix_or_a_bad_pivot_changes_nothing(void **state) {
    (void)state;
    const scalar given[] = {2, 0, 0, 1, 0, 0, 5, 7, 0};
    scalar a[9];
    scalar b[] = {1, 2, 3};
    int64_t pivots[] = {1, 2, 3};
    lib_context *ctx = new_context(1, 0);
    memcpy(a, given, sizeof a);
    assert_int_equal(ROUTINE(trtri)(ctx, 'U', 'N', 3, a, 3), 2);
    assert_int_equal(ROUTINE(potri)(ctx, 'L', 3, a, 3), 2);
    assert_int_equal(ROUTINE(getri)(ctx, 3, a, 3, pivots), 2);
    assert_int_equal(ROUTINE(getri)(ctx, 3, a, 3, (int64_t[]){1, 4, 3}), -4);
    assert_int_equal(ROUTINE(getrs)(ctx, 'N', 3, 1, a, 3, (int64_t[]){0, 2, 3}, b, 3), -6);
    assert_memory_equal(a, given, sizeof a);
    assert_int_equal(ROUTINE(gesv)(ctx, 3, 1, a, 3, pivots, b, 3), 2);
    assert_true(b[0] == 1 && b[1] == 2 && b[2] == 3);
    assert_int_equal(ROUTINE(gels)(ctx, 'N', 3, 3, 1, a, 3, b, 3), 2);
    memset(a, 0, sizeof a);
    assert_int_equal(ROUTINE(gels)(ctx, 'N', 3, 2, 1, a, 3, b, 3), 0);
    assert_true(b[0] == 0 && b[1] == 0);
    lib_context_destroy(ctx);
}

// ---- Triangles ----

// An Inf in one column of B must not meet the zeros of the triangle.
static void trmm_spreads_an_inf_only_along_the_triangle(void **state) {
    (void)state;
    uint64_t random = 4;
    lib_context *ctx = new_context(2, 0);
    if (strcmp(lib_context_kernel(ctx), "openblas") == 0) { // it multiplies whole register tiles
        lib_context_destroy(ctx);
        return;
    }
    for (int trial = 0; trial < 60; trial++) {
        const int64_t n = random_between(&random, 1, trial % 3 ? 8 : 37);
        const int64_t cols = trial % 4 ? 14 : 1;
        const int64_t k = random_between(&random, 0, n - 1);
        dense t = uniform(n, n, &random);
        dense b = uniform(n, cols, &random);
        *entry(&b, k, cols / 3) = (real)INFINITY;
        assert_int_equal(ROUTINE(trmm)(ctx, 'L', "LU"[k % 2], 'N', 'N', n, cols, 1, t.entries, t.ld,
                                       b.entries, b.ld),
                         0);
        for (int64_t i = 0; i < n; i++)
            assert_int_equal(is_finite(*entry(&b, i, cols / 3)) != 0, k % 2 ? i > k : i < k);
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
    dense inverse = dense_identity(HERE, n, n);
    int pivots[64];
    real anorm = 0;
    real rcond = -1;
    assert_int_equal(ROUTINE(lange)(ctx, kind, n, n, a->entries, a->ld, &anorm), 0);
    for (int i = 0; i < n; i++)
        *entry(&inverse, i, i) = anorm;
    if (norm == 'L')
        LAPACK(posv)(LAPACK_COL_MAJOR, 'L', n, n, factors.entries, (int)a->ld, inverse.entries, n);
    else
        LAPACK(gesv)
    (LAPACK_COL_MAJOR, n, n, factors.entries, (int)a->ld, pivots, inverse.entries, n);
    assert_int_equal((norm == 'L' ? ROUTINE(pocon) : ROUTINE(gecon))(ctx, norm, n, factors.entries,
                                                                     a->ld, anorm, &rcond),
                     0);
    const double excess =
        (double)(rcond * LAPACK(lange)(LAPACK_COL_MAJOR, kind, n, n, inverse.entries, n));
    if (!(excess > 0.999 && excess < 10))
        fail_msg("the estimate for %c is %g times the truth", norm, excess);
    dense_free(&factors);
    dense_free(&inverse);
}

static void estimates_are_near_the_true_condition_at_any_scale(void **state) {
    (void)state;
    static const int exponents[] = {0, BOTTOM + DIGITS - 1, TOP - 2 * DIGITS};
    uint64_t random = 6;
    for (size_t trial = 0; trial < 45; trial++) {
        const char norm = "OIL"[trial % 3];
        const test_case c = case_of("n=%ld family=cond cond=%g",
                                    (long)random_between(&random, 1, 64), IS_SINGLE ? 1e3 : 1e11);
        dense a = dense_zeros(HERE, size_of(&c, P_N), size_of(&c, P_N));
        lib_context *ctx = context_for(trial);
        (norm == 'L' ? fill_positive_definite : fill_general)(&a, &(generator){&c, NULL, trial});
        for (int64_t i = 0; i < a.ld * a.cols; i++)
            *entry(&a, i, 0) *= two_to(exponents[trial / 3 % 3]);
        assert_estimates(ctx, norm, &a);
        dense_free(&a);
        lib_context_destroy(ctx);
    }
    real rcond = -1;
    assert_int_equal(ROUTINE(gecon)(NULL, '1', 2, (scalar[]){1, 1, 2, 0}, 2, 3, &rcond), 0);
    assert_true(rcond == 0);
    assert_int_equal(ROUTINE(gecon)(NULL, '1', 1, (scalar[]){1}, 1, (real)NAN, &rcond), -5);
}

// ---- Least squares ----

static void assert_close(scalar ours, scalar theirs) {
    assert_within(2000, ours, theirs);
}

static real norm_below(const dense *a, int64_t first, int64_t j) {
    return LAPACK(lange)(LAPACK_COL_MAJOR, 'F', (int)(a->rows - first), 1, entry(a, first, j),
                         (int)a->ld);
}

// So X is also the shortest, and the rows below it have the norm of the residual.
static void assert_solves_as_lapack(lib_context *ctx, int64_t tall, int64_t thin, size_t trial) {
    uint64_t random = trial;
    const char trans = REAL_OR_COMPLEX("NT", "NC")[trial / 2 % 2];
    const int64_t m = trial % 2 ? thin : tall;
    const int64_t n = trial % 2 ? tall : thin;
    const int64_t unknowns = trans == 'N' ? n : m;
    dense a = uniform(m, n, &random);
    dense ours = uniform(tall, random_between(&random, 1, 2 * thin + 1), &random);
    dense copy = dense_clone(&a);
    dense theirs = dense_clone(&ours);
    assert_int_equal(
        ROUTINE(gels)(ctx, trans, m, n, ours.cols, a.entries, a.ld, ours.entries, ours.ld), 0);
    LAPACK(gels)
    (LAPACK_COL_MAJOR, trans, (int)m, (int)n, (int)ours.cols, copy.entries, (int)a.ld,
     theirs.entries, (int)ours.ld);
    for (int64_t j = 0; j < ours.cols; j++) {
        for (int64_t i = 0; i < unknowns; i++)
            assert_close(*entry(&ours, i, j), *entry(&theirs, i, j));
        assert_close(norm_below(&ours, unknowns, j), norm_below(&theirs, unknowns, j));
    }
    for (int64_t j = 0; j < thin; j++)
        assert_close(modulus_of(*entry(&a, j, j)), modulus_of(*entry(&copy, j, j)));
    dense_free(&a);
    dense_free(&ours);
    dense_free(&copy);
    dense_free(&theirs);
}

static void least_squares_match_lapack_also_along_a_tree(void **state) {
    (void)state;
    uint64_t random = 5;
    for (size_t trial = 0; trial < (SLOWED ? 8 : 40); trial++) {
        lib_context *ctx = context_for(trial);
        const int64_t thin = random_between(&random, 1, trial % 5 ? 20 : 40);
        lib_context_set_workspace_cap(ctx, trial % 7 ? SIZE_MAX : 0);
        assert_solves_as_lapack(ctx, 2 * thin + random_between(&random, 0, trial % 5 ? 600 : 9000),
                                thin, trial);
        lib_context_destroy(ctx);
    }
}

// A D = Q (R D). Each product of two columns may overflow or vanish, though neither norm does.
static void qr_commutes_with_the_scale_of_each_column(void **state) {
    (void)state;
    enum { M = 29, N = 7 };
    const int exponents[] = {0, 0, TOP / 3, TOP - 8, BOTTOM / 3, BOTTOM + 2 * DIGITS};
    uint64_t random = 12;
    for (int trial = 0; trial < 200; trial++) {
        dense plain = uniform(M, N, &random);
        dense scaled = dense_clone(&plain);
        real scales[N];
        scalar taus[2][N];
        for (int j = 0; j < N; j++) {
            scales[j] = two_to(exponents[random_between(&random, 0, COUNT(exponents) - 1)]);
            for (int i = 0; i < M; i++)
                *entry(&scaled, i, j) *= scales[j];
        }
        assert_int_equal(ROUTINE(geqrf)(NULL, M, N, plain.entries, plain.ld, taus[0]), 0);
        assert_int_equal(ROUTINE(geqrf)(NULL, M, N, scaled.entries, scaled.ld, taus[1]), 0);
        for (int j = 0; j < N; j++) {
            assert_within(100, taus[1][j], taus[0][j]);
            for (int i = 0; i < M; i++)
                assert_within(100, *entry(&scaled, i, j) / (i <= j ? scales[j] : 1),
                              *entry(&plain, i, j));
        }
        dense_free(&plain);
        dense_free(&scaled);
    }
}

static void reflectors_take_subnormal_and_huge_columns(void **state) {
    (void)state;
    const real scales[] = {two_to(LAST_SUBNORMAL), two_to(BOTTOM - 8), two_to(BOTTOM / 2 - 9),
                           two_to(TOP / 2 + 9), two_to(TOP - 3)};
    lib_context *ctx = new_context(1, 0);
    for (size_t i = 0; i < COUNT(scales); i++) {
        scalar a[9] = {3 * scales[i], [8] = 4 * scales[i]};
        scalar tau = 0;
        assert_int_equal(ROUTINE(geqrf)(ctx, 9, 1, a, 9, &tau), 0);
        assert_true(a[0] == -5 * scales[i]);
        assert_close(a[8], (real)0.5);
        assert_close(tau, (real)1.6);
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
        cmocka_unit_test(qr_commutes_with_the_scale_of_each_column),
        cmocka_unit_test(reflectors_take_subnormal_and_huge_columns),
    };
    return run_on_each_kernel(tests, COUNT(tests));
}
