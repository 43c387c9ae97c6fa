// Settings from calls, from the environment and from cgroups.
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/cpus.h"
#include "unit/harness.h"

// The thread count of a context made under these variables, or the error.
static int threads_under(const char *own, const char *openmp) {
    lib_context *ctx = NULL;
    setenv("TILELIB_NUM_THREADS", own, 1);
    setenv("OMP_NUM_THREADS", openmp, 1);
    int result = lib_context_create(&ctx);
    unsetenv("TILELIB_NUM_THREADS");
    unsetenv("OMP_NUM_THREADS");
    result = result != 0 ? result : lib_context_threads(ctx);
    lib_context_destroy(ctx);
    return result;
}

static void the_thread_count_comes_from_the_environment(void **state) {
    (void)state;
    static const char *const malformed[] = {"two", "-1", "3x", "1025", "2,2", "2.5", " "};
    assert_int_equal(threads_under("5", "3"), 5);
    assert_int_equal(threads_under(" 5\r", ""), 5);
    assert_int_equal(threads_under("", "3"), 3);
    assert_int_equal(threads_under("", "7,2"), 7);
    assert_int_equal(threads_under("", "many"), available_cpus());
    assert_int_equal(threads_under("0", "99"), available_cpus());
    for (size_t i = 0; i < COUNT(malformed); i++)
        assert_int_equal(threads_under(malformed[i], ""), LIB_ERR_ENV_THREADS);
}

static void the_affinity_mask_limits_the_default(void **state) {
    (void)state;
    const cpu_set_t all = keep_to_one_cpu();
    const int threads = threads_under("", "");
    sched_setaffinity(0, sizeof all, &all);
    assert_int_equal(threads, 1);
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int quota_for(const char *membership) {
    write_file("membership", membership);
    return cgroup_cpu_quota("membership", ".");
}

static void cgroup_quotas_of_both_versions_are_read(void **state) {
    (void)state;
    static const char *const folders[] = {"job", "job/step", "cpu", "cpu/job"};
    static const char *const files[][2] = {
        {"job/cpu.max", "250000 100000\n"},     {"job/step/cpu.max", "max 100000\n"},
        {"cpu/cpu.cfs_quota_us", "-1\n"},       {"cpu/cpu.cfs_period_us", "100000\n"},
        {"cpu/job/cpu.cfs_quota_us", "5000\n"}, {"cpu/job/cpu.cfs_period_us", "50000\n"}};
    char root[] = "/tmp/tilelib-cgroup-XXXXXX";
    assert_non_null(mkdtemp(root));
    assert_int_equal(chdir(root), 0);
    for (size_t i = 0; i < COUNT(folders); i++)
        assert_int_equal(mkdir(folders[i], 0700), 0);
    for (size_t i = 0; i < COUNT(files); i++)
        write_file(files[i][0], files[i][1]);

    assert_int_equal(quota_for("0::/\n"), INT_MAX);
    assert_int_equal(quota_for("0::/job/step\n"), 3); // its parent's, rounded up
    assert_int_equal(quota_for("3:cpuset:/job\n2:cpu,cpuacct:/\n"), INT_MAX);
    assert_int_equal(quota_for("2:cpuacct,cpu:/job\n0::/job\n"), 1);
    assert_int_equal(quota_for("nonsense\n"), INT_MAX);
    assert_int_equal(cgroup_cpu_quota("missing", "."), INT_MAX);
    // In a container, the mount's root is the group that the host knows by a longer path.
    write_file("cpu/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(quota_for("2:cpu:/docker/0123\n"), 4);

    for (size_t i = 0; i < COUNT(files); i++)
        remove(files[i][0]);
    for (size_t i = COUNT(folders); i > 0; i--)
        remove(folders[i - 1]);
    remove("membership");
    assert_int_equal(chdir("/"), 0);
    assert_int_equal(remove(root), 0);
}

static void bad_settings_are_refused_and_change_nothing(void **state) {
    (void)state;
    lib_context *ctx = new_context(3, 0);
    const char *kernel = lib_context_kernel(ctx);
    assert_int_equal(lib_context_set_threads(ctx, -1), LIB_ERR_SETTING);
    assert_int_equal(lib_context_set_threads(ctx, LIB_MAX_THREADS + 1), LIB_ERR_SETTING);
    assert_int_equal(lib_context_set_tile_size(ctx, -1), LIB_ERR_SETTING);
    assert_int_equal(lib_context_set_tile_size(ctx, INT64_MAX), LIB_ERR_SETTING);
    assert_int_equal(lib_context_set_kernel(ctx, "sse"), LIB_ERR_SETTING);
    assert_int_equal(lib_context_set_kernel(ctx, NULL), LIB_ERR_SETTING);
    assert_int_equal(lib_context_set_accuracy(ctx, "exact"), LIB_ERR_SETTING);
    assert_int_equal(lib_context_create(NULL), -1);
    assert_int_equal(lib_context_threads(ctx), 3);
    assert_string_equal(lib_context_kernel(ctx), kernel);
    assert_int_equal(lib_context_set_kernel(ctx, "OpenBLAS"), 0);
    assert_string_equal(lib_context_kernel(ctx), "openblas");
    lib_context_destroy(ctx);
}

// Must be the first use of the default context.
static void a_bad_variable_fails_calls_until_it_is_overridden(void **state) {
    (void)state;
    double a = 4;
    setenv("TILELIB_KERNEL", "fast", 1);
    assert_int_equal(lib_dpotrf(NULL, 'L', 1, &a, 1), LIB_ERR_ENV_KERNEL);
    unsetenv("TILELIB_KERNEL");
    assert_null(lib_context_kernel(NULL));
    assert_true(a == 4);
    assert_int_equal(lib_context_set_kernel(NULL, "auto"), 0);
    assert_int_equal(lib_dpotrf(NULL, 'L', 1, &a, 1), 0);
    assert_true(a == 2);
}

static void every_code_has_a_message_of_its_own(void **state) {
    (void)state;
    static const int codes[] = {0,
                                1,
                                -1,
                                -999,
                                LIB_ERR_NO_MEMORY,
                                LIB_ERR_SETTING,
                                LIB_ERR_KERNEL_UNAVAILABLE,
                                LIB_ERR_ENV_THREADS,
                                LIB_ERR_ENV_KERNEL,
                                LIB_ERR_ENV_VERBOSE,
                                LIB_ERR_ENV_ACCURACY};
    for (size_t i = 0; i < COUNT(codes); i++)
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(lib_strerror(codes[i]), lib_strerror(codes[j]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_variable_fails_calls_until_it_is_overridden),
        cmocka_unit_test(the_thread_count_comes_from_the_environment),
        cmocka_unit_test(the_affinity_mask_limits_the_default),
        cmocka_unit_test(cgroup_quotas_of_both_versions_are_read),
        cmocka_unit_test(bad_settings_are_refused_and_change_nothing),
        cmocka_unit_test(every_code_has_a_message_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
