// What one rank stores of a matrix: its own tiles, a layer's copy, or a panel that it was sent.
#ifndef DIST_PIECE_H
#define DIST_PIECE_H

#include "dist/cyclic.h"

// The entries in some rows and columns, as one array. If `store` has a slab they are only there,
// and its view gives nothing but the sizes.
typedef struct {
    index_set rows, cols;
    operand store;
} piece;

// A panel of rows, and one of columns for each layer's piece.
enum { MOST_LAYERS = 16, MOST_PIECES = MOST_LAYERS + 1 };

typedef struct {
    piece of[MOST_PIECES];
    int count;
} piece_list;

// Those entries of A(rows, cols) that the piece has. There may be none.
static inline operand part_of(const piece *p, range rows, range cols) {
    rows = local_range(&p->rows, rows);
    cols = local_range(&p->cols, cols);
    if (rows.count == 0 || cols.count == 0 || !p->store.view.data)
        return in_place((matrix){NULL, rows.count, cols.count, p->store.view.ld,
                                 p->store.view.kernels, p->store.view.transposed, false});
    return suboperand(p->store, rows, cols);
}

static inline bool has_entry(const piece *p, int64_t i, int64_t j) {
    return holds(&p->rows, i) && holds(&p->cols, j);
}

// NULL if there is none.
static inline const piece *piece_with(const piece_list *list, int64_t i, int64_t j) {
    for (const piece *p = list->of; p < list->of + list->count; p++)
        if (has_entry(p, i, j))
            return p;
    return NULL;
}

#endif
