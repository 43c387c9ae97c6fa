// The times of the steps in streams, for the trace. Each step lies between two timing events, which
// are read once the call is over.
#include <stdlib.h>
#include <string.h>

#include "gpu/streams.h"

struct timed_step {
    timed_step *next;
    stream *stream;
    const char *name;
    cudaEvent_t events[2];
};

bool begin_step(stream *s, const char *name) {
    gpu *g = s->device->gpu;
    if (!use_device(s->device))
        return false;
    timed_step *step = g->trace ? calloc(1, sizeof *step) : NULL;
    g->open_step = step;
    if (!step)
        return true;
    *step = (timed_step){g->steps, s, name, {NULL, NULL}};
    g->steps = step;
    return check(g, (int)cudaEventCreateWithFlags(&step->events[0], cudaEventDefault)) &&
           check(g, (int)cudaEventCreateWithFlags(&step->events[1], cudaEventDefault)) &&
           check(g, (int)cudaEventRecord(step->events[0], s->handle));
}

void end_step(stream *s, int status) {
    gpu *g = s->device->gpu;
    if (check(g, status) && g->open_step)
        check(g, (int)cudaEventRecord(g->open_step->events[1], s->handle));
}

static int64_t nanoseconds_between(gpu *g, cudaEvent_t earlier, cudaEvent_t later) {
    float milliseconds = 0;
    check(g, (int)cudaEventElapsedTime(&milliseconds, earlier, later));
    return (int64_t)(1e6 * (double)milliseconds);
}

// An empty step on the idle device ties its clock to the host's.
static void trace_device(device *d) {
    gpu *g = d->gpu;
    const timed_step *steps = g->steps;
    if (!begin_step(d->streams, NULL) || !g->open_step)
        return;
    cudaEvent_t anchor = g->open_step->events[0];
    check(g, (int)cudaEventSynchronize(anchor));
    const int64_t now = clock_nanoseconds();
    for (const timed_step *step = steps; step && !g->has_failed; step = step->next) {
        if (step->stream->device != d || !step->name)
            continue;
        trace_event e = {TRACE_KERNEL, "", now - nanoseconds_between(g, step->events[0], anchor),
                         now - nanoseconds_between(g, step->events[1], anchor),
                         .lane = STREAM_LANES + step->stream->number};
        strncpy(e.name, step->name, sizeof e.name - 1);
        g->trace(e);
    }
}

void trace_steps(gpu *g) {
    if (!g->steps)
        return;
    await_all(g);
    for (device *d = g->devices; d < g->devices + g->count; d++)
        trace_device(d);
    for (timed_step *step = NULL; (step = g->steps); free(step)) {
        g->steps = step->next;
        for (int i = 0; i < 2 && step->events[i]; i++)
            cudaEventDestroy(step->events[i]);
    }
}
