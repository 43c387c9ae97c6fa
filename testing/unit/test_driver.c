// The parts of the drivers that the other tests lean on.
#include <lapacke.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>

#include "driver/table.h"
#include "unit/harness.h"

static void lists_and_ranges_expand(void **state) {
    (void)state;
    static const double expected[] = {7, 1, 38, 75, 9, 8, 1000, 2, 3};
    value_list list = {0};
    failure why;
    assert_true(parse_values(&parameters[P_N], "7,1:100:37,9:8:-1,1e3,2:3", &list, &why));
    assert_int_equal(list.count, COUNT(expected));
    for (size_t i = 0; i < COUNT(expected); i++)
        assert_true(list.values[i].number == expected[i]);
    list.count = 0;
    assert_true(parse_values(&parameters[P_ALPHA], "0:0.3:0.1", &list, &why));
    assert_int_equal(list.count, 4);
    assert_true(parse_values(&parameters[P_UPLO], "u", &list, &why));
    assert_string_equal(list.values[4].word, "U");
    free(list.values);
}

static void a_range_keeps_within_its_ends(void **state) {
    (void)state;
    value_list list = {0};
    failure why;
    assert_true(parse_values(&parameters[P_RANGE], "1:1e-300:-0.1", &list, &why));
    assert_true(list.count == 11 && list.values[10].number == 1e-300);
    list.count = 0;
    assert_true(parse_values(&parameters[P_PHASE], "0:7:0.07", &list, &why));
    assert_true(list.count == 101 && list.values[100].number == 7);
    list.count = 0;
    assert_true(parse_values(&parameters[P_ALPHA], "-1.5e308:1.7e308:1e308", &list, &why));
    assert_true(list.count == 4 && fabs(list.values[3].number / 1.5e308 - 1) < 1e-15);
    free(list.values);
}

static void bad_values_are_refused(void **state) {
    (void)state;
    static const char *const bad[] = {"",    "5,",      "x",   "1.5",  "-1",       "1:9:0",
                                      "9:1", "1:2:3:4", "nan", "1e10", "0:1000000"};
    for (size_t i = 0; i < COUNT(bad); i++) {
        value_list list = {0};
        failure why;
        assert_false(parse_values(&parameters[P_N], bad[i], &list, &why));
        assert_memory_equal(why.text, "--n: ", 5);
        free(list.values);
    }
}

static void text_stays_text_in_csv(void **state) {
    (void)state;
    char *text = NULL;
    size_t size = 0;
    table t = {.out = open_memstream(&text, &size), .csv = true};
    table_text(&t, "a", 0, "x,\"y\"");
    table_text(&t, "b", 0, "=1+1");
    table_number(&t, "c", 0, "%d", -3);
    table_end_row(&t);
    fclose(t.out);
    assert_string_equal(text, "a,b,c\n\"x,\"\"y\"\"\",\"'=1+1\",-3\n");
    free(text);
}

static void complex_arrays_have_a_column_for_openblas_to_overrun(void **state) {
    (void)state;
    dense a = dense_new(IN_C, 50, 3, 1);
    dense copy = dense_clone(&a);
    assert_true(malloc_usable_size(a.entries) >= dense_bytes(&a) / 3 * 4);
    assert_true(malloc_usable_size(copy.entries) >= dense_bytes(&a) / 3 * 4);
    dense_free(&a);
    dense_free(&copy);
}

// A check that cannot fail checks nothing.
static void one_wrong_entry_fails_the_check(void **state) {
    (void)state;
    const test_case c = case_of("n=60 nrhs=3 pad=1");
    for (size_t variant = 0; variant < 4 * serial_routines(); variant++) {
        const routine *r = routine_at(variant / 4);
        const bool sampled = variant % 2;
        problem before = problem_new(r, &c, NULL);
        problem after = problem_copy(r, &before);
        assert_int_equal(r->call(NULL, &after), 0);
        assert_null(problem_judge(r, &before, &after, 0, sampled).fault);
        const dense *out = &after.x[D];
        while (r->use[out - after.x] == READ || !out->entries || (out->cols == 1 && out->rows > 1))
            out--;
        const int64_t i = out->rows > 1 ? 40 : 0; // or it is a norm, or an estimate
        const int64_t j = out->rows > 1 ? 2 : 0;
        const number right = get(out, i, j);
        const double error = r->precision & SINGLE ? 30 : after.handle ? 1e-6 : 1e-8;
        put(out, i, j,
            right + (variant / 2 % 2 ? POISON
                     : out->rows > 1 ? error * (1 + cabs(right))
                                     : 100 * right));
        assert_non_null(problem_judge(r, &before, &after, 0, sampled).fault);
        put(out, i, j, right);
        put(out, out->rows, 0, 0); // padding
        assert_non_null(problem_judge(r, &before, &after, 0, sampled).fault);
        problem_free_copy(r, &after);
        problem_free(&before);
    }
}

static void the_cond_family_has_its_condition_number(void **state) {
    (void)state;
    const test_case c = case_of("n=40 family=cond cond=1e6");
    problem p = problem_new(find_routine("dpotrf"), &c, NULL);
    double eigenvalues[40];
    assert_int_equal(LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'L', 40, p.x[A].data, 40, eigenvalues),
                     0);
    assert_true(fabs(eigenvalues[39] / eigenvalues[0] / 1e6 - 1) < 1e-6);
    problem_free(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_and_ranges_expand),
        cmocka_unit_test(a_range_keeps_within_its_ends),
        cmocka_unit_test(bad_values_are_refused),
        cmocka_unit_test(text_stays_text_in_csv),
        cmocka_unit_test(complex_arrays_have_a_column_for_openblas_to_overrun),
        cmocka_unit_test(one_wrong_entry_fails_the_check),
        cmocka_unit_test(the_cond_family_has_its_condition_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
