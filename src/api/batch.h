// What the entry points of batches share.
#ifndef API_BATCH_H
#define API_BATCH_H

#include "api/call.h"
#include "tilelib_irregular.h"

// The first member of each routine's own struct. The functions take the number of a member.
typedef struct batch batch;
struct batch {
    const char *routine;
    int64_t count;
    int count_position;
    int (*check)(const batch *self, int64_t i);
    double (*flops)(const batch *self, int64_t i);
    int (*run)(const batch *self, int64_t i, library_call *call);
};

// `arrays` says of each argument before `count` whether it is there.
int run_batch(lib_context *ctx, int precision, const batch *b, const bool arrays[], int infos[]);

#endif
