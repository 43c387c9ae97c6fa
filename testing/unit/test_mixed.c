// Mixed precision: it reaches the accuracy of double, or says why it fell back.
#include <string.h>

#include "unit/harness.h"

static int call_mixed(lib_context *ctx, const problem *p, int *iter) {
    const dense *x = p->x;
    if (!x[D].entries)
        return p->precision == IN_D
                   ? lib_dsposv(ctx, p->uplo, p->n, p->nrhs, x[A].entries, x[A].ld, x[B].entries,
                                x[B].ld, x[C].entries, x[C].ld, iter)
                   : lib_zcposv(ctx, p->uplo, p->n, p->nrhs, x[A].entries, x[A].ld, x[B].entries,
                                x[B].ld, x[C].entries, x[C].ld, iter);
    return p->precision == IN_D
               ? lib_dsgesv(ctx, p->n, p->nrhs, x[A].entries, x[A].ld, x[B].entries, x[C].entries,
                            x[C].ld, x[D].entries, x[D].ld, iter)
               : lib_zcgesv(ctx, p->n, p->nrhs, x[A].entries, x[A].ld, x[B].entries, x[C].entries,
                            x[C].ld, x[D].entries, x[D].ld, iter);
}

static void scale(const dense *a, double by) {
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            put(a, i, j, get(a, i, j) * by);
}

typedef struct {
    const char *words;
    double scale_of_a, scale_of_b;
    size_t cap;
    int least, most; // of iter
} scenario;

static void assert_goes_as(scenario s) {
    static const char *const names[] = {"dsgesv", "zcgesv", "dsposv", "zcposv"};
    for (size_t variant = 0; variant < 2 * COUNT(names); variant++) {
        const routine *r = find_routine(names[variant / 2]);
        const test_case c =
            case_of("%s nrhs=%d uplo=%c", s.words, variant % 2 ? 1 : 6, "LU"[variant % 2]);
        lib_context *ctx = new_context(3, variant % 3 ? 0 : 16);
        problem before = problem_new(r, &c, NULL);
        int iter = 99;
        scale(&before.x[A], s.scale_of_a);
        scale(&before.x[r->symmetric ? B : C], s.scale_of_b);
        problem after = problem_copy(r, &before);
        lib_context_set_workspace_cap(ctx, s.cap);
        assert_int_equal(call_mixed(ctx, &after, &iter), 0);
        if (iter < s.least || iter > s.most)
            fail_msg("%s with %s: iter is %d", r->name, s.words, iter);
        assert_true(problem_judge(r, &before, &after, 0, false).residual < 5);
        assert_int_equal(
            memcmp(before.x[A].entries, after.x[A].entries, dense_bytes(&before.x[A])) == 0,
            iter >= 0);
        problem_free_copy(r, &after);
        problem_free(&before);
        lib_context_destroy(ctx);
    }
}

static void a_few_steps_reach_double_precision_and_leave_a_intact(void **state) {
    (void)state;
    assert_goes_as((scenario){"n=150", 1, 1, SIZE_MAX, 1, 5});
    assert_goes_as((scenario){"n=40 family=cond cond=1e5", 1e10, 1e10, SIZE_MAX, 1, 12});
    assert_goes_as((scenario){"n=40", 1, 0, SIZE_MAX, 0, 0});
}

static void each_failure_falls_back_with_its_code(void **state) {
    (void)state;
    assert_goes_as((scenario){"n=150", 1, 1, 0, -1, -1});
    assert_goes_as((scenario){"n=40", 1e39, 1, SIZE_MAX, -2, -2});
    assert_goes_as((scenario){"n=40", 1, 1e200, SIZE_MAX, -2, -2});
    assert_goes_as((scenario){"n=40", 1e-60, 1, SIZE_MAX, -3, -3});
    assert_goes_as((scenario){"n=40", 1, 1e-200, SIZE_MAX, -3, -3});
    assert_goes_as((scenario){"n=40 family=cond cond=1e12", 1, 1, SIZE_MAX, -31, -3});
}

static void a_singular_matrix_gets_the_info_of_double(void **state) {
    (void)state;
    int64_t pivots[2];
    double x[2];
    int iter = 0;
    assert_int_equal(
        lib_dsgesv(NULL, 2, 1, (double[]){1, 2, 2, 4}, 2, pivots, (double[]){1, 1}, 2, x, 2, &iter),
        2);
    assert_int_equal(iter, -3);
    assert_int_equal(
        lib_dsposv(NULL, 'L', 2, 0, (double[]){1, 2, 2, 1}, 2, NULL, 2, NULL, 2, &iter), 2);
    assert_int_equal(lib_dsposv(NULL, 'L', 1, 1, x, 1, x, 1, x, 1, NULL), -10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_steps_reach_double_precision_and_leave_a_intact),
        cmocka_unit_test(each_failure_falls_back_with_its_code),
        cmocka_unit_test(a_singular_matrix_gets_the_info_of_double),
    };
    return run_on_each_kernel(tests, COUNT(tests));
}
