// What the kernels in this folder share. They are compiled once for each instruction set, whose
// folder supplies vector.h.
//
// A packed slab is a stack of panels of LANES rows, each stored column after column. A register
// tile is up to VECTORS panels of A by one panel of B, so the one format serves both factors.
#ifndef KERNELS_SIMD_SIMD_H
#define KERNELS_SIMD_SIMD_H

#include "kernels/matrix.h"
#include "vector.h"

enum {
    VECTORS = 3,
    REGISTER_ROWS = VECTORS * LANES,
    CACHE_LINE = 64,
    LINE_SCALARS = CACHE_LINE / sizeof(scalar),
    // The most that a kernel puts on the stack: 52 KiB of doubles.
    STACK_SCALARS = 6656
};

size_t KERNEL(slab_bytes)(int64_t rows, int64_t depth);
void KERNEL(pack)(const operand *block);
void KERNEL(pack_symmetric)(const matrix *lower, range rows, range cols, packing to);
void KERNEL(multiply)(const product *p);
void KERNEL(multiply_thin)(const product *p);
bool KERNEL(solve)(const triangular_system *s);
bool KERNEL(solve_thin)(const triangular_system *s);
int64_t KERNEL(factor)(const operand *a);
void KERNEL(multiply_triangle)(const triangular_system *s);
bool KERNEL(invert)(const matrix *l, inversion what);
void KERNEL(measure)(const norm_pass *pass, const matrix *tile, int64_t i, int64_t j);
void KERNEL(eliminate)(const matrix *a, pivot_list pivots);
void KERNEL(reflect)(const matrix *panel, const matrix *t);

// A block, packed or not: entry (i, l) is data[i / LANES * panel + i % LANES * lane + l * step].
typedef struct {
    scalar *data;
    int64_t panel, lane, step;
} panels;

// The spare cache line keeps panels whose depth is a power of two out of each other's cache sets.
INLINE int64_t panel_stride(int64_t depth) {
    return round_up(depth * LANES, LINE_SCALARS) + LINE_SCALARS;
}

INLINE panels packed_panels(packing packed) {
    return (panels){(scalar *)packed.slab + packed.first_col * LANES, panel_stride(packed.depth), 1,
                    LANES};
}

// Tells the compiler the strides of panels that are packed.
INLINE panels known_packed(panels p) {
    return (panels){p.data, p.panel, 1, LANES};
}

INLINE panels panels_of(const operand *block) {
    if (block->packed.slab)
        return packed_panels(block->packed);
    int64_t lane = row_stride(&block->view);
    return (panels){(scalar *)block->view.data, LANES * lane, lane, col_stride(&block->view)};
}

// The block from entry (i, l) on, where i is a multiple of LANES.
INLINE panels panels_from(panels p, int64_t i, int64_t l) {
    p.data += (int64_t)((uint64_t)i / LANES) * p.panel + l * p.step;
    return p;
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
    vec x[VECTORS][LANES];
} register_tile;

// Offsets of the rows of a panel of B. Rows past its end repeat the last, and are not stored.
typedef struct {
    int64_t of[LANES];
} lane_offsets;

INLINE lane_offsets offsets_for(int64_t rows, int64_t lane) {
    lane_offsets offsets;
    UNROLL
    for (int j = 0; j < LANES; j++)
        offsets.of[j] = min64(j, rows - 1) * lane;
    return offsets;
}

INLINE void clear(register_tile *sum) {
    UNROLL
    for (int v = 0; v < VECTORS; v++) {
        UNROLL
        for (int j = 0; j < LANES; j++)
            sum->x[v][j] = vec_splat(0);
    }
}

// sum += A(:, l) B(:, l)^T: the one place where the flops of every routine are done.
INLINE void add_outer_product(register_tile *sum, tile_shape shape, panels a, panels b,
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
    for (int j = 0; j < shape.cols; j++) {
        vec entry = vec_splat(b.data[l * b.step + b_rows->of[j]]);
        UNROLL
        for (int v = 0; v < shape.vectors; v++)
            sum->x[v][j] = vec_fmadd(column[v], entry, sum->x[v][j]);
    }
}

// sum += A(:, 0:depth) B(:, 0:depth)^T. Unrolled any further, it makes GCC spill the sums.
INLINE void add_product(register_tile *sum, tile_shape shape, panels a, panels b,
                        const lane_offsets *b_rows, int64_t depth, lane_mask last) {
#pragma GCC unroll 2
    for (int64_t l = 0; l < depth; l++)
        add_outer_product(sum, shape, a, b, b_rows, l, last);
}

// A block of at most LANES x LANES entries of a matrix, as it is stored.
typedef struct {
    scalar *data;
    int64_t rows, cols, ld;
    matrix_part part;
    bool transposed;
} square;

INLINE square square_at(const matrix *a, range rows, range cols, matrix_part part) {
    scalar *data = (scalar *)a->data;
    if (a->transposed)
        return (square){data + cols.first + rows.first * a->ld,
                        cols.count,
                        rows.count,
                        a->ld,
                        transpose_part(part),
                        true};
    return (square){
        data + rows.first + cols.first * a->ld, rows.count, cols.count, a->ld, part, false};
}

INLINE bool is_full(square s) {
    return s.rows == LANES && s.cols == LANES && s.part == PART_ALL;
}

INLINE lane_mask lanes_in_column(square s, int j) {
    range rows = rows_in_part(s.part, s.rows, (range){j, 1});
    return lanes_between(rows.first, rows.first + rows.count);
}

// Loads the columns of the view, with zeros outside the block.
INLINE void load_square(vec x[LANES], square s) {
    if (__builtin_expect(is_full(s), true)) {
        UNROLL
        for (int j = 0; j < LANES; j++)
            x[j] = vec_load(s.data + j * s.ld);
    } else {
        UNROLL
        for (int j = 0; j < LANES; j++)
            x[j] = j < s.cols ? vec_load_lanes(s.data + j * s.ld, lanes_in_column(s, j))
                              : vec_splat(0);
    }
    if (s.transposed)
        vec_transpose(x);
}

// Overwrites x.
INLINE void store_square(vec x[LANES], square s) {
    if (s.transposed)
        vec_transpose(x);
    if (__builtin_expect(is_full(s), true)) {
        UNROLL
        for (int j = 0; j < LANES; j++)
            vec_store(s.data + j * s.ld, x[j]);
    } else {
        UNROLL
        for (int j = 0; j < LANES; j++)
            if (j < s.cols)
                vec_store_lanes(s.data + j * s.ld, lanes_in_column(s, j), x[j]);
    }
}

INLINE void store_packed(scalar *panel, const vec x[LANES], int64_t cols) {
    UNROLL
    for (int64_t j = 0; j < LANES; j++)
        if (j < cols)
            vec_store(panel + j * LANES, x[j]);
}

// C = alpha sum + beta C, rounded alike by every kernel.
INLINE void update_vector(scalar *c, vec sum, scalar alpha, scalar beta) {
    vec_store(c, beta == 0 ? alpha * sum : vec_fmadd(vec_splat(alpha), sum, beta * vec_load(c)));
}

INLINE void update_lanes(scalar *c, lane_mask lanes, vec sum, scalar alpha, scalar beta) {
    vec_store_lanes(c, lanes,
                    beta == 0 ? alpha * sum
                              : vec_fmadd(vec_splat(alpha), sum, beta * vec_load_lanes(c, lanes)));
}

#endif
