// Seeded properties: entry-wise error bounds against extended precision, and the same bits at any
// thread count.
#include <fenv.h>
#include <string.h>

#include "unit/harness.h"

// A matrix as a routine sees it: op(A) of a triangle or of all of A.
typedef struct {
    const dense *array;
    char trans, uplo, diag;
} operand_view;

typedef long double complex exact;

static exact entry(operand_view a, int64_t i, int64_t j) {
    const int64_t row = a.trans == 'N' ? i : j;
    const int64_t col = a.trans == 'N' ? j : i;
    if (!in_triangle(a.uplo, row, col))
        return 0;
    const number x = row == col && a.diag == 'U' ? 1 : get(a.array, row, col);
    return (exact)(a.trans == 'C' ? conj(x) : x);
}

static long double size_of_entry(exact x) {
    return fabsl(creall(x)) + fabsl(cimagl(x));
}

static operand_view plain(const dense *a, char trans) {
    return (operand_view){a, trans, 'G', 'N'};
}

// result = alpha left right + beta start, on the triangle `uplo`.
typedef struct {
    operand_view left, right;
    const dense *start, *result;
    number alpha, beta, result_scale;
    char uplo;
} identity;

// The classical bound: (depth + 8) u (|alpha| |left| |right| + |beta start|), for every entry.
static void assert_holds(identity e) {
    const int64_t depth = e.left.trans == 'N' ? e.left.array->cols : e.left.array->rows;
    for (int64_t j = 0; j < e.result->cols; j++)
        for (int64_t i = 0; i < e.result->rows; i++) {
            if (!in_triangle(e.uplo, i, j))
                continue;
            exact sum = !e.start || e.beta == 0 ? 0 : (exact)e.beta * (exact)get(e.start, i, j);
            long double size = size_of_entry(sum);
            for (int64_t l = 0; l < depth; l++) {
                const exact term = (exact)e.alpha * entry(e.left, i, l) * entry(e.right, l, j);
                sum += term;
                size += size_of_entry(term);
            }
            const long double error =
                cabsl(sum - (exact)e.result_scale * (exact)get(e.result, i, j)) /
                (long double)unit_roundoff(e.result->precision);
            if (!(error <= (long double)(depth + 8) * size))
                fail_msg("entry (%ld, %ld) is off by %Lg u", (long)i, (long)j, error / size);
        }
}

static identity identity_of(const routine *r, const problem *before, const problem *after) {
    const dense *a = &after->x[A];
    const char uplo = before->uplo;
    if (strcmp(r->stem, "gemm") == 0)
        return (identity){plain(a, before->transa),
                          plain(&after->x[B], before->transb),
                          &before->x[C],
                          &after->x[C],
                          before->alpha,
                          before->beta,
                          1,
                          'G'};
    if (strcmp(r->stem, "syrk") == 0)
        return (identity){plain(a, before->trans),
                          plain(a, before->trans == 'N' ? 'T' : 'N'),
                          &before->x[B],
                          &after->x[B],
                          before->alpha,
                          before->beta,
                          1,
                          uplo};
    if (strcmp(r->stem, "potrf") == 0)
        return (identity){{a, uplo == 'L' ? 'N' : 'C', uplo, 'N'},
                          {a, uplo == 'L' ? 'C' : 'N', uplo, 'N'},
                          NULL,
                          &before->x[A],
                          1,
                          0,
                          1,
                          uplo};
    const operand_view t = {a, before->transa, uplo, before->diag};
    const operand_view x = plain(&after->x[B], 'N');
    return (identity){before->side == 'L' ? t : x,
                      before->side == 'L' ? x : t,
                      NULL,
                      &before->x[B],
                      1,
                      0,
                      before->alpha,
                      'G'};
}

static const int64_t tile_sizes[] = {0, 0, 0, 1, 3, 8, 13, 24, 64};

static int64_t random_tile_size(uint64_t *random, int64_t largest) {
    const int64_t size = tile_sizes[random_between(random, 0, COUNT(tile_sizes) - 1)];
    return size > 0 && largest / size > 30 ? 40 : size;
}

static void every_entry_meets_the_classical_bound(void **state) {
    (void)state;
    static const char *const names[] = {"gemm", "syrk", "trsm", "potrf"};
    lib_context *ctx = new_context(3, 0);
    uint64_t random = 1;
    for (size_t trial = 0; trial < (SLOWED ? 200 : 1600); trial++) {
        const routine *r = serial_routine((precision)(trial / COUNT(names) % PRECISIONS),
                                          names[trial % COUNT(names)]);
        const int64_t largest = trial % 67 < 2 ? 290 : trial % 7 < 3 ? 90 : 30;
        const test_case c = random_case(&random, largest);
        problem before = problem_new(r, &c, NULL);
        problem after = problem_copy(r, &before);
        lib_context_set_tile_size(ctx, random_tile_size(&random, largest));
        lib_context_set_workspace_cap(ctx, trial % 5 == 0 ? 0 : SIZE_MAX);
        assert_int_equal(r->call(ctx, &after), 0);
        assert_holds(identity_of(r, &before, &after));
        assert_null(problem_judge(r, &before, &after, 0, true).fault);
        problem_free_copy(r, &after);
        problem_free(&before);
    }
    lib_context_destroy(ctx);
}

