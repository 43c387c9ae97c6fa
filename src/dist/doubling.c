#include "dist/doubling.h"

#include "dist/blocks.h"

typedef struct {
    dist_job *job;
    buffer *memory;
    const operand *triangle;
    char *outgoing, *incoming;
    size_t bytes;
} doubling;

typedef enum { NOTHING, COPIED, ADDED } reply;

static void trade(const doubling *d, int peer, bool sends, reply theirs) {
    const bool computes = !d->job->rehearsing;
    receipt traded = {0};
    if (sends && computes)
        move_to_wire(d->outgoing, &d->triangle->view, PART_LOWER, false);
    if (theirs != NOTHING)
        transfer(d->job, d->memory,
                 (message){RECEIVE, peer, d->incoming, d->bytes, .done = &traded});
    if (sends)
        transfer(d->job, d->memory, (message){SEND, peer, d->outgoing, d->bytes, .done = &traded});
    job_await(d->job, &traded);
    if (theirs != NOTHING && computes)
        move_from_wire(d->triangle, d->incoming, PART_LOWER, theirs == ADDED);
}

// Members past the largest power of two hand their terms to a partner, and get the sum back.
// The two of a pair get the same bits, since a + b = b + a.
void sum_by_doubling(dist_job *job, buffer *memory, const int *members, int count, int own,
                     const operand *triangle) {
    const matrix *a = &triangle->view;
    doubling d = {job, memory, triangle,
                  .bytes = wire_bytes(a->kernels, a->rows, a->cols, PART_LOWER)};
    buffer_empty(memory);
    d.outgoing = buffer_take(memory, d.bytes);
    d.incoming = buffer_take(memory, d.bytes);
    int power = 1;
    while (2 * power <= count)
        power *= 2;

    if (own >= power) {
        trade(&d, members[own - power], true, COPIED);
        return;
    }
    if (own + power < count)
        trade(&d, members[own + power], false, ADDED);
    for (int bit = 1; bit < power; bit *= 2)
        trade(&d, members[own ^ bit], true, ADDED);
    if (own + power < count)
        trade(&d, members[own + power], true, NOTHING);
}
