// The soak in one process. A case is solved on one thread and checked. Then one context takes it
// again and again, on other threads and schedules, with something going wrong each time.
#include <pthread.h>

#include "stress/injection.h"
#include "stress/pivots.h"
#include "stress/soak.h"

enum { LARGEST = 400, MOST_THREADS = 12, ROUNDS = 4, MOST_CALLERS = 3 };

typedef struct {
    const routine *routine;
    problem problem;
    lib_context *ctx;
    uint64_t bits;  // of the result on one thread
    long of_checks; // what they hold on to, for the next check
} trial;

static void assert_right(trial *t, const problem *result, int info) {
    const long held = resources_held();
    const verdict v = problem_judge(t->routine, &t->problem, result, info, false);
    if (v.fault)
        fail_msg("%s: info %d, residual %g", v.fault, info, v.residual);
    t->of_checks += resources_held() - held;
}

static void solve_alone(trial *t) {
    problem result = problem_copy(t->routine, &t->problem);
    assert_right(t, &result, problem_call(t->routine, t->ctx, NULL, &result));
    t->bits = problem_hash(t->routine, &result, true);
    problem_free_copy(t->routine, &result);
}

static void *assert_same_bits(void *argument) {
    const trial *t = argument;
    assert_int_equal(hash_of_call(t->ctx, t->routine, &t->problem), t->bits);
    return NULL;
}

// A problem with a state has one copy at a time, and one with tasks one report.
static void call_at_once(trial *t, uint64_t *random) {
    const int64_t others =
        is_irregular(t->routine) ? 0 : random_between(random, 1, MOST_CALLERS - 1);
    pthread_t callers[MOST_CALLERS];
    for (int64_t i = 0; i < others; i++)
        assert_int_equal(pthread_create(&callers[i], NULL, assert_same_bits, t), 0);
    if (one_in(random, 4))
        lib_context_release(t->ctx);
    assert_same_bits(t);
    for (int64_t i = 0; i < others; i++)
        pthread_join(callers[i], NULL);
}

// Only a lack of memory may change the bits. A user's tasks stop where they are.
static void call_with_refusals(trial *t, uint64_t *random) {
    const routine *r = t->routine;
    problem result = problem_copy(r, &t->problem);
    const uint64_t untouched = problem_hash(r, &result, true);
    lib_context_release(t->ctx);
    draw_refusals(random, one_in(random, 2) ? 3 : lib_context_threads(t->ctx) + 2);
    const int info = problem_call(r, t->ctx, NULL, &result);
    const bool lacked_memory = memory_refusals() > 0;
    refuse_requests(0, 0);
    if (lacked_memory && info == LIB_ERR_NO_MEMORY) {
        assert_true(result.tasks || problem_hash(r, &result, true) == untouched);
    } else if (info != 0 || problem_hash(r, &result, true) != t->bits) {
        assert_right(t, &result, info);
        assert_true(lacked_memory);
    }
    problem_free_copy(r, &result);
}

static void call_with_bad_pivot(trial *t, uint64_t *random) {
    problem spoiled = problem_copy(t->routine, &t->problem);
    const int expected = spoil_pivot(random, t->routine, &spoiled);
    if (expected != 0)
        assert_int_equal(problem_call(t->routine, t->ctx, NULL, &spoiled), expected);
    problem_free_copy(t->routine, &spoiled);
}

static const routine *draw_routine(uint64_t *random) {
    size_t count = 1;
    while (routine_at(count))
        count++;
    return routine_at(random_bits(random) % count);
}

static void run_case(uint64_t *random) {
    static void (*const mishaps[])(trial *, uint64_t *) = {call_at_once, call_with_refusals,
                                                           call_with_bad_pivot};
    const drawn_case c = draw_case(random, draw_routine(random), LARGEST);
    trial t = {c.routine, .problem = problem_new(c.routine, &c.parameters, NULL)};
    const uint64_t inputs = problem_hash(t.routine, &t.problem, false);
    const long held = resources_held();
    t.ctx = context_for(&c);
    solve_alone(&t);
    for (int round = 0; round < ROUNDS; round++) {
        draw_timing(random, t.ctx, MOST_THREADS);
        ONE_OF(random, mishaps)(&t, random);
        assert_true(lib_context_workspace(t.ctx) <= c.cap);
    }
    assert_same_bits(&t);
    lib_context_destroy(t.ctx);
    assert_int_equal(resources_held() - t.of_checks, held);
    assert_int_equal(problem_hash(t.routine, &t.problem, false), inputs);
    problem_free(&t.problem);
}

int main(int argc, char **argv) {
    soak(argc, argv, run_case);
    return 0;
}
