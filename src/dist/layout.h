// Maps the tiles of a matrix to ranks.
#ifndef DIST_LAYOUT_H
#define DIST_LAYOUT_H

#include "dist/piece.h"

// Tile rows and tile columns fall into classes, and each pair of classes belongs to a rank.
//
// Block-cyclic: p classes of rows and q c of columns. Column class y is in layer y mod c, so c
// ranks side by side form a fibre, and the same storage serves any number of layers that divides c.
//
// Symmetric (Beaumont, Duchon, Eyraud-Dubois, Langou and Verite): a rank for each two of the p
// classes x and y owns both (x, y) and (y, x). Cell (x, x) goes to the p - 1 ranks of x in turn.
typedef struct {
    int p, q, c;
    bool symmetric, column_major;
} pattern;

static inline int ranks_in(pattern g) {
    return g.symmetric ? g.p * (g.p - 1) / 2 : g.p * g.q * g.c;
}

typedef struct {
    pattern pattern;
    int64_t rows, cols;
    cyclic row_deal, col_deal;
    bool transposed; // its rows are the pattern's columns
    const kernel_table *kernels;
    piece_list own; // of this rank
} dist_matrix;

// The pieces have their sets and sizes, and no memory yet. Tile (0, 0) is in the classes
// (first_row, first_col).
dist_matrix lay_out_matrix(pattern g, int rank, int64_t rows, int64_t cols, int64_t mb, int64_t nb,
                           int first_row, int first_col);

void bind_kernels(dist_matrix *a, const kernel_table *kernels);
void transpose_matrix(dist_matrix *a);
void narrow_matrix(dist_matrix *a, range rows, range cols);

// The rank that owns entry (i, j).
int owner_of(const dist_matrix *a, int64_t i, int64_t j);

// The rank in that owner's fibre that is in `layer`, of `layers`.
int holder_in_layer(const dist_matrix *a, int64_t i, int64_t j, int layers, int layer);

// The layer of this rank.
int own_layer(const dist_matrix *a, int layers);

// The sets of the piece that the rank in `layer` of this rank's fibre owns.
piece piece_in_layer(const dist_matrix *a, int layers, int layer);

// How many ranks own a part of it, but at least one.
int owners_of(const dist_matrix *a);

// The bytes of the matrix, over those ranks.
static inline double share_of(const dist_matrix *a) {
    return (double)a->rows * (double)a->cols * (double)a->kernels->element_size / owners_of(a);
}

#endif
