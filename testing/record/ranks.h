// One rank's part in a distributed routine, with kernels that only count, on matrices that have no
// memory. The transport may be the recording one, or a simulator's.
#ifndef RECORD_RANKS_H
#define RECORD_RANKS_H

#include "dist/choose.h"
#include "dist/job.h"
#include "record/recorder.h"

typedef struct {
    dist_text *text;
    const void *arguments; // whose matrices have the recorder's kernels
    dist_options options;
} rank_text;

// Rehearses the text, and runs it if it `performs`. Returns the bytes of the rank's buffers.
size_t record_text(recorder *r, transport *net, rank_text call, bool performs);

// Cholesky, or a product of square matrices, in double precision and with the default options.
typedef struct {
    bool is_cholesky;
    int64_t n;
    pattern pattern;
} cluster_call;

// The layout that the library gives `kind`: auto, 2d, 2.5d, sbc, or a grid such as 4x2x2. Its p is
// 0 if there is none. `layers` may be 0.
pattern pattern_of_kind(layout_request request, const char *kind, int layers);
void name_pattern(char *name, size_t size, pattern g);

// r->flops counts the work as it goes. Returns the bytes of the rank's tiles and buffers.
double record_rank(recorder *r, cluster_call call, transport *net);

#endif
