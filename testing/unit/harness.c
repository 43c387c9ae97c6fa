#include "unit/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/devices.h"

static const char *kernel_under_test; // NULL: the default

static const char *const kernels[] = {"amx", "int8", "avx512", "avx2", "openblas"};
enum { EMULATING_KERNELS = 2 };

static int run_on_first_kernels(size_t kernel_count, const struct CMUnitTest *tests, size_t count) {
    const char *only = getenv("TILELIB_KERNEL");
    int failed = 0;
    int ran = 0;
    // Under a sanitizer, the slow kernels that emulate take only their own tests.
    for (size_t i = SANITIZED && kernel_count > EMULATING_KERNELS ? EMULATING_KERNELS : 0;
         i < kernel_count; i++) {
        lib_context *probe = NULL;
        if (lib_context_create(&probe) == 0 && lib_context_set_kernel(probe, kernels[i]) == 0 &&
            (!only || strcmp(only, kernels[i]) == 0)) {
            kernel_under_test = kernels[i];
            printf("kernel %s\n", kernels[i]);
            failed += _cmocka_run_group_tests(kernels[i], tests, count, NULL, NULL);
            ran++;
        }
        lib_context_destroy(probe);
    }
    if (ran == 0) // in cmocka's words, which testing/run counts
        printf("[  SKIPPED ] %zu test(s), for want of a kernel\n", count);
    return ran > 0 || kernel_count < COUNT(kernels) ? failed : 1;
}

int run_on_each_kernel(const struct CMUnitTest *tests, size_t count) {
    return run_on_first_kernels(COUNT(kernels), tests, count);
}

int run_on_each_emulating_kernel(const struct CMUnitTest *tests, size_t count) {
    return run_on_first_kernels(EMULATING_KERNELS, tests, count);
}

const routine *routine_in_turn(size_t turn) {
    enum { STRIDE = 211 }; // a prime above their number
    return routine_at(turn * STRIDE % serial_routines());
}

lib_context *new_context(int threads, int64_t tile_size) {
    lib_context *ctx = NULL;
    if (lib_context_create(&ctx) != 0 ||
        (kernel_under_test && lib_context_set_kernel(ctx, kernel_under_test) != 0) ||
        lib_context_set_threads(ctx, threads) != 0 ||
        lib_context_set_tile_size(ctx, tile_size) != 0)
        die("cannot make a context");
    return ctx;
}

test_case case_of(const char *format, ...) {
    char words[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);

    test_case c = default_case();
    for (char *rest = words; rest;) {
        char *text = strsep(&rest, " ");
        const char *name = strsep(&text, "=");
        int id = 0;
        while (id < PARAMETERS && strcmp(parameters[id].name, name) != 0)
            id++;
        value_list list = {0};
        failure why = {"unknown parameter"};
        if (id == PARAMETERS || !parse_values(&parameters[id], text, &list, &why))
            die("%s: %s", name, why.text);
        c.of[id] = list.values[0];
        free(list.values);
    }
    complete_sizes(&c);
    return c;
}

static long random_size(uint64_t *random, int64_t largest) {
    static const int64_t limits[] = {5, 26, INT64_MAX, INT64_MAX};
    const int64_t limit = limits[random_between(random, 0, 3)];
    return (long)random_between(random, 1, limit < largest ? limit : largest);
}

test_case random_case(uint64_t *random, int64_t largest) {
    static const char *const scalars[] = {"1", "-1", "0.375", "-2.7", "0"};
    static const char *const families[] = {"random", "graded", "covariance"};
    long sizes[4];
    for (size_t i = 0; i < COUNT(sizes); i++)
        sizes[i] = random_size(random, largest);
    char ops[3];
    for (size_t i = 0; i < COUNT(ops); i++)
        ops[i] = "NNTC"[random_between(random, 0, 3)];
    const uint64_t bits = random_bits(random);
    return case_of(
        "m=%ld n=%ld k=%ld nrhs=%ld side=%c uplo=%c trans=%c transa=%c transb=%c diag=%c "
        "pad=%d alpha=%s beta=%s family=%s phase=%s seed=%d",
        sizes[0], sizes[1], sizes[2], sizes[3], "LR"[bits & 1U], "LU"[bits >> 1U & 1U], ops[0],
        ops[1], ops[2], "NU"[bits >> 5U & 1U], (int)(bits >> 6U & 3U), scalars[bits >> 8U & 3U],
        scalars[(bits >> 10U) % 5], families[(bits >> 20U) % 3], bits >> 30U & 1U ? "0" : "0.9",
        (int)(bits >> 40U));
}

test_case skinny_case(uint64_t *random, const routine *r, int64_t longest) {
    test_case c = random_case(random, 9);
    parameter_id id = P_N;
    do
        id = (parameter_id)random_between(random, P_M, P_NRHS);
    while (id != P_N && !(r->parameters & USES(id)));
    c.of[id].number = (double)random_between(random, 10, longest);
    return c;
}

static uint64_t run_copy(lib_context *ctx, const routine *r, const problem *p, bool judge) {
    problem result = problem_copy(r, p);
    const int info = problem_call(r, ctx, NULL, &result);
    const bool right = judge ? !problem_judge(r, p, &result, info, true).fault : info == 0;
    fetch_operands(&result);
    const uint64_t hash = problem_hash(r, &result, true);
    problem_free_copy(r, &result);
    return right ? hash : 0;
}

uint64_t solve_and_hash(lib_context *ctx, const routine *r, const problem *p) {
    return run_copy(ctx, r, p, true);
}

uint64_t hash_of_call(lib_context *ctx, const routine *r, const problem *p) {
    return run_copy(ctx, r, p, false);
}

cpu_set_t keep_to_one_cpu(void) {
    cpu_set_t all;
    cpu_set_t one;
    sched_getaffinity(0, sizeof all, &all);
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    return all;
}

bool succeeds_in_child(bool (*body)(void *), void *argument) {
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(body(argument) ? 0 : 1);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}
