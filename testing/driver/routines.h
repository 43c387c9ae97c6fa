// The table of routines that both drivers read.
#ifndef DRIVER_ROUTINES_H
#define DRIVER_ROUTINES_H

#include "driver/generate.h"
#include "kernels/symbol.h"
#include "tilelib_task.h"

enum { A, B, C, D, OPERANDS };

// A number as an argument in any precision. Its real part comes first.
typedef union {
    float complex in_single;
    double complex in_double;
} typed_number;

// Of a routine that is written as tasks.
typedef struct {
    int64_t tile;
    lib_task_options options;
    lib_task_report report; // of its latest call
} task_settings;

// The arguments of one call. Padding, and entries that the routine may not use, are NaN.
typedef struct {
    const char *stem; // of its routine
    precision precision;
    int64_t m, n, k, nrhs;
    char norm, side, uplo, trans, transa, transb, diag;
    bool hermitian; // where a complex routine has a symmetric twin
    number alpha, beta;
    dense x[OPERANDS];
    dense factored;            // the A behind a factor that is an input
    lib_tile_factors **handle; // of a tile factorization
    struct grid *grid;         // of a distributed routine
    task_settings *tasks;
    enum { IN_PAGEABLE, IN_PINNED, IN_DEVICE } memory; // in the order of the words of --memory
    void *placed[OPERANDS];                // the operands of a copy there, unless it is pageable
    const struct problem_methods *methods; // of one whose operands are in `state`, not in `x`
    void *state;
} problem;

typedef struct {
    double residual;
    const char *fault; // NULL if all is well
} verdict;

// A routine of some BLAS or LAPACK, by its Fortran symbol.
typedef any_routine fortran_routine;

// Fortran takes every argument by address, and then the length of each flag.
typedef const void *in;
#define INT(value) (&(int){(int)(value)})
#define SCALAR(value)                                                                              \
    (p->precision & SINGLE ? &(typed_number){.in_single = (float complex)(value)}                  \
                           : &(typed_number){.in_double = (value)})

// Which parameters give the rows and the columns of each operand.
typedef struct {
    int count;
    parameter_id of[OPERANDS][2];
} operand_shapes;

int64_t extent_of(const test_case *c, parameter_id id);

typedef enum { READ, WRITTEN, TRIANGLE_WRITTEN } operand_use;
typedef enum { ENTRIES, REALS, PIVOTS } operand_kind;

typedef int routine_call(lib_context *ctx, const problem *p);

// A row stands for its routine in each precision that has it. The table has a copy for each, which
// also has the fields from `name` on.
typedef struct {
    const char *stem, *complex_stem; // its name without the letter; the second only if it differs
    const char *peer_stem;           // that of the peers' routine, if it differs
    uint64_t parameters;             // USES() of those that are its own
    operand_use use[OPERANDS];
    operand_kind kind[OPERANDS];
    bool symmetric; // A is, or is the factor of, a positive definite matrix
    bool hermitian;
    bool makes_handle;
    char transposes_by; // the one letter that it takes for complex data, if it is not both

    operand_shapes shapes;
    void (*reshape)(const test_case *c, operand_shapes *shapes); // by the flags; may be NULL
    void (*limit_sizes)(test_case *c); // cuts down those that depend on others; may be NULL
    double (*real_flops)(const problem *p);
    void (*fill)(problem *p, generator *g);
    void (*call_fortran)(fortran_routine *routine, const problem *p);
    // See residuals.h.
    double (*residual)(const problem *before, const problem *after, bool sampled);
    const struct problem_methods *methods; // instead of `shapes`, `fill` and `residual`

    char name[24];
    precision precision;
    bool distributed;
    routine_call *call;
} routine;

// Those of problem.h, for a problem with a state. Its copies share that, so there is one at a time.
typedef struct problem_methods {
    void (*make)(const routine *r, const test_case *c, problem *p);
    void (*restore)(void *state);
    verdict (*judge)(void *state, bool sampled);
    uint64_t (*hash)(const void *state, bool written);
    void (*destroy)(void *state);
} problem_methods;

enum { MOST_ROUTINES = 256 };

// The serial ones, then the irregular ones, then the distributed ones. NULL past the last.
const routine *routine_at(size_t index);
size_t serial_routines(void);

// NULL if there is none.
const routine *find_routine(const char *name);
const routine *serial_routine(precision p, const char *stem); // or irregular
bool is_irregular(const routine *r);
const routine *distributed_twin(const routine *r);

operand_shapes shapes_of(const routine *r, const test_case *c);

// Makes the sizes and the flags of a case fit the routine.
void limit_case(const routine *r, test_case *c);

// A complex multiply-add counts as eight.
static inline double flops_of(const routine *r, const problem *p) {
    return r->real_flops(p) * (r->precision & COMPLEX ? 4 : 1);
}

// The calls of one precision, by their stems, up to one that has none.
typedef struct {
    const char *stem;
    routine_call *call;
} named_call;

extern const named_call s_calls[], d_calls[], c_calls[], z_calls[];

// The copy of a row for that precision. It has no call if that is not among those given.
routine in_precision(const routine *row, precision p, const named_call *calls, bool distributed);

#endif
