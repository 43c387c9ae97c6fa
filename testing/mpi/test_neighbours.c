// Living beside an application and a strict MPI. The MPI_ functions here stand in front of the real
// ones, by the profiling interface: every send is synchronous, and tags and sizes are capped.
// Usage: test_neighbours init|funneled|multiple
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "api/mpi/comm.h"
#include "mpi/harness.h"

static _Thread_local bool is_application_thread;
static _Atomic int communicators;
static int largest_count = INT32_MAX;
static bool sends_fail;

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    assert_true(is_application_thread);
    assert_in_range(tag, 0, 32767);
    assert_in_range(count, 0, largest_count);
    return sends_fail ? MPI_ERR_OTHER : PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int MPI_Testsome(int count, MPI_Request requests[], int *completed, int indices[],
                 MPI_Status statuses[]) {
    assert_true(is_application_thread);
    return PMPI_Testsome(count, requests, completed, indices, statuses);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
    communicators++;
    return PMPI_Comm_dup(comm, newcomm);
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *newcomm) {
    communicators++;
    return PMPI_Comm_split(comm, color, key, newcomm);
}

int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm) {
    communicators++;
    return PMPI_Comm_split_type(comm, split_type, key, info, newcomm);
}

int MPI_Comm_free(MPI_Comm *comm) {
    communicators--;
    return PMPI_Comm_free(comm);
}

static void check_each_routine(const char *sizes) {
    for (size_t row = 0; row < SPREAD_IN_D; row++)
        for (lib_layout_kind kind = LIB_LAYOUT_2D; kind <= LIB_LAYOUT_SBC; kind++)
            check_case(spread_routine(row)->name, case_of("%s", sizes),
                       (lib_layout){kind, .nb = 16});
}

static void synchronous_sends_do_not_deadlock_and_workers_make_none(void **state) {
    (void)state;
    lib_context *ctx = new_context(2, 16);
    renew_world(MPI_COMM_WORLD, ctx);
    for (lib_tree tree = LIB_TREE_BINOMIAL; tree <= LIB_TREE_CHAIN; tree++) {
        const lib_comm_options options = {.tree = tree,
                                          .messages = (lib_messages)(tree % 2),
                                          .diagonal = (lib_diagonal)(tree / 2),
                                          .depth = 32};
        assert_int_equal(lib_comm_set_options(world, &options), 0);
        check_each_routine("n=100 nrhs=20");
    }
    renew_world(MPI_COMM_WORLD, NULL);
    lib_context_destroy(ctx);
}

static void messages_past_the_limit_are_split(void **state) {
    (void)state;
    assert_true(world->net.base.largest_message <= INT32_MAX);
    world->net.base.largest_message = (size_t)(largest_count = 1000);
    check_each_routine("n=60 nrhs=20");
    largest_count = INT32_MAX;
    renew_world(MPI_COMM_WORLD, NULL);
}

