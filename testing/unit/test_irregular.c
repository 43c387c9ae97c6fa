// What runs on the dynamic scheduler: batches, irregular tiles, and the static pipelines.
#include <signal.h>
#include <stdlib.h>

#include "driver/rows/irregular.h"
#include "unit/harness.h"

static void set(test_case *c, parameter_id id, int64_t number_of_it) {
    c->of[id].number = (double)number_of_it;
}

static void irregular_rows_are_right_with_the_same_bits_on_any_threads(void **state) {
    (void)state;
    static const char *const patterns[] = {"band", "arrow", "sparse"};
    lib_context *ctx = new_context(1, 0);
    uint64_t random = 1;
    for (int trial = 0; trial < (SANITIZED ? 1 : 6); trial++)
        for (size_t row = serial_routines(); routine_at(row); row++) {
            const routine *r = routine_at(row);
            test_case c = random_case(&random, r->parameters & USES(P_COUNT) ? 70 : 250);
            set(&c, P_COUNT, random_between(&random, 0, 25));
            set(&c, P_LEAST, random_between(&random, 0, 9));
            set(&c, P_TILE, random_between(&random, r->methods ? 3 : 20, 60));
            if (r->parameters & USES(P_PATTERN))
                c.of[P_PATTERN] =
                    case_of("pattern=%s", patterns[random_between(&random, 0, 2)]).of[P_PATTERN];
            if (!r->methods)
                c = case_of("n=70 k=90 tile=20 fusion=%d window=%d", 1 + trial, 1 + 9 * trial);
            problem p = problem_new(r, &c, NULL);
            lib_context_set_tile_size(ctx, random_between(&random, 0, 3) ? 16 : 0);
            lib_context_set_workspace_cap(ctx, random_between(&random, 0, 4) ? SIZE_MAX : 0);
            lib_context_set_threads(ctx, 1);
            const uint64_t alone = solve_and_hash(ctx, r, &p);
            assert_true(alone != 0 || size_of(&c, P_COUNT) == 0);
            lib_context_set_threads(ctx, (int)random_between(&random, 2, 7));
            assert_int_equal(hash_of_call(ctx, r, &p), alone);
            problem_free(&p);
        }
    lib_context_destroy(ctx);
}

static void each_member_has_its_own_info(void **state) {
    (void)state;
    enum { LARGE = 430 };
    lib_context *ctx = new_context(3, 0);
    dense members[] = {dense_identity(IN_D, 9, 9), dense_identity(IN_D, LARGE, LARGE),
                       dense_identity(IN_D, 100, 100), dense_identity(IN_D, 5, 5)};
    double *const a[] = {members[0].data, members[1].data, members[2].data, members[3].data, NULL};
    const int64_t n[] = {9, LARGE, 100, 5, 0};
    int64_t lda[] = {9, LARGE, 99, 5, 1};
    int info[5];
    a[0][0] = a[3][0] = 4;
    *at(&members[1], 300, 300) = -1;
    *at(&members[2], 70, 0) = (double)NAN;
    assert_int_equal(lib_dpotrf_batch(ctx, 'L', n, a, lda, 5, info), -4);
    assert_memory_equal(info, ((int[]){0, 0, -4, 0, 0}), sizeof info);
    assert_true(a[0][0] == 4);
    lda[2] = 100;
    assert_int_equal(lib_dpotrf_batch(ctx, 'x', n, a, lda, 5, info), -1);
    assert_int_equal(lib_dpotrf_batch(ctx, 'L', n, NULL, lda, 5, info), -3);
    assert_int_equal(lib_dpotrf_batch(ctx, 'L', n, a, lda, -1, info), -5);
    assert_int_equal(lib_dpotrf_batch(ctx, 'L', n, a, lda, 5, NULL), -6);
    assert_int_equal(lib_dpotrf_batch(ctx, 'L', NULL, NULL, NULL, 0, NULL), 0);
    assert_int_equal(lib_dpotrf_batch(ctx, 'l', n, a, lda, 5, info), 2);
    assert_memory_equal(info, ((int[]){0, 301, 71, 0, 0}), sizeof info);
    assert_true(a[0][0] == 2 && a[3][0] == 2);
    for (size_t i = 0; i < COUNT(members); i++)
        dense_free(&members[i]);
    lib_context_destroy(ctx);
}

// Against elimination on a dense array of flags.
static void exactly_the_filled_tiles_are_present(void **state) {
    (void)state;
    enum { TILES = 24, GIVEN = 30 };
    uint64_t random = 2;
    for (int trial = 0; trial < 100; trial++) {
        bool present[TILES][TILES] = {0};
        int64_t sizes[TILES];
        int64_t rows[GIVEN];
        int64_t cols[GIVEN];
        for (int i = 0; i < GIVEN; i++) {
            sizes[i % TILES] = random_between(&random, 1, 4);
            rows[i] = random_between(&random, 0, TILES - 1);
            cols[i] = random_between(&random, 0, rows[i]);
            present[rows[i]][cols[i]] = present[i % TILES][i % TILES] = true;
        }
        lib_tile_matrix *a = NULL;
        assert_int_equal(lib_tile_matrix_create('z', TILES, sizes, GIVEN, rows, cols, &a), 0);
        int64_t entries = 0;
        for (int j = 0; j < TILES; j++)
            for (int i = 0; i < TILES; i++) {
                for (int k = 0; k < j && i >= j; k++)
                    present[i][j] = present[i][j] || (present[i][k] && present[j][k]);
                assert_int_equal(lib_tile_matrix_tile(a, i, j) != NULL, present[i][j]);
                entries += present[i][j] * sizes[i] * sizes[j];
            }
        assert_int_equal(lib_tile_matrix_bytes(a), 16 * entries);
        lib_tile_matrix_destroy(a);
    }
}

