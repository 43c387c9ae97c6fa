// Runs a distributed text on all ranks, or on none.
#ifndef API_MPI_RUN_H
#define API_MPI_RUN_H

#include "api/mpi/comm.h"

enum { MOST_OPERANDS = 3 };

typedef struct {
    library_call local;
    lib_comm *comm;
    opinion opinion;
    dist_matrix operands[MOST_OPERANDS]; // with this rank's kernels
    int operand_count;
    int64_t bytes_before;
} dist_call;

// Reads this rank's settings. What is wrong with them joins its opinion of the arguments.
void dist_call_open(dist_call *call, lib_comm *comm, opinion own);

// The same, and says whether the opinion is good. If not, dist_call_run must still be called.
static inline bool dist_call_begin(dist_call *call, lib_comm *comm, opinion own) {
    dist_call_open(call, comm, own);
    return own.info == 0 && call->opinion.info == 0;
}

// Returns the agreed error, or the result of the text. `deepest` is the depth that its updates can
// use if they are emulated; 0 if it has none.
int dist_call_run(dist_call *call, dist_text *text, const void *arguments, int64_t deepest);

// Prints the line of TILELIB_VERBOSE, on the first rank.
void dist_call_report(const dist_call *call, int info, const char *routine, const char *flags);

#endif
