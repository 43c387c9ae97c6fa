// What the kernels in this folder share. They are compiled once for each precision and each
// instruction set, whose folder supplies vector.h.
//
// A packed slab is a stack of panels of LANES rows, each stored column after column. A register
// tile is up to VECTORS panels of A by TILE_COLS rows of a panel of B, so the one format serves
// both factors. A slab holds the entries as they are stored, and each reader conjugates as its view
// says.
#ifndef KERNELS_SIMD_SIMD_H
#define KERNELS_SIMD_SIMD_H

#include "kernels/simd/patch.h"

enum {
    VECTORS = 3,
    REGISTER_ROWS = VECTORS * LANES,
    TINY_ORDER = IS_COMPLEX ? 5 : 7, // up to which scalar loops win
    SHORT_ORDER = 8,                 // up to which a triangle has its own kernel
    CACHE_LINE = 64,
    LINE_SCALARS = CACHE_LINE / sizeof(scalar),
    STACK_SCALARS = (52 << 10) / sizeof(scalar), // the most that a kernel puts on the stack
    SMALL_ORDER = sizeof(scalar) == 4   ? 112
                  : sizeof(scalar) == 8 ? 80
                                        : 56 // its packed square fits
};

size_t KERNEL(slab_bytes)(int64_t rows, int64_t depth);
void KERNEL(pack)(const operand *block);
void KERNEL(unpack)(const operand *block);
void KERNEL(pack_symmetric)(const matrix *lower, range rows, range cols, packing to,
                            bool hermitian);
void KERNEL(multiply)(const product *p);
void KERNEL(multiply_thin)(const product *p);
bool KERNEL(solve)(const triangular_system *s);
bool KERNEL(solve_thin)(const triangular_system *s);
bool KERNEL(solve_short)(const triangular_system *s);
void KERNEL(multiply_short)(const triangular_system *s);
bool KERNEL(multiply_thin_triangle)(const triangular_system *s);
int64_t KERNEL(factor)(const operand *a);
void KERNEL(multiply_triangle)(const triangular_system *s);
bool KERNEL(invert)(const matrix *l, inversion what);
bool KERNEL(eliminate_small)(const matrix *a, pivot_list pivots);
bool KERNEL(factor_tiny)(const matrix *a);
bool KERNEL(eliminate_tiny)(const matrix *a, pivot_list pivots);
bool KERNEL(invert_tiny)(const matrix *a, pivot_list pivots);
bool KERNEL(solve_small)(const triangular_factors *f, const matrix *b);
void KERNEL(reflect_each)(const reflector_list *list);
void KERNEL(reflect_long)(const reflector_list *list);
void KERNEL(eliminate)(const matrix *a, pivot_list pivots);
void KERNEL(reflect)(const matrix *panel, const matrix *t);

_Static_assert(SMALL_ORDER *(SMALL_ORDER *LANES + LINE_SCALARS) <= STACK_SCALARS * LANES &&
                   SMALL_ORDER % LANES == 0,
               "a small square must fit the stack");

// The bits of sizes are ordered as the sizes are, with NaN on top.
typedef struct {
    real_bits size;
    int64_t row;
} pivot_candidate;

INLINE void consider_pivot(pivot_candidate *best, scalar x, int64_t row) {
    const real size = pivot_size(x);
    real_bits bits = 0;
    memcpy(&bits, &size, sizeof bits);
    best->row ^= (best->row ^ row) & -(int64_t)(bits > best->size);
    best->size = bits > best->size ? bits : best->size;
}

// A block, packed or not: entry (i, l) is data[i / LANES * panel + i % LANES * lane + l * step].
typedef struct {
    scalar *data;
    int64_t panel, lane, step;
    bool conjugated;
} panels;

// The spare cache line keeps panels whose depth is a power of two out of each other's cache sets.
INLINE int64_t panel_stride(int64_t depth) {
    return round_up(depth * LANES, LINE_SCALARS) + LINE_SCALARS;
}

INLINE panels packed_panels(packing packed) {
    return (panels){(scalar *)packed.slab + packed.first_col * LANES, panel_stride(packed.depth), 1,
                    LANES, false};
}

// Tells the compiler the strides of panels that are packed.
INLINE panels known_packed(panels p) {
    return (panels){p.data, p.panel, 1, LANES, p.conjugated};
}

INLINE panels conjugated_if(panels p, bool conjugates) {
    p.conjugated = IS_COMPLEX && conjugates;
    return p;
}

INLINE panels panels_of(const operand *block) {
    const matrix *a = &block->view;
    const int64_t lane = row_stride(a);
    return conjugated_if(
        block->packed.slab ? packed_panels(block->packed)
                           : (panels){(scalar *)a->data, LANES * lane, lane, col_stride(a), false},
        a->conjugated);
}

// The block from entry (i, l) on. Unless i is a multiple of LANES, that holds for TILE_COLS rows.
INLINE panels panels_from(panels p, int64_t i, int64_t l) {
    p.data += (int64_t)((uint64_t)i / LANES) * p.panel + lane_of_row(i) * p.lane + l * p.step;
    return p;
}

// For an i in the first panel.
INLINE scalar entry_of(panels p, int64_t i, int64_t l) {
    return conjugate_if(p.data[i * p.lane + l * p.step], p.conjugated);
}

