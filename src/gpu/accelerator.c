// Opens the devices of a context, and sends each job the way that its operands call for.
#include <stdlib.h>

#include "gpu/routines.h"

// ---- Where the operands are ----

typedef struct {
    tile_cache cache;
    device_job job;
    double flops, bytes;
    device *home; // of the last operand that is on a device
    bool all_at_home, any_pinned, is_refused;
} survey;

// cuBLAS counts in ints, and its complex entries are aligned to their size. A copy's pitch must fit
// an int too.
static void add_operand(survey *s, const matrix *a, matrix_part part) {
    gpu *g = s->cache.gpu;
    struct cudaPointerAttributes where = {.type = cudaMemoryTypeUnregistered};
    if (use_device(g->devices))
        check(g, (int)cudaPointerGetAttributes(&where, a->data));
    const bool on_device =
        where.type == cudaMemoryTypeDevice || where.type == cudaMemoryTypeManaged;
    const bool is_pinned = where.type == cudaMemoryTypeHost;
    const bool is_narrow = a->ld < INT32_MAX / a->kernels->element_size;
    device *d = g->devices;
    while (d < g->devices + g->count && d->ordinal != where.device)
        d++;
    if (on_device &&
        (d == g->devices + g->count || !is_narrow || max64(a->rows, a->cols) > INT32_MAX ||
         (uintptr_t)a->data % (size_t)a->kernels->element_size != 0))
        s->is_refused = true;
    s->all_at_home = s->all_at_home && on_device && (!s->home || s->home == d);
    s->home = on_device ? d : s->home;
    s->any_pinned = s->any_pinned || is_pinned;
    s->bytes += bytes_of(a) / (part == PART_ALL ? 1 : 2);
    s->cache.operands[s->cache.operand_count++] =
        (cached_matrix){*a, part,
                        .kind = on_device                ? ON_DEVICE
                                : is_pinned && is_narrow ? PINNED
                                                         : PAGEABLE};
}

// Without terms, the inputs may be anything. The output comes last.
static void survey_job(survey *s) {
    const product *p = s->job.product;
    const triangular_system *system = s->job.system;
    const matrix *output = p ? &p->c : system ? &system->x.view : s->job.to_factor;
    const matrix_part part = p ? p->part : system ? PART_ALL : PART_LOWER;
    double depth = (double)output->cols / 6;
    if (p)
        depth = p->alpha == 0 ? 0 : (double)p->a.view.cols / (part == PART_ALL ? 1 : 2);
    else if (system)
        depth = system->alpha == 0 ? 0 : (double)output->cols / 2;
    if (p && depth > 0)
        add_operand(s, &p->a.view, PART_ALL);
    if (p && depth > 0 && (part == PART_ALL || p->a.view.data != p->b.view.data))
        add_operand(s, &p->b.view, PART_ALL);
    if (system && depth > 0)
        add_operand(s, &system->t.view, system->part);
    add_operand(s, output, part);
    s->flops = 2 * (double)output->rows * (double)output->cols * depth * output->kernels->parts *
               output->kernels->parts;
}

// ---- Jobs ----

static int run_at_home(const survey *s) {
    if (s->job.to_factor)
        return resident_potrf(s->home, s->job.to_factor, s->cache.host->tile_size);
    stream *only = &s->home->streams[UPDATE];
    follow_caller(s->home);
    if (s->job.product)
        device_multiply(only, s->job.product);
    else
        device_solve(only, s->job.system);
    lead_caller(s->home);
    return 0;
}

static int run_cached(survey *s) {
    tile_cache *cache = &s->cache;
    int info = ON_HOST;
    if (cache_open(cache))
        info = s->job.product  ? cached_multiply(cache, s->job.product)
               : s->job.system ? cached_trsm(cache, s->job.system)
                               : cached_potrf(cache);
    cache_close(cache);
    return info;
}

static bool is_worth_moving(const survey *s) {
    return device_pays(s->cache.host, s->flops, s->bytes) &&
           (!s->job.product || blas_can_multiply(s->job.product));
}

// No stream can still be at work on pageable memory.
static int route(survey *s) {
    gpu *g = s->cache.gpu;
    survey_job(s);
    if (s->is_refused || g->has_failed)
        return LIB_ERR_DEVICE_ARRAY;
    if (s->all_at_home)
        return run_at_home(s);
    if (s->home || s->any_pinned)
        await_callers(g);
    return !g->has_failed && (s->home || is_worth_moving(s)) ? run_cached(s) : ON_HOST;
}

