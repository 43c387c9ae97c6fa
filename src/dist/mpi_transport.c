#include "dist/mpi_transport.h"

#include <sched.h>
#include <string.h>

#include "runtime/trace.h"

_Static_assert(sizeof(MPI_Request) <= sizeof(void *), "a message must hold a request");

static MPI_Request request_of(const message *m) {
    MPI_Request request;
    memcpy(&request, &m->request, sizeof(MPI_Request));
    return request;
}

static void set_request(message *m, MPI_Request request) {
    memcpy(&m->request, &request, sizeof(MPI_Request));
}

// ---- For the trace ----

// Both ends of a message count it alike. A task's message has no such place, and so no key.
static uint64_t key_of(mpi_transport *t, const message *m) {
    const int64_t size = t->base.size;
    const int64_t pair = m->kind == LEAST  ? size * size
                         : m->kind == SEND ? t->base.rank * size + m->peer
                                           : m->peer * size + t->base.rank;
    if (m->tag != 0)
        return 0;
    const unsigned count = m->kind == LEAST
                               ? t->agreements++
                               : t->handed_over[m->kind == SEND ? m->peer : size + m->peer]++;
    return KEY_OF_ALL_RANKS | (uint64_t)pair << 24U | count % (1U << 24U);
}

static void trace_message(const message *m) {
    static const char *const names[] = {[SEND] = "send", [RECEIVE] = "receive", [LEAST] = "agree"};
    trace_event e = {TRACE_MESSAGE,
                     "",
                     m->started_ns,
                     clock_nanoseconds(),
                     m->kind == SEND ? 0 : m->key,
                     (uintptr_t)m->done,
                     MESSAGE_LANE,
                     0,
                     m->peer,
                     (int32_t)m->bytes};
    strncpy(e.name, names[m->kind], sizeof e.name - 1);
    trace_add(e);
}

// ---- Messages ----

static void call_back(message *m) {
    if (m->completed)
        m->completed(m);
}

// A collective can be neither cancelled nor freed.
static void abandon_messages(mpi_transport *t) {
    for (message *m = t->oldest, *next = NULL; m; m = next) {
        MPI_Request request = request_of(m);
        next = m->next;
        if (m->started && m->kind != LEAST && request != MPI_REQUEST_NULL) {
            MPI_Cancel(&request);
            MPI_Request_free(&request);
        }
        call_back(m);
    }
    t->oldest = NULL;
    t->end = &t->oldest;
    t->held = 0;
}

bool mpi_transport_check(mpi_transport *t, int status) {
    t->base.failed = t->base.failed || status != MPI_SUCCESS;
    return !t->base.failed;
}

// The analyser looks for the wait in the function that starts a request.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
static void start(mpi_transport *t, message *m) {
    MPI_Request request = MPI_REQUEST_NULL;
    int status = MPI_SUCCESS;
    m->started_ns = trace_clock();
    if (m->started_ns != 0 && m->after)
        trace_add((trace_event){TRACE_POST, "", m->started_ns, m->started_ns, (uintptr_t)m->after,
                                m->key, .lane = MESSAGE_LANE});
    if (m->prepare)
        m->prepare(m->argument);
    if (m->kind == SEND)
        status = MPI_Isend(m->data, (int)m->bytes, MPI_BYTE, m->peer, m->tag, t->comm, &request);
    else if (m->kind == RECEIVE)
        status = MPI_Irecv(m->data, (int)m->bytes, MPI_BYTE, m->peer, m->tag, t->comm, &request);
    else
        status = MPI_Iallreduce(MPI_IN_PLACE, m->data, (int)(m->bytes / sizeof(int64_t)),
                                MPI_INT64_T, MPI_MIN, t->comm, &request);
    m->started = mpi_transport_check(t, status);
    set_request(m, request);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static bool is_complete(receipt *r) {
    return !r || flag_reached(&r->completed, r->expected);
}

static void start_or_hold(mpi_transport *t, message *m) {
    if (m->kind == SEND && (t->held_for[m->peer] > 0 || !is_complete(m->after))) {
        t->held_for[m->peer]++;
        t->held++;
    } else {
        start(t, m);
    }
}

static void take_message(transport *self, message *m) {
    mpi_transport *t = (mpi_transport *)self;
    if (self->failed) {
        call_back(m);
        return;
    }
    m->key = key_of(t, m);
    if (m->kind != RECEIVE)
        trace_post(m->key);
    m->next = NULL;
    m->started = false;
    *t->end = m;
    t->end = &m->next;
    start_or_hold(t, m);
    if (self->failed)
        abandon_messages(t);
}

static void release_held_sends(mpi_transport *t) {
    for (const message *m = t->oldest; m; m = m->next)
        if (!m->started)
            t->held_for[m->peer] = 0;
    t->held = 0;
    for (message *m = t->oldest; m && !t->base.failed; m = m->next)
        if (!m->started)
            start_or_hold(t, m);
}

// Only the oldest requests are tested: they complete without the later ones, and tasks start no
// more than these. Returns whether any did.
static bool complete_messages(mpi_transport *t) {
    MPI_Request requests[TESTED_MESSAGES];
    int indices[TESTED_MESSAGES];
    int count = 0;
    int completed = 0;
    for (const message *m = t->oldest; m && count < TESTED_MESSAGES; m = m->next)
        if (m->started)
            requests[count++] = request_of(m);
    mpi_transport_check(t, MPI_Testsome(count, requests, &completed, indices, MPI_STATUSES_IGNORE));

    message **link = &t->oldest;
    for (int i = 0; *link && i < count;) {
        message *m = *link;
        if (m->started && requests[i++] == MPI_REQUEST_NULL) {
            *link = m->next;
            t->end = m->next ? t->end : link;
            if (m->started_ns != 0)
                trace_message(m);
            if (m->done)
                flag_post(&m->done->completed);
            call_back(m);
        } else {
            link = &m->next;
        }
    }
    return completed > 0;
}

static bool drive(mpi_transport *t) {
    bool moved = false;
    while (t->oldest && !t->base.failed && complete_messages(t)) {
        moved = true;
        if (t->held > 0)
            release_held_sends(t);
    }
    if (t->base.failed)
        abandon_messages(t);
    return moved;
}

static bool progress(transport *self, receipt *r) {
    drive((mpi_transport *)self);
    if (r && is_complete(r))
        trace_wait(trace_clock(), (uintptr_t)r);
    return self->failed || is_complete(r);
}

// The rank that is waited for may need this very CPU.
static void await_receipt(transport *self, receipt *r) {
    enum { SPIN_NS = 20000 };
    const int64_t start_ns = trace_clock();
    int64_t since = clock_nanoseconds();
    while (!self->failed && !is_complete(r)) {
        if (drive((mpi_transport *)self))
            since = clock_nanoseconds();
        else if (clock_nanoseconds() - since > SPIN_NS)
            sched_yield();
    }
    trace_wait(start_ns, (uintptr_t)r);
}

void mpi_transport_open(mpi_transport *t, MPI_Comm comm, int *counters) {
    *t = (mpi_transport){.base = {.largest_message = (size_t)1 << 30U,
                                  .hand_over = take_message,
                                  .progress = progress,
                                  .await = await_receipt},
                         .comm = comm,
                         .end = &t->oldest};
    mpi_transport_check(t, MPI_Comm_rank(comm, &t->base.rank));
    mpi_transport_check(t, MPI_Comm_size(comm, &t->base.size));
    t->held_for = counters;
    t->handed_over = (unsigned *)counters + t->base.size;
}
