// Matrix Market files as people save them, and files that are not.
#include <stdio.h>
#include <string.h>

#include "driver/matrix_market.h"
#include "unit/harness.h"

static bool read_bytes(const char *bytes, size_t size, dense *a, failure *why) {
    FILE *file = tmpfile();
    assert_non_null(file);
    fwrite(bytes, 1, size, file);
    rewind(file);
    const bool read = read_matrix_market(file, a, why);
    fclose(file);
    return read;
}

#define BANNER "%%MatrixMarket matrix "

static void assert_reads_as(const char *text, int64_t rows, int64_t cols, const double *expected) {
    dense a;
    failure why;
    if (!read_bytes(text, strlen(text), &a, &why))
        fail_msg("%s\n%s", why.text, text);
    assert_true(a.rows == rows && a.cols == cols);
    for (int64_t i = 0; i < rows * cols * (a.precision & COMPLEX ? 2 : 1); i++)
        assert_true(a.data[i] == expected[i]);
    dense_free(&a);
}

static void one_matrix_in_many_spellings(void **state) {
    (void)state;
    static const char *const spellings[] = {
        BANNER "coordinate real symmetric\n2 2 3\n1 1 4\n2 1 0.5\n2 2 12\n",
        BANNER "coordinate real symmetric\r\n% note\r\n2 2 3\r\n1 1 4\r\n2 1 .5\r\n2 2 12.\r\n",
        BANNER "coordinate real symmetric\r2 2 3\r1 1 4\r2 1 0.5\r2 2 12",
        "\n  %%matrixmarket MATRIX Coordinate Real SYMMETRIC \n\n  % note\n\t2. 2\t3.\n\n 1 1 "
        "+4\n% here too\n2 1 5D-1\n2 2 1.2e1\n\n",
        "\xEF\xBB\xBF" BANNER "coordinate real symmetric\n2 2 3\n1 1 4\n1 2 0.5\n2 2 12\n",
        BANNER "coordinate real general\n2 2 5\n2 2 12\n1 1 1\n1 2 0.5\n2 1 0.5\n1 1 3\n",
        BANNER "array real symmetric\n2 2\n4\n0.5\n12\n",
        BANNER "array double general\n2 2\n4\n0.5\n0.5\n12\n",
    };
    for (size_t i = 0; i < COUNT(spellings); i++)
        assert_reads_as(spellings[i], 2, 2, (const double[]){4, 0.5, 0.5, 12});
}

static void skew_pattern_integer_and_rectangles(void **state) {
    (void)state;
    const double skew[] = {0, 1, 2, -1, 0, 3, -2, -3, 0};
    assert_reads_as(BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, skew);
    assert_reads_as(BANNER "coordinate integer skew-symmetric\n3 3 3\n2 1 1\n1 3 -2\n3 2 3\n", 3, 3,
                    skew);
    assert_reads_as(BANNER "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", 2, 2,
                    (const double[]){1, 1, 1, 0});
    assert_reads_as(BANNER "array integer general\n1 3\n7\n8\n9\n", 1, 3,
                    (const double[]){7, 8, 9});
    assert_reads_as(BANNER "coordinate real general\n0 0 0\n", 0, 0, skew);
}

static void complex_files_mirror_as_they_say(void **state) {
    (void)state;
    assert_reads_as(BANNER "coordinate complex hermitian\r\n2 2 2\r\n1 1 4 0\r\n1 2 1 -2\r\n", 2, 2,
                    (const double[]){4, 0, 1, 2, 1, -2, 0, 0});
    assert_reads_as(BANNER "array COMPLEX symmetric\n2 2\n4 5\n1 2\n0 1\n", 2, 2,
                    (const double[]){4, 5, 1, 2, 1, 2, 0, 1});
}

static void assert_rejected(const char *bytes, size_t size, const char *reason) {
    dense a;
    failure why;
    assert_false(read_bytes(bytes, size, &a, &why));
    assert_null(a.data);
    if (strncmp(why.text, reason, strlen(reason)) != 0)
        fail_msg("'%s' does not start with '%s'", why.text, reason);
}

