// The transport on MPI. As in the MPI Detach proposal (Protze, Hermanns, Demiralp, Mueller and
// Kuhlen), a request is given away with a callback, which a non-blocking progress call runs.
#ifndef DIST_MPI_TRANSPORT_H
#define DIST_MPI_TRANSPORT_H

#include <mpi.h>

#include "dist/transport.h"

enum { TESTED_MESSAGES = 64, TRANSPORT_COUNTERS = 3 };

typedef struct {
    transport base;
    MPI_Comm comm;
    message *oldest, **end;            // those that are not complete, in order
    int *held_for;                     // how many sends to each rank have not started
    int64_t held;                      // in all
    unsigned *handed_over, agreements; // the first counts sends to each rank, and then receives
} mpi_transport;

// Takes over `comm`, on which nothing else may be sent. `counters` is TRANSPORT_COUNTERS zeros for
// each rank.
void mpi_transport_open(mpi_transport *t, MPI_Comm comm, int *counters);

// Notes the failure if `status` is one. Returns whether all is still well.
bool mpi_transport_check(mpi_transport *t, int status);

#endif
