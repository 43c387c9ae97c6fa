// What the distributed pipelines know of the network: MPI, or the recorder.
//
// A message is handed over, and later posts a flag. Messages from one rank to another leave and
// arrive in the order that they were handed over, so they need no tags. All ranks hand theirs over
// in the order of one text, and a message waits only for earlier ones; so there is no deadlock,
// even if every send waits for its receive.
#ifndef DIST_TRANSPORT_H
#define DIST_TRANSPORT_H

#include <stddef.h>

#include "runtime/flag.h"

// A flag that each of some messages posts when it is complete. All zeros expects none.
typedef struct {
    progress_flag completed;
    int64_t expected;
} receipt;

typedef enum {
    SEND,
    RECEIVE,
    LEAST // all ranks together: each int64_t of the data becomes the least that any of them has
} message_kind;

// It and its data belong to the transport until `done` is posted.
typedef struct message message;
struct message {
    message_kind kind;
    int peer;
    char *data;
    size_t bytes;
    receipt *done;

    receipt *after;                  // a send waits for these receives, unless it is NULL,
    void (*prepare)(void *argument); // and then calls this, unless it is NULL
    void *argument;

    // A task's message is outside the one text: it has a tag above 0, and for `done` a callback,
    // which also runs if the transport fails. The message is the task's again from then on.
    int tag;
    void (*completed)(message *self);

    message *next; // the rest is the transport's
    void *request;
    bool started;
    int64_t started_ns; // these two are for the trace
    uint64_t key;
};

typedef struct transport transport;
struct transport {
    int rank, size;
    size_t largest_message;
    void (*hand_over)(transport *self, message *m);
    // Drives the messages without blocking, and says whether those of `r` are complete.
    bool (*progress)(transport *self, receipt *r);
    // The same until they are.
    void (*await)(transport *self, receipt *r);

    int64_t bytes_sent, messages_sent;
    bool failed; // for good; from then on nothing is sent, and nothing waited for
};

static inline void hand_over(transport *net, message *m) {
    if (m->done)
        m->done->expected++;
    if (m->kind == SEND) {
        net->bytes_sent += (int64_t)m->bytes;
        net->messages_sent++;
    }
    net->hand_over(net, m);
}

// Replaces each value by the least over all ranks.
static inline void agree_on_least(transport *net, int64_t *values, size_t count) {
    receipt agreed = {0};
    message m = {.kind = LEAST, .bytes = count * sizeof *values, .done = &agreed};
    m.data = (char *)values;
    hand_over(net, &m);
    net->await(net, &agreed);
}

#endif
