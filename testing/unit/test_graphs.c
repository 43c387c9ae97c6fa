// The recorded graph of each pipeline: no deadlock and no race on 1 to 64 workers, work for all of
// them, and bounded workspace.
#include "kernels/matrix.h"
#include "kernels/select.h"
#include "record/recorder.h"
#include "static/emulated/emulator.h"
#include "static/tiled/tiled.h"
#include "unit/harness.h"

// Only their geometry is used, so the CPU need not have their instructions.
static const kernel_table *const models[] = {
#if defined(__x86_64__)
    &d_avx2_kernels, &d_avx512_kernels, &s_avx512_kernels, &z_avx2_kernels,
#endif
    &d_openblas_kernels};

static bool models_pack(void) {
    return models[0]->panel_rows > 0;
}

typedef enum {
    POTRF,
    GEMM,
    SYRK,
    TRSM,
    TRMM,
    INVERT,
    GETRF,
    GEQRF,
    REDUCE,
    ORMQR,
    ORGQR,
    TILE_QR,
    TILE_LU,
    EMULATED_GEMM,
    EMULATED_TRAPEZOID,
    ALGORITHMS
} algorithm;

enum { LIMIT = 48 << 20 };

typedef struct {
    algorithm algorithm;
    int64_t m, n, k;
    unsigned flags; // bits for the transposes and the triangle
} recorded_call;

// A trapezoid has n columns and m more rows, and its B is the top of its A.
static void record_emulated(recorder *r, recorded_call c) {
    const bool lower = c.algorithm == EMULATED_TRAPEZOID;
    const int64_t rows = lower ? c.m + c.n : c.m;
    const residue_store a = recorded_store(r, rows, LONGEST_CHUNK);
    const residue_store b = recorded_store(r, c.n, LONGEST_CHUNK);
    emulated_product p = {.a = {.view = recorded_matrix(r, rows, c.k, false), .store = &a},
                          .b = {.view = recorded_matrix(r, c.n, c.k, true), .store = &b},
                          .c = recorded_matrix(r, rows, c.n, c.flags & 1U),
                          .part = lower ? PART_LOWER : PART_ALL};
    p.b = lower ? converted_rows(p.a, whole(c.n)) : p.b;
    emulate_update(&r->base, &p);
}

// A is m x n. If it holds reflectors it is tall, and B has k columns.
static void record_factors(recorder *r, recorded_call c) {
    const bool is_tall = c.algorithm >= REDUCE;
    const int64_t least = min64(c.m, c.n);
    const int64_t m = is_tall ? max64(c.m, c.n) : c.m;
    const matrix a =
        recorded_matrix(r, m, is_tall ? least : c.n, c.algorithm != GETRF && c.flags & 1U);
    const bool has_b =
        c.algorithm == REDUCE || c.algorithm == ORMQR || (c.algorithm == GEQRF && c.flags & 4U);
    qr_problem p = {a, recorded_matrix(r, least, 1, false),
                    recorded_matrix(r, m, has_b ? c.k : 0, c.flags & 2U)};
    r->kernels.emulation = NULL;
    if (c.algorithm == GETRF) {
        static_getrf(&r->base, &a,
                     (pivot_list){(int64_t *)(void *)recorded_matrix(r, 2 * least, 1, false).data,
                                  least, 1, 0});
    } else if (c.algorithm == GEQRF) {
        static_geqrf(&r->base, &p);
    } else if (c.algorithm == REDUCE) {
        static_reduce(&r->base, &(qr_problem){a, .b = p.b});
    } else if (c.algorithm == ORMQR) {
        static_ormqr(&r->base, &p, c.flags & 4U);
    } else {
        p.taus.rows = c.flags & 4U ? min64(least, c.k) : least;
        static_orgqr(&r->base, &p);
    }
}

// With the first flag, QR is tall enough for a tree.
static void record_tiled(recorder *r, recorded_call c) {
    const bool is_tall = c.algorithm == TILE_QR && c.flags & 1U;
    const matrix a = recorded_matrix(r,
                                     c.algorithm == TILE_LU ? c.n
                                     : is_tall              ? 8 * c.m
                                                            : c.m,
                                     is_tall ? ceil_div(c.n, 4) : c.n, false);
    arena memory = {recorded_matrix(r, INT64_C(1) << 32U, 1, false).data, 0};
    const tile_factors f = lay_out_factors(c.algorithm == TILE_QR ? &tile_qr : &tile_lu, &a,
                                           r->base.tile_size, &memory);
    tiled_factor(&r->base, &f);
}

