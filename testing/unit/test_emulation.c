// Emulated products, entry by entry against quadruple precision, on data made to break them.
#include <math.h>

#include "unit/harness.h"

#if defined(__x86_64__)
__extension__ typedef __float128 quad;
#else
typedef long double quad;
#endif

// A is m x k and B is k x n.
typedef struct {
    dense a, b, c;
    double alpha, beta;
    uint64_t random;
} trial;

static trial uniform_trial(int64_t m, int64_t n, int64_t k) {
    trial t = {dense_new(IN_D, m, k, 1), dense_new(IN_D, k, n, 0), dense_new(IN_D, m, n, 2), 1, 0,
               (uint64_t)(m + k)};
    fill_uniform(&t.a, &t.random);
    fill_uniform(&t.b, &t.random);
    fill_uniform(&t.c, &t.random);
    return t;
}

static quad quad_abs(quad x) {
    return x < 0 ? -x : x;
}

// The error of an entry over what the contract allows, with the roundings of the last step.
static double excess_of(const trial *t, int64_t i, int64_t j, double computed, bool normwise) {
    const double k = (double)t->a.cols;
    const quad start = t->beta == 0 ? 0 : (quad)t->beta * (quad)*at(&t->c, i, j);
    quad sum = 0;
    long double size = 0;
    long double a_squares = 0;
    long double b_squares = 0;
    for (int64_t l = 0; l < t->a.cols; l++) {
        const long double a = (long double)*at(&t->a, i, l);
        const long double b = (long double)*at(&t->b, l, j);
        sum += (quad)a * (quad)b;
        size += fabsl(a * b);
        a_squares += a * a;
        b_squares += b * b;
    }
    const quad exact = (quad)t->alpha * sum + start;
    if (!isfinite((double)exact)) // the same NaN or Inf as a classical product
        return (isnan((double)exact) ? isnan(computed) : computed == (double)exact)
                   ? 0
                   : (double)INFINITY;
    const quad bound =
        (quad)(sqrt(k) * fabs(t->alpha)) * (quad)(normwise ? sqrtl(a_squares * b_squares) : size) +
        2 * quad_abs(start) + quad_abs((quad)t->alpha * sum) + quad_abs(exact);
    return (double)(quad_abs((quad)computed - exact) /
                    (bound * (quad)0x1p-53 + (quad)(k * 0x1p-1074)));
}

typedef struct {
    double share;  // of the flops that were emulated
    double excess; // the largest
    int moduli;
} findings;

// Frees the trial. The result is judged by the normwise bound only if `judge_normwise`.
static findings run_trial(trial t, const char *accuracy, bool judge_normwise, int64_t tile_size) {
    lib_context *ctx = new_context(2, tile_size);
    dense c = dense_clone(&t.c);
    assert_int_equal(lib_context_set_accuracy(ctx, accuracy), 0);
    assert_int_equal(lib_dgemm(ctx, 'N', 'N', c.rows, c.cols, t.a.cols, t.alpha, t.a.data, t.a.ld,
                               t.b.data, t.b.ld, t.beta, c.data, c.ld),
                     0);
    findings f = {(double)lib_context_emulated_flops(ctx) /
                      (double)(2 * c.rows * c.cols * t.a.cols),
                  0, lib_context_moduli(ctx)};
    for (int64_t j = 0; j < c.cols; j++)
        for (int64_t i = 0; i < c.rows; i++) {
            const double excess = excess_of(&t, i, j, *at(&c, i, j), judge_normwise);
            f.excess = fmax(f.excess, isnan(excess) ? (double)INFINITY : excess);
        }
    lib_context_destroy(ctx);
    dense_free(&c);
    dense_free(&t.a);
    dense_free(&t.b);
    dense_free(&t.c);
    return f;
}

// Under the default accuracy.
static findings assert_contract(trial t, double least_share, const char *what) {
    const findings f = run_trial(t, "componentwise", false, 64);
    if (!(f.excess <= 1) || f.share < least_share)
        fail_msg("%s: error %g times the bound, with %g emulated", what, f.excess, f.share);
    return f;
}

// Entry l of row i of A, or of column i of B, given a uniform number x for it.
typedef double entry_rule(double x, int64_t i, int64_t l, bool in_b, uint64_t *random);

static trial trial_by_rule(entry_rule *rule) {
    trial t = uniform_trial(70, 45, 200);
    for (int64_t l = 0; l < t.a.cols; l++) {
        for (int64_t i = 0; i < t.a.rows; i++)
            *at(&t.a, i, l) = rule(*at(&t.a, i, l), i, l, false, &t.random);
        for (int64_t j = 0; j < t.b.cols; j++)
            *at(&t.b, l, j) = rule(*at(&t.b, l, j), j, l, true, &t.random);
    }
    return t;
}

