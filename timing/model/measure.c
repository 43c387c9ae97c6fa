#include "model/measure.h"

#include <stdlib.h>
#include <string.h>

#include "driver/support.h"
#include "kernels/matrix.h"
#include "runtime/trace.h"
#include "tilelib.h"

flop_times times_of_weights(const double weights[KERNEL_KINDS], int64_t tile_size) {
    const double cube = (double)tile_size * (double)tile_size * (double)tile_size;
    return (flop_times){{3 * weights[FACTORS] / cube, weights[SOLVES] / cube,
                         weights[UPDATES_TRIANGLE] / cube, weights[UPDATES] / cube / 2}};
}

static void add_times(void *argument, const trace_event *events, size_t count) {
    static const char *const names[KERNEL_KINDS] = {"potrf getrf geqrf", "trsm trmm", "syrk",
                                                    "gemm"};
    for (size_t i = 0; i < count; i++)
        for (kernel_kind kind = 0; kind < KERNEL_KINDS && events[i].kind == TRACE_KERNEL; kind++)
            if (strstr(names[kind], events[i].name))
                ((flop_times *)argument)->of[kind] +=
                    1e-6 * (double)(events[i].end_ns - events[i].start_ns);
}

// Returns the milliseconds of the whole call.
static double run_once(lib_context *ctx, model_call call, flop_times *spent) {
    const int64_t n = call.n;
    double *a = allocate((size_t)(n * (n + 1)), sizeof *a);
    uint64_t random = 1;
    for (int64_t i = 0; i < n * n; i++)
        a[i] = random_signed(&random) +
               (call.routine == MODEL_POTRF && i % (n + 1) == 0 ? (double)n : 0);
    *spent = (flop_times){0};
    if (!trace_start(add_times, spent))
        die("measuring cannot share the process with TILELIB_TRACE");
    const int64_t start = clock_nanoseconds();
    const int info = call.routine == MODEL_POTRF ? lib_dpotrf(ctx, 'L', n, a, n)
                     : call.routine == MODEL_GETRF
                         ? lib_dgetrf(ctx, n, n, a, n, (int64_t *)(void *)(a + n * n))
                         : lib_dgeqrf(ctx, n, n, a, n, a + n * n);
    const double all = 1e-6 * (double)(clock_nanoseconds() - start);
    trace_stop();
    free(a);
    if (info != 0)
        die("%s", lib_strerror(info));
    return all;
}

// The first of the two runs maps the workspace. The graph is that of the FMA kernels.
flop_times measure_times(model_call call) {
    lib_context *ctx = NULL;
    const int info = lib_context_create(&ctx);
    if (info != 0)
        die("%s", lib_strerror(info));
    call.tile_size = min64(call.tile_size, 1000);
    call.n = min64(call.n, call.tile_size ? min64(16 * call.tile_size, 4000) : 4000);
    call.workers = 1;
    if (strcmp(lib_context_kernel(ctx), "amx") == 0)
        lib_context_set_kernel(ctx, "avx512");
    lib_context_set_threads(ctx, 1);
    lib_context_set_tile_size(ctx, call.tile_size);
    flop_times times;
    run_once(ctx, call, &times);
    const double all = run_once(ctx, call, &times);
    lib_context_destroy(ctx);

    dag g = record_dag(call, times);
    double flops[KERNEL_KINDS] = {0};
    double named = 0;
    for (size_t i = 0; i < g.count; i++)
        flops[g.nodes[i].kernel] += g.nodes[i].flops;
    dag_free(&g);
    for (kernel_kind kind = 0; kind < KERNEL_KINDS; kind++)
        named += flops[kind] > 0 ? times.of[kind] : 0;
    for (kernel_kind kind = 0; kind < KERNEL_KINDS; kind++)
        times.of[kind] =
            flops[kind] > 0 && named > 0 ? times.of[kind] / flops[kind] * all / named : 0;
    return times;
}