// A device that cannot be asked for is left as we set it.
static int begin_turn(gpu *g) {
    pthread_mutex_lock(&g->lock);
    g->has_failed = false;
    g->current = -1;
    check(g, (int)cudaGetDevice(&g->current));
    return g->current;
}

static bool end_turn(gpu *g, int callers_device) {
    if (g->has_failed)
        await_all(g);
    if (callers_device >= 0 && g->current != callers_device)
        check(g, (int)cudaSetDevice(callers_device));
    const bool has_failed = g->has_failed;
    pthread_mutex_unlock(&g->lock);
    return !has_failed;
}

static int run(accelerator *self, executor *e, device_job job, trace_adder *trace) {
    gpu *g = (gpu *)self;
    survey s = {{.gpu = g, .host = e}, job, .all_at_home = true};
    const int callers_device = begin_turn(g);
    g->trace = trace;
    const int info = route(&s);
    trace_steps(g);
    if (!end_turn(g, callers_device))
        return LIB_ERR_DEVICE;
    if (info >= 0) {
        self->flops += (int64_t)s.flops;
        e->device_flops += s.flops;
    }
    return info == ON_HOST && s.home ? LIB_ERR_NO_MEMORY : info;
}

// ---- Settings and life cycle ----

static int set_stream(accelerator *self, int ordinal, struct CUstream_st *callers_stream) {
    gpu *g = (gpu *)self;
    int info = LIB_ERR_SETTING;
    pthread_mutex_lock(&g->lock);
    for (device *d = g->devices; d < g->devices + g->count; d++)
        if (d->ordinal == ordinal) {
            d->callers_stream = callers_stream;
            info = 0;
        }
    pthread_mutex_unlock(&g->lock);
    return info;
}

static void free_memory(gpu *g) {
    await_all(g);
    for (device *d = g->devices; d < g->devices + g->count; d++) {
        free_reserve(g, d, &d->tiles);
        free_reserve(g, d, &d->solver_work);
    }
    free_reserve(g, NULL, &g->staging);
    free_reserve(g, NULL, &g->pivots);
}

static void release(accelerator *self) {
    gpu *g = (gpu *)self;
    const int callers_device = begin_turn(g);
    free_memory(g);
    end_turn(g, callers_device);
}

static void set_cap(accelerator *self, size_t bytes) {
    gpu *g = (gpu *)self;
    const int callers_device = begin_turn(g);
    g->cap = bytes;
    for (device *d = g->devices; d < g->devices + g->count; d++)
        if (d->tiles.bytes > bytes)
            free_reserve(g, d, &d->tiles);
    end_turn(g, callers_device);
}

static void close_gpu(accelerator *self) {
    gpu *g = (gpu *)self;
    const int callers_device = begin_turn(g);
    free_memory(g);
    for (device *d = g->devices; d < g->devices + g->count; d++)
        close_device(d);
    g->count = 0;
    end_turn(g, callers_device);
    free(g);
}

accelerator_opener open_accelerator __asm__(OPEN_ACCELERATOR)
    __attribute__((visibility("default")));

int open_accelerator(int count, const int devices[], host_copy *copy, accelerator **made) {
    int present = 0;
    if (cudaGetDeviceCount(&present) != cudaSuccess)
        return LIB_ERR_NO_DEVICE;
    for (int i = 0; i < count; i++)
        if (devices[i] >= present)
            return LIB_ERR_NO_DEVICE;
    gpu *g = calloc(1, sizeof *g + (size_t)count * sizeof g->devices[0]);
    if (!g)
        return LIB_ERR_NO_MEMORY;
    *g = (gpu){{run, set_stream, set_cap, release, close_gpu, 0},
               PTHREAD_MUTEX_INITIALIZER,
               copy,
               SIZE_MAX,
               .count = count};
    const int callers_device = begin_turn(g);
    for (int i = 0; i < count; i++) {
        g->devices[i].gpu = g;
        g->devices[i].ordinal = devices[i];
        open_device(&g->devices[i]);
    }
    if (!end_turn(g, callers_device)) {
        close_gpu(&g->base);
        return LIB_ERR_DEVICE;
    }
    *made = &g->base;
    return 0;
}