static void bad_files_name_the_line_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "line 1: the file is empty"},
        {"1,2\n3,4\n", "line 1: not a Matrix Market file"},
        {BANNER "coordinate quaternion general\n", "line 1: the field is 'quaternion'"},
        {BANNER "array complex general\n1 1\n1\n", "line 3: expected 'real imaginary'"},
        {BANNER "sparse real general\n", "line 1: the format is 'sparse'"},
        {BANNER "array real upper\n", "line 1: the symmetry is 'upper'"},
        {BANNER "array real general\n% only this\n", "line 2: the file ends before the size"},
        {BANNER "array real symmetric\n2 3\n", "line 2: a symmetric matrix must be square"},
        {BANNER "array real general\n-2 3\n", "line 2: the number of rows is -2"},
        {BANNER "array real general\n2 1e30\n", "line 2: the number of columns is 1e30"},
        {BANNER "array real general\n2000000000 2000000000\n", "line 2: a dense 2000000000 x"},
        {BANNER "array real general\n5000 5000\n1\n", "line 3: the file ends after 1 of 25000000"},
        {BANNER "array real general\n1 1\n1\n2\n", "line 4: more than the 1 entries"},
        {BANNER "coordinate real general\n2 2\n", "line 2: expected 'rows columns entries'"},
        {BANNER "coordinate real general\n2 2 1\n0 1 5\n", "line 3: the row is 0"},
        {BANNER "coordinate real general\n2 2 1\n1 3 5\n", "line 3: the column is 3"},
        {BANNER "coordinate real general\n2 2 1\n1.5 1 5\n", "line 3: the row is 1.5"},
        {BANNER "coordinate real general\n2 2 1\n1 1\n", "line 3: expected 'row column value'"},
        {BANNER "coordinate real general\n2 2 1\n1 1 0,5\n", "line 3: '0,5' is not a finite"},
        {BANNER "coordinate real general\n2 2 1\n1 1 nan\n", "line 3: 'nan' is not a finite"},
        {BANNER "coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n", "line 4: the mirror image"},
        {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 5\n", "line 3: a skew-symmetric"},
        {BANNER "coordinate complex hermitian\n2 2 1\n1 1 5 1\n", "line 3: a Hermitian matrix"},
        {BANNER "array complex hermitian\n1 1\n5 1\n", "line 3: a Hermitian matrix"},
        {BANNER "coordinate real general\n1 1 2\n1 1 1e308\n1 1 1e308\n", "line 4: the values"},
        {BANNER "coordinate complex general\n1 1 2\n1 1 0 1e308\n1 1 0 1e308\n", "line 4: the val"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_rejected(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    assert_rejected("\x1F\x8B\x08\0\0", 5, "line 1: not plain text");
    assert_rejected("\xFF\xFE%\0%\0", 6, "line 1: not plain text");
    char long_line[5000];
    memset(long_line, '1', sizeof long_line);
    assert_rejected(long_line, sizeof long_line, "line 1: longer than");
}

static void damaged_files_are_read_or_rejected_cleanly(void **state) {
    (void)state;
    static const char clean[] =
        BANNER "coordinate real symmetric\n% note\n3 3 4\n1 1 4\n2 1 .5\n3 2 -1e3\n3 3 12\n";
    static const char noise[] = "0123456789 \n\r%-.eD";
    uint64_t random = 5;
    int read = 0;
    for (int trial = 0; trial < 3000; trial++) {
        char damaged[sizeof clean];
        memcpy(damaged, clean, sizeof clean);
        for (int hits = 0; hits < 2; hits++) {
            const int64_t where = random_between(&random, 40, sizeof clean - 2);
            damaged[where] = noise[random_between(&random, 0, sizeof noise - 1)];
        }
        dense a;
        failure why;
        if (read_bytes(damaged, sizeof clean - 1, &a, &why))
            read++;
        else
            assert_memory_equal(why.text, "line ", 5);
        dense_free(&a);
    }
    assert_in_range(read, 1, 2999);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_matrix_in_many_spellings),
        cmocka_unit_test(skew_pattern_integer_and_rectangles),
        cmocka_unit_test(complex_files_mirror_as_they_say),
        cmocka_unit_test(bad_files_name_the_line_and_the_cause),
        cmocka_unit_test(damaged_files_are_read_or_rejected_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
