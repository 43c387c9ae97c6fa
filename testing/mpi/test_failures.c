// Whatever goes wrong on one rank, all ranks return the same info, and the next call works. For six
// ranks.
#include <math.h>

#include "mpi/harness.h"
#include "stress/injection.h"

static const lib_layout layouts[] = {{LIB_LAYOUT_2D, .p = 2, .q = 3, .nb = 4},
                                     {LIB_LAYOUT_25D, .p = 2, .q = 1, .c = 3, .nb = 4},
                                     {LIB_LAYOUT_SBC, .nb = 4}};

// ---- Pivots ----

// 4I, but for one entry and its mirror image, and for -1 at the end of the diagonal.
typedef struct {
    int64_t n, i, j;
    double entry;
} spoiled;

static void fill_spoiled(void *argument, int64_t i, int64_t j, int64_t rows, int64_t cols,
                         double *tile, int64_t ld) {
    const spoiled *s = argument;
    for (int64_t col = j; col < j + cols; col++)
        for (int64_t row = i; row < i + rows; row++) {
            const bool is_spoiled = (row == s->i && col == s->j) || (row == s->j && col == s->i);
            const double usual = row != col ? 0 : row == s->n - 1 ? -1 : 4;
            tile[row - i + (col - j) * ld] = is_spoiled ? s->entry : usual;
        }
}

// Returns the bytes that it took.
static double assert_fails_at(lib_dmatrix *a, char uplo, spoiled s) {
    const double before = traffic_so_far().bytes;
    lib_dmatrix_visit(a, fill_spoiled, &s);
    assert_int_equal(lib_pdpotrf(world, uplo, a), s.i + 1);
    return traffic_so_far().bytes - before;
}

static void a_small_matrix_is_one_ranks_and_fails_on_all(void **state) {
    (void)state;
    enum { N = 37 };
    const lib_layout automatic = {.symmetric = 1};
    lib_dmatrix *a = new_matrix(&automatic, N, N);
    for (int64_t k = 0; k < N; k += 9) {
        const spoiled pivot = {N, k, k, -1};
        assert_true(assert_fails_at(a, k % 2 ? 'U' : 'L', pivot) == 0);
    }
    lib_dmatrix_destroy(a);
    uint64_t random = 5;
    for (size_t trial = 0; trial < 4 * (size_t)SPREAD_ROUTINES; trial++)
        check_case(spread_routine(trial % SPREAD_ROUTINES)->name, random_case(&random, N),
                   automatic);
}

static void a_bad_pivot_on_each_rank_stops_them_all(void **state) {
    (void)state;
    enum { N = 120 };
    for (const lib_layout *l = layouts; l < layouts + COUNT(layouts); l++)
        for (int other = 0; other <= 1; other++) {
            const lib_comm_options options = {.diagonal = (lib_diagonal)other, .depth = 4};
            const char uplo = "LU"[other];
            lib_dmatrix *a = new_matrix(l, N, N);
            assert_int_equal(lib_comm_set_options(world, &options), 0);
            for (int64_t k = 0; k < 50; k += 3) {
                assert_fails_at(a, uplo, (spoiled){N, k, k, k % 2 ? -1 : (double)NAN});
                assert_fails_at(a, uplo, (spoiled){N, k, 0, (double)NAN});
            }
            assert_true(assert_fails_at(a, uplo, (spoiled){N, 0, 0, 0}) <
                        0.75 * assert_fails_at(a, uplo, (spoiled){N, N - 1, N - 1, 0}));
            check_case("dposv", case_of("n=50 uplo=%c", uplo), *l);
            lib_dmatrix_destroy(a);
        }
    assert_int_equal(lib_comm_set_options(world, NULL), 0);
}

// ---- Arguments ----

