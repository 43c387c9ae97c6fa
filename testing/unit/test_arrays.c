// Where arrays lie: against guard pages, far apart, and described by bad arguments.
#include <ctype.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "unit/harness.h"

typedef struct {
    char *start;
    size_t bytes;
} mapping;

// Moves an array into a mapping where only the pages that its columns touch can be used. It ends
// at the end of a page, or starts at the start of one.
static mapping relocate(dense *a, int64_t ld, bool at_end) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t column = (size_t)a->rows * entry_bytes(a->precision);
    const size_t bytes =
        a->cols > 0 ? (size_t)((a->cols - 1) * ld) * entry_bytes(a->precision) + column : 0;
    mapping m = {NULL, (bytes + page - 1) / page * page + 2 * page};
    m.start = mmap(NULL, m.bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(m.start, MAP_FAILED);
    const dense moved = {{m.start + (at_end ? m.bytes - page - bytes : page)},
                         a->rows,
                         a->cols,
                         ld,
                         .precision = a->precision};
    const bool has_gaps = (size_t)ld * entry_bytes(a->precision) >= column + page;
    for (int64_t j = 0; j < a->cols && column > 0; j++) {
        char *first = address_of(&moved, 0, j);
        const size_t offset = (uintptr_t)first % page;
        const size_t usable = offset + (has_gaps ? column : bytes);
        if (has_gaps || j == 0)
            assert_int_equal(mprotect(first - offset, usable, PROT_READ | PROT_WRITE), 0);
        memcpy(first, address_of(a, 0, j), column);
    }
    *a = moved;
    return m;
}

// `ld` = 0 keeps the leading dimensions. `which` has a bit for each operand that gets `ld`.
static void assert_right_when_relocated(lib_context *ctx, const routine *r, const test_case *c,
                                        int64_t ld, unsigned which, bool at_end) {
    problem before = problem_new(r, c, NULL);
    problem result = problem_copy(r, &before);
    problem moved = before;
    moved.handle = result.handle;
    mapping maps[OPERANDS];
    for (unsigned x = 0; x < OPERANDS; x++)
        maps[x] = relocate(&moved.x[x], ld && (which >> x & 1U) ? ld : moved.x[x].ld, at_end);
    const int info = r->call(ctx, &moved);
    for (int x = 0; x < OPERANDS; x++) {
        for (int64_t j = 0; j < moved.x[x].cols && r->use[x] != READ; j++)
            memcpy(address_of(&result.x[x], 0, j), address_of(&moved.x[x], 0, j),
                   (size_t)moved.x[x].rows * entry_bytes(moved.x[x].precision));
        munmap(maps[x].start, maps[x].bytes);
    }
    assert_null(problem_judge(r, &before, &result, info, false).fault);
    problem_free_copy(r, &result);
    problem_free(&before);
}

static void nothing_past_either_end_is_touched(void **state) {
    (void)state;
    static const int sizes[] = {0, 1, 2, 7, 9, 19, 33, 83, 171};
    uint64_t random = 3;
    lib_context *ctx = new_context(2, 0);
    for (size_t trial = 0; trial < (SLOWED ? 4 : 24) * serial_routines(); trial++) {
        test_case c = random_case(&random, 1);
        for (parameter_id id = P_M; id <= P_NRHS; id++)
            c.of[id].number =
                sizes[random_between(&random, 0, (int64_t)COUNT(sizes) - (trial % 11 ? 3 : 1))];
        lib_context_set_tile_size(ctx, random_between(&random, 0, 1) * 8);
        assert_right_when_relocated(ctx, routine_at(trial % serial_routines()), &c, 0, 0,
                                    trial % 5 > 0);
    }
    lib_context_destroy(ctx);
}

// These have kernels of their own, which gather entries or overlap their vectors.
static void nothing_past_a_skinny_array_is_touched(void **state) {
    (void)state;
    uint64_t random = 5;
    lib_context *ctx = new_context(2, 0);
    for (size_t trial = 0; trial < (SLOWED ? 2 : 16) * serial_routines(); trial++) {
        const routine *r = routine_at(trial % serial_routines());
        const test_case c = skinny_case(&random, r, trial % 7 ? 60 : 260);
        assert_right_when_relocated(ctx, r, &c, 0, 0, trial % 5 > 0);
    }
    lib_context_destroy(ctx);
}

