// Ranks whose updates run on the double of CUDA.
#include "doubles/cuda/double.h"
#include "driver/devices.h"
#include "mpi/harness.h"

// The first rank has no device.
static lib_context *use_devices(void) {
    lib_context *ctx = NULL;
    assert_int_equal(own_rank() == 0 ? lib_context_create(&ctx) : open_devices("1", &ctx), 0);
    lib_context_set_tile_size(ctx, 24);
    renew_world(MPI_COMM_WORLD, ctx);
    return ctx;
}

static void stop_using(lib_context *ctx) {
    renew_world(MPI_COMM_WORLD, NULL);
    lib_context_destroy(ctx);
}

static void updates_run_on_the_devices(void **state) {
    (void)state;
    static const char *const names[] = {"dgemm", "dpotrf", "zpotrf", "cgemm", "sposv", "zherk"};
    lib_context *ctx = use_devices();
    for (size_t variant = 0; variant < 2 * COUNT(names); variant++) {
        const int64_t before = lib_context_device_flops(ctx);
        check_case(names[variant / 2],
                   case_of(variant % 2 ? "n=70 uplo=U transa=C" : "n=90 transb=C"),
                   (lib_layout){variant % 2 ? LIB_LAYOUT_25D : LIB_LAYOUT_2D, .nb = 16});
        assert_true(max_over_ranks((double)(lib_context_device_flops(ctx) - before)) > 0 ||
                    (variant % 2 && names[variant / 2][0] != 'd'));
    }
    stop_using(ctx);
}

static void a_failed_device_fails_every_rank(void **state) {
    (void)state;
    const lib_layout layout = {LIB_LAYOUT_2D, .nb = 16};
    lib_context *ctx = use_devices();
    lib_dmatrix *a = new_matrix(&layout, 64, 64);
    lib_dmatrix *c = new_matrix(&layout, 64, 64);
    cuda_double.failing_call = own_rank() == 1 ? cuda_double.calls + 1 : 0;
    assert_int_equal(lib_pdgemm(world, 'N', 'N', 1, a, a, 1, c), LIB_ERR_DEVICE);
    assert_int_equal(lib_pdgemm(world, 'N', 'N', 1, a, a, 1, c), 0);
    lib_dmatrix_destroy(a);
    lib_dmatrix_destroy(c);
    stop_using(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(updates_run_on_the_devices),
                                       cmocka_unit_test(a_failed_device_fails_every_rank)};
    start_mpi(MPI_THREAD_FUNNELED);
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    stop_mpi();
    return failed;
}
