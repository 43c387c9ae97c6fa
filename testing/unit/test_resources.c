// Threads and memory: how little is taken, and what happens when the system refuses it.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "stress/injection.h"
#include "unit/harness.h"

// On a new context, which must also work afterwards.
static int requests_of_a_call(const routine *r, const problem *p, int first, int last) {
    lib_context *ctx = new_context(4, 16);
    problem result = problem_copy(r, p);
    refuse_requests(first, last);
    const int info = r->call(ctx, &result);
    const int made = requests_made();
    refuse_requests(0, 0);
    if (r->makes_handle && first == 1) // which it cannot do without
        assert_true(info == LIB_ERR_NO_MEMORY &&
                    problem_hash(r, &result, true) == problem_hash(r, p, true));
    else
        assert_null(problem_judge(r, p, &result, info, true).fault);
    problem_free_copy(r, &result);
    assert_int_not_equal(solve_and_hash(ctx, r, p), 0);
    lib_context_destroy(ctx);
    return made;
}

// One request alone, and then it and all that follow.
static void each_request_can_fail_in_turn(void **state) {
    (void)state;
    const test_case c = case_of("n=70 nrhs=40");
    for (size_t turn = 0; turn < serial_routines() / (SLOWED ? 12 : 3); turn++) {
        const routine *r = routine_in_turn(turn);
        problem p = problem_new(r, &c, NULL);
        const int made = requests_of_a_call(r, &p, 0, 0);
        // The seats and three threads, and most also a workspace. Copies and some norms need
        // neither.
        assert_true(made >= 4 || (strncmp(r->stem, "la", 2) == 0 && strcmp(r->stem, "lauum") != 0));
        for (int request = 1; request <= made; request++) {
            requests_of_a_call(r, &p, request, request);
            requests_of_a_call(r, &p, request, INT32_MAX);
        }
        problem_free(&p);
    }
}

static void a_context_that_cannot_be_allocated_is_an_error(void **state) {
    (void)state;
    lib_context *ctx = new_context(1, 0);
    lib_context *other = ctx;
    refuse_requests(1, 1);
    assert_int_equal(lib_context_create(&other), LIB_ERR_NO_MEMORY);
    assert_null(other);
    lib_context_destroy(ctx);
}

static void small_calls_wake_no_worker_and_allocate_nothing(void **state) {
    (void)state;
    const test_case c = case_of("n=23");
    lib_context *ctx = new_context(4, 0);
    const bool is_rerun = getenv("TILELIB_KERNEL") != NULL;
    const long posts = flags_posted();
    for (size_t row = 0; row < serial_routines(); row++) {
        const routine *r = routine_at(row);
        const int calls = r == find_routine("dpotrf") && !SLOWED && !is_rerun ? 1000000 : 20;
        problem p = problem_new(r, &c, NULL);
        problem copy = problem_copy(r, &p);
        int failures = 0;
        refuse_requests(0, 0);
        for (int i = 0; i < calls; i++) {
            problem_restore(r, &copy, &p);
            failures += r->call(ctx, &copy) != 0;
        }
        assert_int_equal(failures, 0);
        // Mixed precision keeps a workspace from its first call.
        assert_in_range(requests_made(), 0,
                        r->makes_handle ? calls : r->stem[0] == 's' && r->stem[1] != 'y');
        problem_free_copy(r, &copy);
        problem_free(&p);
    }
    assert_int_equal(flags_posted(), posts);
    lib_context_destroy(ctx);
}

static void threads_and_workspace_are_reused_and_released(void **state) {
    (void)state;
    const routine *r = find_routine("dposv");
    const test_case c = case_of("n=150 nrhs=50");
    problem p = problem_new(r, &c, NULL);
    lib_context *ctx = new_context(3, 32);
    const uint64_t expected = hash_of_call(ctx, r, &p); // TSan starts a thread along with the first
    lib_context_release(ctx);
    const int threads = threads_in_process();
    assert_int_equal(hash_of_call(ctx, r, &p), expected);
    assert_true(lib_context_workspace(ctx) > 0);
    assert_int_equal(threads_in_process(), threads + 2);

    problem again = problem_copy(r, &p);
    refuse_requests(0, 0);
    assert_int_equal(r->call(ctx, &again), 0);
    assert_int_equal(requests_made(), 0);
    assert_int_equal(problem_hash(r, &again, true), expected);
    problem_free_copy(r, &again);

    lib_context_release(ctx);
    assert_int_equal(lib_context_workspace(ctx), 0);
    assert_int_equal(threads_in_process(), threads);
    assert_int_equal(solve_and_hash(ctx, r, &p), expected);
    lib_context_destroy(ctx);
    problem_free(&p);
}

static void the_cap_holds_and_the_result_stays_right(void **state) {
    (void)state;
    const test_case c = case_of("n=210 nrhs=60");
    lib_context *ctx = new_context(3, 0);
    for (size_t turn = 0; turn < serial_routines() / (SLOWED ? 20 : 3); turn++) {
        const routine *r = routine_in_turn(serial_routines() - 1 - turn);
        problem p = problem_new(r, &c, NULL);
        for (size_t cap = 3000000; cap > 0; cap /= 8) {
            assert_int_equal(lib_context_set_workspace_cap(ctx, cap), 0);
            assert_int_not_equal(solve_and_hash(ctx, r, &p), 0);
            assert_true(lib_context_workspace(ctx) <= cap);
        }
        problem_free(&p);
    }
    lib_context_destroy(ctx);
}

typedef struct {
    lib_context *ctx;
    const routine *routine;
    problem problem;
    uint64_t hash;
} threaded_call;

static void *make_call(void *argument) {
    threaded_call *c = argument;
    c->hash = hash_of_call(c->ctx, c->routine, &c->problem);
    return NULL;
}

// The thread's own data and the test's frames take a little more.
static void a_call_fits_128_kib_of_stack(void **state) {
    (void)state;
    static const char *const cases[] = {"n=60 nrhs=9", "m=70 n=130 nrhs=9",
                                        "m=800 n=20 k=20 side=R"};
    pthread_attr_t small;
    if (SANITIZED)
        skip();
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (128 + 8) << 10);
    pthread_attr_setguardsize(&small, 1 << 20);
    for (size_t trial = 0; trial < 2 * COUNT(cases) * serial_routines(); trial++) {
        const test_case shape = case_of("%s", cases[trial / 2 % COUNT(cases)]);
        threaded_call c = {new_context(1, trial % 2 ? 32 : 0),
                           .routine = routine_at(trial / 2 / COUNT(cases))};
        pthread_t thread;
        c.problem = problem_new(c.routine, &shape, NULL);
        assert_int_equal(pthread_create(&thread, &small, make_call, &c), 0);
        pthread_join(thread, NULL);
        assert_int_not_equal(c.hash, 0);
        problem_free(&c.problem);
        lib_context_destroy(c.ctx);
    }
    pthread_attr_destroy(&small);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_and_workspace_are_reused_and_released),
        cmocka_unit_test(each_request_can_fail_in_turn),
        cmocka_unit_test(a_context_that_cannot_be_allocated_is_an_error),
        cmocka_unit_test(small_calls_wake_no_worker_and_allocate_nothing),
        cmocka_unit_test(a_call_fits_128_kib_of_stack),
        cmocka_unit_test(the_cap_holds_and_the_result_stays_right),
    };
    return run_on_each_kernel(tests, COUNT(tests));
}
