// The library among a program's own threads, processes and signals.
#include <cblas.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "runtime/trace.h"
#include "unit/harness.h"

// A problem with a known result.
typedef struct {
    const routine *routine;
    problem problem;
    uint64_t expected;
} known_problem;

static known_problem know(const char *name, const char *words, int64_t tile_size) {
    const test_case c = case_of("%s", words);
    known_problem k = {.routine = find_routine(name)};
    lib_context *solo = new_context(1, tile_size);
    k.problem = problem_new(k.routine, &c, NULL);
    k.expected = solve_and_hash(solo, k.routine, &k.problem);
    assert_int_not_equal(k.expected, 0);
    lib_context_destroy(solo);
    return k;
}

typedef struct {
    lib_context *ctx;
    const known_problem *known;
    pthread_barrier_t *start; // may be NULL
    atomic_int calls;         // left to make
    bool right;
    pthread_t thread;
} caller;

static bool call_once(void *argument) {
    const caller *c = argument;
    return hash_of_call(c->ctx, c->known->routine, &c->known->problem) == c->known->expected;
}

static void *keep_calling(void *argument) {
    caller *c = argument;
    if (c->start)
        pthread_barrier_wait(c->start);
    for (c->right = true; c->calls-- > 0;)
        c->right = call_once(c) && c->right;
    return NULL;
}

enum { CALLERS = 8 };

static bool all_call_at_once(lib_context *const contexts[CALLERS], const known_problem known[2]) {
    caller callers[CALLERS];
    pthread_barrier_t start;
    bool right = true;
    pthread_barrier_init(&start, NULL, CALLERS);
    for (int i = 0; i < CALLERS; i++) {
        callers[i] =
            (caller){.ctx = contexts[i], .known = &known[i % 2], .start = &start, .calls = 3};
        assert_int_equal(pthread_create(&callers[i].thread, NULL, keep_calling, &callers[i]), 0);
    }
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(callers[i].thread, NULL);
        right = right && callers[i].right;
    }
    pthread_barrier_destroy(&start);
    return right;
}

// Own contexts, one shared context, and one shared under a cap.
static void eight_threads_call_at_once(void **state) {
    (void)state;
    known_problem known[] = {know("dposv", "n=200 nrhs=9", 0), know("dgemm", "n=130", 0)};
    for (int variant = 0; variant < 3; variant++) {
        lib_context *contexts[CALLERS];
        for (int i = 0; i < CALLERS; i++)
            contexts[i] = variant == 0 || i == 0 ? new_context(3, 0) : contexts[0];
        if (variant == 2)
            lib_context_set_workspace_cap(contexts[0], 1 << 20);
        assert_true(all_call_at_once(contexts, known));
        assert_true(variant < 2 || lib_context_workspace(contexts[0]) <= 1 << 20);
        for (int i = 0; i < (variant == 0 ? CALLERS : 1); i++)
            lib_context_destroy(contexts[i]);
    }
    problem_free(&known[0].problem);
    problem_free(&known[1].problem);
}

// Must run before any other use of the default context.
static void eight_threads_make_the_first_call_at_once(void **state) {
    (void)state;
    known_problem known[] = {know("dpotrf", "n=250", 0), know("dsyrk", "n=150", 0)};
    lib_context *const defaults[CALLERS] = {NULL};
    assert_true(all_call_at_once(defaults, known));
    problem_free(&known[0].problem);
    problem_free(&known[1].problem);
}

static void a_child_of_fork_gets_the_same_bits(void **state) {
    (void)state;
    if (SANITIZED) // their run times are not safe across fork()
        skip();
    known_problem known = know("dposv", "n=120 nrhs=30", 24);
    caller busy = {.ctx = new_context(3, 24), .known = &known, .calls = INT32_MAX};
    assert_true(call_once(&busy));
    assert_true(succeeds_in_child(call_once, &busy));
    assert_true(call_once(&busy));

    assert_int_equal(pthread_create(&busy.thread, NULL, keep_calling, &busy), 0);
    int children_right = 0;
    for (int i = 0; i < 40; i++)
        children_right += succeeds_in_child(call_once, &busy);
    busy.calls = 0;
    pthread_join(busy.thread, NULL);
    assert_int_equal(children_right, 40);
    assert_true(busy.right);
    lib_context_destroy(busy.ctx);
    problem_free(&known.problem);
}

static double cpu_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static void idle_workers_sleep_and_leave_the_caller_as_it_was(void **state) {
    (void)state;
    known_problem known = know("dpotrf", "n=300", 24);
    caller c = {.ctx = new_context(8, 24), .known = &known};
    cpu_set_t before;
    cpu_set_t after;
    sigset_t blocked;
    sched_getaffinity(0, sizeof before, &before);
    usleep(300000); // OpenBLAS's own threads spin after the check of the result
    assert_true(call_once(&c));
    const double start = cpu_seconds();
    sleep(1);
    assert_true(cpu_seconds() - start < 0.02);
    sched_getaffinity(0, sizeof after, &after);
    assert_true(CPU_EQUAL(&before, &after));
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    assert_false(sigismember(&blocked, SIGINT));
    lib_context_destroy(c.ctx);
    problem_free(&known.problem);
}

static double least_cpu_seconds(int threads, const known_problem *known) {
    caller c = {.ctx = new_context(threads, 0), .known = known};
    double least = 1e9;
    for (int i = 0; i < 15; i++) {
        const double start = cpu_seconds();
        assert_true(call_once(&c));
        const double used = cpu_seconds() - start;
        least = used < least ? used : least;
    }
    lib_context_destroy(c.ctx);
    return least;
}

