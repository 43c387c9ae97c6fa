// The GPU back end, unchanged, on the double of CUDA.
#include <cblas.h>
#include <cuda_runtime_api.h>
#include <string.h>

#include "doubles/cuda/double.h"
#include "driver/devices.h"
#include "unit/harness.h"

static const char *const memories[] = {"pageable", "pinned", "device"};

static lib_context *on_devices(const char *word, int64_t tile_size) {
    lib_context *ctx = NULL;
    cuda_double = (double_state){.memory_bytes = 1 << 30, .objects = cuda_double.objects};
    assert_int_equal(open_devices(word, &ctx), 0);
    lib_context_set_tile_size(ctx, tile_size);
    return ctx;
}

static void close_devices(lib_context *ctx) {
    lib_context_destroy(ctx);
    assert_int_equal(cuda_double.objects, 0);
}

// Returns the hash of a result that is right, and came from the devices.
static uint64_t check_on_devices(lib_context *ctx, const char *name, test_case c) {
    const routine *r = find_routine(name);
    problem p = problem_new(r, &c, NULL);
    const int64_t flops = lib_context_device_flops(ctx);
    const uint64_t inputs = problem_hash(r, &p, false);
    const uint64_t hash = solve_and_hash(ctx, r, &p);
    if (hash == 0 || inputs != problem_hash(r, &p, false))
        fail_msg("%s is wrong in %s memory", name, c.of[P_MEMORY].word);
    assert_true(lib_context_device_flops(ctx) > flops || p.alpha == 0 || flops_of(r, &p) < 10);
    problem_free(&p);
    return hash;
}

// Neither the cap nor the number of devices changes a bit.
static void every_routine_is_right_from_every_memory(void **state) {
    (void)state;
    static const char *const stems[] = {"gemm", "syrk", "herk", "trsm", "potrf", "potrs", "posv"};
    lib_context *several = on_devices("1+0+2", 0);
    lib_context *one = on_devices("1", 0);
    uint64_t random = 1;
    for (size_t trial = 0; trial < (SANITIZED ? 84 : 840); trial++) {
        const routine *r =
            serial_routine((precision)(trial % PRECISIONS), stems[trial % COUNT(stems)]);
        test_case c = random_case(&random, 60);
        const int64_t size = random_between(&random, 9, 30);
        if (!r)
            continue;
        c.of[P_MEMORY] = case_of("memory=%s", memories[trial % 3]).of[P_MEMORY];
        c.of[P_ALPHA].number = trial % 11 == 0 ? 0 : c.of[P_ALPHA].number;
        lib_context_set_tile_size(one, size);
        lib_context_set_tile_size(several, size);
        lib_context_set_device_cap(several,
                                   (size_t)random_between(&random, 3, 14) *
                                       (entry_bytes(r->precision) * (size_t)(size * size) + 256));
        assert_int_equal(check_on_devices(one, r->name, c), check_on_devices(several, r->name, c));
    }
    lib_context_destroy(one);
    close_devices(several);
}

// Each operand in turn lies on a device, and the others on the host.
static void operands_may_lie_apart(void **state) {
    (void)state;
    static const char *const names[] = {"zgemm", "dsyrk", "strsm", "cposv"};
    lib_context *ctx = on_devices("0+2", 16);
    for (size_t variant = 0; variant < 3 * COUNT(names); variant++) {
        const routine *r = find_routine(names[variant / 3]);
        const test_case c = case_of("n=50 nrhs=20 beta=0 memory=device");
        problem p = problem_new(r, &c, NULL);
        problem copy = problem_copy(r, &p);
        problem apart = copy;
        for (size_t x = 0; x < OPERANDS; x++)
            apart.placed[x] = x == variant % 3 ? copy.placed[x] : NULL;
        assert_null(problem_judge(r, &p, &apart, problem_call(r, ctx, NULL, &apart), false).fault);
        problem_free_copy(r, &copy);
        problem_free(&p);
    }
    close_devices(ctx);
}

static int info_with(lib_context *ctx, const char *memory, int64_t i, int64_t j, double entry) {
    const routine *r = find_routine("dpotrf");
    const test_case c = case_of("n=40 memory=%s", memory);
    problem p = problem_new(r, &c, NULL);
    *at(&p.x[A], i - 1, j - 1) = entry;
    *at(&p.x[A], 39, 39) = -1;
    problem copy = problem_copy(r, &p);
    const int info = problem_call(r, ctx, NULL, &copy);
    problem_free_copy(r, &copy);
    problem_free(&p);
    return info;
}

