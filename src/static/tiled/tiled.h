// The two classic tile factorizations (Buttari, Langou, Kurzak and Dongarra). Both reduce a tile
// column by factoring its top tile, and coupling each tile below with the triangle that this
// leaves. Each such step is applied along the tile rows that it touches.
#ifndef STATIC_TILED_TILED_H
#define STATIC_TILED_TILED_H

#include "static/tiling.h"

// The tile `victim` of tile column k is eliminated by the triangle of `pivot`. If the two are one,
// it is factored. If it `joins`, the victim is a triangle too.
typedef struct {
    int64_t k, pivot, victim, domain;
    bool joins;
} elimination;

typedef struct tile_factors tile_factors;

// C is some columns, as high as A. `thin` is as for tile_multiply.
typedef struct {
    matrix c;
    bool backward, thin;
} tile_target;

typedef struct {
    void (*eliminate)(const tile_factors *f, elimination step);
    void (*apply)(const tile_factors *f, elimination step, const tile_target *to);
    bool has_pivots; // and therefore no tree, and no way back
} tile_method;

extern const tile_method tile_qr, tile_lu;

// A factored matrix, with what does not fit in it. Each step goes `inner` columns at a time, and
// leaves a triangle of that order for them.
//
// A tall matrix is cut into domains of tile rows, which are reduced side by side and then joined up
// a binary tree (Hadri, Ltaief, Agullo and Dongarra).
struct tile_factors {
    const tile_method *method;
    matrix a;
    axis rows, cols, domains;
    int64_t inner, panels;
    matrix triangles; // `inner` rows for each tile row, then for each join
    matrix joined;    // the victims of joins, written out as squares: a tile row for each domain
    matrix staging;   // room to stack a triangle on a tile, for each panel of each domain
    int64_t *pivots;  // for each tile row, as many as A has columns
};

// Cuts A, and takes the memory for the rest.
tile_factors lay_out_factors(const tile_method *method, const matrix *a, int64_t tile_size,
                             arena *memory);

void tiled_factor(executor *e, const tile_factors *f);

// Applies all the steps to C, or their inverses.
void tiled_apply(executor *e, const tile_factors *f, const matrix *c, bool backward);

// ---- For the methods ----

// What a step has to do with some columns of its panel.
typedef struct {
    range cols;        // of A
    range top, bottom; // rows of A: those of the triangle, and those under it
    matrix below;      // the bottom rows of those columns, or their stand-in
    matrix triangle;
} inner_block;

int64_t inner_blocks(const tile_factors *f, elimination step);
inner_block inner_block_at(const tile_factors *f, elimination step, int64_t number);

// The rest of the panel, on the right of the block.
typedef struct {
    matrix top, bottom;
} block_row;

block_row right_of(const tile_factors *f, elimination step, const inner_block *b);

static inline block_row beside(const inner_block *b, const matrix *c) {
    return (block_row){rows_of_view(*c, b->top), rows_of_view(*c, b->bottom)};
}

// A join works on a copy of its victim's triangle, since the rest of that tile is taken.
void write_out_victim(const tile_factors *f, elimination step);

// A step that couples two tiles factors a copy, with the triangle on top of the tile.
matrix stack_block(const tile_factors *f, elimination step, const inner_block *b);
void unstack_block(const tile_factors *f, const inner_block *b, const matrix *stacked);

#endif