static void record(recorder *r, recorded_call c) {
    const matrix_part part = c.flags & 4U ? PART_UPPER : PART_LOWER;
    const bool first = c.flags & 1U;
    const bool second = c.flags & 2U;
    if (c.algorithm == POTRF) {
        const matrix a = recorded_matrix(r, c.n, c.n, first);
        assert_int_equal(static_potrf(&r->base, &a), 0);
    } else if (c.algorithm == INVERT) {
        const matrix a = recorded_matrix(r, c.n, c.n, first);
        invert_packed(&r->base, &a, (inversion){second, !second || c.flags & 4U, false});
    } else if (c.algorithm >= EMULATED_GEMM) {
        record_emulated(r, c);
    } else if (c.algorithm >= TILE_QR) {
        record_tiled(r, c);
    } else if (c.algorithm >= GETRF) {
        record_factors(r, c);
    } else if (c.algorithm == TRSM || c.algorithm == TRMM) {
        const operand t = in_place(recorded_matrix(r, c.n, c.n, first));
        const operand x = in_place(recorded_matrix(r, c.m, c.n, second));
        r->kernels.emulation = NULL;
        (c.algorithm == TRSM ? static_trsm
                             : static_trmm)(&r->base, &(triangular_system){t, x, 1, part, false});
    } else {
        product p = {.b = in_place(recorded_matrix(r, c.n, c.k, first)), .alpha = 1, .beta = 1};
        p.a = c.algorithm == SYRK ? p.b : in_place(recorded_matrix(r, c.m, c.k, second));
        p.c = recorded_matrix(r, p.a.view.rows, c.n, false);
        p.part = c.algorithm == SYRK ? part : PART_ALL;
        if (c.algorithm == SYRK && second)
            static_syrk(&r->base, &p, 2);
        else
            static_multiply(&r->base, &p);
    }
}

// The least that the last pipeline of the call must do.
static double least_flops(recorded_call c) {
    const double m = (double)c.m;
    const double n = (double)c.n;
    const double k = (double)c.k;
    const double least = (double)min64(c.m, c.n);
    const double factoring = least * (m * n - least * least / 3);
    const double flops[ALGORITHMS] = {[POTRF] = n * n * n / 3,
                                      [GEMM] = 2 * m * n * k,
                                      [SYRK] = n * n * k,
                                      [TRSM] = m * n * n,
                                      [GETRF] = factoring,
                                      [GEQRF] = 2 * factoring,
                                      [REDUCE] = 2 * factoring,
                                      [ORMQR] = 2 * m * n * k,
                                      [EMULATED_GEMM] = 2 * m * n * k,
                                      [EMULATED_TRAPEZOID] = (2 * m + n) * n * k};
    return flops[c.algorithm];
}

static graph_report assert_sound(const kernel_table *model, plan_request request, recorded_call c) {
    recorder r;
    recorder_start(&r, model, request);
    record(&r, c);
    const graph_report report = check_graph(&r.graph);
    if (report.fault != SOUND || r.strayed)
        fail_msg(
            "fault %d: algorithm %d, %ld x %ld x %ld, flags %u, panel %d, %d threads, tile %ld",
            report.fault, c.algorithm, (long)c.m, (long)c.n, (long)c.k, c.flags,
            (int)model->panel_rows, request.threads, (long)request.tile_size);
    assert_true(r.graph.workers <= request.threads);
    assert_true(r.graph.workers == 0 || report.work >= least_flops(c) * (1 - 1e-9));
    if (c.algorithm < EMULATED_GEMM) { // an emulated update is a part of its routine's workspace
        assert_true(!request.lean || r.graph.workspace_bytes == 0);
        assert_true((double)r.graph.workspace_bytes <= r.graph.operand_bytes + (64 << 20));
    }
    recorder_finish(&r);
    return report;
}

// Spread evenly over the orders of magnitude.
static int64_t random_extent(uint64_t *random, int64_t largest) {
    return random_between(random, 1,
                          max64(largest >> (unsigned)random_between(random, 0, 3) * 2, 1));
}

static recorded_call random_call(uint64_t *random, int trial, int64_t largest) {
    recorded_call c = {.algorithm = (algorithm)(trial % ALGORITHMS),
                       .flags = (unsigned)random_bits(random)};
    if (c.algorithm == TILE_QR || c.algorithm == TILE_LU) // their graphs are many times as large
        largest /= 3;
    c.m = random_extent(random, largest);
    c.n = random_extent(random, largest);
    c.k = random_extent(random, largest * (trial % 5 < 2 ? 8 : 1));
    c.m *= c.algorithm == REDUCE ? 8 : 1;
    c.n /= c.algorithm == REDUCE && c.n >= 8 ? 8 : 1;
    c.k = c.algorithm >= GETRF && c.algorithm <= ORGQR ? min64(c.k, largest / 2) : c.k;
    return c;
}

