// A test double of the CUDA runtime, cuBLAS and cuSOLVER, as far as tilelib calls them.
//
// Each stream is a host thread that dawdles at random. Device memory has addresses that the host
// cannot touch, and starts as NaN. Whatever the threads happen to do, vector clocks find each pair
// of conflicting operations that no event orders.
#ifndef DOUBLES_CUDA_DOUBLE_H
#define DOUBLES_CUDA_DOUBLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DOUBLE_DEVICES = 3 };

// Calls are numbered from 1, as are the waits for events among them. Tests set and read these
// between calls of the library.
typedef struct {
    bool has_no_driver;
    size_t memory_bytes;         // of each device
    int64_t calls, failing_call; // those that free something never fail
    int64_t waits, dropped_wait;
    int64_t races, misuses;      // either aborts, unless it is...
    bool is_tolerant;            // ...this
    int64_t objects, host_waits; // that are alive; that there have been
    size_t bytes_in, bytes_out, peak_bytes;
} double_state;

extern double_state cuda_double;

#endif