static void a_bad_argument_on_one_rank_is_bad_on_all(void **state) {
    (void)state;
    const routine *r = find_routine("dgemm");
    const test_case shape = case_of("n=20 k=30");
    problem p = problem_new(r, &shape, NULL);
    spread_problem s;
    spread_problem_open(
        &s, r, &p, (embedding[OPERANDS]){{.layout = layouts[0]}, {.layout = layouts[1]}, {.i = 0}});
    lib_dmatrix *a = s.operands[A].matrix;
    lib_dmatrix *b = s.operands[B].matrix;
    lib_dmatrix *c = s.operands[C].matrix;
    double norm = 0;
    for (int rank = 0; rank < rank_count(); rank++) {
        const bool odd = rank == own_rank();
        assert_int_equal(lib_pdgemm(world, odd ? 'x' : 'N', 'N', 1, a, b, 1, c), -1);
        assert_int_equal(lib_pdgemm(world, 'N', 'N', odd ? 2 : 1, a, b, 1, c), -3);
        assert_int_equal(lib_pdgemm(world, 'N', 'N', 1, odd ? NULL : a, b, 1, c), -4);
        assert_int_equal(lib_pdgemm(world, 'N', 'N', 1, a, odd ? c : b, 1, c), -5);
        assert_int_equal(lib_pdsyrk(world, odd ? 'U' : 'L', 'N', 1, a, 1, c), -1);
        assert_int_equal(lib_pdtrsm(world, 'L', 'L', 'N', odd ? '?' : 'N', 1, c, a), -4);
        assert_int_equal(lib_pdpotrf(world, 'L', odd ? a : c), -2);
        assert_int_equal(lib_pdpotrs(world, 'L', c, odd ? b : a), -3);
        assert_int_equal(lib_pdposv(world, 'L', c, odd ? NULL : a), -3);
        assert_int_equal(lib_pdlange(world, 'F', a, odd ? NULL : &norm), -3);
        assert_int_equal(lib_pdlansy(world, odd ? 'M' : 'F', 'L', c, &norm), -1);
        assert_int_equal(lib_pdpowers(world, NULL, a), -1);
        assert_int_equal(lib_dmatrix_redistribute(world, a, odd ? b : a), -2);
        assert_int_equal(lib_dmatrix_scatter(world, rank, NULL, 20, c), -2);
        assert_int_equal(lib_dmatrix_gather(world, rank, &norm, 1, c), -3);
        assert_int_equal(lib_comm_set_options(world, &(lib_comm_options){.depth = odd}), -1);
    }
    assert_int_equal(lib_pdpotrf(NULL, 'L', c), LIB_ERR_MPI);
    assert_intact(&s);
    assert_int_equal(spread_problem_call(&s), 0);
    assert_solved(&s);
    spread_problem_close(&s);
    problem_free(&p);
}

static void a_matrix_that_cannot_be_made_is_refused(void **state) {
    (void)state;
    const bool odd = own_rank() == 4;
    double local[16];
    lib_dmatrix *a = new_matrix(NULL, 5, 5);
    lib_dmatrix *made = a;
    assert_int_equal(lib_dmatrix_create(world, &(lib_layout){.p = 3, .q = 3}, 5, 5, &made), -1);
    assert_null(made);
    assert_int_equal(lib_dmatrix_create(world, &(lib_layout){.nb = 4 + odd}, 5, 5, &made), -1);
    assert_int_equal(lib_dmatrix_create(world, NULL, odd ? -1 : 5, 5, &made), -2);
    assert_int_equal(lib_dmatrix_create(world, NULL, 5, INT64_C(1) << 31U, &made), -3);
    assert_int_equal(lib_dmatrix_create(world, NULL, 5, 5, odd ? NULL : &made), -4);
    assert_int_equal(lib_dmatrix_create(world, NULL, INT32_MAX, INT32_MAX, &made),
                     LIB_ERR_NO_MEMORY);
    const lib_layout given = {.p = 2, .q = 3, .mb = 4, .nb = 4};
    assert_int_equal(lib_dmatrix_wrap(world, &layouts[2], 8, 12, local, 4, &made), -1);
    assert_int_equal(lib_dmatrix_wrap(world, &given, 8, 12, odd ? NULL : local, 4, &made), -4);
    assert_int_equal(lib_dmatrix_wrap(world, &given, 8, 12, local, odd ? 3 : 4, &made), -5);
    assert_int_equal(lib_dmatrix_view(world, a, 2, 2, 3, 4, &made), -5);
    assert_null(made);
    lib_dmatrix_destroy(a);
}

// ---- Memory ----

// Refuses the requests of one rank from some request on, for ever later ones, until a call has made
// none of them. Returns how many calls failed.
static int refuse_in_turn(int rank, int (*call)(void *), void (*check)(void *, int), void *on) {
    for (int first = 1, failures = 0;; first++) {
        lib_context_release(NULL);
        const long before = resources_held();
        const bool is_chosen = rank == own_rank();
        refuse_requests(first, is_chosen ? INT32_MAX : 0);
        const int info = call(on);
        const bool was_refused = is_chosen && requests_made() >= first;
        refuse_requests(0, 0);
        lib_context_release(NULL);
        assert_agreed(info);
        assert_true(info == 0 || (info == LIB_ERR_NO_MEMORY && resources_held() == before));
        failures += info != 0;
        check(on, info);
        if (max_over_ranks(was_refused) == 0)
            return info == 0 ? failures : 0;
    }
}

