// The lower triangle of a Hermitian matrix, cut into unequal tiles of which some are absent.
#ifndef DYNAMIC_TILE_MATRIX_H
#define DYNAMIC_TILE_MATRIX_H

#include "kernels/matrix.h"
#include "runtime/pipeline.h"

// The tiles that are present are numbered column by column, each from its diagonal tile down, and
// lie in memory in that order, without padding.
typedef struct {
    int64_t count;         // of tile rows
    int64_t *start;        // the first row of each, and then the order
    int64_t *first;        // the first tile of each column, and then the number of tiles
    int64_t *row, *offset; // of each tile; offsets are in entries, and end with their number
    char *entries;
} tile_matrix;

// The tiles (rows[i], cols[i]), which may repeat. The diagonal is taken for granted.
typedef struct {
    int64_t count;
    const int64_t *rows, *cols;
} tile_pattern;

// Zeros, in the pattern and in all that Cholesky fills in. False if there is no memory; either way
// it must be freed.
bool tile_matrix_init(tile_matrix *a, int64_t count, const int64_t sizes[], tile_pattern pattern,
                      size_t element_size);
void tile_matrix_free(tile_matrix *a);

// The number of tile (i, j), or -1.
int64_t find_tile(const tile_matrix *a, int64_t i, int64_t j);

static inline range indices_of_tile(const tile_matrix *a, int64_t i) {
    return between(a->start[i], a->start[i + 1]);
}

// A = L L^H. Returns LAPACK's info.
int64_t irregular_potrf(executor *e, const tile_matrix *a, const kernel_table *kernels);

// B = (L L^H)^-1 B, for a B that is not empty.
void irregular_potrs(executor *e, const tile_matrix *l, const matrix *b);

// Tile number `tile`, which is in column j.
static inline matrix view_of_tile(const tile_matrix *a, const kernel_table *kernels, int64_t tile,
                                  int64_t j) {
    return dense_view(a->entries + a->offset[tile] * kernels->element_size,
                      indices_of_tile(a, a->row[tile]).count, indices_of_tile(a, j).count, kernels,
                      false);
}

#endif
