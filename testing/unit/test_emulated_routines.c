// The routines on emulated updates: their bits, and how they hand over to FMA.
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <string.h>

#include "unit/harness.h"

static void the_rounding_mode_changes_nothing(void **state) {
    (void)state;
    const routine *gemm = find_routine("dgemm");
    const test_case c = case_of("n=70");
    problem p = problem_new(gemm, &c, NULL);
    lib_context *ctx = new_context(3, 64);
    const uint64_t nearest = solve_and_hash(ctx, gemm, &p);
    fesetround(FE_DOWNWARD);
    const uint64_t downward = hash_of_call(ctx, gemm, &p);
    const int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_true(nearest != 0 && downward == nearest && mode == FE_DOWNWARD);
    lib_context_destroy(ctx);
    problem_free(&p);
}

// Returns the share that was emulated.
static double assert_right_on_any_threads(const routine *r, const problem *p) {
    lib_context *ctx = new_context(1, 64);
    const uint64_t alone = solve_and_hash(ctx, r, p);
    const double share = (double)lib_context_emulated_flops(ctx) / flops_of(r, p);
    assert_int_not_equal(alone, 0);
    for (int threads = 2; threads <= 7; threads += 5) {
        lib_context_set_threads(ctx, threads);
        assert_int_equal(hash_of_call(ctx, r, p), alone);
    }
    lib_context_destroy(ctx);
    return share;
}

static void every_routine_emulates_and_keeps_its_bits(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"dgemm", "m=600 n=70 k=131 transa=T pad=1"},
        {"dgemm", "m=45 n=300 k=300 transb=T beta=-2"},
        {"dsyrk", "n=203 k=150 uplo=U alpha=3"},
        {"dsyrk", "n=130 k=140 trans=T beta=0"},
        {"dtrsm", "m=331 n=50 alpha=2"},
        {"dtrsm", "m=50 n=300 side=R alpha=-3"},
        {"dpotrf", "n=715"},
        {"dposv", "n=330 nrhs=40 uplo=U family=covariance range=0.3"},
        {"sgemm", "m=130 n=70 k=131 transa=T pad=1 beta=0.5"},
        {"cgemm", "m=70 n=75 k=140 transa=C phase=1"},
        {"zgemm", "m=45 n=70 k=131 transb=C beta=0"},
        {"zgemm", "m=45 n=70 k=70 transa=C transb=C phase=2"},
        {"zherk", "n=70 k=150 trans=C uplo=U"},
        {"csyrk", "n=70 k=150 phase=1"},
        {"ztrsm", "m=270 n=20 transa=C phase=1"},
        {"spotrf", "n=330 uplo=U"},
        {"cpotrf", "n=330"},
        {"dgeqrf", "m=300 n=270"},
        {"sorglq", "m=270 n=300 k=250"},
        {"zunmqr", "m=50 n=140 k=100 side=R"},
        {"cunmlq", "m=140 n=50 k=100 trans=C"},
        {"sgels", "m=330 n=270 nrhs=9"},
    };
    for (size_t i = 0; i < COUNT(cases); i += SANITIZED ? 3 : 1) {
        const routine *r = find_routine(cases[i][0]);
        const test_case c = case_of("%s", cases[i][1]);
        problem p = problem_new(r, &c, NULL);
        const double share = assert_right_on_any_threads(r, &p);
        if (!(share > 0.65))
            fail_msg("%s emulates only %g", r->name, share);
        problem_free(&p);
    }
}

// Unknowns that grow by `bits` a block outgrow their scales, which are then chosen again; a jump
// too large for any scale hands the rest to FMA.
static void a_solve_follows_a_solution_that_grows(void **state) {
    (void)state;
    const routine *trsm = find_routine("dtrsm");
    for (int variant = 0; variant < 4; variant++) {
        const test_case c = case_of("m=320 n=40 uplo=%c alpha=2", "LU"[variant % 2]);
        problem p = problem_new(trsm, &c, NULL);
        for (int64_t j = 0; j < 40; j++)
            for (int64_t i = 0; i < 320; i++) {
                const int block = (int)(variant % 2 ? 319 - i : i) / 64;
                *at(&p.x[B], i, j) = ldexp(*at(&p.x[B], i, j), variant < 2 ? 9 * block
                                                               : block < 2 ? 0
                                                                           : 600);
            }
        const double share = assert_right_on_any_threads(trsm, &p);
        assert_true(variant < 2 ? share > 0.79 : share > 0.2 && share < 0.3);
        problem_free(&p);
    }
}

