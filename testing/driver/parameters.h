// The parameters of a case, and lists and ranges of their values.
#ifndef DRIVER_PARAMETERS_H
#define DRIVER_PARAMETERS_H

#include "driver/dense.h"

// In the order of the columns; the last varies fastest.
typedef enum {
    P_MATRIX,
    P_FAMILY,
    P_COND,
    P_RANGE,
    P_NORM,
    P_SIDE,
    P_UPLO,
    P_TRANS,
    P_TRANSA,
    P_TRANSB,
    P_DIAG,
    P_M,
    P_N,
    P_K,
    P_NRHS,
    P_COUNT,
    P_PATTERN,
    P_TILE,
    P_LEAST,
    P_POLICY,
    P_WINDOW,
    P_FUSION,
    P_DIAGONALS,
    P_VECTORS,
    P_FORM,
    P_ALPHA,
    P_BETA,
    P_PHASE,
    P_PAD,
    P_SEED,
    P_LAYOUT,
    P_GRID,
    P_ORDER,
    P_VARIANT,
    P_TREE,
    P_MESSAGES,
    P_SHARING,
    P_DIAGONAL,
    P_LOOKAHEAD,
    P_DEPTH,
    P_KERNEL,
    P_ACCURACY,
    P_DEVICE,
    P_MEMORY,
    P_DEVICE_CAP,
    P_SCHED,
    P_NB,
    P_THREADS,
    PARAMETERS,
    // Extents of operands that follow from those: 1, min(m, n) and max(m, n).
    ONE,
    SHORTER_SIDE,
    LONGER_SIDE
} parameter_id;

#define USES(id) (UINT64_C(1) << (unsigned)(id))

// Those that every distributed routine takes.
#define GRID_PARAMETERS (USES(P_KERNEL) - USES(P_LAYOUT))

typedef enum { WHOLE, REAL, WORD, PATH, SWITCH } parameter_type;

typedef struct {
    const char *name;
    parameter_type type;
    const char *fallback; // the default; NULL if there is none, or it follows from others
    double least, most;   // of a number
    const char *words;    // those allowed, separated by commas; NULL allows any
    const char *help;
} parameter;

extern const parameter parameters[PARAMETERS];

enum { LONGEST_WORD = 16 };

typedef struct {
    bool given;
    double number;
    char word[LONGEST_WORD];
    const char *path;
} value;

typedef struct {
    value *values;
    size_t count;
} value_list;

// Appends the values in `text`: items separated by commas, each a value or start:stop[:step].
// A path is taken whole.
bool parse_values(const parameter *p, const char *text, value_list *list, failure *why);

// One value for each parameter.
typedef struct {
    value of[PARAMETERS];
} test_case;

test_case default_case(void);

// Sets m and k to n, where they were not given.
void complete_sizes(test_case *c);

static inline int64_t size_of(const test_case *c, parameter_id id) {
    return (int64_t)c->of[id].number;
}

// The place of the value among the parameter's words.
int choice_of(const test_case *c, parameter_id id);

static inline char letter_of(const test_case *c, parameter_id id) {
    return c->of[id].word[0];
}

#endif
