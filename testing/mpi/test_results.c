// Right results on any number of ranks: seeded layouts, views and options, judged on one rank.
#include <lapacke.h>
#include <math.h>

#include "mpi/harness.h"

static void check_random_case(const routine *r, uint64_t *random, int64_t largest,
                              lib_comm_options options) {
    const test_case c = random_case(random, largest);
    embedding places[OPERANDS];
    random_places(random, places);
    problem p = problem_new(r, &c, NULL);
    spread_problem s;
    spread_problem_open(&s, r, &p, places);
    assert_int_equal(lib_comm_set_options(world, &options), 0);
    assert_int_equal(spread_problem_call(&s), 0);
    assert_int_equal(lib_comm_set_options(world, NULL), 0);
    assert_solved(&s);
    spread_problem_close(&s);
    problem_free(&p);
}

static void each_routine_is_right_on_any_layout_and_options(void **state) {
    (void)state;
    uint64_t random = (uint64_t)rank_count();
    const int trials = SANITIZED ? 2 : 6;
    for (int threads = 1; threads <= 2; threads++) {
        lib_context *ctx = new_context(threads, threads > 1 ? 16 : 0);
        renew_world(MPI_COMM_WORLD, ctx);
        for (int trial = 0; trial < trials / threads; trial++)
            for (size_t row = 0; row < SPREAD_ROUTINES; row++)
                check_random_case(spread_routine(row), &random, 110, random_options(&random));
        renew_world(MPI_COMM_WORLD, NULL);
        lib_context_destroy(ctx);
    }
}

// ---- Copies and norms ----

static dense random_array(uint64_t *random) {
    const int64_t rows = random_between(random, 0, 70);
    dense a =
        dense_new(IN_D, rows, random_bits(random) & 1U ? rows : random_between(random, 0, 70), 2);
    fill_uniform(&a, random);
    return a;
}

static lib_dmatrix *scattered(const dense *a, uint64_t *random) {
    const lib_layout layout = random_layout(random, rank_count());
    const int root = (int)random_between(random, 0, rank_count() - 1);
    lib_dmatrix *spread = new_matrix(&layout, a->rows, a->cols);
    assert_int_equal(
        lib_dmatrix_scatter(world, root, root == own_rank() ? a->data : NULL, a->ld, spread), 0);
    return spread;
}

typedef struct {
    const dense *whole;
    double entries;
} comparison;

static void compare_tile(void *argument, int64_t i, int64_t j, int64_t rows, int64_t cols,
                         double *tile, int64_t ld) {
    comparison *c = argument;
    for (int64_t col = 0; col < cols; col++)
        assert_memory_equal(tile + col * ld, at(c->whole, i, j + col), (size_t)rows * sizeof *tile);
    c->entries += (double)(rows * cols);
}

static void assert_holds(lib_dmatrix *a, const dense *whole) {
    comparison c = {whole, 0};
    assert_int_equal(lib_dmatrix_visit(a, compare_tile, &c), 0);
    sum_over_ranks(&c.entries, 1);
    assert_int_equal(c.entries, whole->rows * whole->cols);
}

static void redistribution_keeps_every_entry_on_one_rank(void **state) {
    (void)state;
    uint64_t random = 2;
    for (int trial = 0; trial < 20; trial++) {
        dense a = random_array(&random);
        const lib_layout layout = random_layout(&random, rank_count());
        lib_dmatrix *from = scattered(&a, &random);
        lib_dmatrix *to = new_matrix(&layout, a.rows, a.cols);
        assert_int_equal(lib_dmatrix_redistribute(world, from, to), 0);
        assert_holds(to, &a);
        lib_dmatrix_destroy(from);
        lib_dmatrix_destroy(to);
        dense_free(&a);
    }
}

static void assert_same_norm(double found, double expected) {
    assert_true(isnan(expected) ? isnan(found) : fabs(found - expected) <= 1e-14 * expected);
}

static void check_norms(const dense *a, uint64_t *random) {
    lib_dmatrix *spread = scattered(a, random);
    const int m = (int)a->rows;
    const int n = (int)a->cols;
    double work[70];
    double found = -1;
    for (const char *norm = "M1oIFe"; *norm; norm++) {
        assert_int_equal(lib_pdlange(world, *norm, spread, &found), 0);
        assert_same_norm(
            found, LAPACKE_dlange_work(LAPACK_COL_MAJOR, *norm, m, n, a->data, (int)a->ld, work));
        for (const char *uplo = "Lu"; *uplo && m == n; uplo++) {
            assert_int_equal(lib_pdlansy(world, *norm, *uplo, spread, &found), 0);
            assert_same_norm(found, LAPACKE_dlansy_work(LAPACK_COL_MAJOR, *norm, *uplo, n, a->data,
                                                        (int)a->ld, work));
        }
    }
    lib_dmatrix_destroy(spread);
}

static void norms_match_lapack_at_any_scale_and_with_nan(void **state) {
    (void)state;
    static const double scales[] = {1, 1e300, 1e-300};
    uint64_t random = 3;
    for (size_t trial = 0; trial < 12; trial++) {
        dense a = random_array(&random);
        for (int64_t i = 0; i < a.ld * a.cols; i++)
            a.data[i] *= scales[trial % COUNT(scales)];
        if (trial % 4 == 3 && a.rows > 0 && a.cols > 0)
            *at(&a, a.rows - 1, a.cols / 2) = (double)NAN;
        check_norms(&a, &random);
        dense_free(&a);
    }
}

