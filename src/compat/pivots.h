// LAPACK's pivots have 32 bits, and tilelib's 64.
#ifndef COMPAT_PIVOTS_H
#define COMPAT_PIVOTS_H

#include <stdint.h>
#include <stdlib.h>

typedef struct {
    int64_t on_stack[512];
    int64_t *rows; // NULL if there is no memory, which tilelib refuses
    int count;
} wide_pivots;

// With the values of `given`, unless that is NULL.
static inline int64_t *open_pivots(wide_pivots *p, int count, const int *given) {
    p->count = count;
    p->rows = count <= 512 ? p->on_stack : malloc((size_t)count * sizeof *p->rows);
    for (int i = 0; i < count && given && p->rows; i++)
        p->rows[i] = given[i];
    return p->rows;
}

// Writes them to `result`, unless that is NULL or the call was refused. Returns `info`.
static inline int close_pivots(wide_pivots *p, int *result, int info) {
    for (int i = 0; i < p->count && result && p->rows && info >= 0; i++)
        result[i] = (int)p->rows[i];
    if (p->rows != p->on_stack)
        free(p->rows);
    return info;
}

#endif
