// Contexts and their settings, from the environment and from calls.
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "api/call.h"
#include "dynamic/reschedule.h"
#include "runtime/cpus.h"

// NULL if the variable is unset or empty.
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

// The number from 0 to `most` that `text` holds, up to its end or one of `stops`; else -1.
static int parse_count(const char *text, int most, const char *stops) {
    char *end = NULL;
    long count = strtol(text, &end, 10);
    bool well_formed = end != text && strchr(stops, end[strspn(end, " \t\r\n")]);
    return well_formed && count >= 0 && count <= most ? (int)count : -1;
}

// 0 is automatic; an error code is kept for the calls to return.
static void set_threads(settings *s, int threads) {
    s->cpus = available_cpus();
    s->threads_given = threads != 0;
    s->threads = threads != 0 ? threads : (int)min64(s->cpus, LIB_MAX_THREADS);
}

static int threads_from_environment(void) {
    const char *own = variable("TILELIB_NUM_THREADS");
    // That variable is another library's: a list gives the nested levels, and it may hold anything.
    const char *openmp = variable("OMP_NUM_THREADS");
    int threads = own ? parse_count(own, LIB_MAX_THREADS, "") : 0;
    if (threads < 0)
        return LIB_ERR_ENV_THREADS;
    if (!own && openmp)
        threads = parse_count(openmp, LIB_MAX_THREADS, ",");
    return threads > 0 ? threads : 0;
}

// 1 for normwise, 0 for componentwise, else the error.
static int parse_accuracy(const char *name, int error) {
    if (name && strcasecmp(name, "normwise") == 0)
        return 1;
    return name && strcasecmp(name, "componentwise") == 0 ? 0 : error;
}

static void read_environment(settings *s) {
    const char *kernel = variable("TILELIB_KERNEL");
    const char *verbose = variable("TILELIB_VERBOSE");
    const char *accuracy = variable("TILELIB_ACCURACY");
    const char *tile_size = variable("TILELIB_TILE_SIZE");
    const kernel_set *kernels = NULL;
    int error = select_kernels(kernel ? kernel : "auto", &kernels);
    int level = verbose ? parse_count(verbose, 1, "") : 0;
    s->kernels = kernels;
    s->kernel_error = error == LIB_ERR_SETTING ? LIB_ERR_ENV_KERNEL : error;
    const int trace_error = trace_from_environment();
    s->verbose = level < 0 ? LIB_ERR_ENV_VERBOSE : trace_error != 0 ? trace_error : level;
    set_threads(s, threads_from_environment());
    s->normwise = accuracy ? parse_accuracy(accuracy, LIB_ERR_ENV_ACCURACY) : 0;
    const int size = tile_size ? parse_count(tile_size, LIB_MAX_TILE_SIZE, "") : 0;
    s->tile_size = size < 0 ? LIB_ERR_ENV_TILE_SIZE : size;
    s->workspace_cap = SIZE_MAX;
    s->reschedule = (rescheduler *)NULL;
}

static lib_context default_context;

static void open_default_context(void) {
    read_environment(&default_context.settings);
    context_open(&default_context);
}

lib_context *resolve_context(lib_context *ctx) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_bool is_open; // spares each call a trip to libc
    if (ctx)
        return ctx;
    if (!atomic_load_explicit(&is_open, memory_order_acquire)) {
        pthread_once(&once, open_default_context);
        is_open = true;
    }
    return &default_context;
}

int lib_context_create(lib_context **ctx) {
    if (!ctx)
        return -1;
    *ctx = NULL;
    lib_context *made = aligned_alloc(_Alignof(lib_context), sizeof *made);
    if (!made)
        return LIB_ERR_NO_MEMORY;
    read_environment(&made->settings);
    made->accelerator = NULL;
    library_call trial;
    int error = call_begin(&trial, made);
    if (error != 0) {
        free(made);
        return error;
    }
    context_open(made);
    *ctx = made;
    return 0;
}

void lib_context_destroy(lib_context *ctx) {
    if (ctx && ctx->accelerator)
        ctx->accelerator->close(ctx->accelerator);
    if (ctx)
        context_close(ctx);
    free(ctx);
}

void lib_context_release(lib_context *ctx) {
    ctx = resolve_context(ctx);
    if (ctx->accelerator)
        ctx->accelerator->release(ctx->accelerator);
    context_release(ctx, true);
}

int lib_context_set_threads(lib_context *ctx, int threads) {
    if (threads < 0 || threads > LIB_MAX_THREADS)
        return LIB_ERR_SETTING;
    set_threads(&resolve_context(ctx)->settings, threads);
    return 0;
}

int lib_context_set_tile_size(lib_context *ctx, int64_t tile_size) {
    if (tile_size < 0 || tile_size > LIB_MAX_TILE_SIZE)
        return LIB_ERR_SETTING;
    resolve_context(ctx)->settings.tile_size = tile_size;
    return 0;
}

int lib_context_set_kernel(lib_context *ctx, const char *name) {
    const kernel_set *kernels = NULL;
    int error = name ? select_kernels(name, &kernels) : LIB_ERR_SETTING;
    if (error == 0)
        resolve_context(ctx)->settings.kernels = kernels;
    return error;
}

int lib_context_set_accuracy(lib_context *ctx, const char *name) {
    const int normwise = parse_accuracy(name, LIB_ERR_SETTING);
    if (normwise < 0)
        return normwise;
    resolve_context(ctx)->settings.normwise = normwise;
    return 0;
}

int lib_context_set_schedule(lib_context *ctx, const char *name) {
    static const struct {
        const char *name;
        rescheduler *reschedule;
    } schedules[] = {
        {"static", NULL}, {"dynamic", execute_dynamic}, {"forkjoin", execute_fork_join}};
    for (size_t i = 0; name && i < sizeof schedules / sizeof schedules[0]; i++)
        if (strcasecmp(name, schedules[i].name) == 0) {
            resolve_context(ctx)->settings.reschedule = schedules[i].reschedule;
            return 0;
        }
    return LIB_ERR_SETTING;
}

int lib_context_set_workspace_cap(lib_context *ctx, size_t bytes) {
    ctx = resolve_context(ctx);
    ctx->settings.workspace_cap = bytes;
    if (bytes != SIZE_MAX)
        workspace_pool_release(&ctx->workspaces, true);
    return 0;
}

int lib_context_threads(lib_context *ctx) {
    return resolve_context(ctx)->settings.threads;
}

const char *lib_context_kernel(lib_context *ctx) {
    const kernel_set *kernels = resolve_context(ctx)->settings.kernels;
    return kernels ? kernels->name : NULL;
}

size_t lib_context_workspace(lib_context *ctx) {
    return workspace_pool_bytes(&resolve_context(ctx)->workspaces);
}

int64_t lib_context_emulated_flops(lib_context *ctx) {
    return resolve_context(ctx)->emulated_flops;
}

int lib_context_moduli(lib_context *ctx) {
    return resolve_context(ctx)->moduli;
}
