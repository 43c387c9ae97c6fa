// The recorded messages of the distributed pipelines on up to 64 ranks: all are matched, none
// deadlocks, their bytes follow the closed forms, and their buffers are bounded.
#include <math.h>
#include <stdlib.h>

#include "dist/choose.h"
#include "dist/powers.h"
#include "dist/routines.h"
#include "kernels/select.h"
#include "record/network.h"
#include "record/ranks.h"
#include "unit/harness.h"

typedef enum { GEMM, SYRK, TRSM, POTRF, COPY, POWERS, ALGORITHMS } algorithm;

typedef struct {
    pattern pattern;
    int64_t mb, nb;
    bool transposed;
} placement;

typedef struct {
    algorithm algorithm;
    int ranks;
    int64_t m, n, k;
    placement places[3]; // by role
    dist_options options;
    matrix_part part; // of a solve
    size_t largest_message;
} recorded_call;

typedef struct {
    const recorded_call *call;
    dist_matrix x[3];
} rank_arguments;

static int64_t text(dist_job *job, const void *arguments) {
    static const int64_t offsets[] = {-7, 0, 3};
    const recorded_call *c = ((const rank_arguments *)arguments)->call;
    const dist_matrix *x = ((const rank_arguments *)arguments)->x;
    if (c->algorithm == GEMM) {
        dist_multiply(job, &(dist_product){&x[OF_A], &x[OF_B], &x[OF_C], 1, 1, .part = PART_ALL});
    } else if (c->algorithm == SYRK) {
        dist_multiply(job, &(dist_product){&x[OF_A], &x[OF_A], &x[OF_C], 1, 1, .part = PART_LOWER});
    } else if (c->algorithm == TRSM) {
        dist_trsm(job, &(dist_system){&x[OF_B], &x[OF_C], 1, c->part, false, false});
    } else if (c->algorithm == POTRF) {
        dist_potrf(job, &x[OF_C]);
    } else if (c->algorithm == COPY) {
        dist_copy(job, &x[OF_A], &x[OF_C]);
    } else {
        stencil a = shape_stencil(&x[OF_A], offsets, c->options.look_ahead + 1);
        dist_powers(job, &a, &x[OF_C]);
    }
    return 0;
}

// With `backed`, the pieces get memory: tiles are really copied to their messages.
static rank_arguments arguments_of(const recorded_call *c, int rank, const kernel_table *kernels,
                                   bool backed) {
    const int64_t sizes[3][2] = {
        [OF_B] = {c->n, c->k}, [OF_A] = {c->m, c->k}, [OF_C] = {c->m, c->n}};
    rank_arguments a = {.call = c};
    for (role r = OF_B; r <= OF_C; r++) {
        const placement *at = &c->places[r];
        dist_matrix *x = &a.x[r];
        *x = lay_out_matrix(at->pattern, rank, sizes[r][at->transposed], sizes[r][!at->transposed],
                            at->mb, at->nb, 0, 0);
        bind_kernels(x, kernels);
        for (piece *p = x->own.of; p < x->own.of + x->own.count && backed; p++)
            p->store.view.data = allocate((size_t)bytes_of(&p->store.view), 1);
        if (at->transposed)
            transpose_matrix(x);
    }
    return a;
}

// Returns the bytes of the rank's buffers.
static size_t run_rank(const recorded_call *c, transport *net, bool performs) {
    recorder r;
#if defined(__x86_64__)
    const kernel_table *model = &d_avx2_kernels;
#else
    const kernel_table *model = &d_openblas_kernels;
#endif
    recorder_start(&r, model, (plan_request){.threads = 1, .cpus = 1, .limit = SIZE_MAX});
    const rank_arguments a = arguments_of(c, net->rank, &r.kernels, performs);
    const size_t bytes = record_text(&r, net, (rank_text){text, &a, c->options}, performs);
    for (const dist_matrix *x = a.x; x < a.x + COUNT(a.x); x++)
        for (int k = 0; k < x->own.count; k++)
            free(x->own.of[k].store.view.data);
    recorder_finish(&r);
    return bytes;
}

// Returns the entries that all ranks sent.
static double record_and_check(const recorded_call *c) {
    recorded_network net = network_new(c->ranks, c->largest_message);
    double bytes = 0;
    for (int rank = 0; rank < c->ranks; rank++) {
        run_rank(c, &net.ranks[rank].base, true);
        bytes += (double)net.ranks[rank].base.bytes_sent;
    }
    assert_int_equal(check_network(&net), DELIVERED);
    network_free(&net);
    return bytes / sizeof(double);
}