static void assert_same_bits(lib_context *ctx, const routine *r, const test_case *c) {
    static const int counts[] = {2, 3, 7, 64};
    problem p = problem_new(r, c, NULL);
    lib_context_set_threads(ctx, 1);
    const uint64_t alone = solve_and_hash(ctx, r, &p);
    assert_int_not_equal(alone, 0);
    for (size_t i = 0; i < COUNT(counts); i++) {
        lib_context_set_threads(ctx, counts[i]);
        assert_int_equal(hash_of_call(ctx, r, &p), alone);
    }
    problem_free(&p);
}

static void small_problems_have_the_same_bits_on_any_threads(void **state) {
    (void)state;
    static const size_t caps[] = {SIZE_MAX, SIZE_MAX, 0, 30000, 300000};
    lib_context *ctx = new_context(1, 0);
    uint64_t random = 2;
    for (size_t trial = 0; trial < (SLOWED ? 1 : 3) * serial_routines(); trial++) {
        const int64_t largest = SLOWED ? 70 : 160;
        const test_case c = random_case(&random, largest);
        lib_context_set_tile_size(ctx, random_tile_size(&random, largest));
        lib_context_set_workspace_cap(ctx, caps[trial % COUNT(caps)]);
        assert_same_bits(ctx, routine_at(trial % serial_routines()), &c);
    }
    lib_context_destroy(ctx);
}

// Each takes another path under the automatic plan.
static void large_problems_have_the_same_bits_on_any_threads(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"dpotrf", "n=811"},
        {"zposv", "n=403 nrhs=77 uplo=U"},
        {"dpotrs", "n=1700 nrhs=1"},
        {"cpotrs", "n=1300 nrhs=3 uplo=U"},
        {"dgemm", "m=421 n=397 k=601 transb=T"},
        {"sgemm", "m=3001 n=61 k=530 transa=T"},
        {"dgemm", "m=50 n=7001 k=300 beta=0"},
        {"dgemm", "m=67 n=59 k=20011"},
        {"dgemm", "m=2 n=3 k=300007 transa=T"},
        {"zgemm", "m=2003 n=2 k=1100"},
        {"dgemm", "m=3 n=2503 k=1100"},
        {"dgemm", "m=1500 n=1400 k=3"},
        {"cherk", "n=523 k=777 uplo=U"},
        {"dsyrk", "n=61 k=30011 trans=T beta=0"},
        {"strsm", "m=611 n=503 uplo=U alpha=2"},
        {"dtrsm", "m=4001 n=200 side=R"},
        {"dtrsm", "m=900 n=20 transa=T"},
        {"sgetrf", "m=1003 n=650"},
        {"zgeqrf", "m=403 n=350"},
        {"cpotri", "n=403 uplo=U"},
        {"zher2k", "n=303 trans=C phase=1"},
        {"dsyr2k", "n=101 k=90 uplo=U"},
        {"ssyr2k", "n=243 k=200"},
        {"dsgesv", "n=703"},
        {"zgeqrf", "m=5003 n=37"},
        {"sgelqf", "m=41 n=6001"},
        {"dtrmm", "m=601 n=333 side=R"},
        {"zunmqr", "m=150 n=900 k=120"},
        {"dormqr", "m=901 n=1003 k=2"},
        {"dorgqr", "m=803 n=790 k=2"},
        {"cunmlq", "m=7001 n=51 k=1"},
        {"dormqr", "m=90001 n=5 k=5 side=R"},
        {"strsm", "m=7 n=50003 uplo=U"},
        {"ztrmm", "m=20002 n=6 side=R"},
        {"dtrmm", "m=1900 n=2 uplo=U"},
    };
    if (UNDER_TSAN)
        skip();
    lib_context *ctx = new_context(1, 0);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const test_case c = case_of("%s", cases[i][1]);
        assert_same_bits(ctx, find_routine(cases[i][0]), &c);
    }
    lib_context_destroy(ctx);
}

// Past the largest block that a kernel takes whole.
static void very_large_tiles_are_halved(void **state) {
    (void)state;
    const test_case c = case_of("n=900 nrhs=9");
    const test_case thin = case_of("n=900 nrhs=2 uplo=U");
    lib_context *ctx = new_context(1, 800);
    assert_same_bits(ctx, find_routine("dposv"), &c);
    assert_same_bits(ctx, find_routine("dpotrs"), &thin);
    lib_context_destroy(ctx);
}

static void workers_round_as_the_caller_does(void **state) {
    (void)state;
    const test_case c = case_of("n=70");
    lib_context *ctx = new_context(1, 16);
    assert_same_bits(ctx, find_routine("dgemm"), &c); // starts the workers in the usual mode
    fesetround(FE_UPWARD);
    assert_same_bits(ctx, find_routine("dgemm"), &c);
    fesetround(FE_TONEAREST);
    lib_context_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_entry_meets_the_classical_bound),
        cmocka_unit_test(small_problems_have_the_same_bits_on_any_threads),
        cmocka_unit_test(large_problems_have_the_same_bits_on_any_threads),
        cmocka_unit_test(very_large_tiles_are_halved),
        cmocka_unit_test(workers_round_as_the_caller_does),
    };
    return run_on_each_kernel(tests, COUNT(tests));
}