// No number of moduli certifies a covariance that decays this fast.
static void cholesky_hands_over_to_fma_and_reports_late_pivots(void **state) {
    (void)state;
    const routine *potrf = find_routine("dpotrf");
    const test_case c = case_of("n=400 family=covariance range=0.002");
    problem hopeless = problem_new(potrf, &c, NULL);
    assert_true(assert_right_on_any_threads(potrf, &hopeless) == 0);
    const test_case ordinary = case_of("n=400");
    problem good = problem_new(potrf, &ordinary, NULL);
    lib_context *ctx = new_context(2, 64);
    *at(&hopeless.x[A], 300, 300) = -1;
    *at(&good.x[A], 300, 100) = (double)NAN;
    assert_int_equal(potrf->call(ctx, &hopeless), 301);
    assert_int_equal(potrf->call(ctx, &good), 301);
    assert_true(lib_context_emulated_flops(ctx) > 0);
    lib_context_destroy(ctx);
    problem_free(&hopeless);
    problem_free(&good);
}

// A row that is not sampled, and too small to emulate, spoils its panels: on the diagonal too.
// With one in most panels, the sample misleads and the sweep gives up.
static void blocks_fall_back_inside_cholesky_and_syrk(void **state) {
    (void)state;
    for (int variant = 0; variant < 8; variant++) {
        const routine *r = find_routine(variant % 2 ? "dpotrf" : "dsyrk");
        const test_case c = case_of("n=400 k=300 uplo=%c", "LU"[variant / 2 % 2]);
        problem p = problem_new(r, &c, NULL);
        const dense *a = &p.x[A];
        for (int64_t i = variant < 4 ? 388 : 150; i < 400; i += variant < 4 ? 400 : 32)
            for (int64_t l = 0; l < a->cols; l++) {
                *at(a, i, l) *= i == l && r->symmetric ? 1 : 0x1p-520;
                if (r->symmetric && i != l)
                    *at(a, l, i) *= 0x1p-520;
            }
        const double share = assert_right_on_any_threads(r, &p);
        assert_true(variant < 4 ? share > 0.6 && share < 0.95 : share > 0 && share < 0.15);
        problem_free(&p);
    }
}

// Linux refuses the unit to a process with a signal stack too small for the tiles.
static bool is_right_with_a_small_signal_stack(void *unused) {
    static char stack[8192];
    const routine *gemm = find_routine("dgemm");
    const test_case c = case_of("n=70");
    const problem p = problem_new(gemm, &c, NULL);
    lib_context *ctx = new_context(1, 64);
#if defined(EMULATE_AVX512) // there, "amx" is plain C too
    const bool has_unit = false;
#else
    const bool has_unit = strcmp(lib_context_kernel(ctx), "amx") == 0;
#endif
    (void)unused;
    return sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0 &&
           solve_and_hash(ctx, gemm, &p) != 0 && (lib_context_emulated_flops(ctx) == 0) == has_unit;
}

// Must be the first: once the unit is granted, it stays so.
static void a_refusal_of_the_unit_means_fma(void **state) {
    (void)state;
    if (SANITIZED)
        skip();
    assert_true(succeeds_in_child(is_right_with_a_small_signal_stack, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refusal_of_the_unit_means_fma),
        cmocka_unit_test(the_rounding_mode_changes_nothing),
        cmocka_unit_test(every_routine_emulates_and_keeps_its_bits),
        cmocka_unit_test(a_solve_follows_a_solution_that_grows),
        cmocka_unit_test(cholesky_hands_over_to_fma_and_reports_late_pivots),
        cmocka_unit_test(blocks_fall_back_inside_cholesky_and_syrk),
    };
    return run_on_each_emulating_kernel(tests, COUNT(tests));
}
