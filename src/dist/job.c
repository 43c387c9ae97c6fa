#include "dist/job.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/accelerator.h"
#include "static/routines.h"
#include "static/tiling.h"

static void drive_messages(void *argument) {
    transport *net = argument;
    net->progress(net, NULL);
}

size_t rehearse(dist_job *job, dist_text *text, const void *arguments) {
    memset(job->needs, 0, sizeof job->needs);
    job->rehearsing = true;
    job->out_of_memory = false;
    job->memory = NULL;
    job->choices_made = 0;
    forget_buffers(job);
    text(job, arguments);
    size_t bytes = 0;
    for (int i = 0; i < MOST_BUFFERS; i++)
        bytes += job->needs[i];
    return job->out_of_memory ? SIZE_MAX : bytes;
}

int64_t perform(dist_job *job, dist_text *text, const void *arguments, char *memory) {
    job->rehearsing = false;
    job->memory = memory;
    job->team->between_steps = (errand){drive_messages, job->net};
    job->choices_made = 0;
    forget_buffers(job);
    return text(job, arguments);
}

void job_close(dist_job *job) {
    for (int i = 0; i < SCRATCHES; i++)
        free(job->scratches[i].items);
}

buffer new_buffer(dist_job *job) {
    buffer b = {{job->memory, 0}, &job->needs[job->buffers++]};
    for (const size_t *earlier = job->needs; job->memory && earlier < b.need; earlier++)
        b.room.memory += *earlier;
    return b;
}

char *buffer_take(buffer *b, size_t bytes) {
    char *taken = arena_take(&b->room, bytes);
    if (b->room.used > *b->need)
        *b->need = b->room.used;
    return taken;
}

void place_piece(piece *p, buffer *from, const kernel_table *kernels, bool transposed,
                 bool packed) {
    enum { LARGE_BYTES = 4 << 20 };
    const int64_t rows = size_of_set(&p->rows);
    const int64_t cols = size_of_set(&p->cols);
    const size_t bytes =
        packed ? kernels->slab_bytes(rows, cols) : (size_t)(rows * cols * kernels->element_size);
    char *data = buffer_take(from, bytes);
    p->store = (operand){dense_view(data, rows, cols, kernels, transposed),
                         {packed ? data : NULL, cols, 0, bytes > LARGE_BYTES, false}};
}

void *scratch_for(dist_job *job, scratch_use use, size_t bytes) {
    scratch *s = &job->scratches[use];
    if (bytes > s->bytes) {
        void *grown = realloc(s->items, 2 * bytes);
        if (!grown) {
            job->out_of_memory = true;
            return NULL;
        }
        *s = (scratch){grown, 2 * bytes};
    }
    return s->items;
}

void transfer(dist_job *job, buffer *from, message m) {
    const size_t largest = job->net->largest_message;
    for (size_t done = 0; done < m.bytes; done += largest) {
        message *part = (message *)buffer_take(from, sizeof m);
        if (job->rehearsing)
            continue;
        *part = m;
        part->data += done;
        part->bytes = m.bytes - done < largest ? m.bytes - done : largest;
        part->prepare = done == 0 ? m.prepare : NULL;
        hand_over(job->net, part);
    }
}

void job_await(dist_job *job, receipt *r) {
    if (job->rehearsing)
        return;
    while (job->spare_step && !job->net->progress(job->net, r) &&
           job->spare_step(job->spare_argument))
        continue;
    job->net->await(job->net, r);
}

bool deep_updates_pay(const executor *e, const kernel_table *kernels, int64_t m, int64_t n,
                      int64_t depth) {
    const double entries = (double)m * (double)n;
    return emulation_pays(e, kernels, m, n, depth) ||
           device_pays(e, 2 * entries * (double)depth, entries * (double)kernels->element_size);
}

typedef struct {
    pipeline base;
    double work;
    independent_steps *steps;
    const void *argument;
} independent_pipeline;

static void plan(pipeline *base, plan_request request, arena *memory) {
    (void)memory;
    base->workers = workers_for(request, ((independent_pipeline *)base)->work, INT64_MAX);
    base->flags = 1;
}

static int64_t run(const pipeline *base, worker *w) {
    const independent_pipeline *p = (const independent_pipeline *)base;
    p->steps(p->argument, w);
    return 0;
}

void share_out(dist_job *job, double work, independent_steps *steps, const void *argument) {
    independent_pipeline p = {{.plan = plan, .run = run}, work, steps, argument};
    if (!job->rehearsing && work > 0)
        job->team->execute(job->team, &p.base);
}
