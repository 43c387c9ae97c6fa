// The recording transport. Each rank in turn runs its text against it; nothing is delivered, and
// no wait blocks. The logs are then replayed together, with every send taken as synchronous.
#ifndef RECORD_NETWORK_H
#define RECORD_NETWORK_H

#include "dist/transport.h"

typedef struct {
    message_kind kind;
    int peer;
    size_t bytes;
    uintptr_t data;
    receipt *done;
    size_t awaited_at; // how many messages had been handed over by then; SIZE_MAX if never
    size_t follows;    // a send starts only after the receives from that one on
    receipt *after;    // that have this receipt
} logged_message;

typedef struct {
    transport base;
    logged_message *log;
    size_t count, first_open; // all before it have been awaited
    bool overwrites;          // a receive was aimed at the data of a message in flight
} recorded_rank;

typedef struct {
    recorded_rank *ranks;
    int size;
} recorded_network;

recorded_network network_new(int size, size_t largest_message);
void network_free(recorded_network *net);

typedef enum {
    DELIVERED,
    UNMATCHED,   // a message has no partner, or one of another size
    NOT_AWAITED, // a text returned while a message was in flight
    OVERWRITTEN,
    STUCK
} network_fault;

network_fault check_network(const recorded_network *net);

#endif
