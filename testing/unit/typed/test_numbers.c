// Special values: failed pivots, NaN that must not spread, and the ends of the exponent range.
#include <string.h>

#include "unit/typed/typed.h"

static const real NOT_A_NUMBER = (real)NAN;

static dense scaled_identity(int64_t n, real diagonal) {
    dense a = dense_new(HERE, n, n, 1);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            *entry(&a, i, j) = i == j ? diagonal : 0;
    return a;
}

// Entry (i, j) of the lower triangle, wherever `uplo` stores it.
static scalar *lower(const dense *a, char uplo, int64_t i, int64_t j) {
    return uplo == 'L' ? entry(a, i, j) : entry(a, j, i);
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
            assert_int_equal(ROUTINE(potrf)(ctx, uplo, n, a.entries, a.ld), k);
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
        *entry(&a, 6, 6) = *entry(&a, 9, 9) = -1;
        assert_int_equal(ROUTINE(potrf)(ctx, uplo, 40, a.entries, a.ld), 7);
        assert_true(*entry(&a, 5, 5) == 2 && *entry(&a, 39, 39) == 4);
        dense_free(&a);
        a = scaled_identity(40, 4);
        assert_int_equal(ROUTINE(potrf)(ctx, uplo, 40, a.entries, a.ld), 0);
        assert_true(*entry(&a, 39, 39) == 2);
        dense_free(&a);
        lib_context_destroy(ctx);
    }
}

static void a_failure_leaves_the_leading_factor_and_b(void **state) {
    (void)state;
    const routine *posv = row("posv");
    for (int64_t k = 1; k <= 45; k++) {
        const test_case c = case_of("n=45 nrhs=2 uplo=%c", "LU"[k % 2]);
        lib_context *ctx = new_context(2, k % 3 * 10);
        problem before = problem_new(posv, &c, NULL);
        *entry(&before.x[A], k - 1, k - 1) = 0;
        problem after = problem_copy(posv, &before);
        assert_int_equal(posv->call(ctx, &after), k);
        assert_memory_equal(after.x[B].entries, before.x[B].entries, dense_bytes(&before.x[B]));
        before.n = before.x[A].rows = before.x[A].cols = after.x[A].rows = after.x[A].cols = k - 1;
        assert_true(row("potrf")->residual(&before, &after, false) < 30);
        problem_free_copy(posv, &after);
        problem_free(&before);
        lib_context_destroy(ctx);
    }
}

static void exactly_singular_matrices_are_caught(void **state) {
    (void)state;
    static const real pairs[][2] = {{1, 1}, {2, 1}, {3, 1}, {3, 2}, {5, 3}, {7, 1}, {10, 1}};
    lib_context *ctx = new_context(1, 0);
    for (size_t i = 0; i < COUNT(pairs); i++) {
        const real x = pairs[i][0];
        const real y = pairs[i][1];
        scalar a[] = {x * x, x * y, x * y, y * y};
        assert_int_equal(ROUTINE(potrf)(ctx, 'L', 2, a, 2), 2);
    }
    lib_context_destroy(ctx);
}

// Scaling by a power of four changes no rounding, so the factor scales exactly.
static void cholesky_works_at_both_ends_of_the_range(void **state) {
    (void)state;
    const routine *potrf = row("potrf");
    const test_case c = case_of("n=37");
    lib_context *ctx = new_context(2, 16);
    for (int exponent = BOTTOM + 62; exponent < TOP; exponent += TOP - BOTTOM - 69) {
        problem plain = problem_new(potrf, &c, NULL);
        problem scaled = problem_copy(potrf, &plain);
        for (int64_t i = 0; i < plain.x[A].ld * plain.n; i++)
            *entry(&scaled.x[A], i, 0) = *entry(&plain.x[A], i, 0) * two_to(exponent);
        assert_int_equal(potrf->call(ctx, &plain), 0);
        assert_int_equal(potrf->call(ctx, &scaled), 0);
        for (int64_t j = 0; j < 37; j++)
            assert_true(*entry(&plain.x[A], 36, j) * two_to(exponent / 2) ==
                        *entry(&scaled.x[A], 36, j));
        problem_free_copy(potrf, &scaled);
        problem_free(&plain);
    }
    const real small = two_to(BOTTOM / 2 - 5);
    const real large = two_to(TOP / 2 - 3);
    scalar graded[] = {small * small, small * large, 0, 5 * large * large};
    assert_int_equal(ROUTINE(potrf)(ctx, 'L', 2, graded, 2), 0);
    assert_true(graded[0] == small && graded[1] == large && graded[3] == 2 * large);
    lib_context_destroy(ctx);
}

// 1 / d overflows for a subnormal d, and loses bits for a huge one.
static void trsm_divides_where_a_reciprocal_would_not_do(void **state) {
    (void)state;
    for (unsigned variant = 0; variant < 32; variant++) {
        const char side = "LR"[variant & 1U];
        const scalar pivot = from_parts(3, 3) * two_to(variant & 2U ? BOTTOM - 12 : TOP - 2);
        const int64_t systems = variant & 4U ? 1 : 19;
        lib_context *ctx = new_context(2, variant & 8U ? 8 : 0);
        dense a = scaled_identity(21, 1);
        dense b = dense_new(HERE, side == 'L' ? 21 : systems, side == 'L' ? systems : 21, 0);
        *entry(&a, 9, 9) = pivot;
        for (int64_t i = 0; i < 21 * systems; i++)
            *entry(&b, i, 0) = (side == 'L' ? i % 21 : i / systems) == 9 ? 2 * pivot : 2;
        assert_int_equal(ROUTINE(trsm)(ctx, side, "LU"[variant >> 4U], 'N', 'N', b.rows, b.cols, 1,
                                       a.entries, a.ld, b.entries, b.ld),
                         0);
        for (int64_t i = 0; i < 21 * systems; i++)
            assert_true(*entry(&b, i, 0) == 2);
        dense_free(&a);
        dense_free(&b);
        lib_context_destroy(ctx);
    }
}

