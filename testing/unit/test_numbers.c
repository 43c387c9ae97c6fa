// Special values: failed pivots, NaN that must not spread, and the ends of the exponent range.
#include <math.h>
#include <string.h>

#include "unit/harness.h"

static const double NOT_A_NUMBER = (double)NAN;

static dense scaled_identity(int64_t n, double diagonal) {
    dense a = dense_new(n, n, 1);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            *at(&a, i, j) = i == j ? diagonal : 0;
    return a;
}

// Entry (i, j) of the lower triangle, wherever `uplo` stores it.
static double *lower(const dense *a, char uplo, int64_t i, int64_t j) {
    return uplo == 'L' ? at(a, i, j) : at(a, j, i);
}

static void a_nan_is_reported_at_its_row(void **state) {
    (void)state;
    static const int64_t setups[][3] = {
        {23, 4, 4}, {51, 24, 24}, {23, 0, 8}, {130, 0, 8}, {260, 0, 48}};
    for (size_t s = 0; s < COUNT(setups); s++) {
        const int64_t n = setups[s][0];
        const int64_t rows[] = {1, setups[s][2], setups[s][2] + 1, n};
        lib_context *ctx = new_context(3, setups[s][1]);
        for (size_t variant = 0; variant < 4 * COUNT(rows); variant++) {
            const char uplo = "LU"[variant % 2];
            const int64_t k = rows[variant / 4];
            dense a = scaled_identity(n, 4);
            *lower(&a, uplo, k - 1, variant / 2 % 2 ? 0 : k - 1) = NOT_A_NUMBER;
            assert_int_equal(lib_dpotrf(ctx, uplo, n, a.data, a.ld), k);
            dense_free(&a);
        }
        lib_context_destroy(ctx);
    }
}

static void the_first_bad_pivot_stops_the_work(void **state) {
    (void)state;
    for (int variant = 0; variant < 14; variant++) {
        const char uplo = "LU"[variant % 2];
        lib_context *ctx = new_context(1 + variant / 2, 4);
        dense a = scaled_identity(40, 4);
        *at(&a, 6, 6) = *at(&a, 9, 9) = -1;
        assert_int_equal(lib_dpotrf(ctx, uplo, 40, a.data, a.ld), 7);
        assert_true(*at(&a, 5, 5) == 2 && *at(&a, 39, 39) == 4);
        dense_free(&a);
        a = scaled_identity(40, 4);
        assert_int_equal(lib_dpotrf(ctx, uplo, 40, a.data, a.ld), 0);
        assert_true(*at(&a, 39, 39) == 2);
        dense_free(&a);
        lib_context_destroy(ctx);
    }
}

static void a_failure_leaves_the_leading_factor_and_b(void **state) {
    (void)state;
    const routine *posv = find_routine("dposv");
    for (int64_t k = 1; k <= 45; k++) {
        const test_case c = case_of("n=45 nrhs=2 uplo=%c", "LU"[k % 2]);
        lib_context *ctx = new_context(2, k % 3 * 10);
        problem before = problem_new(posv, &c, NULL);
        *at(&before.x[A], k - 1, k - 1) = 0;
        problem after = problem_copy(posv, &before);
        assert_int_equal(posv->call(ctx, &after), k);
        assert_memory_equal(after.x[B].data, before.x[B].data, dense_bytes(&before.x[B]));
        before.n = before.x[A].rows = before.x[A].cols = after.x[A].rows = after.x[A].cols = k - 1;
        assert_true(find_routine("dpotrf")->residual(&before, &after, false) < 30);
        problem_free_copy(posv, &after);
        problem_free(&before);
        lib_context_destroy(ctx);
    }
}

static void exactly_singular_matrices_are_caught(void **state) {
    (void)state;
    static const double pairs[][2] = {{1, 1}, {2, 1}, {3, 1}, {3, 2}, {5, 3}, {7, 1}, {10, 1}};
    lib_context *ctx = new_context(1, 0);
    for (size_t i = 0; i < COUNT(pairs); i++) {
        const double x = pairs[i][0];
        const double y = pairs[i][1];
        double a[] = {x * x, x * y, x * y, y * y};
        assert_int_equal(lib_dpotrf(ctx, 'L', 2, a, 2), 2);
    }
    lib_context_destroy(ctx);
}

// Scaling by a power of four changes no rounding, so the factor scales exactly.
static void cholesky_works_at_both_ends_of_the_range(void **state) {
    (void)state;
    const routine *potrf = find_routine("dpotrf");
    const test_case c = case_of("n=37");
    lib_context *ctx = new_context(2, 16);
    for (int exponent = -960; exponent <= 1016; exponent += 1976) {
        problem plain = problem_new(potrf, &c, NULL);
        problem scaled = problem_copy(potrf, &plain);
        for (size_t i = 0; i < dense_bytes(&plain.x[A]) / sizeof(double); i++)
            scaled.x[A].data[i] = ldexp(plain.x[A].data[i], exponent);
        assert_int_equal(potrf->call(ctx, &plain), 0);
        assert_int_equal(potrf->call(ctx, &scaled), 0);
        for (int64_t j = 0; j < 37; j++)
            assert_true(ldexp(*at(&plain.x[A], 36, j), exponent / 2) == *at(&scaled.x[A], 36, j));
        problem_free_copy(potrf, &scaled);
        problem_free(&plain);
    }
    double graded[] = {0x1p-1060, 0x1p-31, 0, 0x1p1000 + 0x1p998};
    assert_int_equal(lib_dpotrf(ctx, 'L', 2, graded, 2), 0);
    assert_true(graded[0] == 0x1p-530 && graded[1] == 0x1p499 && graded[3] == 0x1p500);
    lib_context_destroy(ctx);
}