// OpenBLAS's complex gemv and trsv would, at these sizes.
static void nothing_past_a_single_column_is_read(void **state) {
    (void)state;
    static const char *const calls[][2] = {{"cgemm", "m=6 n=1 k=5"},
                                           {"zgemm", "m=6 n=1 k=5 transb=T pad=2"},
                                           {"ctrsm", "m=82 n=1 uplo=U"},
                                           {"ztrsm", "m=82 n=1 uplo=U"}};
    lib_context *ctx = new_context(1, 0);
    for (size_t i = 0; i < COUNT(calls); i++) {
        const test_case c = case_of("%s", calls[i][1]);
        assert_right_when_relocated(ctx, find_routine(calls[i][0]), &c, 0, 0, true);
    }
    lib_context_destroy(ctx);
}

static void leading_dimensions_may_pass_32_bits(void **state) {
    (void)state;
    static const int64_t strides[] = {(INT64_C(1) << 30U) + 8, (INT64_C(1) << 31U) + 9,
                                      (INT64_C(1) << 32U) + 3};
    uint64_t random = 4;
    if (UNDER_TSAN + UNDER_QEMU) // one has too little address space, and one notes each page of it
        skip();
    lib_context *ctx = new_context(2, 0);
    const test_case three = case_of("n=3");
    assert_right_when_relocated(ctx, find_routine("dpotrf"), &three, strides[0], 1, true);
    for (size_t trial = 0; trial < (SANITIZED ? 1 : 6) * serial_routines(); trial++) {
        const test_case c = random_case(&random, 20);
        lib_context_set_tile_size(ctx, random_between(&random, 0, 1) * 8);
        const int64_t ld = strides[random_between(&random, 0, 2)];
        assert_right_when_relocated(ctx, routine_at(trial % serial_routines()), &c, ld,
                                    (unsigned)random_between(&random, 1, 15), true);
    }
    lib_context_destroy(ctx);
}

// The position of each argument in LAPACK's numbering; 0 if the routine does not have it.
typedef struct {
    const char *name;
    int norm, side, uplo, trans, transa, transb, diag, m, n, k, nrhs;
    int arrays[OPERANDS];
} signature;