static void the_first_bad_pivot_is_found_with_no_round_trip_a_step(void **state) {
    (void)state;
    static const int64_t pivots[] = {1, 8, 9, 23, 40};
    lib_context *ctx = on_devices("0+1", 8);
    for (size_t variant = 0; variant < 3 * COUNT(pivots); variant++) {
        const int64_t k = pivots[variant / 3];
        assert_int_equal(info_with(ctx, memories[variant % 3], k, k, (double)NAN), k);
        assert_int_equal(info_with(ctx, memories[variant % 3], k, 1, (double)NAN), k);
        assert_int_equal(info_with(ctx, memories[variant % 3], k, k, 0), k);
    }
    int64_t waits[2];
    for (int i = 0; i < 2; i++) {
        lib_context_set_tile_size(ctx, i == 0 ? 20 : 2);
        cuda_double.host_waits = 0;
        assert_int_equal(info_with(ctx, "device", 40, 40, -1), 40);
        waits[i] = cuda_double.host_waits;
    }
    assert_int_equal(waits[0], waits[1]);
    close_devices(ctx);
}

static void only_the_triangle_moves_even_through_a_quarter_of_the_matrix(void **state) {
    (void)state;
    enum { TILES = 16, TILE_BYTES = 8 * 8 * 8, TRIANGLE = TILES * (TILES + 1) / 2 * TILE_BYTES };
    lib_context *ctx = on_devices("0", 8);
    const test_case c = case_of("n=%d uplo=U", 8 * TILES);
    check_on_devices(ctx, "dpotrf", c);
    assert_int_equal(cuda_double.bytes_in, TRIANGLE);
    assert_int_equal(cuda_double.bytes_out, TRIANGLE + TILES * (8 * sizeof(double) + sizeof(int)));
    lib_context_set_device_cap(ctx, (size_t)TILES * TILES / 4 * TILE_BYTES);
    cuda_double.bytes_in = cuda_double.peak_bytes = 0;
    check_on_devices(ctx, "dpotrf", c);
    assert_in_range(cuda_double.bytes_in, TRIANGLE, TRIANGLE * 3 / 2);
    assert_in_range(cuda_double.peak_bytes, 1, TILES * TILES / 4 * TILE_BYTES + 4096);
    cuda_double.bytes_in = 0;
    check_on_devices(ctx, "dgemm", case_of("n=32 beta=0"));
    assert_int_equal(cuda_double.bytes_in, 2 * 16 * TILE_BYTES);
    close_devices(ctx);
}

// With automatic tiles, a small job stays on the host, and so does one for which there is no room.
static void a_small_device_takes_smaller_tiles_or_nothing(void **state) {
    (void)state;
    lib_context *ctx = on_devices("0", 0);
    const routine *r = find_routine("sgemm");
    for (int variant = 0; variant < 2; variant++) {
        const test_case c = case_of("n=%d", variant == 0 ? 100 : 800);
        problem p = problem_new(r, &c, NULL);
        cuda_double.memory_bytes = variant == 0 ? 1 << 30 : 9000;
        assert_int_not_equal(solve_and_hash(ctx, r, &p), 0);
        assert_int_equal(lib_context_device_flops(ctx), 0);
        problem_free(&p);
    }
    cuda_double.memory_bytes = 2 << 20;
    check_on_devices(ctx, "sgemm", case_of("n=800"));
    const int64_t objects = cuda_double.objects;
    lib_context_release(ctx);
    assert_int_equal(cuda_double.objects, objects - 2);
    close_devices(ctx);
}

// The input arrives, and the result leaves, in the caller's stream, while another device is
// current.
static void a_call_keeps_its_place_in_the_callers_stream(void **state) {
    (void)state;
    enum { N = 24, SQUARE = N * N, BYTES = SQUARE * sizeof(double) };
    lib_context *ctx = on_devices("2", 8);
    cudaStream_t stream = NULL;
    double *host = NULL;
    double *on_device = NULL;
    int current = 0;
    cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, 0);
    cudaMallocHost((void **)&host, 3 * (size_t)BYTES);
    cudaMalloc((void **)&on_device, 2 * (size_t)BYTES);
    assert_int_equal(lib_context_set_stream(ctx, 0, stream), LIB_ERR_SETTING);
    assert_int_equal(lib_context_set_stream(ctx, 2, stream), 0);
    cudaSetDevice(1);
    for (int round = 0; round < 40; round++) {
        double *a = round % 2 ? on_device : host + SQUARE;
        double *square = a + SQUARE;
        for (int i = 0; i < N * N; i++)
            host[i] = i % (N + 1) == 0 ? (round + 1) * (round + 1) : 0;
        cudaMemcpy2DAsync(a, BYTES, host, BYTES, BYTES, 1, cudaMemcpyDefault, stream);
        assert_int_equal(lib_dpotrf(ctx, 'L', N, a, N), 0);
        cuda_double.host_waits = 0;
        assert_int_equal(lib_dgemm(ctx, 'N', 'T', N, N, N, 2, a, N, a, N, 0, square, N), 0);
        assert_true(a != on_device || cuda_double.host_waits == 0);
        cudaMemcpy2DAsync(host, BYTES, square, BYTES, BYTES, 1, cudaMemcpyDefault, stream);
        cudaStreamSynchronize(stream);
        assert_true(host[N * N - 1] == 2 * (round + 1) * (round + 1));
        assert_true(cudaGetDevice(&current) == cudaSuccess && current == 1);
    }
    cudaFree(on_device);
    cudaMalloc((void **)&on_device, BYTES);
    assert_int_equal(lib_dpotrf(ctx, 'L', N, on_device, N), LIB_ERR_DEVICE_ARRAY);
    cudaFree(on_device);
    cudaFreeHost(host);
    cudaStreamDestroy(stream);
    close_devices(ctx);
}