static void a_wildcard_receive_gets_none_of_ours(void **state) {
    (void)state;
    int received = -1;
    const int own = own_rank();
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    renew_world(MPI_COMM_WORLD, NULL);
    check_each_routine("n=40");
    MPI_Send(&own, 1, MPI_INT, own, 7, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    assert_int_equal(received, own);
}

static void two_grids_work_side_by_side(void **state) {
    (void)state;
    MPI_Comm half = MPI_COMM_NULL;
    const int parity = own_rank() % 2;
    MPI_Comm_split(MPI_COMM_WORLD, parity, -own_rank(), &half);
    renew_world(half, NULL);
    MPI_Comm_free(&half);
    check_each_routine(parity ? "n=40" : "n=55 nrhs=3");
    renew_world(MPI_COMM_WORLD, NULL);
}

// Each call multiplies a 1 x 1 matrix on the first rank by one on the last, and adds it to a third.
static void *count_by_products(void *argument) {
    enum { CALLS = 200 };
    lib_comm *comm = argument;
    const int last = comm->net.base.size - 1;
    const lib_layout layouts[] = {{.p = 1, .q = 1, .mb = 1, .nb = 1},
                                  {.p = 1, .q = last + 1, .mb = 1, .nb = 1, .first_col = last}};
    double entries[] = {1, 1, 0};
    lib_dmatrix *x[3];
    is_application_thread = true;
    for (int i = 0; i < 3; i++) {
        const bool owns_it = comm->net.base.rank == (i == 1 ? last : 0);
        assert_int_equal(
            lib_dmatrix_wrap(comm, &layouts[i == 1], 1, 1, owns_it ? &entries[i] : NULL, 1, &x[i]),
            0);
    }
    const int calls = last == 1 && !SANITIZED ? 70000 : CALLS;
    for (int call = 0; call < calls; call++)
        assert_int_equal(lib_pdgemm(comm, 'N', 'N', 1, x[0], x[1], 1, x[2]), 0);
    assert_int_equal(entries[2], comm->net.base.rank == 0 ? calls : 0);
    for (int i = 0; i < 3; i++)
        lib_dmatrix_destroy(x[i]);
    return NULL;
}

static void many_small_calls_leak_no_communicator(void **state) {
    (void)state;
    const int before = communicators;
    count_by_products(world);
    renew_world(MPI_COMM_WORLD, NULL);
    assert_int_equal(communicators, before);
}

static void two_threads_call_at_once_on_their_own_comms(void **state) {
    (void)state;
    lib_comm *other = NULL;
    pthread_t thread;
    assert_int_equal(lib_comm_create(NULL, MPI_COMM_WORLD, &other), 0);
    assert_int_equal(pthread_create(&thread, NULL, count_by_products, other), 0);
    count_by_products(world);
    pthread_join(thread, NULL);
    lib_comm_destroy(other);
}

// The ranks are not bound, so each may run on every CPU.
static void ranks_that_share_cpus_divide_them(void **state) {
    (void)state;
    assert_int_equal(lib_comm_get_report(world).threads,
                     max64(lib_context_threads(NULL) / rank_count(), 1));
    lib_context *ctx = new_context(3, 0);
    renew_world(MPI_COMM_WORLD, ctx);
    assert_int_equal(lib_comm_get_report(world).threads, 3);
    renew_world(MPI_COMM_WORLD, NULL);
    lib_context_destroy(ctx);
}

// Every rank sends, so every rank sees the error.
static void an_error_of_mpi_ends_the_call_and_the_comm(void **state) {
    (void)state;
    const lib_layout row = {LIB_LAYOUT_2D, .p = 1, .nb = 4};
    lib_dmatrix *a = new_matrix(&row, 64, 64);
    lib_dmatrix *c = new_matrix(&row, 64, 64);
    sends_fail = true;
    assert_int_equal(lib_pdgemm(world, 'N', 'N', 1, a, a, 1, c), LIB_ERR_MPI);
    sends_fail = false;
    assert_int_equal(lib_pdgemm(world, 'N', 'N', 1, a, a, 1, c), LIB_ERR_MPI);
    lib_dmatrix_destroy(a);
    lib_dmatrix_destroy(c);
    renew_world(MPI_COMM_WORLD, NULL);
    check_case("dgemm", case_of("n=64"), row);
}

// ---- Messages as tasks ----

static int mix(lib_task *self, void *const arguments[]) {
    uint64_t *cell = arguments[0];
    (void)self;
    *cell = 3 * *cell + *(const uint64_t *)arguments[1];
    return *(const int *)arguments[2];
}

// All ranks follow one random loop over cells that are dealt cyclically. Step `failing` fails.
static int mix_across_ranks(int window, int failing, bool *is_right) {
    enum { CELLS = 40, STEPS = 600 };
    uint64_t cells[CELLS];
    uint64_t expected[CELLS];
    uint64_t random = 1;
    lib_context *ctx = new_context(2, 0);
    lib_tasks *tasks = NULL;
    assert_int_equal(lib_tasks_create(ctx, &(lib_task_options){.window = window}, &tasks), 0);
    for (int i = 0; i < CELLS; i++)
        cells[i] = expected[i] = random_bits(&random);
    for (int step = 0; step < STEPS; step++) {
        const int from = (int)random_between(&random, 0, CELLS - 1);
        const int to = (int)random_between(&random, 0, CELLS - 1);
        const int sender = from % rank_count();
        const int receiver = to % rank_count();
        const int code = step == failing ? 7 : 0;
        expected[to] = 3 * expected[to] + expected[from];
        if (sender != receiver && own_rank() == sender)
            lib_task_send(tasks, world, &cells[from], sizeof cells[0], receiver);
        if (sender != receiver && own_rank() == receiver)
            lib_task_receive(tasks, world, &cells[from], sizeof cells[0], sender);
        const lib_argument arguments[] = {lib_bytes(LIB_INOUT, &cells[to], sizeof cells[0]),
                                          lib_bytes(LIB_INPUT, &cells[from], sizeof cells[0]),
                                          lib_bytes(LIB_VALUE, &code, sizeof code)};
        if (own_rank() == receiver)
            lib_task_insert(tasks, mix, 3, arguments, NULL);
    }
    const int code = lib_tasks_wait(tasks);
    *is_right = true;
    for (int i = own_rank(); i < CELLS; i += rank_count())
        *is_right = *is_right && cells[i] == expected[i];
    lib_tasks_destroy(tasks);
    lib_context_destroy(ctx);
    return code;
}

static void messages_release_tasks_and_carry_their_failure(void **state) {
    (void)state;
    bool is_right = false;
    for (int window = 1; window < 1000; window *= 9) {
        assert_int_equal(mix_across_ranks(window, 3, &is_right), 7);
        assert_int_equal(mix_across_ranks(window, -1, &is_right), 0);
        assert_true(is_right);
    }
    lib_tasks *tasks = NULL;
    assert_int_equal(lib_tasks_create(NULL, NULL, &tasks), 0);
    assert_int_equal(lib_task_send(tasks, world, NULL, 1, 0), -3);
    assert_int_equal(lib_task_send(tasks, world, "", (size_t)1 << 31U, 0), -4);
    assert_int_equal(lib_task_receive(tasks, world, &is_right, 1, rank_count()), -5);
    assert_int_equal(lib_tasks_wait(tasks), -3);
    sends_fail = true;
    assert_int_equal(lib_task_send(tasks, world, "", 1, 0), 0);
    assert_int_equal(lib_tasks_wait(tasks), LIB_ERR_MPI);
    sends_fail = false;
    lib_tasks_destroy(tasks);
    renew_world(MPI_COMM_WORLD, NULL);
}

// One comm is destroyed after MPI_Finalize, and one never.
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(synchronous_sends_do_not_deadlock_and_workers_make_none),
        cmocka_unit_test(messages_past_the_limit_are_split),
        cmocka_unit_test(a_wildcard_receive_gets_none_of_ours),
        cmocka_unit_test(two_grids_work_side_by_side),
        cmocka_unit_test(many_small_calls_leak_no_communicator),
        cmocka_unit_test(ranks_that_share_cpus_divide_them),
        cmocka_unit_test(messages_release_tasks_and_carry_their_failure),
        cmocka_unit_test(an_error_of_mpi_ends_the_call_and_the_comm),
    };
    const struct CMUnitTest threaded[] = {
        cmocka_unit_test(two_threads_call_at_once_on_their_own_comms)};
    const char *level = argc > 1 ? argv[1] : "funneled";
    const bool multiple = strcmp(level, "multiple") == 0;
    lib_comm *late = NULL;
    is_application_thread = true;
    int failed = lib_comm_create(NULL, MPI_COMM_WORLD, &late) != LIB_ERR_MPI;
    start_mpi(multiple                     ? MPI_THREAD_MULTIPLE
              : strcmp(level, "init") == 0 ? -1
                                           : MPI_THREAD_FUNNELED);
    failed += cmocka_run_group_tests(tests, NULL, NULL);
    if (multiple)
        failed += cmocka_run_group_tests(threaded, NULL, NULL);
    failed += lib_comm_create(NULL, MPI_COMM_WORLD, &late) != 0;
    MPI_Finalize();
    failed += lib_comm_set_options(late, NULL) != LIB_ERR_MPI;
    lib_comm_destroy(late);
    return failed;
}