static void sweep(uint64_t seed, int trials, int64_t tile_size, int64_t largest) {
    for (int threads = 1; threads <= 64; threads += SLOWED ? 9 : 1)
        for (int trial = 0; trial < trials; trial++) {
            const recorded_call c = random_call(&seed, trial, largest);
            const kernel_table *model = models[random_between(&seed, 0, COUNT(models) - 1)];
            assert_sound(model,
                         (plan_request){threads, threads, tile_size,
                                        random_between(&seed, 0, 5) == 0, LIMIT},
                         c);
        }
}

static void fixed_tiles_are_sound_on_1_to_64_workers(void **state) {
    (void)state;
    sweep(1, SLOWED ? ALGORITHMS : 3 * ALGORITHMS, 5, 50);
    sweep(2, SLOWED ? ALGORITHMS : 3 * ALGORITHMS, 100, 1200);
}

static void automatic_plans_are_sound_on_1_to_64_workers(void **state) {
    (void)state;
    sweep(3, SLOWED ? ALGORITHMS : 3 * ALGORITHMS, 0, 4500);
    // Several bands of B, and several waves of a solve.
    for (int threads = 1; threads <= 6; threads++) {
        assert_sound(models[0], (plan_request){threads, threads, 0, false, LIMIT},
                     (recorded_call){GEMM, 40000, 7000, 600, 0});
        assert_sound(models[0], (plan_request){threads, threads, 0, false, LIMIT},
                     (recorded_call){TRSM, 3000, 700, 0, 6});
    }
}

// The shares are of a machine on which flops alone take time.
static void sixty_four_workers_are_kept_busy(void **state) {
    (void)state;
    static const struct {
        recorded_call call;
        double least_share;
    } cases[] = {{{POTRF, 0, 4000, 0, 0}, 0.6},       {{POTRF, 0, 16000, 0, 0}, 0.85},
                 {{GEMM, 4000, 4000, 4000, 0}, 0.9},  {{GEMM, 64, 64, 200000, 0}, 0.9},
                 {{SYRK, 0, 4000, 4000, 0}, 0.75},    {{TRSM, 4000, 4000, 0, 0}, 0.8},
                 {{GETRF, 4000, 4000, 0, 0}, 0.7},    {{REDUCE, 200000, 200, 1, 0}, 0.6},
                 {{ORMQR, 4000, 4000, 4000, 0}, 0.9}, {{EMULATED_GEMM, 4000, 4000, 4000, 0}, 0.9}};
    if (!models_pack()) // OpenBLAS's tiles do not follow the workers
        skip();
    for (size_t model = 0; model < COUNT(models) && model < 2; model++)
        for (size_t i = 0; i < COUNT(cases); i++) {
            const graph_report report =
                assert_sound(models[model], (plan_request){64, 64, 0, false, LIMIT}, cases[i].call);
            assert_int_equal(report.busy_workers, 64);
            assert_true(report.work / 64 / report.makespan >= cases[i].least_share);
        }
}

static void ask_for_more_posts(task_graph *g, int64_t more) {
    for (const timeline *t = g->timelines; t < g->timelines + g->workers; t++)
        for (event *e = t->events; e < t->events + t->count; e++)
            e->posts += more;
}

// The check must be able to fail: wait for too many posts, then for one too few.
static void a_missing_or_endless_wait_is_caught(void **state) {
    (void)state;
    for (algorithm a = 0; a < ALGORITHMS; a++) {
        recorder r;
        if (a == TRMM) // its steps wait for nothing
            continue;
        // At these sizes they wait for packed copies, and could race on nothing else.
        if (!models_pack() && (a == GEMM || a == SYRK || a == TRSM || a == INVERT))
            continue;
        recorder_start(&r, models[0], (plan_request){5, 5, 8, false, LIMIT});
        record(&r, (recorded_call){a, a == REDUCE ? 400 : 40, a == GEMM || a == REDUCE ? 8 : 40, 40,
                                   0});
        ask_for_more_posts(&r.graph, 1000);
        assert_int_equal(check_graph(&r.graph).fault, DEADLOCK);
        ask_for_more_posts(&r.graph, -1001);
        assert_int_equal(check_graph(&r.graph).fault, RACE);
        recorder_finish(&r);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixed_tiles_are_sound_on_1_to_64_workers),
        cmocka_unit_test(automatic_plans_are_sound_on_1_to_64_workers),
        cmocka_unit_test(sixty_four_workers_are_kept_busy),
        cmocka_unit_test(a_missing_or_endless_wait_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
