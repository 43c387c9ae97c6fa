// Tile QR and incremental pivoting beside LAPACK, and what their handle guards against.
#include "unit/typed/typed.h"

static const int64_t tile_sizes[] = {0, 1, 2, 5, 16, 60};

static lib_context *context_for(size_t trial) {
    return new_context(1 + (int)(trial % 5), tile_sizes[trial % COUNT(tile_sizes)]);
}

// Every third matrix is tall enough for a tree.
static void least_squares_match_lapack(void **state) {
    (void)state;
    uint64_t random = 1;
    for (size_t trial = 0; trial < (SLOWED ? 12 : 36); trial++) {
        const int64_t size = tile_sizes[trial % COUNT(tile_sizes)];
        const int64_t n = random_between(&random, 1, size ? 3 * size : 110);
        const int64_t m =
            3 * n + (trial / 6 % 3 ? 0 : random_between(&random, 16, 70) * (size ? size : 50));
        lib_context *ctx = context_for(trial);
        lib_tile_factors *factors = NULL;
        dense a = uniform(m, n, &random);
        dense ours = uniform(m, random_between(&random, 1, 7), &random);
        dense copy = dense_clone(&a);
        dense theirs = dense_clone(&ours);
        assert_int_equal(ROUTINE(geqrf_tiled)(ctx, m, n, a.entries, a.ld, &factors), 0);
        assert_int_equal(ROUTINE(geqrs_tiled)(NULL, m, n, ours.cols, a.entries, a.ld, factors,
                                              ours.entries, ours.ld),
                         0);
        LAPACK(gels)
        (LAPACK_COL_MAJOR, 'N', (int)m, (int)n, (int)ours.cols, copy.entries, (int)a.ld,
         theirs.entries, (int)ours.ld);
        for (int64_t i = 0; i < n; i++) {
            assert_within(1000, modulus_of(*entry(&a, i, i)), modulus_of(*entry(&copy, i, i)));
            for (int64_t j = 0; j < ours.cols; j++)
                assert_within(1000, *entry(&ours, i, j), *entry(&theirs, i, j));
        }
        lib_tile_factors_destroy(factors);
        lib_context_destroy(ctx);
        dense_free(&a);
        dense_free(&ours);
        dense_free(&copy);
        dense_free(&theirs);
    }
}

static void a_tree_gives_q_both_ways_on_any_threads(void **state) {
    (void)state;
    static const char *const stems[] = {"geqrf_tiled", "ormqr_tiled"};
    for (size_t trial = 0; trial < 4; trial++) {
        const test_case c =
            case_of("m=%d n=9 nrhs=11 nb=4 trans=%c", 130 + 97 * (int)trial, "NC"[trial / 2]);
        const routine *r = row(stems[trial % 2]);
        problem p = problem_new(r, &c, NULL);
        lib_context *ctx = new_context(1, 4);
        const uint64_t alone = solve_and_hash(ctx, r, &p);
        assert_int_not_equal(alone, 0);
        for (int threads = 2; threads < 30; threads *= 3) {
            lib_context_set_threads(ctx, threads);
            assert_int_equal(hash_of_call(ctx, r, &p), alone);
        }
        lib_context_destroy(ctx);
        problem_free(&p);
    }
}

// Each diagonal tile of the reversal is singular, so all its pivots come from other tiles.
static void pivots_are_found_in_any_tile_below(void **state) {
    (void)state;
    enum { N = 41 };
    for (size_t trial = 0; trial < 2 * COUNT(tile_sizes); trial++) {
        const bool is_singular = trial >= COUNT(tile_sizes);
        lib_context *ctx = context_for(trial);
        lib_tile_factors *factors = NULL;
        dense a = dense_zeros(HERE, N, N);
        scalar b[N];
        for (int j = 0; j < N; j++) {
            *entry(&a, N - 1 - j, j) = is_singular && j == 17 ? 0 : 2;
            b[j] = (real)(2 * j);
        }
        assert_int_equal(ROUTINE(getrf_incpiv)(ctx, N, a.entries, N, &factors),
                         is_singular ? 18 : 0);
        assert_int_equal(ROUTINE(getrs_incpiv)(ctx, N, 1, a.entries, N, factors, b, N),
                         is_singular ? 18 : 0);
        for (int j = 0; j < N; j++)
            assert_true(b[j] == (real)(is_singular ? 2 * j : N - 1 - j));
        lib_tile_factors_destroy(factors);
        lib_context_destroy(ctx);
        dense_free(&a);
    }
}

static void a_handle_serves_only_its_own_factors(void **state) {
    (void)state;
    scalar a[] = {1, 2, 3, 4};
    scalar b[] = {5, 6};
    lib_tile_factors *qr = NULL;
    lib_tile_factors *other = NULL;
    assert_int_equal(ROUTINE(geqrf_tiled)(NULL, 2, 2, a, 2, NULL), -5);
    assert_int_equal(ROUTINE(geqrf_tiled)(NULL, 2, 2, a, 2, &qr), 0);
    assert_int_equal(IS_SINGLE ? lib_dgeqrf_tiled(NULL, 2, 2, (double[]){1, 2, 3, 4}, 2, &other)
                               : lib_sgeqrf_tiled(NULL, 2, 2, (float[]){1, 2, 3, 4}, 2, &other),
                     0);
    assert_int_equal(ROUTINE(geqrs_tiled)(NULL, 2, 2, 1, a, 2, other, b, 2), -6);
    assert_int_equal(ROUTINE(geqrs_tiled)(NULL, 2, 2, 1, a, 2, NULL, b, 2), -6);
    assert_int_equal(ROUTINE(geqrs_tiled)(NULL, 2, 1, 1, a, 2, qr, b, 2), -6);
    assert_int_equal(ROUTINE(getrs_incpiv)(NULL, 2, 1, a, 2, qr, b, 2), -5);
    assert_true(b[0] == 5 && b[1] == 6);
    lib_tile_factors_destroy(other);
    assert_int_equal(ROUTINE(getrf_incpiv)(NULL, -1, a, 2, &other), -1);
    assert_null(other);
    lib_tile_factors_destroy(qr);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(least_squares_match_lapack),
        cmocka_unit_test(a_tree_gives_q_both_ways_on_any_threads),
        cmocka_unit_test(pivots_are_found_in_any_tile_below),
        cmocka_unit_test(a_handle_serves_only_its_own_factors),
    };
    return run_on_each_kernel(tests, COUNT(tests));
}