// ---- Random calls ----

static bool coin(uint64_t *random) {
    return random_bits(random) & 1U;
}

static placement random_placement(uint64_t *random, int ranks) {
    pattern g = {.c = (int)random_between(random, 1, min64(ranks, 4)),
                 .column_major = coin(random)};
    g.p = (int)random_between(random, 1, min64(ranks / g.c, 9));
    g.q = ranks / g.c / g.p;
    const int64_t nb = random_between(random, 4, 12);
    return (placement){random_between(random, 0, 3) > 0 ? g : largest_symmetric_pattern(ranks),
                       coin(random) ? nb : random_between(random, 4, 12), nb, coin(random)};
}

static recorded_call random_call(uint64_t *random, algorithm which, int ranks) {
    recorded_call c = {which, ranks, .part = coin(random) ? PART_LOWER : PART_UPPER};
    c.largest_message = coin(random) ? SIZE_MAX / 2 : 512;
    c.n = random_between(random, 1, 150);
    c.m = which == SYRK || which == POTRF ? c.n : random_between(random, 1, coin(random) ? 8 : 150);
    c.k = which <= SYRK ? random_between(random, 1, 100) : c.n;
    c.options.depth = random_between(random, 4, 40);
    c.options.look_ahead = (int)random_between(random, 0, MOST_LOOK_AHEAD);
    c.options.most_layers = MOST_LAYERS;
    c.options.stationary = (role)random_between(random, OF_B, ANY_ROLE);
    c.options.tree = (tree_shape)random_between(random, BINOMIAL, CHAIN);
    c.options.per_tile = coin(random);
    c.options.slices = coin(random);
    c.options.replicates_diagonal = coin(random);
    for (role r = OF_B; r <= OF_C; r++)
        c.places[r] = r == OF_B || coin(random) ? random_placement(random, ranks) : c.places[r - 1];
    if (which == COPY)
        c.places[OF_A].transposed = c.places[OF_C].transposed;
    if (which == POWERS) {
        c.k = 3;
        c.n = c.n % 9 + 1;
        c.places[OF_A] = c.places[OF_C] =
            (placement){{.p = ranks, .q = 1, .c = 1}, ceil_div(c.m, ranks), 9, false};
    }
    return c;
}

static void messages_match_and_never_deadlock(void **state) {
    (void)state;
    uint64_t random = 4;
    for (int ranks = 1; ranks <= 64; ranks += SLOWED ? 9 : 1)
        for (int trial = 0; trial < 2 * ALGORITHMS; trial++) {
            const recorded_call c = random_call(&random, (algorithm)(trial % ALGORITHMS), ranks);
            record_and_check(&c);
        }
}

// ---- The checker itself ----

static network_fault fault_of_trade(size_t reply_bytes, bool waits_between, bool waits_after,
                                    size_t reply_offset) {
    recorded_network net = network_new(2, 64);
    for (int rank = 0; rank < 2; rank++) {
        transport *t = &net.ranks[rank].base;
        char data[64];
        receipt done = {0};
        hand_over(t, &(message){SEND, 1 - rank, data, 8, .done = &done});
        if (waits_between)
            t->await(t, &done);
        hand_over(t,
                  &(message){RECEIVE, 1 - rank, data + reply_offset, reply_bytes, .done = &done});
        if (waits_after)
            t->await(t, &done);
    }
    const network_fault fault = check_network(&net);
    network_free(&net);
    return fault;
}

static void the_replay_finds_each_kind_of_fault(void **state) {
    (void)state;
    assert_int_equal(fault_of_trade(8, false, true, 8), DELIVERED);
    assert_int_equal(fault_of_trade(8, true, true, 8), STUCK);
    assert_int_equal(fault_of_trade(16, false, true, 8), UNMATCHED);
    assert_int_equal(fault_of_trade(8, false, false, 8), NOT_AWAITED);
    assert_int_equal(fault_of_trade(8, false, true, 4), OVERWRITTEN);
}

// ---- Traffic and memory ----

// With the library's default options. B is stored as k x n.
static recorded_call plain_call(algorithm which, pattern g, int64_t n, int64_t nb) {
    return (recorded_call){which,
                           ranks_in(g),
                           n,
                           n,
                           n,
                           {{g, nb, nb, true}, {g, nb, nb, false}, {g, nb, nb, false}},
                           {256, 2, MOST_LAYERS, OF_C, .tree = BINOMIAL},
                           PART_LOWER,
                           SIZE_MAX / 2};
}