static int spread; // of the exponents, for the rules that take one

static int exponent_of(int64_t index) {
    uint64_t state = (uint64_t)index;
    return (int)random_between(&state, -spread, spread);
}

// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define RULE(name, value)                                                                          \
    static double name(double x, int64_t i, int64_t l, bool in_b, uint64_t *random) {              \
        return value;                                                                              \
    }
RULE(uniform, x)
RULE(gaussian, sqrt(-2 * log(fabs(x))) * cos(M_PI * random_signed(random)))
RULE(positive, fabs(x))
RULE(by_row, in_b ? x : ldexp(x, exponent_of(i)))
RULE(by_column, in_b ? ldexp(x, exponent_of(i)) : x)
RULE(by_both, ldexp(x, exponent_of(i + 1000 * (int64_t)in_b)))
RULE(along_k, ldexp(x, in_b ? -exponent_of(l) : exponent_of(l)))
RULE(at_random, ldexp(x, (int)random_between(random, -spread, spread)))
RULE(cyclic_shifts,
     ldexp(1.5 + sin((double)((l + i) % 200)) / 2, (in_b ? -1 : 1) * exponent_of((l + i) % 200)))
RULE(one_huge_entry, l == (7 * i + in_b) % 200 ? ldexp(x, spread) : x)
RULE(sparse, random_between(random, 0, 19) == 0 ? x : 0)
RULE(half_empty, random_between(random, 0, 1) == 0 && i % 9 != 4 ? x : 0)
RULE(triangular, in_b || l <= i ? x : 0)
RULE(both_triangular, (in_b ? l >= i : l <= i) ? x : 0)
RULE(identity, in_b ? x : l == i)
RULE(decaying, x *exp(-fabs((double)(l - 3 * i)) / spread))
RULE(subnormal, in_b ? x : x * 0x1p-1040)
RULE(subnormal_products, x * 0x1p-500 * (in_b ? 0x1p-40 : 1))
RULE(some_subnormal, l % 3 == 0 ? x * 0x1p-1060 : x)
RULE(near_overflow, x * 0x1p508)
#pragma GCC diagnostic pop
// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)

static void ordinary_data_is_emulated_with_few_moduli(void **state) {
    (void)state;
    entry_rule *const rules[] = {uniform, gaussian, positive, half_empty, some_subnormal};
    for (size_t r = 0; r < COUNT(rules); r++) {
        const findings f = assert_contract(trial_by_rule(rules[r]), 1, "ordinary");
        assert_in_range(f.moduli, 14, 16);
        assert_true(f.excess < 0.25);
    }
}

static void exponents_may_spread_in_every_way(void **state) {
    (void)state;
    static const int spreads[] = {10, 30, 100, 500};
    for (size_t s = 0; s < COUNT(spreads); s++) {
        spread = spreads[s];
        assert_contract(trial_by_rule(by_row), 1, "by row");
        assert_contract(trial_by_rule(by_column), 1, "by column");
        assert_contract(trial_by_rule(by_both), spread < 400, "by row and column");
        assert_contract(trial_by_rule(along_k), spread <= 10, "along k");
        assert_contract(trial_by_rule(at_random), spread <= 10, "at random");
        assert_contract(trial_by_rule(cyclic_shifts), spread <= 10, "cyclic shifts");
        assert_contract(trial_by_rule(one_huge_entry), spread <= 10, "one huge entry");
        assert_contract(trial_by_rule(decaying), spread >= 30, "decaying");
    }
}

static void more_moduli_are_taken_as_the_data_needs_them(void **state) {
    (void)state;
    spread = 10;
    assert_in_range(assert_contract(trial_by_rule(along_k), 1, "along k").moduli, 17, 19);
}

static void zeros_and_the_ends_of_the_range_keep_the_contract(void **state) {
    (void)state;
    entry_rule *const rules[] = {sparse,    both_triangular,    identity,
                                 subnormal, subnormal_products, near_overflow};
    assert_contract(trial_by_rule(triangular), 1, "triangular");
    for (size_t r = 0; r < COUNT(rules); r++)
        assert_contract(trial_by_rule(rules[r]), 0, "zeros or range");
}

// Row 40 and column 40 are not among those that are sampled, so only the certificate sees them.
static trial with_hidden_rows(int bits) {
    trial t = uniform_trial(200, 200, 128);
    for (int64_t l = 0; l < 128; l++) {
        *at(&t.a, 40, l) = ldexp(*at(&t.a, 40, l), l % 2 ? bits : 0);
        *at(&t.b, l, 40) = ldexp(*at(&t.b, l, 40), l % 2 ? 0 : bits);
    }
    return t;
}