// 1 / d overflows for a subnormal d, and loses bits for a huge one.
static void trsm_divides_where_a_reciprocal_would_not_do(void **state) {
    (void)state;
    for (unsigned variant = 0; variant < 32; variant++) {
        const char side = "LR"[variant & 1U];
        const double pivot = variant & 2U ? 3 * 0x1p-1040 : 3 * 0x1p1021;
        const int64_t systems = variant & 4U ? 1 : 19;
        lib_context *ctx = new_context(2, variant & 8U ? 8 : 0);
        dense a = scaled_identity(21, 1);
        dense b = dense_new(side == 'L' ? 21 : systems, side == 'L' ? systems : 21, 0);
        *at(&a, 9, 9) = pivot;
        for (int64_t i = 0; i < 21 * systems; i++)
            b.data[i] = (side == 'L' ? i % 21 : i / systems) == 9 ? 2 * pivot : 2;
        assert_int_equal(lib_dtrsm(ctx, side, "LU"[variant >> 4U], 'N', 'N', b.rows, b.cols, 1,
                                   a.data, a.ld, b.data, b.ld),
                         0);
        for (int64_t i = 0; i < 21 * systems; i++)
            assert_true(b.data[i] == 2);
        dense_free(&a);
        dense_free(&b);
        lib_context_destroy(ctx);
    }
}

static void fill_with_nan(dense *a) {
    for (int64_t i = 0; i < a->ld * a->cols; i++)
        a->data[i] = NOT_A_NUMBER;
}

static const char *const shapes[] = {"n=9", "n=131", "m=300 n=1 k=40", "m=2 n=90 k=7",
                                     "n=20 k=5000"};

// A first call on NaN leaves the workspace full of it.
static void zero_beta_ignores_nan_in_c_and_in_the_workspace(void **state) {
    (void)state;
    for (size_t variant = 0; variant < 4 * COUNT(shapes); variant++) {
        const routine *r = find_routine(variant % 2 ? "dsyrk" : "dgemm");
        const test_case c = case_of("%s beta=0", shapes[variant / 4]);
        lib_context *ctx = new_context(2, variant / 2 % 2 ? 50 : 0);
        problem poison = problem_new(r, &c, NULL);
        problem p = problem_new(r, &c, NULL);
        fill_with_nan(&poison.x[A]);
        fill_with_nan(&poison.x[B]);
        assert_int_equal(r->call(ctx, &poison), 0);
        assert_int_not_equal(solve_and_hash(ctx, r, &p), 0);
        problem_free(&poison);
        problem_free(&p);
        lib_context_destroy(ctx);
    }
}

static void an_empty_sum_only_scales_c(void **state) {
    (void)state;
    static const char *const empty[] = {"alpha=0 beta=0.5", "k=0 beta=-2", "alpha=0 beta=0", "k=0"};
    static const char *const names[] = {"dgemm", "dsyrk", "dtrsm"};
    lib_context *ctx = new_context(2, 0);
    for (size_t variant = 0; variant < COUNT(names) * COUNT(empty) * 2; variant++) {
        const routine *r = find_routine(names[variant % 3]);
        const bool solves = variant % 3 == 2;
        const test_case c = case_of("n=37 uplo=%c %s", "LU"[variant / 12],
                                    solves ? "alpha=0" : empty[variant / 3 % 4]);
        const int out = variant % 3 == 0 ? C : B;
        problem before = problem_new(r, &c, NULL);
        for (int x = 0; x < out + solves; x++)
            fill_with_nan(&before.x[x]);
        problem after = problem_copy(r, &before);
        assert_int_equal(r->call(ctx, &after), 0);
        const double beta = solves ? 0 : before.beta;
        for (int64_t i = 0; i < INT64_C(37) * 37; i++) {
            if (r->use[out] == TRIANGLE_WRITTEN && !in_triangle(before.uplo, i % 37, i / 37))
                assert_true(isnan(after.x[out].data[i]));
            else
                assert_true(after.x[out].data[i] == (beta == 0 ? 0 : beta * before.x[out].data[i]));
        }
        problem_free_copy(r, &after);
        problem_free(&before);
    }
    lib_context_destroy(ctx);
}

// Padded lanes must not carry an Inf into a neighbour.
static void an_infinity_stays_in_its_row(void **state) {
    (void)state;
    const routine *gemm = find_routine("dgemm");
    for (size_t variant = 0; variant < 2 * COUNT(shapes); variant++) {
        const test_case c = case_of("%s", shapes[variant / 2]);
        lib_context *ctx = new_context(2, variant % 2 ? 50 : 0);
        problem p = problem_new(gemm, &c, NULL);
        *at(&p.x[A], p.m - 1, p.k - 1) = (double)INFINITY;
        assert_int_equal(gemm->call(ctx, &p), 0);
        for (int64_t i = 0; i < p.m * p.n; i++)
            assert_true(i % p.m == p.m - 1 ? isinf(p.x[C].data[i]) : isfinite(p.x[C].data[i]));
        problem_free(&p);
        lib_context_destroy(ctx);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nan_is_reported_at_its_row),
        cmocka_unit_test(the_first_bad_pivot_stops_the_work),
        cmocka_unit_test(a_failure_leaves_the_leading_factor_and_b),
        cmocka_unit_test(exactly_singular_matrices_are_caught),
        cmocka_unit_test(cholesky_works_at_both_ends_of_the_range),
        cmocka_unit_test(trsm_divides_where_a_reciprocal_would_not_do),
        cmocka_unit_test(zero_beta_ignores_nan_in_c_and_in_the_workspace),
        cmocka_unit_test(an_empty_sum_only_scales_c),
        cmocka_unit_test(an_infinity_stays_in_its_row),
    };
    return run_on_each_kernel(tests, COUNT(tests));
}