// Workers that spun through their time slices would cost many times over. This compares the least
// CPU time of each, which other processes do not disturb; `make bench` times it by the clock.
static void eight_workers_on_one_cpu_do_not_collapse(void **state) {
    (void)state;
    if (SLOWED)
        skip();
    known_problem known = know("dpotrf", "n=850", 0);
    const cpu_set_t all = keep_to_one_cpu();
    usleep(300000);
    double best_ratio = 1e9;
    for (int attempt = 0; attempt < 5 && !(best_ratio < 1.5); attempt++)
        best_ratio = least_cpu_seconds(8, &known) / least_cpu_seconds(1, &known);
    sched_setaffinity(0, sizeof all, &all);
    assert_true(best_ratio < 1.5);
    problem_free(&known.problem);
}

static void two_hundred_workers_give_the_same_bits(void **state) {
    (void)state;
    known_problem known = know("dgemm", "m=320 n=160 k=48", 16);
    caller c = {.ctx = new_context(200, 16), .known = &known};
    const int threads = threads_in_process();
    for (int i = 0; i < 5; i++)
        assert_true(call_once(&c));
    assert_true(threads_in_process() >= threads + 199);
    lib_context_destroy(c.ctx);
    problem_free(&known.problem);
}

static void openblas_keeps_the_thread_count_that_the_program_set(void **state) {
    (void)state;
    known_problem known[] = {know("dposv", "n=150", 32), know("dgemm", "n=100", 32)};
    lib_context *contexts[CALLERS];
    const int original = openblas_get_num_threads();
    openblas_set_num_threads(3);
    const int chosen = openblas_get_num_threads();
    for (int i = 0; i < CALLERS; i++)
        contexts[i] = new_context(2, 32);
    assert_true(all_call_at_once(contexts, known));
    assert_true(call_once(&(caller){.ctx = contexts[0], .known = known}));
    assert_int_equal(openblas_get_num_threads(), chosen);
    openblas_set_num_threads(original);
    for (int i = 0; i < CALLERS; i++)
        lib_context_destroy(contexts[i]);
    problem_free(&known[0].problem);
    problem_free(&known[1].problem);
}

static void a_context_can_be_released_during_calls(void **state) {
    (void)state;
    known_problem known = know("dposv", "n=90 nrhs=20", 16);
    caller busy = {.ctx = new_context(3, 16), .known = &known, .calls = INT32_MAX};
    assert_int_equal(pthread_create(&busy.thread, NULL, keep_calling, &busy), 0);
    for (int i = 0; i < 50; i++) {
        lib_context_set_threads(busy.ctx, 1 + i % 4);
        lib_context_release(busy.ctx);
        usleep(500);
    }
    busy.calls = 0;
    pthread_join(busy.thread, NULL);
    assert_true(busy.right);
    lib_context_destroy(busy.ctx);
    problem_free(&known.problem);
}

static void count_factors(void *count, const trace_event *events, size_t given) {
    for (size_t i = 0; i < given; i++)
        *(int *)count += strcmp(events[i].name, "potrf") == 0;
}

static void a_trace_can_start_and_stop_during_calls(void **state) {
    (void)state;
    known_problem known = know("dposv", "n=90 nrhs=20", 16);
    caller busy = {.ctx = new_context(3, 16), .known = &known, .calls = INT32_MAX};
    caller own = {.ctx = new_context(2, 16), .known = &known};
    assert_int_equal(pthread_create(&busy.thread, NULL, keep_calling, &busy), 0);
    for (int i = 0; i < 20; i++) {
        int factors = 0;
        assert_true(trace_start(count_factors, &factors));
        assert_true(call_once(&own));
        trace_stop();
        assert_true(factors >= 6);
    }
    busy.calls = 0;
    pthread_join(busy.thread, NULL);
    assert_true(busy.right);
    lib_context_destroy(busy.ctx);
    lib_context_destroy(own.ctx);
    problem_free(&known.problem);
}

// A coroutine's stack is small and has no guard, and the thin kernels are inlined for each width.
static void thin_kernels_fit_the_stack_of_a_coroutine(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"dsymm", "m=117 n=2"},
                                           {"zgemm", "m=200 n=3 k=90 transa=C"},
                                           {"ztrsm", "m=200 n=4"},
                                           {"dgesv", "n=100"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        known_problem k = know(cases[i][0], cases[i][1], 19);
        lib_context *ctx = new_context(3, 19);
        assert_int_equal(lib_context_set_schedule(ctx, "dynamic"), 0);
        assert_int_equal(hash_of_call(ctx, k.routine, &k.problem), k.expected);
        lib_context_destroy(ctx);
        problem_free(&k.problem);
    }
}

int main(void) {
    const struct CMUnitTest first[] = {cmocka_unit_test(eight_threads_make_the_first_call_at_once)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thin_kernels_fit_the_stack_of_a_coroutine),
        cmocka_unit_test(eight_threads_call_at_once),
        cmocka_unit_test(a_child_of_fork_gets_the_same_bits),
        cmocka_unit_test(idle_workers_sleep_and_leave_the_caller_as_it_was),
        cmocka_unit_test(eight_workers_on_one_cpu_do_not_collapse),
        cmocka_unit_test(two_hundred_workers_give_the_same_bits),
        cmocka_unit_test(openblas_keeps_the_thread_count_that_the_program_set),
        cmocka_unit_test(a_context_can_be_released_during_calls),
        cmocka_unit_test(a_trace_can_start_and_stop_during_calls),
    };
    const int failed = cmocka_run_group_tests(first, NULL, NULL);
    return failed + run_on_each_kernel(tests, COUNT(tests));
}