// Under `normwise` the componentwise certificate is off: the same check must then fail.
static void the_certificate_catches_what_the_sample_misses(void **state) {
    (void)state;
    for (int bits = 2; bits <= 62; bits += bits < 10 ? 2 : 26) {
        const findings f = assert_contract(with_hidden_rows(bits), 0.97, "hidden rows");
        assert_true(bits < 10 || f.share < 1);
    }
    const findings without = run_trial(with_hidden_rows(36), "normwise", false, 64);
    assert_true(without.share == 1 && without.excess > 1000);
}

static void normwise_emulates_graded_data_within_its_own_bound(void **state) {
    (void)state;
    entry_rule *const rules[] = {uniform, along_k, at_random, cyclic_shifts, sparse, identity};
    spread = 100;
    for (size_t r = 0; r < COUNT(rules); r++) {
        const findings f = run_trial(trial_by_rule(rules[r]), "normwise", true, 64);
        assert_true(f.share == 1 && f.excess <= 1 && f.moduli <= 15);
    }
}

static void inf_and_nan_land_where_a_classical_product_puts_them(void **state) {
    (void)state;
    for (int64_t row = 0; row <= 40; row += 40) { // sampled, and not
        trial t = uniform_trial(200, 100, 64);
        t.beta = 0.5;
        *at(&t.a, row, 5) = (double)INFINITY;
        *at(&t.b, 5, 20) = 0;
        *at(&t.b, 9, 45) = (double)NAN;
        *at(&t.c, 150, 80) = (double)NAN;
        *at(&t.c, 110, 80) = -(double)INFINITY;
        assert_contract(t, row == 0 ? 0 : 0.4, "Inf and NaN");
    }
}

static void any_alpha_and_beta_keep_the_contract(void **state) {
    (void)state;
    static const double scalars[][2] = {
        {-1, 1}, {0.3, -2.7}, {1e-300, 1}, {1e300, 1e-300}, {1e-12, 1e12}};
    for (size_t s = 0; s < COUNT(scalars); s++) {
        trial t = uniform_trial(40, 70, 130);
        t.alpha = scalars[s][0];
        t.beta = scalars[s][1];
        assert_contract(t, 1, "scalars");
    }
}

// The second half of the depth takes the first back, but for its last term.
static void integers_and_cancellation_are_exact(void **state) {
    (void)state;
    trial t = uniform_trial(40, 40, 129);
    lib_context *ctx = new_context(2, 64);
    for (int64_t i = 0; i < 40; i++)
        for (int64_t l = 0; l < 129; l++) {
            const bool repeats = l >= 64 && l < 128;
            *at(&t.a, i, l) =
                repeats ? -*at(&t.a, i, l - 64) : round(*at(&t.a, i, l) * (l < 128 ? 1e6 : 9));
            *at(&t.b, l, i) =
                repeats ? *at(&t.b, l - 64, i) : round(*at(&t.b, l, i) * (l < 128 ? 1e6 : 9));
        }
    assert_int_equal(lib_dgemm(ctx, 'N', 'N', 40, 40, 129, 1, t.a.data, t.a.ld, t.b.data, t.b.ld, 0,
                               t.c.data, t.c.ld),
                     0);
    assert_int_equal(lib_context_emulated_flops(ctx), 2 * 40 * 40 * 129);
    for (int64_t j = 0; j < 40; j++)
        for (int64_t i = 0; i < 40; i++)
            assert_true(*at(&t.c, i, j) == *at(&t.a, i, 128) * *at(&t.b, 128, j));
    lib_context_destroy(ctx);
    assert_contract(t, 1, "cancellation");
}

// Constant rows that step through every residue of every modulus, so that the int32 sums of a whole
// chunk reach 1024 * 127^2 with both signs. The exact product is one rounding of a double's.
static void worst_case_residues_are_reduced_exactly(void **state) {
    (void)state;
    enum { N = 256, K = 2048 };
    if (SANITIZED)
        skip();
    lib_context *ctx = new_context(2, 512);
    dense a = dense_new(IN_D, N, K, 0);
    dense c = dense_new(IN_D, N, N, 0);
    for (int64_t l = 0; l < K; l++)
        for (int64_t i = 0; i < N; i++)
            *at(&a, i, l) = 1 + (double)i * 0x1p-48;
    assert_int_equal(lib_dgemm(ctx, 'N', 'T', N, N, K, 1, a.data, N, a.data, N, 0, c.data, N), 0);
    assert_int_equal(lib_context_emulated_flops(ctx), 2 * N * N * K);
    for (int64_t j = 0; j < N; j++)
        for (int64_t i = 0; i < N; i++)
            assert_true(*at(&c, i, j) == K * (*at(&a, i, 0) * *at(&a, j, 0)));
    dense_free(&a);
    dense_free(&c);
    lib_context_destroy(ctx);
}

