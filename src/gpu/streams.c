#include "gpu/streams.h"

#include "kernels/matrix.h"

static bool set_device(device *d) {
    gpu *g = d->gpu;
    const bool is_set = g->current == d->ordinal || cudaSetDevice(d->ordinal) == cudaSuccess;
    g->current = is_set ? d->ordinal : g->current;
    check(g, !is_set);
    return is_set;
}

bool use_device(device *d) {
    return !d->gpu->has_failed && set_device(d);
}

// The streams do not block on the legacy stream, or nothing would overlap the caller's work.
static void open_stream(stream *s, stream_role role) {
    gpu *g = s->device->gpu;
    int lowest = 0;
    int highest = 0;
    bool good = check(g, (int)cudaDeviceGetStreamPriorityRange(&lowest, &highest)) &&
                check(g, (int)cudaStreamCreateWithPriority(&s->handle, cudaStreamNonBlocking,
                                                           role <= PANEL ? highest : lowest));
    for (int i = 0; i < EVENTS && good; i++)
        good = check(g, (int)cudaEventCreateWithFlags(&s->events[i], cudaEventDisableTiming));
    if (good && role < UPLOAD && check(g, (int)cublasCreate(&s->blas)))
        check(g, (int)cublasSetStream(s->blas, s->handle));
}

void open_device(device *d) {
    gpu *g = d->gpu;
    for (stream_role role = 0; role < ROLES && use_device(d); role++) {
        d->streams[role].device = d;
        d->streams[role].number = (int)(d - g->devices) * ROLES + (int)role;
        open_stream(&d->streams[role], role);
    }
    if (use_device(d) && check(g, (int)cusolverDnCreate(&d->solver)) &&
        check(g, (int)cusolverDnSetStream(d->solver, d->streams[DIAGONAL].handle)))
        check(g, (int)cudaEventCreateWithFlags(&d->callers_event, cudaEventDisableTiming));
}

// It may have been opened in part, or not at all.
void close_device(device *d) {
    if (!d->streams[0].handle || !set_device(d))
        return;
    if (d->solver)
        cusolverDnDestroy(d->solver);
    if (d->callers_event)
        cudaEventDestroy(d->callers_event);
    for (stream *s = d->streams; s < d->streams + ROLES && s->handle; s++) {
        if (s->blas)
            cublasDestroy(s->blas);
        for (int i = 0; i < EVENTS && s->events[i]; i++)
            cudaEventDestroy(s->events[i]);
        cudaStreamDestroy(s->handle);
    }
}

// ---- Memory ----

void free_reserve(gpu *g, device *d, reserve *r) {
    if (r->memory && set_device(d ? d : g->devices))
        check(g, (int)(d ? cudaFree(r->memory) : cudaFreeHost(r->memory)));
    *r = (reserve){0};
}

// Portable memory counts as pinned on every device.
bool make_reserve(gpu *g, device *d, reserve *r, size_t bytes) {
    void *memory = NULL;
    if (bytes <= r->bytes)
        return true;
    free_reserve(g, d, r);
    if (!use_device(d ? d : g->devices))
        return false;
    const cudaError_t status =
        d ? cudaMalloc(&memory, bytes) : cudaHostAlloc(&memory, bytes, cudaHostAllocPortable);
    if (status == cudaErrorMemoryAllocation)
        cudaGetLastError(); // or the program would find it
    else if (check(g, (int)status))
        *r = (reserve){memory, bytes};
    return r->memory != NULL;
}

// ---- Order ----

mark post_mark(stream *s) {
    if (use_device(s->device) &&
        check(s->device->gpu, (int)cudaEventRecord(s->events[(s->posts + 1) % EVENTS], s->handle)))
        s->posts++;
    return (mark){s, s->posts};
}

// The event of an old post has been recorded again. The oldest that is left comes after it.
static int64_t post_for(mark m) {
    return max64(m.post, m.stream->posts - EVENTS + 1);
}

void await_mark(stream *s, mark m) {
    if (!m.stream || m.stream == s || s->seen[m.stream->number] >= m.post || !use_device(s->device))
        return;
    if (check(s->device->gpu,
              (int)cudaStreamWaitEvent(s->handle, m.stream->events[post_for(m) % EVENTS], 0)))
        s->seen[m.stream->number] = post_for(m);
}

void await_on_host(mark m) {
    if (m.stream && use_device(m.stream->device))
        check(m.stream->device->gpu,
              (int)cudaEventSynchronize(m.stream->events[post_for(m) % EVENTS]));
}

void follow_caller(device *d) {
    gpu *g = d->gpu;
    if (use_device(d))
        check(g, (int)cudaEventRecord(d->callers_event, d->callers_stream));
    for (stream *s = d->streams; s < d->streams + UPLOAD && use_device(d); s++)
        check(g, (int)cudaStreamWaitEvent(s->handle, d->callers_event, 0));
}

void lead_caller(device *d) {
    const mark done = post_mark(&d->streams[UPDATE]);
    if (use_device(d))
        check(d->gpu, (int)cudaStreamWaitEvent(d->callers_stream,
                                               done.stream->events[done.post % EVENTS], 0));
}

void await_callers(gpu *g) {
    for (device *d = g->devices; d < g->devices + g->count && use_device(d); d++)
        check(g, (int)cudaStreamSynchronize(d->callers_stream));
}

// A wait that fails may have left work running on the caller's arrays, so it is tried twice.
void await_all(gpu *g) {
    for (device *d = g->devices; d < g->devices + g->count; d++)
        for (stream *s = d->streams; s < d->streams + ROLES && s->handle; s++) {
            const cudaError_t status = cudaStreamSynchronize(s->handle);
            check(g, (int)status);
            if (status != cudaSuccess)
                cudaStreamSynchronize(s->handle);
        }
}
