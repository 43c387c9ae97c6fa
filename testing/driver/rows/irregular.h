// The rows that run on the dynamic scheduler, and what their problems hold.
#ifndef DRIVER_ROWS_IRREGULAR_H
#define DRIVER_ROWS_IRREGULAR_H

#include "driver/rows/rows.h"
#include "tilelib_irregular.h"

extern const routine batch_rows[], tile_matrix_rows[];

// From the row of gemm.
routine task_row(const routine *gemm);

typedef struct {
    const routine *member;
    int64_t count;
    int threads; // of the peer's loop
    problem *originals, *copies;
    double flops;
    int64_t *sizes[3]; // m, n, and k or nrhs
    int64_t *ld[3];    // these two are of the operands of the copies
    void **arrays[3];
    int *info;
} batch_state;

// In the order of the words of --pattern.
typedef enum { BAND, ARROW, SPARSE } tile_pattern_kind;

typedef struct {
    lib_tile_matrix *a;
    dense x, b; // B = A X is solved for in `x`
    const routine *solver;
    tile_pattern_kind pattern;
    bool is_factored, is_in_band; // before the call; and by the peer's call
    int64_t n, width, count, *start;
    int64_t present, *rows, *cols;
    uint64_t seed;
    double diagonal, flops;
    dense band; // in LAPACK's layout, once a peer has asked for it
} tile_state;

int multiply_as_tasks(lib_context *ctx, const problem *p);

#endif