// As they are applied: conjugated for Q^H.
INLINE panels taus_of(const reflector_list *list) {
    const matrix *taus = &list->taus;
    return conjugated_if((panels){(scalar *)taus->data, .lane = row_stride(taus)},
                         taus->conjugated != list->adjoint);
}

// The rows of the next register tile. Four vectors go as 2 + 2, because a tile of one vector has
// too few sums to hide the latency of an FMA.
INLINE range next_rows(int64_t first, int64_t end) {
    const int64_t left = end - first;
    const bool four_vectors = left > REGISTER_ROWS && left <= REGISTER_ROWS + LANES;
    return (range){first, four_vectors ? REGISTER_ROWS - LANES : min64(left, REGISTER_ROWS)};
}

// The extent of a register tile; always a constant.
typedef struct {
    int vectors, cols;
    bool ragged; // the last vector of A is loaded under a mask
} tile_shape;

// x[v][j] holds rows v LANES, ..., (v + 1) LANES - 1 of column j.
typedef struct {
    vec x[VECTORS][TILE_COLS];
} register_tile;

// The same on its way. A complex A is multiplied by each part of B on its own, so that the inner
// loop is that of a real product.
typedef struct {
    vec x[VECTORS][TILE_COLS * PARTS];
} running_sums;

// Offsets of the rows of a panel of B. Rows past its end repeat the last, and are not stored.
typedef struct {
    int64_t of[TILE_COLS];
} lane_offsets;

INLINE lane_offsets offsets_for(int64_t rows, int64_t lane) {
    lane_offsets offsets;
    UNROLL
    for (int j = 0; j < TILE_COLS; j++)
        offsets.of[j] = min64(j, rows - 1) * lane;
    return offsets;
}

INLINE void clear(running_sums *sum) {
    UNROLL
    for (int v = 0; v < VECTORS; v++) {
        UNROLL
        for (int j = 0; j < TILE_COLS * PARTS; j++)
            sum->x[v][j] = vec_splat(0);
    }
}

// sum += A(:, l) B(:, l)^T: the one place where the flops of every routine are done.
INLINE void add_outer_product(running_sums *sum, tile_shape shape, panels a, panels b,
                              const lane_offsets *b_rows, int64_t l, lane_mask last) {
    vec column[VECTORS];
    UNROLL
    for (int v = 0; v < shape.vectors; v++) {
        const scalar *from = a.data + v * a.panel + l * a.step;
        column[v] =
            shape.ragged && v == shape.vectors - 1 ? vec_load_lanes(from, last) : vec_load(from);
        KEEP_IN_REGISTER(column[v]);
    }
    UNROLL
    for (int j = 0; j < shape.cols * PARTS; j++) {
        const real *parts = (const real *)(b.data + l * b.step + b_rows->of[j / PARTS]);
        const vec entry = vec_splat(parts[j % PARTS]);
        UNROLL
        for (int v = 0; v < shape.vectors; v++)
            sum->x[v][j] = vec_fmadd(column[v], entry, sum->x[v][j]);
    }
}

// sum += A(:, 0:depth) B(:, 0:depth)^T. Unrolled any further, it makes GCC spill the sums.
INLINE void add_product(running_sums *sum, tile_shape shape, panels a, panels b,
                        const lane_offsets *b_rows, int64_t depth, lane_mask last) {
#pragma GCC unroll 2
    for (int64_t l = 0; l < depth; l++)
        add_outer_product(sum, shape, a, b, b_rows, l, last);
}

// A B = A Re B + i A Im B. Conjugating a factor only changes signs here.
typedef struct {
    vec of_re, of_im;
} part_signs;

INLINE part_signs signs_for(panels a, panels b) {
    static const real signs[2][2][2][2] = {{{{1, 1}, {-1, 1}}, {{1, 1}, {1, -1}}},
                                           {{{1, -1}, {1, 1}}, {{1, -1}, {-1, -1}}}};
    const real(*of)[2] = signs[a.conjugated][b.conjugated];
    return (part_signs){vec_repeat(from_parts(of[0][0], of[0][1])),
                        vec_repeat(from_parts(of[1][0], of[1][1]))};
}

INLINE void finish_sums(register_tile *tile, const running_sums *sum, tile_shape shape,
                        part_signs signs) {
    UNROLL
    for (int v = 0; v < shape.vectors; v++) {
        UNROLL
        for (int64_t j = 0; j < shape.cols; j++) {
            const vec *parts = &sum->x[v][j * PARTS];
            tile->x[v][j] = IS_COMPLEX ? vec_fmadd(vec_swap_parts(parts[PARTS - 1]), signs.of_im,
                                                   parts[0] * signs.of_re)
                                       : parts[0];
        }
    }
}

// tile = A(:, 0:depth) B(0:cols, 0:depth)^T, for a packed A.
INLINE void multiply_panels(register_tile *tile, int vectors, panels a, panels b, int64_t cols,
                            int64_t depth) {
    const tile_shape shape = {vectors, TILE_COLS, false};
    const lane_offsets b_rows = offsets_for(cols, b.lane);
    running_sums sum;
    clear(&sum);
    add_product(&sum, shape, known_packed(a), b, &b_rows, depth, lanes_between(0, LANES));
    finish_sums(tile, &sum, shape, signs_for(a, b));
}

#endif