static const signature signatures[] = {
    {"gemm", .transa = 1, .transb = 2, .m = 3, .n = 4, .k = 5, .arrays = {7, 9, 12}},
    {"syrk", .uplo = 1, .trans = 2, .n = 3, .k = 4, .arrays = {6, 9}},
    {"trsm", .side = 1, .uplo = 2, .transa = 3, .diag = 4, .m = 5, .n = 6, .arrays = {8, 10}},
    {"potrf", .uplo = 1, .n = 2, .arrays = {3}},
    {"potrs", .uplo = 1, .n = 2, .nrhs = 3, .arrays = {4, 6}},
    {"posv", .uplo = 1, .n = 2, .nrhs = 3, .arrays = {4, 6}},
    {"symm", .side = 1, .uplo = 2, .m = 3, .n = 4, .arrays = {6, 8, 11}},
    {"syr2k", .uplo = 1, .trans = 2, .n = 3, .k = 4, .arrays = {6, 8, 11}},
    {"trmm", .side = 1, .uplo = 2, .transa = 3, .diag = 4, .m = 5, .n = 6, .arrays = {8, 10}},
    {"trtri", .uplo = 1, .diag = 2, .n = 3, .arrays = {4}},
    {"lauum", .uplo = 1, .n = 2, .arrays = {3}},
    {"potri", .uplo = 1, .n = 2, .arrays = {3}},
    {"getrf", .m = 1, .n = 2, .arrays = {3, 5}},
    {"getrs", .trans = 1, .n = 2, .nrhs = 3, .arrays = {4, 6, 7}},
    {"gesv", .n = 1, .nrhs = 2, .arrays = {3, 5, 6}},
    {"getri", .n = 1, .arrays = {2, 4}},
    {"geqrf", .m = 1, .n = 2, .arrays = {3, 5}},
    {"gelqf", .m = 1, .n = 2, .arrays = {3, 5}},
    {"ormqr", .side = 1, .trans = 2, .m = 3, .n = 4, .k = 5, .arrays = {6, 8, 9}},
    {"ormlq", .side = 1, .trans = 2, .m = 3, .n = 4, .k = 5, .arrays = {6, 8, 9}},
    {"orgqr", .m = 1, .n = 2, .k = 3, .arrays = {4, 6}},
    {"orglq", .m = 1, .n = 2, .k = 3, .arrays = {4, 6}},
    {"lange", .norm = 1, .m = 2, .n = 3, .arrays = {4, 6}},
    {"lansy", .norm = 1, .uplo = 2, .n = 3, .arrays = {4, 6}},
    {"lantr", .norm = 1, .uplo = 2, .diag = 3, .m = 4, .n = 5, .arrays = {6, 8}},
    {"lacpy", .m = 2, .n = 3, .arrays = {4, 6}},
    {"laset", .m = 2, .n = 3, .arrays = {6}},
    {"pocon", .uplo = 1, .n = 2, .arrays = {3, 6}},
    {"gecon", .norm = 1, .n = 2, .arrays = {3, 6}},
    {"gels", .trans = 1, .m = 2, .n = 3, .nrhs = 4, .arrays = {5, 7}},
    {"herk", .uplo = 1, .trans = 2, .n = 3, .k = 4, .arrays = {6, 9}},
    {"her2k", .uplo = 1, .trans = 2, .n = 3, .k = 4, .arrays = {6, 8, 11}},
    {"hemm", .side = 1, .uplo = 2, .m = 3, .n = 4, .arrays = {6, 8, 11}},
    {"lanhe", .norm = 1, .uplo = 2, .n = 3, .arrays = {4, 6}},
    {"sposv", .uplo = 1, .n = 2, .nrhs = 3, .arrays = {4, 6, 8}},
    {"sgesv", .n = 1, .nrhs = 2, .arrays = {3, 5, 6, 8}},
    {"geqrf_tiled", .m = 1, .n = 2, .arrays = {3}},
    {"ormqr_tiled", .trans = 1, .m = 2, .n = 3, .nrhs = 4, .arrays = {5, 0, 8}},
    {"geqrs_tiled", .m = 1, .n = 2, .nrhs = 3, .arrays = {4, 0, 7}},
    {"getrf_incpiv", .n = 1, .arrays = {2}},
    {"getrs_incpiv", .n = 1, .nrhs = 2, .arrays = {3, 0, 6}},
};

// Spoils the argument at `position`, if there is one. `way` chooses between two bad strides.
static bool spoil(problem *p, const signature *s, int position, bool way) {
    char *const flags[] = {&p->norm,   &p->side,   &p->uplo, &p->trans,
                           &p->transa, &p->transb, &p->diag};
    const int flag_positions[] = {s->norm,   s->side,   s->uplo, s->trans,
                                  s->transa, s->transb, s->diag};
    int64_t *const sizes[] = {&p->m, &p->n, &p->k, &p->nrhs};
    const int size_positions[] = {s->m, s->n, s->k, s->nrhs};
    const problem good = *p;
    for (size_t i = 0; i < COUNT(flags); i++)
        if (flag_positions[i] == position)
            *flags[i] = way ? 'x' : '\0';
    for (size_t i = 0; i < COUNT(sizes); i++)
        if (size_positions[i] == position)
            *sizes[i] = way ? -1 : INT64_MIN;
    for (int x = 0; x < OPERANDS; x++) {
        if (s->arrays[x] == position)
            p->x[x].data = NULL;
        if (s->arrays[x] + 1 == position && p->x[x].cols > 1) // a vector has no stride
            p->x[x].ld = way ? p->x[x].rows - 1 : INT64_MAX / 4;
    }
    return memcmp((const char *)p, (const char *)&good, sizeof good) != 0;
}