// As a dense matrix it would take 80 GB.
static void a_long_arrow_is_cheap_and_its_first_bad_pivot_is_found(void **state) {
    (void)state;
    const test_case c = case_of("n=%d k=2 tile=2 least=2 pattern=arrow", SANITIZED ? 6000 : 100000);
    const routine *r = find_routine("dpotrf_irregular");
    problem p = problem_new(r, &c, NULL);
    lib_tile_matrix *a = ((tile_state *)p.state)->a;
    lib_context *ctx = new_context(3, 16);
    assert_int_not_equal(solve_and_hash(ctx, r, &p), 0);
    assert_true(lib_tile_matrix_bytes(a) <= 4 * sizeof(double) * (size_t)p.n);
    problem_restore(r, &p, &p);
    ((double *)lib_tile_matrix_tile(a, 2000, 2000))[3] = (double)NAN;
    ((double *)lib_tile_matrix_tile(a, 2003, 2003))[0] = -1;
    assert_int_equal(lib_dpotrf_irregular(ctx, a), 4002);
    assert_int_equal(lib_spotrf_irregular(ctx, a), -1);
    assert_int_equal(lib_dpotrs_irregular(ctx, a, -1, NULL, p.n), -2);
    assert_int_equal(lib_dpotrs_irregular(ctx, a, 1, NULL, p.n), -3);
    problem_free(&p);
    lib_context_destroy(ctx);
}

static void bad_patterns_are_refused(void **state) {
    (void)state;
    const int64_t two[] = {1, 1};
    const int64_t huge[] = {INT32_MAX, 1};
    const int64_t zero = 0;
    lib_tile_matrix *a = NULL;
    assert_int_equal(lib_tile_matrix_create('x', 2, two, 0, NULL, NULL, &a), -1);
    assert_int_equal(lib_tile_matrix_create('d', -1, two, 0, NULL, NULL, &a), -2);
    assert_int_equal(lib_tile_matrix_create('d', 1, &zero, 0, NULL, NULL, &a), -3);
    assert_int_equal(lib_tile_matrix_create('d', 2, huge, 0, NULL, NULL, &a), -3);
    assert_int_equal(lib_tile_matrix_create('d', 1, two, 1, two, &zero, &a), -5);
    assert_int_equal(lib_tile_matrix_create('d', 2, two, 1, &zero, two, &a), -6);
    assert_int_equal(lib_tile_matrix_create('d', 2, two, 0, NULL, NULL, NULL), -7);
    assert_true(SANITIZED ||
                lib_tile_matrix_create('z', 1, huge, 0, NULL, NULL, &a) == LIB_ERR_NO_MEMORY);
    assert_null(a);
}

static void every_schedule_gives_the_same_bits(void **state) {
    (void)state;
    lib_context *ctx = new_context(3, 0);
    uint64_t random = 3;
    sigset_t blocked;
    for (size_t turn = 0; turn < serial_routines() / (SANITIZED ? 5 : 1); turn++) {
        const routine *r = routine_in_turn(turn);
        const test_case c = random_case(&random, 90);
        problem p = problem_new(r, &c, NULL);
        lib_context_set_tile_size(ctx, random_between(&random, 8, 24));
        lib_context_set_schedule(ctx, "static");
        const uint64_t expected = solve_and_hash(ctx, r, &p);
        assert_int_not_equal(expected, 0);
        assert_int_equal(lib_context_set_schedule(ctx, turn % 2 ? "dynamic" : "ForkJoin"), 0);
        assert_int_equal(hash_of_call(ctx, r, &p), expected);
        problem_free(&p);
    }
    for (int joins = 0; joins < 2; joins++) {
        dense a = dense_identity(IN_D, 90, 90);
        *at(&a, 50, 50) = *at(&a, 80, 80) = -1;
        lib_context_set_schedule(ctx, joins ? "forkjoin" : "dynamic");
        assert_int_equal(lib_dpotrf(ctx, 'L', 90, a.data, 90), 51);
        dense_free(&a);
    }
    assert_int_equal(lib_context_set_schedule(ctx, "guided"), LIB_ERR_SETTING);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    assert_false(sigismember(&blocked, SIGINT));
    lib_context_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest once[] = {
        cmocka_unit_test(exactly_the_filled_tiles_are_present),
        cmocka_unit_test(a_long_arrow_is_cheap_and_its_first_bad_pivot_is_found),
        cmocka_unit_test(bad_patterns_are_refused)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(irregular_rows_are_right_with_the_same_bits_on_any_threads),
        cmocka_unit_test(each_member_has_its_own_info),
        cmocka_unit_test(every_schedule_gives_the_same_bits)};
    const int failed = cmocka_run_group_tests(once, NULL, NULL);
    return failed + run_on_each_kernel(tests, COUNT(tests));
}