static void a_hermitian_norm_and_the_precision_are_agreed(void **state) {
    (void)state;
    const float complex entries[] = {(float complex)number_of(1, 9), (float complex)number_of(3, 4),
                                     99, 2};
    lib_cmatrix *a = NULL;
    lib_smatrix *other = NULL;
    float norm = 0;
    assert_int_equal(lib_cmatrix_create(world, &(lib_layout){.nb = 1}, 2, 2, &a), 0);
    assert_int_equal(lib_cmatrix_scatter(world, 0, entries, 2, a), 0);
    assert_int_equal(lib_pclanhe(world, '1', 'L', a, &norm), 0);
    assert_true(norm == 7);
    lib_cmatrix_destroy(a);
    if (rank_count() > 1)
        assert_int_equal(own_rank() == 0 ? lib_cmatrix_create(world, NULL, 2, 2, &a)
                                         : lib_smatrix_create(world, NULL, 2, 2, &other),
                         -1);
}

// ---- Matrix powers ----

static void multiply_by_diagonals(const dense *diagonals, const int64_t *offsets, const dense *v) {
    for (int64_t t = 1; t < v->cols; t++)
        for (int64_t i = 0; i < v->rows; i++) {
            *at(v, i, t) = 0;
            for (int64_t d = 0; d < diagonals->cols; d++)
                if (i + offsets[d] >= 0 && i + offsets[d] < v->rows)
                    *at(v, i, t) += *at(diagonals, i, d) * *at(v, i + offsets[d], t - 1);
        }
}

static lib_dmatrix *scattered_in_rows(const dense *a) {
    lib_dmatrix *spread = new_matrix(&(lib_layout){.kind = LIB_LAYOUT_ROWS}, a->rows, a->cols);
    assert_int_equal(lib_dmatrix_scatter(world, 0, a->data, a->ld, spread), 0);
    return spread;
}

// A five-point stencil, whose ghost zones span several ranks, and a diagonal outside the matrix.
static void powers_have_the_bits_of_a_plain_loop_in_every_form(void **state) {
    (void)state;
    static const int64_t offsets[] = {-9, -1, 0, 1, 9, INT64_MAX / 2};
    uint64_t random = 4;
    for (int64_t n = 1; n < 400; n = 4 * n + 1)
        for (int ghost_steps = 1; ghost_steps <= 9; ghost_steps *= 3) {
            dense diagonals = dense_new(IN_D, n, COUNT(offsets), 0);
            dense v = dense_new(IN_D, n, 8, 0);
            fill_uniform(&diagonals, &random);
            fill_uniform(&v, &random);
            lib_dmatrix *spread_diagonals = scattered_in_rows(&diagonals);
            lib_dmatrix *spread_v = scattered_in_rows(&v);
            lib_dstencil *a = NULL;
            assert_int_equal(lib_dstencil_create(world, spread_diagonals, offsets, ghost_steps, &a),
                             0);
            lib_dmatrix_destroy(spread_diagonals);
            assert_int_equal(lib_pdpowers(world, a, spread_v), 0);
            multiply_by_diagonals(&diagonals, offsets, &v);
            assert_holds(spread_v, &v);
            lib_dstencil_destroy(a);
            lib_dmatrix_destroy(spread_v);
            dense_free(&diagonals);
            dense_free(&v);
        }
}

// ---- Emulation ----

static void gathered_panels_are_emulated(void **state) {
    (void)state;
    lib_context *ctx = new_context(1, 32);
    renew_world(MPI_COMM_WORLD, ctx);
    assert_int_equal(lib_comm_set_options(world, &(lib_comm_options){.depth = 96}), 0);
    for (size_t row = (size_t)rank_count() % 4; row < SPREAD_ROUTINES; row += SANITIZED ? 13 : 5) {
        const routine *r = spread_routine(row);
        const int64_t before = lib_context_emulated_flops(ctx);
        check_case(r->name, case_of("n=260 nrhs=130"), (lib_layout){LIB_LAYOUT_2D, .nb = 32});
        assert_true(max_over_ranks((double)(lib_context_emulated_flops(ctx) - before)) > 0);
    }
    renew_world(MPI_COMM_WORLD, NULL);
    lib_context_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest on_each_kernel[] = {
        cmocka_unit_test(each_routine_is_right_on_any_layout_and_options)};
    const struct CMUnitTest emulating[] = {cmocka_unit_test(gathered_panels_are_emulated)};
    const struct CMUnitTest once[] = {
        cmocka_unit_test(redistribution_keeps_every_entry_on_one_rank),
        cmocka_unit_test(norms_match_lapack_at_any_scale_and_with_nan),
        cmocka_unit_test(a_hermitian_norm_and_the_precision_are_agreed),
        cmocka_unit_test(powers_have_the_bits_of_a_plain_loop_in_every_form),
    };
    start_mpi(MPI_THREAD_FUNNELED);
    int failed = cmocka_run_group_tests(once, NULL, NULL);
    failed += run_on_each_kernel(on_each_kernel, COUNT(on_each_kernel));
    if (rank_count() <= 4)
        failed += run_on_each_emulating_kernel(emulating, COUNT(emulating));
    stop_mpi();
    return failed;
}
