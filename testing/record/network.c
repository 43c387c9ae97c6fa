#include "record/network.h"

#include <stdlib.h>

#include "driver/support.h"

// ---- Recording ----

static bool is_open(const logged_message *m) {
    return m->awaited_at == SIZE_MAX;
}

static void log_message(transport *self, message *m) {
    recorded_rank *r = (recorded_rank *)self;
    const uintptr_t data = (uintptr_t)m->data;
    size_t follows = r->count;
    for (size_t i = r->count; i-- > r->first_open;) {
        const logged_message *other = &r->log[i];
        if (is_open(other) && other->done == m->after)
            follows = i;
        if (is_open(other) && m->kind == RECEIVE && data < other->data + other->bytes &&
            other->data < data + m->bytes)
            r->overwrites = true;
    }
    r->log = room_for_one_more(r->log, r->count, sizeof *r->log);
    r->log[r->count++] =
        (logged_message){m->kind, m->peer, m->bytes, data, m->done, SIZE_MAX, follows, m->after};
}

// The network is as slow as it can be.
static bool never_progresses(transport *self, receipt *r) {
    (void)self;
    (void)r;
    return false;
}

// A wait for a send is also one for the receives that it follows.
static void close_messages(recorded_rank *r, size_t first, size_t end, const receipt *awaited) {
    for (size_t i = first; i < end; i++)
        if (is_open(&r->log[i]) && r->log[i].done == awaited) {
            r->log[i].awaited_at = r->count;
            close_messages(r, r->log[i].follows, i, r->log[i].after);
        }
}

static void log_wait(transport *self, receipt *awaited) {
    recorded_rank *r = (recorded_rank *)self;
    close_messages(r, r->first_open, r->count, awaited);
    while (r->first_open < r->count && !is_open(&r->log[r->first_open]))
        r->first_open++;
}

recorded_network network_new(int size, size_t largest_message) {
    const recorded_network net = {allocate((size_t)size, sizeof(recorded_rank)), size};
    for (int rank = 0; rank < size; rank++)
        net.ranks[rank].base = (transport){
            rank, size, largest_message, log_message, never_progresses, .await = log_wait};
    return net;
}

void network_free(recorded_network *net) {
    for (int rank = 0; rank < net->size; rank++)
        free(net->ranks[rank].log);
    free(net->ranks);
}

// ---- Replay ----

typedef struct {
    size_t partner; // in the peer's log
    size_t round;   // of a collective
    bool started, complete;
} message_state;

typedef struct {
    const recorded_rank *recorded;
    message_state *states;
    size_t handed_over, first_incomplete;
    size_t rounds, rounds_entered; // of collectives
} replayed_rank;

// The k-th send from one rank to another meets the k-th receive.
static bool match_pair(const replayed_rank *ranks, int from, int to) {
    const recorded_rank *sender = ranks[from].recorded;
    const recorded_rank *receiver = ranks[to].recorded;
    for (size_t s = 0, r = 0;; s++, r++) {
        while (s < sender->count && (sender->log[s].kind != SEND || sender->log[s].peer != to))
            s++;
        while (r < receiver->count &&
               (receiver->log[r].kind != RECEIVE || receiver->log[r].peer != from))
            r++;
        if (s == sender->count || r == receiver->count)
            return s == sender->count && r == receiver->count;
        if (sender->log[s].bytes != receiver->log[r].bytes)
            return false;
        ranks[from].states[s].partner = r;
        ranks[to].states[r].partner = s;
    }
}

static bool match_all(replayed_rank *ranks, int size) {
    for (int from = 0; from < size; from++) {
        replayed_rank *r = &ranks[from];
        for (size_t i = 0; i < r->recorded->count; i++)
            if (r->recorded->log[i].kind == LEAST)
                r->states[i].round = r->rounds++;
            else if (r->recorded->log[i].peer < 0 || r->recorded->log[i].peer >= size)
                return false;
        for (int to = 0; to < size; to++)
            if (r->rounds != ranks[0].rounds || !match_pair(ranks, from, to))
                return false;
    }
    return true;
}

// A send also stays behind the earlier ones to its peer.
static bool may_start(const replayed_rank *r, size_t index) {
    const logged_message *m = &r->recorded->log[index];
    for (size_t i = r->first_incomplete; i < index && m->kind == SEND; i++) {
        const logged_message *earlier = &r->recorded->log[i];
        if ((i >= m->follows && earlier->done == m->after && !r->states[i].complete) ||
            (earlier->kind == SEND && earlier->peer == m->peer && !r->states[i].started))
            return false;
    }
    return true;
}

static bool has_met(const replayed_rank *ranks, int size, const logged_message *m,
                    const message_state *state) {
    if (m->kind != LEAST)
        return ranks[m->peer].states[state->partner].started;
    for (int rank = 0; rank < size; rank++)
        if (ranks[rank].rounds_entered <= state->round)
            return false;
    return true;
}

// Returns whether anything happened.
static bool advance(replayed_rank *ranks, int size, replayed_rank *r) {
    bool moved = false;
    bool waits = false;
    for (size_t i = r->first_incomplete; i < r->handed_over; i++) {
        const logged_message *m = &r->recorded->log[i];
        message_state *state = &r->states[i];
        if (!state->started && may_start(r, i)) {
            state->started = moved = true;
            r->rounds_entered += m->kind == LEAST;
        }
        if (state->started && !state->complete && has_met(ranks, size, m, state))
            state->complete = moved = true;
        waits = waits || (!state->complete && m->awaited_at <= r->handed_over);
    }
    while (r->first_incomplete < r->handed_over && r->states[r->first_incomplete].complete)
        r->first_incomplete++;
    if (waits || r->handed_over == r->recorded->count)
        return moved;
    r->handed_over++;
    return true;
}

static bool completes(replayed_rank *ranks, int size) {
    for (bool moved = true; moved;) {
        moved = false;
        for (int rank = 0; rank < size; rank++)
            while (advance(ranks, size, &ranks[rank]))
                moved = true;
    }
    for (int rank = 0; rank < size; rank++)
        if (ranks[rank].first_incomplete < ranks[rank].recorded->count)
            return false;
    return true;
}

network_fault check_network(const recorded_network *net) {
    for (const recorded_rank *r = net->ranks; r < net->ranks + net->size; r++)
        if (r->overwrites || r->first_open < r->count)
            return r->overwrites ? OVERWRITTEN : NOT_AWAITED;
    replayed_rank *ranks = allocate((size_t)net->size, sizeof *ranks);
    for (int rank = 0; rank < net->size; rank++)
        ranks[rank] = (replayed_rank){
            &net->ranks[rank], .states = allocate(net->ranks[rank].count, sizeof(message_state))};
    const network_fault fault = !match_all(ranks, net->size)  ? UNMATCHED
                                : completes(ranks, net->size) ? DELIVERED
                                                              : STUCK;
    for (int rank = 0; rank < net->size; rank++)
        free(ranks[rank].states);
    free(ranks);
    return fault;
}
