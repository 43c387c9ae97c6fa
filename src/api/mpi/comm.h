// What a lib_comm holds, and how its ranks come to one result.
#ifndef API_MPI_COMM_H
#define API_MPI_COMM_H

#include <string.h>

#include "api/call.h"
#include "dist/job.h"
#include "dist/mpi_transport.h"
#include "tilelib_mpi.h"

// For each direction. A task's message has two parts.
enum { TASK_TOKENS = TESTED_MESSAGES / 4 };

struct lib_comm {
    mpi_transport net;
    lib_context *ctx;
    double cpu_share; // the part of its CPUs that is left to this rank by the others on its machine
    lib_comm_options options;
    int layers; // of the latest routine
    lib_variant variant;
    char tokens[2][TASK_TOKENS];
    int counters[]; // for each rank: the transport's, then the tasks' sends, then their receives
};

// Whether a call can reach the other ranks.
bool is_usable(const lib_comm *comm);

// The most threads that a call uses on this rank.
int comm_threads(const lib_comm *comm);

// What one rank makes of the arguments of a call. A mark is a number that stands for an argument,
// and must be the same on all ranks.
enum { MOST_ARGUMENTS = 8, MOST_VOTES = 4 };
typedef struct {
    int info;
    int64_t marks[MOST_ARGUMENTS];
} opinion;

// Returns the info of all ranks together: that of the first argument that is bad on one or differs
// between them, or else some rank's error. Each of the votes becomes the least of all ranks'.
int agree(lib_comm *comm, const opinion *own, int64_t *votes, size_t vote_count);

// A mark for several numbers.
static inline int64_t mark_of(const int64_t *numbers, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ (uint64_t)numbers[i]) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29U;
    }
    return (int64_t)hash;
}

static inline int64_t mark_of_flag(char flag) {
    return flag & ~0x20;
}

static inline int64_t mark_of_coefficient(coefficient x) {
    const double parts[] = {__real__ x + 0, __imag__ x + 0}; // -0 is 0
    int64_t bits[2];
    memcpy(bits, parts, sizeof bits);
    return mark_of(bits, 2);
}

#endif
