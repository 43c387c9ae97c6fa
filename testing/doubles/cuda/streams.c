// The double's streams and events.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "doubles/cuda/internal.h"
#include "runtime/clock.h"

enum { MOST_STREAMS = 48 };

// For each stream, how many of its operations have happened before.
typedef struct {
    int64_t of[MOST_STREAMS];
} vector_clock;

typedef struct queued queued;
struct queued {
    queued *next;
    operation op;
    vector_clock after;
};

// The first are the legacy streams. Counts go on when a place is used again.
struct CUstream_st {
    bool is_open;
    int device;
    pthread_t thread;
    queued *first, **end;
    vector_clock clock;
};

struct CUevent_st {
    int device;
    vector_clock clock;
    bool is_timed;
    int64_t passed_ns;
};

typedef struct past_access past_access;
struct past_access {
    past_access *next;
    region array;
    bool writes;
    int64_t stream, count;
};

static struct CUstream_st streams[MOST_STREAMS];
static vector_clock done; // it and the queues are under the lock
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static vector_clock host;
static past_access *history; // that the host has not waited for

static void learn(vector_clock *clock, const vector_clock *other) {
    for (int i = 0; i < MOST_STREAMS; i++)
        clock->of[i] = other->of[i] > clock->of[i] ? other->of[i] : clock->of[i];
}

static bool has_passed(const vector_clock *clock) {
    for (int i = 0; i < MOST_STREAMS; i++)
        if (done.of[i] < clock->of[i])
            return false;
    return true;
}

static void *serve(void *argument) {
    cudaStream_t s = argument;
    unsigned random = (unsigned)(s - streams);
    pthread_mutex_lock(&lock);
    while (s->is_open) {
        queued *q = s->first;
        if (!q || !has_passed(&q->after)) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        pthread_mutex_unlock(&lock);
        if (rand_r(&random) % 16 == 0)
            usleep((unsigned)rand_r(&random) % 300);
        q->op.run(&q->op);
        pthread_mutex_lock(&lock);
        s->first = q->next;
        s->end = q->next ? s->end : &s->first;
        free(q);
        done.of[s - streams]++;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static cudaStream_t open_stream(cudaStream_t s) {
    s->is_open = true;
    s->device = current_device();
    s->end = &s->first;
    if (pthread_create(&s->thread, NULL, serve, s) != 0)
        abort();
    return s;
}

static cudaStream_t resolve(cudaStream_t s) {
    cudaStream_t legacy = &streams[current_device()];
    return s ? s : legacy->is_open ? legacy : open_stream(legacy);
}

int device_of_stream(cudaStream_t stream) {
    return resolve(stream)->device;
}

static void wait_on_host(const vector_clock *clock) {
    pthread_mutex_lock(&lock);
    while (!has_passed(clock))
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    learn(&host, clock);
    for (past_access **link = &history, *a = NULL; (a = *link);) {
        const bool is_past = a->count <= host.of[a->stream];
        *link = is_past ? a->next : a;
        link = is_past ? link : &a->next;
        if (is_past)
            free(a);
    }
}

void drain_streams(void) {
    for (cudaStream_t s = streams; s < streams + MOST_STREAMS; s++)
        wait_on_host(&s->clock);
}

static void note_access(cudaStream_t s, region array, bool writes) {
    for (const past_access *a = history; a; a = a->next)
        if ((writes || a->writes) && a->count > s->clock.of[a->stream] &&
            regions_overlap(a->array, array)) {
            cuda_double.races++;
            require(cuda_double.is_tolerant, "an event between two operations on the same memory");
        }
    past_access *a = malloc(sizeof *a);
    if (!a)
        abort();
    *a = (past_access){history, array, writes, s - streams, s->clock.of[s - streams]};
    history = a;
}

bool enqueue(cudaStream_t stream, operation op) {
    cudaStream_t s = resolve(stream);
    for (int i = 0; i < op.count; i++) {
        int device = 0;
        if (op.arrays[i].bytes == 0 || op.arrays[i].runs == 0)
            continue;
        op.views[i] = reach(op.arrays[i], &device);
        if (!require(op.views[i] && (op.is_copy || device == s->device),
                     "arrays within blocks of the device"))
            return false;
    }
    queued *q = malloc(sizeof *q);
    if (!q)
        abort();
    learn(&s->clock, &host);
    *q = (queued){NULL, op, s->clock};
    s->clock.of[s - streams]++;
    for (int i = 0; i < op.count; i++)
        if (op.views[i])
            note_access(s, op.arrays[i], i >= op.inputs);
    pthread_mutex_lock(&lock);
    *s->end = q;
    s->end = &q->next;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return true;
}

// ---- CUDA's calls ----

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority) {
    *leastPriority = 0;
    *greatestPriority = -5;
    return call_fails() ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority) {
    cudaStream_t s = streams + DOUBLE_DEVICES;
    while (s < streams + MOST_STREAMS && s->is_open)
        s++;
    if (call_fails() ||
        !require(flags == cudaStreamNonBlocking && priority <= 0 && s < streams + MOST_STREAMS,
                 "a few streams that do not block"))
        return cudaErrorUnknown;
    cuda_double.objects++;
    *pStream = open_stream(s);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    wait_on_host(&stream->clock);
    pthread_mutex_lock(&lock);
    stream->is_open = false;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    pthread_join(stream->thread, NULL);
    cuda_double.objects--;
    return cudaSuccess;
}

static cudaError_t synchronize(const vector_clock *clock) {
    if (call_fails())
        return cudaErrorUnknown;
    cuda_double.host_waits++;
    wait_on_host(clock);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return synchronize(&resolve(stream)->clock);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return synchronize(&event->clock);
}

// It knows only of the legacy stream, so that a test sees whether that follows ours.
cudaError_t cudaDeviceSynchronize(void) {
    wait_on_host(&resolve(NULL)->clock);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    if (call_fails())
        return cudaErrorUnknown;
    *event = new_object(sizeof **event);
    (*event)->device = current_device();
    (*event)->is_timed = flags != cudaEventDisableTiming;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    free_object(event);
    return cudaSuccess;
}

static void note_time(const operation *op) {
    *(int64_t *)op->views[0] = clock_nanoseconds();
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    if (call_fails() || !require(start->is_timed && end->is_timed && start->device == end->device,
                                 "timing events of one device"))
        return cudaErrorInvalidResourceHandle;
    *ms = 1e-6F * (float)(end->passed_ns - start->passed_ns);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    if (call_fails() ||
        !require(event->device == device_of_stream(stream), "an event of the stream's device"))
        return cudaErrorInvalidResourceHandle;
    if (event->is_timed)
        enqueue(stream, (operation){note_time, .views = {&event->passed_ns}});
    event->clock = resolve(stream)->clock;
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    if (call_fails() || flags != 0)
        return cudaErrorUnknown;
    if (++cuda_double.waits != cuda_double.dropped_wait)
        learn(&resolve(stream)->clock, &event->clock);
    return cudaSuccess;
}
