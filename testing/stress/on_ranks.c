// The soak under mpirun. All ranks draw the same case, layouts and options; each draws its own
// threads and pauses. The first checks the result.
#include "mpi/harness.h"
#include "stress/injection.h"
#include "stress/pivots.h"
#include "stress/soak.h"

enum { LARGEST = 200, MOST_THREADS = 3, MOST_REQUESTS = 12 };

typedef struct {
    drawn_case drawn;
    problem problem;
    embedding places[OPERANDS];
    lib_context *ctx;
    uint64_t own_random;
} trial;

// Under a cap, or if a rank is `refused` memory, the call may decline.
static void call_and_check(trial *t, int expected, bool refused) {
    spread_problem s;
    spread_problem_open(&s, t->drawn.routine, &t->problem, t->places);
    lib_context_release(t->ctx);
    draw_timing(&t->own_random, t->ctx, MOST_THREADS);
    lib_context_set_workspace_cap(t->ctx, t->drawn.cap);
    if (refused)
        draw_refusals(&t->own_random, MOST_REQUESTS);
    const int info = spread_problem_call(&s);
    const bool may_lack = memory_refusals() > 0 || t->drawn.cap < SIZE_MAX;
    refuse_requests(0, 0);
    assert_true(lib_context_workspace(t->ctx) <= t->drawn.cap);
    lib_context_set_workspace_cap(t->ctx, SIZE_MAX); // for the scatters and gathers
    assert_agreed(info);
    if (max_over_ranks(may_lack) > 0 && info == LIB_ERR_NO_MEMORY)
        assert_intact(&s);
    else
        assert_int_equal(info, expected);
    if (info == 0)
        assert_solved(&s);
    spread_problem_close(&s);
}

static void call_with_bad_pivot(trial *t, uint64_t *random) {
    const dense sound = t->problem.x[A];
    t->problem.x[A] = dense_clone(&sound);
    const int expected = spoil_pivot(random, t->drawn.routine, &t->problem);
    if (expected != 0)
        call_and_check(t, expected, false);
    dense_free(&t->problem.x[A]);
    t->problem.x[A] = sound;
}

static void run_case(uint64_t *random) {
    const routine *r = spread_routine(random_bits(random) % SPREAD_ROUTINES);
    trial t = {.drawn = draw_case(random, r, LARGEST)};
    const lib_comm_options options = random_options(random);
    random_places(random, t.places);
    t.own_random = random_bits(random) + (uint64_t)own_rank();
    if (one_in(&t.own_random, 2))
        t.drawn.cap = SIZE_MAX;
    t.problem = problem_new(r, &t.drawn.parameters, NULL);

    const long held = resources_held();
    t.ctx = context_for(&t.drawn);
    lib_context_set_workspace_cap(t.ctx, SIZE_MAX);
    renew_world(MPI_COMM_WORLD, t.ctx);
    assert_int_equal(lib_comm_set_options(world, &options), 0);
    call_with_bad_pivot(&t, random);
    call_and_check(&t, 0, random_between(random, 0, rank_count() - 1) == own_rank());
    call_and_check(&t, 0, false);
    renew_world(MPI_COMM_WORLD, NULL);
    lib_context_destroy(t.ctx);
    assert_int_equal(resources_held(), held);
    problem_free(&t.problem);
}

int main(int argc, char **argv) {
    start_mpi(MPI_THREAD_FUNNELED);
    soak(argc, argv, run_case);
    stop_mpi();
    return 0;
}