// Past 2^17, one int32 sum of the whole depth would overflow. The last slice here needs FMA.
static void a_very_long_depth_goes_in_slices(void **state) {
    (void)state;
    enum { K = (1 << 17) + 77 };
    if (SANITIZED)
        skip();
    const findings whole = run_trial(uniform_trial(6, 5, K), "componentwise", false, 512);
    assert_true(whole.share == 1 && whole.excess <= 1);
    trial t = uniform_trial(6, 5, K);
    t.beta = -3;
    *at(&t.a, 0, K - 1) = 0x1p600;
    const findings most = run_trial(t, "componentwise", false, 512);
    assert_true(most.share > 0.8 && most.share < 1 && most.excess <= 1);
}

// ---- The other precisions ----

// As excess_of, with moduli of complex numbers. Extended precision is enough for the sums.
static double excess_in(const problem *p, const dense *c, int64_t i, int64_t j) {
    long double complex sum = 0;
    long double size = 0;
    for (int64_t l = 0; l < p->k; l++) {
        const long double complex term = (long double complex)get(&p->x[A], i, l) *
                                         (long double complex)conj(get(&p->x[B], j, l));
        sum += term;
        size += cabsl(term);
    }
    return (double)(cabsl((long double complex)get(c, i, j) - sum) /
                    (sqrtl((long double)p->k) * size + 2 * cabsl(sum))) /
           unit_roundoff(p->precision);
}

// Row 40 of each factor is hidden from the sample, and the certificate must catch their product.
static findings hidden_rows_in(precision of, int bits, const char *accuracy) {
    const routine *gemm = serial_routine(of, "gemm");
    const test_case c = case_of("m=100 n=100 k=128 transb=C beta=0");
    problem p = problem_new(gemm, &c, NULL);
    lib_context *ctx = new_context(2, 64);
    for (int64_t l = 0; l < p.k; l++)
        put(&p.x[l % 2 ? A : B], 40, l, get(&p.x[l % 2 ? A : B], 40, l) * ldexp(1, bits));
    lib_context_set_accuracy(ctx, accuracy);
    assert_int_equal(gemm->call(ctx, &p), 0);
    findings f = {(double)lib_context_emulated_flops(ctx) / flops_of(gemm, &p), 0,
                  lib_context_moduli(ctx)};
    for (int64_t j = 0; j < p.n; j++)
        for (int64_t i = 0; i < p.m; i++) {
            const double excess = excess_in(&p, &p.x[C], i, j);
            f.excess = excess <= f.excess || isnan(f.excess) ? f.excess : excess;
        }
    lib_context_destroy(ctx);
    problem_free(&p);
    return f;
}

static void each_precision_keeps_the_contract_with_its_own_u(void **state) {
    (void)state;
    for (precision of = 0; of < PRECISIONS; of++) {
        const findings plain = hidden_rows_in(of, 0, "componentwise");
        assert_true(plain.share == 1 && plain.excess < 0.5);
        assert_in_range(plain.moduli, of & SINGLE ? 7 : 14, of & SINGLE ? 8 : 16);
        for (int bits = 2; bits <= 20; bits += 6) {
            const findings f = hidden_rows_in(of, bits, "componentwise");
            assert_true(f.excess <= 1 && f.share > 0.85 && (bits < 10 || f.share < 1));
        }
        assert_true(hidden_rows_in(of, 20, "normwise").excess > 100);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_data_is_emulated_with_few_moduli),
        cmocka_unit_test(exponents_may_spread_in_every_way),
        cmocka_unit_test(more_moduli_are_taken_as_the_data_needs_them),
        cmocka_unit_test(zeros_and_the_ends_of_the_range_keep_the_contract),
        cmocka_unit_test(the_certificate_catches_what_the_sample_misses),
        cmocka_unit_test(normwise_emulates_graded_data_within_its_own_bound),
        cmocka_unit_test(inf_and_nan_land_where_a_classical_product_puts_them),
        cmocka_unit_test(any_alpha_and_beta_keep_the_contract),
        cmocka_unit_test(integers_and_cancellation_are_exact),
        cmocka_unit_test(worst_case_residues_are_reduced_exactly),
        cmocka_unit_test(a_very_long_depth_goes_in_slices),
        cmocka_unit_test(each_precision_keeps_the_contract_with_its_own_u),
    };
    return run_on_each_emulating_kernel(tests, COUNT(tests));
}
