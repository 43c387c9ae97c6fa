// The table of routines that both drivers read.
#ifndef DRIVER_ROUTINES_H
#define DRIVER_ROUTINES_H

#include "driver/generate.h"
#include "tilelib.h"

enum { A, B, C, OPERANDS };

// The arguments of one call. Padding, and entries that the routine may not use, are NaN.
typedef struct {
    int64_t m, n, k, nrhs;
    char norm, side, uplo, trans, transa, transb, diag;
    double alpha, beta;
    dense x[OPERANDS];
    dense factored;    // the A behind a factor that is an input
    struct grid *grid; // of a distributed routine
} problem;

// A routine of some BLAS or LAPACK, by its Fortran symbol.
typedef void fortran_routine(void);

// Fortran takes every argument by address, and then the length of each flag.
typedef const void *in;
#define INT(value) (&(int){(int)(value)})

typedef struct {
    int count;
    parameter_id of[OPERANDS][2];
} operand_shapes;

int64_t extent_of(const test_case *c, parameter_id id);

typedef enum { READ, WRITTEN, TRIANGLE_WRITTEN } operand_use;

typedef struct {
    const char *name;
    uint64_t parameters; // USES() of those that are its own
    operand_use use[OPERANDS];
    bool symmetric; // A is, or is the factor of, a positive definite matrix
    bool distributed;

    void (*limit_sizes)(test_case *c); // cuts down those that depend on others; may be NULL
    double (*flops)(const problem *p);
    // Says which parameters give the rows and the columns of each operand.
    operand_shapes (*shapes)(const test_case *c);
    void (*fill)(problem *p, generator *g);
    int (*call)(lib_context *ctx, const problem *p);
    void (*call_fortran)(fortran_routine *routine, const problem *p);
    // See residuals.h.
    double (*residual)(const problem *before, const problem *after, bool sampled);
} routine;

// The serial ones, then the distributed ones. NULL past the last.
const routine *routine_at(size_t index);
size_t serial_routines(void);

// NULL if there is none.
const routine *find_routine(const char *name);

#endif