static int call_routine(void *s) {
    return spread_problem_call(s);
}

static void check_routine(void *argument, int info) {
    spread_problem *s = argument;
    const spread_problem was = *s;
    if (info == 0)
        assert_solved(s);
    else
        assert_intact(s);
    spread_problem_close(s);
    spread_problem_open(s, was.serial, was.original, was.places);
}

static void a_routine_without_memory_leaves_its_operands_intact(void **state) {
    (void)state;
    const test_case c = case_of("n=30 nrhs=9");
    for (size_t i = 0; i < SPREAD_IN_D; i++) {
        const embedding place = {.layout = layouts[i % COUNT(layouts)]};
        problem p = problem_new(spread_routine(i), &c, NULL);
        spread_problem s;
        spread_problem_open(&s, spread_routine(i), &p, (embedding[OPERANDS]){place, place, place});
        assert_true(refuse_in_turn((int)i % rank_count(), call_routine, check_routine, &s) > 0);
        spread_problem_close(&s);
        problem_free(&p);
    }
}

static int make_objects(void *unused) {
    lib_comm *comm = NULL;
    lib_dmatrix *v = NULL;
    lib_dmatrix *view = NULL;
    lib_dstencil *a = NULL;
    double norm = 0;
    (void)unused;
    int info = lib_comm_create(NULL, MPI_COMM_WORLD, &comm);
    info = info ? info : lib_dmatrix_create(comm, &(lib_layout){.kind = LIB_LAYOUT_ROWS}, 9, 2, &v);
    info = info ? info : lib_dmatrix_view(comm, v, 0, 0, 9, 1, &view);
    info = info ? info : lib_dstencil_create(comm, view, (int64_t[]){1}, 2, &a);
    info = info ? info : lib_pdpowers(comm, a, v);
    info = info ? info : lib_pdlange(comm, '1', v, &norm);
    lib_dstencil_destroy(a);
    lib_dmatrix_destroy(view);
    lib_dmatrix_destroy(v);
    lib_comm_destroy(comm);
    return info;
}

static void check_nothing_more(void *unused, int info) {
    (void)unused;
    (void)info;
}

static void objects_without_memory_are_made_on_no_rank(void **state) {
    (void)state;
    assert_true(refuse_in_turn(3, make_objects, check_nothing_more, NULL) >= 6);
}

// Only one rank has the cap.
static void layers_give_way_to_the_cap(void **state) {
    (void)state;
    const lib_layout deep = {LIB_LAYOUT_25D, .p = 1, .q = 1, .c = 6, .nb = 8};
    lib_context *ctx = new_context(1, 0);
    renew_world(MPI_COMM_WORLD, ctx);
    int layers = 6;
    for (size_t cap = 8 << 20; cap > 200000; cap /= 2) {
        assert_int_equal(lib_context_set_workspace_cap(ctx, own_rank() == 2 ? cap : SIZE_MAX), 0);
        check_case("dpotrf", case_of("n=300"), deep);
        assert_true(own_rank() != 2 || lib_context_workspace(ctx) <= cap);
        assert_true(cap < 8 << 20 || lib_comm_get_report(world).layers == 6);
        layers = lib_comm_get_report(world).layers;
    }
    assert_int_equal(layers, 1);

    for (size_t cap = 1 << 20; cap > 0; cap /= 2048) {
        assert_int_equal(lib_context_set_workspace_cap(ctx, own_rank() == 2 ? cap : SIZE_MAX), 0);
        lib_dmatrix *a = new_matrix(&(lib_layout){.kind = LIB_LAYOUT_25D}, 300, 300);
        assert_int_equal(lib_dmatrix_layout(a).c > 1, cap == 1 << 20);
        assert_int_equal(lib_pdpotrf(world, 'L', a), cap == 1 << 20 ? 1 : LIB_ERR_NO_MEMORY);
        lib_dmatrix_destroy(a);
    }
    renew_world(MPI_COMM_WORLD, NULL);
    lib_context_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_matrix_is_one_ranks_and_fails_on_all),
        cmocka_unit_test(a_bad_pivot_on_each_rank_stops_them_all),
        cmocka_unit_test(a_bad_argument_on_one_rank_is_bad_on_all),
        cmocka_unit_test(a_matrix_that_cannot_be_made_is_refused),
        cmocka_unit_test(a_routine_without_memory_leaves_its_operands_intact),
        cmocka_unit_test(objects_without_memory_are_made_on_no_rank),
        cmocka_unit_test(layers_give_way_to_the_cap),
    };
    start_mpi(MPI_THREAD_FUNNELED);
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    stop_mpi();
    return failed;
}