// Runs it with one call failed, or one wait dropped. Returns whether there was such a one.
static bool run_with_fault(lib_context *ctx, const char *memory, int64_t *count, int64_t *faulty,
                           int64_t which) {
    const routine *r = find_routine("dposv");
    const test_case c = case_of("n=24 nrhs=9 memory=%s", memory);
    problem p = problem_new(r, &c, NULL);
    problem copy = problem_copy(r, &p);
    lib_context_release(ctx);
    *count = 0;
    *faulty = which;
    const int info = problem_call(r, ctx, NULL, &copy);
    const bool was_reached = *count >= which;
    *faulty = 0;
    const bool is_right = !problem_judge(r, &p, &copy, info, false).fault;
    assert_true(is_right || cuda_double.races > 0 || info == LIB_ERR_DEVICE ||
                (info == LIB_ERR_NO_MEMORY && copy.memory == IN_DEVICE));
    problem_free_copy(r, &copy);
    problem_free(&p);
    cudaSetDevice(0);
    return was_reached;
}

static void each_call_may_fail(void **state) {
    (void)state;
    const int stride = SANITIZED ? 7 : 1;
    lib_context *ctx = on_devices("0+1", 8);
    lib_context_set_device_cap(ctx, 2048);
    for (size_t i = 0; i < COUNT(memories); i++)
        for (int64_t call = 1;
             run_with_fault(ctx, memories[i], &cuda_double.calls, &cuda_double.failing_call, call);
             call += stride)
            continue;
    close_devices(ctx);
    for (int info = 1; info != 0; cuda_double.failing_call += stride) {
        cuda_double.calls = 0;
        cuda_double.failing_call += cuda_double.failing_call == 0;
        info = lib_context_create_on_devices(1, (int[]){1}, &ctx);
        assert_true(info == 0 || (!ctx && cuda_double.objects == 0));
    }
    cuda_double.failing_call = 0;
    close_devices(ctx);
}

// The double must be able to fail. A wait whose loss is no race is implied by others.
static void a_missing_wait_is_caught(void **state) {
    (void)state;
    if (UNDER_TSAN) // which would catch it too
        skip();
    lib_context *ctx = on_devices("0", 8);
    cuda_double.is_tolerant = true;
    for (size_t i = 0; i < COUNT(memories); i++) {
        int64_t waits = 0;
        int64_t caught = 0;
        for (; run_with_fault(ctx, memories[i], &cuda_double.waits, &cuda_double.dropped_wait,
                              waits + 1);
             waits++) {
            caught += cuda_double.races > 0;
            cuda_double.races = 0;
        }
        printf("%s memory: %ld of %ld dropped waits are races\n", memories[i], (long)caught,
               (long)waits);
        assert_true(caught >= waits / 4 && cuda_double.races == 0);
    }
    close_devices(ctx);
}

static void bad_devices_get_a_clear_error(void **state) {
    (void)state;
    lib_context *ctx = NULL;
    assert_int_equal(lib_context_create_on_devices(0, (int[]){0}, &ctx), -1);
    assert_int_equal(lib_context_create_on_devices(2, (int[]){1, 1}, &ctx), -2);
    assert_int_equal(lib_context_create_on_devices(1, (int[]){0}, NULL), -3);
    assert_int_equal(lib_context_create_on_devices(1, (int[]){DOUBLE_DEVICES}, &ctx),
                     LIB_ERR_NO_DEVICE);
    cuda_double.has_no_driver = true;
    assert_int_equal(lib_context_create_on_devices(1, (int[]){0}, &ctx), LIB_ERR_NO_DEVICE);
    assert_null(ctx);
    assert_int_equal(lib_context_set_device_cap(NULL, 0), LIB_ERR_SETTING);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_routine_is_right_from_every_memory),
        cmocka_unit_test(operands_may_lie_apart),
        cmocka_unit_test(the_first_bad_pivot_is_found_with_no_round_trip_a_step),
        cmocka_unit_test(only_the_triangle_moves_even_through_a_quarter_of_the_matrix),
        cmocka_unit_test(a_small_device_takes_smaller_tiles_or_nothing),
        cmocka_unit_test(a_call_keeps_its_place_in_the_callers_stream),
        cmocka_unit_test(each_call_may_fail),
        cmocka_unit_test(a_missing_wait_is_caught),
        cmocka_unit_test(bad_devices_get_a_clear_error),
    };
    openblas_set_num_threads(1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