static void fill_with_nan(dense *a) {
    for (int64_t i = 0; i < a->ld * a->cols; i++)
        put(a, i, 0, POISON);
}

static const char *const shapes[] = {"n=9", "n=131", "m=300 n=1 k=40", "m=2 n=90 k=7",
                                     "n=20 k=5000"};

// A first call on NaN leaves the workspace full of it.
static void zero_beta_ignores_nan_in_c_and_in_the_workspace(void **state) {
    (void)state;
    for (size_t variant = 0; variant < 4 * COUNT(shapes); variant++) {
        const routine *r = row(variant % 2 ? "syrk" : "gemm");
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
    static const char *const names[] = {"gemm", "syrk", "trsm"};
    lib_context *ctx = new_context(2, 0);
    for (size_t variant = 0; variant < COUNT(names) * COUNT(empty) * 2; variant++) {
        const routine *r = row(names[variant % 3]);
        const bool solves = variant % 3 == 2;
        const test_case c = case_of("n=37 uplo=%c %s", "LU"[variant / 12],
                                    solves ? "alpha=0" : empty[variant / 3 % 4]);
        const int out = variant % 3 == 0 ? C : B;
        problem before = problem_new(r, &c, NULL);
        for (int x = 0; x < out + solves; x++)
            fill_with_nan(&before.x[x]);
        problem after = problem_copy(r, &before);
        assert_int_equal(r->call(ctx, &after), 0);
        const real beta = solves ? 0 : (real)before.beta;
        for (int64_t i = 0; i < INT64_C(37) * 37; i++) {
            if (r->use[out] == TRIANGLE_WRITTEN && !in_triangle(before.uplo, i % 37, i / 37))
                assert_true(isnan(real_part(*entry(&after.x[out], i, 0))));
            else
                assert_true(*entry(&after.x[out], i, 0) ==
                            (beta == 0 ? 0 : beta * *entry(&before.x[out], i, 0)));
        }
        problem_free_copy(r, &after);
        problem_free(&before);
    }
    lib_context_destroy(ctx);
}

// Padded lanes must not carry an Inf into a neighbour.
static void an_infinity_stays_in_its_row(void **state) {
    (void)state;
    const routine *gemm = row("gemm");
    for (size_t variant = 0; variant < 2 * COUNT(shapes); variant++) {
        const test_case c = case_of("%s", shapes[variant / 2]);
        lib_context *ctx = new_context(2, variant % 2 ? 50 : 0);
        problem p = problem_new(gemm, &c, NULL);
        *entry(&p.x[A], p.m - 1, p.k - 1) = (real)INFINITY;
        assert_int_equal(gemm->call(ctx, &p), 0);
        for (int64_t i = 0; i < p.m * p.n; i++)
            assert_true(is_finite(*entry(&p.x[C], i, 0)) != (i % p.m == p.m - 1));
        problem_free(&p);
        lib_context_destroy(ctx);
    }
}

#if IS_COMPLEX
// LAPACK leaves them undefined in a Hermitian matrix.
static void imaginary_parts_on_a_diagonal_are_not_read(void **state) {
    (void)state;
    static const char *const stems[] = {"hemm", "herk", "her2k", "lanhe", "potrf"};
    static const int operands[] = {A, B, C, A, A};
    for (size_t variant = 0; variant < 8 * COUNT(stems); variant++) {
        const routine *r = row(stems[variant / 8]);
        const test_case c =
            case_of("n=%d uplo=%c beta=0.5", variant & 1U ? 90 : 11, "LU"[variant >> 1U & 1U]);
        lib_context *ctx = new_context(2, variant & 4U ? 24 : 0);
        problem p = problem_new(r, &c, NULL);
        const dense *a = &p.x[operands[variant / 8]];
        const uint64_t expected = solve_and_hash(ctx, r, &p);
        for (int64_t j = 0; j < a->cols; j++)
            *entry(a, j, j) = from_parts(real_part(*entry(a, j, j)), NOT_A_NUMBER);
        assert_int_not_equal(expected, 0);
        if (hash_of_call(ctx, r, &p) != expected)
            fail_msg("%s reads them, in variant %zu", r->name, variant % 8);
        problem_free(&p);
        lib_context_destroy(ctx);
    }
}
#endif

static void norms_neither_overflow_nor_vanish(void **state) {
    (void)state;
    static const int exponents[] = {LAST_SUBNORMAL, BOTTOM / 2 - 9, 0, TOP / 2 + 9, TOP - 9};
    lib_context *ctx = new_context(1, 0);
    for (size_t i = 0; i < COUNT(exponents); i++) {
        const real unit = two_to(exponents[i]);
        scalar a[25];
        real norm = 0;
        for (size_t j = 0; j < COUNT(a); j++)
            a[j] = from_parts(REAL_OR_COMPLEX(-5, 3), 4) * unit;
        for (int kind = 0; kind < 4; kind++) {
            assert_int_equal(ROUTINE(lange)(ctx, "MIFO"[kind], 25, 1, a, 25, &norm), 0);
            assert_true(norm == (real)(kind < 2 ? 5 : kind < 3 ? 25 : 125) * unit);
        }
    }
    lib_context_destroy(ctx);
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
#if IS_COMPLEX
        cmocka_unit_test(imaginary_parts_on_a_diagonal_are_not_read),
#endif
        cmocka_unit_test(norms_neither_overflow_nor_vanish),
    };
    return run_on_each_kernel(tests, COUNT(tests));
}