static void assert_near(double counted, double predicted) {
    if (!(fabs(counted - predicted) <= 0.05 * predicted))
        fail_msg("%.0f entries were sent, and %.0f predicted", counted, predicted);
}

static const pattern grids[] = {{1, 2, .c = 1}, {3, 1, .c = 1}, {2, 3, .c = 1}, {2, 2, .c = 2},
                                {2, 3, .c = 2}, {3, 3, .c = 3}, {8, 8, .c = 1}, {4, 4, .c = 4}};

static int least_common_multiple(int a, int b) {
    int multiple = a;
    while (multiple % b != 0)
        multiple += a;
    return multiple;
}

static void products_send_what_the_closed_forms_say(void **state) {
    (void)state;
    for (const pattern *g = grids; g < grids + COUNT(grids); g++)
        for (role stationary = OF_B; stationary <= OF_C; stationary++) {
            recorded_call c = plain_call(GEMM, *g, 192, 4);
            c.m = 384;
            c.k = 288;
            c.options.stationary = stationary;
            const double a = (double)(c.m * c.k);
            const double b = (double)(c.k * c.n);
            const double sums = (double)(c.m * c.n);
            const double forms[] = {
                [OF_C] = a * (g->q - 1) + b * (g->p - 1.0 / g->c) + sums * (g->c - 1),
                [OF_A] = a * (g->c - 1) + b * (g->p - 1.0 / g->q) + sums * (g->q - 1),
                [OF_B] = a * (g->q - 1.0 / least_common_multiple(g->p, g->c)) + b * (g->c - 1) +
                         sums * (g->p - 1.0 / g->c)};
            assert_near(record_and_check(&c), forms[stationary]);
        }
}

static double cholesky_traffic(pattern g, int64_t n, int64_t nb) {
    const recorded_call c = plain_call(POTRF, g, n, nb);
    return record_and_check(&c);
}

static void cholesky_sends_what_the_closed_forms_say(void **state) {
    (void)state;
    enum { TILES = 33, NB = 8, N = TILES * NB };
    for (const pattern *g = grids; g < grids + COUNT(grids); g++) {
        const double ends = g->p * (g->p - 1) + g->c * ((g->q - 1) * (g->q - 1) + g->c - 1);
        assert_near(cholesky_traffic(*g, N, NB),
                    N * N * (g->p + g->q + g->c - 3 - ends / TILES) / 2);
    }
    for (int r = 3; r <= 11; r += r < 5 ? 1 : 3)
        assert_near(cholesky_traffic((pattern){r, r, 1, .symmetric = true}, N, NB),
                    N * N * (r - 2) / 2.0);
}

// At n = 4000, with the tiles that the library chooses, in small.
static void the_symmetric_layout_sends_less(void **state) {
    (void)state;
    enum { N = 400, NB = 12 };
    assert_true(cholesky_traffic(largest_symmetric_pattern(3), N, NB) <=
                0.55 * cholesky_traffic((pattern){1, 3, .c = 1}, N, NB));
    assert_true(cholesky_traffic(largest_symmetric_pattern(6), N, NB) <=
                0.72 * cholesky_traffic((pattern){2, 3, .c = 1}, N, NB));
}

static void buffers_stay_under_a_share_of_the_matrices(void **state) {
    (void)state;
    enum { N = 16000 };
    static const int counts[] = {1, 2, 3, 6, 7, 12, 64};
    for (const int *ranks = counts; ranks < counts + COUNT(counts); ranks++)
        for (algorithm which = GEMM; which <= POTRF; which++) {
            static const double matrices[] = {[GEMM] = 3, [SYRK] = 2, [TRSM] = 2, [POTRF] = 1};
            const layout_request request = {*ranks,          N,     N, 8, which != GEMM,
                                            .cap = SIZE_MAX, .c = 1};
            const pattern g = choose_pattern(&request);
            const recorded_call c = plain_call(which, g, N, choose_tile(g, N, which != GEMM));
            recorded_network net = network_new(*ranks, c.largest_message);
            assert_true((double)run_rank(&c, &net.ranks[0].base, false) <=
                        matrices[which] * N * N * 8 / *ranks + (64 << 20));
            network_free(&net);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_replay_finds_each_kind_of_fault),
        cmocka_unit_test(messages_match_and_never_deadlock),
        cmocka_unit_test(products_send_what_the_closed_forms_say),
        cmocka_unit_test(cholesky_sends_what_the_closed_forms_say),
        cmocka_unit_test(the_symmetric_layout_sends_less),
        cmocka_unit_test(buffers_stay_under_a_share_of_the_matrices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
