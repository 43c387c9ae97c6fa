#include "mpi/harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/mpi/comm.h"

void start_mpi(int level) {
    int provided = level;
    if (level < 0)
        MPI_Init(NULL, NULL);
    else
        MPI_Init_thread(NULL, NULL, level, &provided);
    if (provided < level)
        die("MPI does not provide thread level %d", level);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    start_ranks(NULL);
    if (!is_first_rank() && !freopen("/dev/null", "w", stdout))
        die("cannot silence a rank");
}

void stop_mpi(void) {
    stop_ranks();
    MPI_Finalize();
}

int own_rank(void) {
    return world->net.base.rank;
}

void assert_agreed(int info) {
    assert_true(max_over_ranks(info) == -max_over_ranks(-info));
}

void renew_world(MPI_Comm ranks, lib_context *ctx) {
    lib_comm_destroy(world);
    assert_int_equal(lib_comm_create(ctx, ranks, &world), 0);
}

lib_dmatrix *new_matrix(const lib_layout *layout, int64_t m, int64_t n) {
    lib_dmatrix *a = NULL;
    assert_int_equal(lib_dmatrix_create(world, layout, m, n, &a), 0);
    return a;
}

static int pick(uint64_t *random, int least, int most) {
    return (int)random_between(random, least, most);
}

lib_layout random_layout(uint64_t *random, int ranks) {
    static const int64_t tiles[] = {0, 3, 7, 8, 16, 24, 1000};
    lib_layout l = {.kind = (lib_layout_kind)pick(random, LIB_LAYOUT_AUTO, LIB_LAYOUT_ROWS)};
    l.symmetric = pick(random, 0, 1);
    l.column_major = pick(random, 0, 1);
    l.nb = tiles[pick(random, 0, COUNT(tiles) - 1)];
    l.mb = pick(random, 0, 2) > 0 ? l.nb : tiles[pick(random, 0, COUNT(tiles) - 1)];
    if (l.kind == LIB_LAYOUT_2D || l.kind == LIB_LAYOUT_25D) {
        l.c = l.kind == LIB_LAYOUT_2D ? 1 : pick(random, 1, ranks < 4 ? ranks : 4);
        l.p = pick(random, 1, ranks / l.c);
        l.q = ranks / l.c / l.p;
        l.first_row = pick(random, 0, l.p - 1);
        l.first_col = pick(random, 0, l.q * l.c - 1);
    }
    return l;
}

lib_comm_options random_options(uint64_t *random) {
    lib_comm_options o = {0};
    o.variant = (lib_variant)pick(random, LIB_VARIANT_AUTO, LIB_C_STATIONARY);
    o.tree = (lib_tree)pick(random, LIB_TREE_BINOMIAL, LIB_TREE_CHAIN);
    o.messages = (lib_messages)pick(random, 0, 1);
    o.sharing = (lib_sharing)pick(random, 0, 1);
    o.diagonal = (lib_diagonal)pick(random, 0, 1);
    o.look_ahead = pick(random, LIB_NO_LOOK_AHEAD, LIB_MAX_LOOK_AHEAD);
    o.depth = pick(random, 0, 2) > 0 ? pick(random, 1, 50) : 0;
    return o;
}

void random_places(uint64_t *random, embedding places[OPERANDS]) {
    const bool is_mixed = random_bits(random) & 1U;
    for (int x = 0; x < OPERANDS; x++) {
        places[x] = (embedding){.layout = x == 0 || is_mixed ? random_layout(random, rank_count())
                                                             : places[0].layout};
        places[x].i = is_mixed ? random_between(random, 0, 2) * 4 : 0;
        places[x].j = is_mixed ? random_between(random, 0, 9) : 0;
    }
}

// ---- Problems ----

// The outer matrix has as much after the block as before it.
static dense outer_array(const dense *block, const embedding *at) {
    return dense_new(block->precision, block->rows + 2 * at->i, block->cols + 2 * at->j, 0);
}

void spread_problem_open(spread_problem *s, const routine *serial, const problem *original,
                         const embedding places[OPERANDS]) {
    const distributed_api *api = api_in(serial->precision);
    *s = (spread_problem){serial, original, .spread = *original};
    for (int x = 0; x < OPERANDS && original->x[x].data; x++) {
        const dense *a = &original->x[x];
        const embedding *place = memcpy(&s->places[x], &places[x], sizeof *places);
        dense array = outer_array(a, place);
        const dense block = block_at(&array, place->i, place->j, a->rows, a->cols);
        void *view = NULL;
        dense_copy(&block, a);
        assert_int_equal(api->create(&place->layout, array.rows, array.cols, &s->outer[x]), 0);
        assert_int_equal(api->scatter(x % world->net.base.size, &array, s->outer[x]), 0);
        assert_int_equal(api->view(s->outer[x], place->i, place->j, a->rows, a->cols, &view), 0);
        s->operands[x].matrix = view;
        s->spread.x[x].shards = &s->operands[x];
        dense_free(&array);
    }
}

void spread_problem_close(spread_problem *s) {
    for (int x = 0; x < OPERANDS; x++) {
        api_in(s->serial->precision)->destroy(s->operands[x].matrix);
        api_in(s->serial->precision)->destroy(s->outer[x]);
    }
}

int spread_problem_call(const spread_problem *s) {
    return distributed_twin(s->serial)->call(NULL, &s->spread);
}

static void gather_block(const spread_problem *s, int x, const dense *result) {
    const embedding *place = &s->places[x];
    dense array = outer_array(result, place);
    const dense block = block_at(&array, place->i, place->j, result->rows, result->cols);
    assert_int_equal(api_in(array.precision)->gather(0, &array, s->outer[x]), 0);
    dense_copy(result, &block);
    for (int64_t j = 0; j < array.cols; j++)
        for (int64_t i = 0; i < array.rows; i++)
            if (i < place->i || j < place->j || i >= place->i + block.rows ||
                j >= place->j + block.cols)
                assert_true(isnan(creal(get(&array, i, j))));
    dense_free(&array);
}

static void assert_gathered(const spread_problem *s, bool solved) {
    const routine *r = s->serial;
    problem result = *s->original;
    for (int x = 0; x < OPERANDS && s->outer[x]; x++) {
        result.x[x] = dense_clone(&s->original->x[x]);
        gather_block(s, x, &result.x[x]);
    }
    if (own_rank() == 0) {
        assert_int_equal(problem_hash(r, &result, false), problem_hash(r, s->original, false));
        const char *fault = solved ? problem_judge(r, s->original, &result, 0, false).fault : NULL;
        if (fault)
            fail_msg("p%s: %s", r->name, fault);
        assert_true(solved || problem_hash(r, &result, true) == problem_hash(r, s->original, true));
    }
    for (int x = 0; x < OPERANDS && s->outer[x]; x++)
        dense_free(&result.x[x]);
}

void assert_solved(const spread_problem *s) {
    assert_gathered(s, true);
}

void assert_intact(const spread_problem *s) {
    assert_gathered(s, false);
}

void check_case(const char *serial_name, test_case c, lib_layout layout) {
    const routine *r = find_routine(serial_name);
    const embedding place = {.layout = layout};
    problem p = problem_new(r, &c, NULL);
    spread_problem s;
    spread_problem_open(&s, r, &p, (embedding[]){place, place, place, place});
    assert_int_equal(spread_problem_call(&s), 0);
    assert_solved(&s);
    spread_problem_close(&s);
    problem_free(&p);
}