static void bad_arguments_are_numbered_and_nothing_is_written(void **state) {
    (void)state;
    for (size_t row = 0; row < serial_routines(); row++) {
        int refusals = 0;
        const routine *r = routine_at(row);
        const signature *s = signatures;
        while (strcmp(s->name, r->stem) != 0)
            assert_true(++s < signatures + COUNT(signatures));
        const test_case c = case_of("m=5 n=6 k=7 nrhs=3 transa=T");
        problem p = problem_new(r, &c, NULL);
        const uint64_t before = problem_hash(r, &p, true);
        for (int variant = 2; variant < 28; variant++) {
            problem bad = p;
            if (!spoil(&bad, s, variant / 2, variant % 2))
                continue;
            assert_int_equal(r->call(NULL, &bad), -(variant / 2));
            assert_int_equal(problem_hash(r, &p, true), before);
            refusals++;
        }
        assert_true(refusals >= 2 * 3);
        if (r->transposes_by && r->precision & COMPLEX) {
            p.trans = r->transposes_by == 'C' ? 'T' : 'C';
            assert_int_equal(r->call(NULL, &p), -s->trans);
        }
        problem_free(&p);
    }
}

static void flags_may_be_lower_case_and_real_c_is_t(void **state) {
    (void)state;
    lib_context *ctx = new_context(1, 0);
    for (size_t variant = 0; variant < 2 * serial_routines(); variant++) {
        const routine *r = routine_at(variant / 2);
        const test_case c =
            case_of(variant % 2 ? "n=9" : "n=9 side=R uplo=U trans=T transa=T transb=T diag=U");
        problem p = problem_new(r, &c, NULL);
        const uint64_t expected = solve_and_hash(ctx, r, &p);
        char *const flags[] = {&p.norm, &p.side, &p.uplo, &p.trans, &p.transa, &p.transb, &p.diag};
        for (size_t i = 0; i < COUNT(flags); i++)
            *flags[i] =
                (char)(*flags[i] == 'T' && i % 2 && !(r->precision & COMPLEX) ? 'c'
                                                                              : tolower(*flags[i]));
        assert_int_not_equal(expected, 0);
        assert_int_equal(hash_of_call(ctx, r, &p), expected);
        problem_free(&p);
    }
    lib_context_destroy(ctx);
}

static void arrays_that_are_not_touched_may_be_null(void **state) {
    (void)state;
    double c[] = {1, 2, 3, 4};
    assert_int_equal(lib_dpotrf(NULL, 'L', 0, NULL, 1), 0);
    assert_int_equal(lib_dpotrf(NULL, 'L', 0, NULL, 0), -4);
    assert_int_equal(lib_dpotrs(NULL, 'L', 2, 0, NULL, 2, NULL, 2), 0);
    assert_int_equal(lib_dtrsm(NULL, 'L', 'L', 'N', 'N', 2, 0, 1, NULL, 2, NULL, 2), 0);
    assert_int_equal(lib_dgemm(NULL, 'N', 'N', 0, 2, 2, 1, NULL, 1, NULL, 2, 1, NULL, 1), 0);
    assert_int_equal(lib_dgemm(NULL, 'N', 'N', 2, 2, 2, 0, NULL, 2, NULL, 2, 2, c, 2), 0);
    assert_int_equal(lib_dsyrk(NULL, 'U', 'N', 2, 0, 1, NULL, 2, 2, c, 2), 0);
    assert_true(c[0] == 4 && c[1] == 4 && c[2] == 12 && c[3] == 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_past_either_end_is_touched),
        cmocka_unit_test(nothing_past_a_skinny_array_is_touched),
        cmocka_unit_test(nothing_past_a_single_column_is_read),
        cmocka_unit_test(leading_dimensions_may_pass_32_bits),
        cmocka_unit_test(bad_arguments_are_numbered_and_nothing_is_written),
        cmocka_unit_test(flags_may_be_lower_case_and_real_c_is_t),
        cmocka_unit_test(arrays_that_are_not_touched_may_be_null),
    };
    return run_on_each_kernel(tests, COUNT(tests));
}
