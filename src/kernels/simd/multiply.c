// The blocked product, after Goto and van de Geijn. Every entry is one chain of FMAs along the
// depth, so its bits do not depend on the register tile it falls in, nor on what was packed.
#include "kernels/simd/simd.h"

// Addresses to prefetch into L2, one every few steps of a micro-kernel.
typedef struct {
    const char *next;
    int64_t stride;
} prefetch_stream;

// One register tile of C.
typedef struct {
    panels a, b;
    scalar *c;
    int64_t ldc, rows, cols, depth;
    scalar alpha, beta;
    matrix_part part; // the diagonal crosses the first vector (lower) or the last (upper)
    prefetch_stream ahead_a, ahead_b;
} micro_product;

enum { STEPS = 4 }; // of the depth, between prefetches

INLINE void update_vector(scalar *c, vec sum, scalar alpha, scalar beta) {
    vec_store(c, beta == 0 ? alpha * sum : scaled_sum(alpha, sum, beta, vec_load(c)));
}

INLINE void update_lanes(scalar *c, lane_mask lanes, vec sum, scalar alpha, scalar beta) {
    vec_store_lanes(
        c, lanes, beta == 0 ? alpha * sum : scaled_sum(alpha, sum, beta, vec_load_lanes(c, lanes)));
}

// C = alpha sum + beta C, for a tile that the diagonal or an edge crosses.
static void update_cut_tile(const micro_product *p, const register_tile *sum) {
    int64_t last = (p->rows - 1) / LANES;
    for (int64_t v = 0; v <= last; v++) {
        bool on_diagonal = v == (p->part == PART_LOWER ? 0 : last);
        square s = {.rows = min64(LANES, p->rows - v * LANES),
                    .part = on_diagonal ? p->part : PART_ALL};
        for (int j = 0; j < p->cols; j++) {
            scalar *c = p->c + v * LANES + j * p->ldc;
            if (s.rows == LANES && s.part == PART_ALL)
                update_vector(c, sum->x[v][j], p->alpha, p->beta);
            else
                update_lanes(c, lanes_in_column(s, j), sum->x[v][j], p->alpha, p->beta);
        }
    }
}

INLINE void update_columns(const micro_product *p, const register_tile *sum, tile_shape shape,
                           scalar beta) {
    const micro_product tile = *p;
    lane_mask last = lanes_between(0, shape.ragged ? tile.rows % LANES : 0);
    UNROLL
    for (int j = 0; j < shape.cols; j++) {
        if (j >= tile.cols)
            break;
        UNROLL
        for (int64_t v = 0; v < shape.vectors; v++) {
            scalar *c = tile.c + v * LANES + j * tile.ldc;
            if (shape.ragged && v == shape.vectors - 1)
                update_lanes(c, last, sum->x[v][j], tile.alpha, beta);
            else
                update_vector(c, sum->x[v][j], tile.alpha, beta);
        }
    }
}

// C = alpha sum + beta C. The constant betas let the compiler drop the work they do not need.
INLINE void update_tile(const micro_product *p, const register_tile *sum, tile_shape shape) {
    if (p->part != PART_ALL || (!shape.ragged && p->rows % LANES != 0)) {
        register_tile spilled;
        UNROLL
        for (int v = 0; v < shape.vectors; v++) {
            UNROLL
            for (int j = 0; j < shape.cols; j++)
                spilled.x[v][j] = sum->x[v][j];
        }
        update_cut_tile(p, &spilled);
    } else if (p->beta == 1) {
        update_columns(p, sum, shape, 1);
    } else if (p->beta == 0) {
        update_columns(p, sum, shape, 0);
    } else {
        update_columns(p, sum, shape, p->beta);
    }
}

INLINE void prefetch_next(prefetch_stream *stream) {
    __builtin_prefetch(stream->next, 0, 2);
    stream->next += stream->stride;
}

INLINE void prefetch_column(const scalar *c, int vectors) {
    UNROLL
    for (int i = 0; i < vectors * LANES; i += LINE_SCALARS)
        __builtin_prefetch(c + i);
    __builtin_prefetch(c + (int64_t)vectors * LANES - 1);
}

INLINE void add_steps(register_tile *sum, tile_shape shape, panels *a, panels *b, int steps) {
    const lane_offsets b_rows = offsets_for(LANES, 1);
    UNROLL
    for (int l = 0; l < steps; l++)
        add_outer_product(sum, shape, *a, *b, &b_rows, l, lanes_between(0, LANES));
    *a = panels_from(*a, 0, steps);
    *b = panels_from(*b, 0, steps);
}

// Both factors are packed, so their strides are constants and their edges are padded.
INLINE void micro_packed(micro_product *p, int vectors) {
    const tile_shape shape = {vectors, LANES, false};
    panels a = {p->a.data, p->a.panel, 1, LANES};
    panels b = {p->b.data, p->b.panel, 1, LANES};
    prefetch_stream ahead_a = p->ahead_a;
    prefetch_stream ahead_b = p->ahead_b;
    int64_t left = p->depth;
    register_tile sum;
    clear(&sum);

    for (int64_t j = 0; j < LANES && left >= STEPS; j++, left -= STEPS) {
        prefetch_column(p->c + j * p->ldc, vectors);
        add_steps(&sum, shape, &a, &b, STEPS);
    }
    for (; left >= STEPS; left -= STEPS) {
        prefetch_next(&ahead_a);
        prefetch_next(&ahead_b);
        add_steps(&sum, shape, &a, &b, STEPS);
    }
    for (; left > 0; left--)
        add_steps(&sum, shape, &a, &b, 1);
    p->ahead_a.next = ahead_a.next;
    p->ahead_b.next = ahead_b.next;
    update_tile(p, &sum, shape);
}

// A has unit stride down its columns; B has any strides.
INLINE void micro_strided(const micro_product *p, tile_shape shape) {
    const lane_offsets b_rows = offsets_for(p->cols, p->b.lane);
    const lane_mask last = lanes_between(0, shape.ragged ? p->rows % LANES : 0);
    const panels a = p->a;
    const panels b = p->b;
    const int64_t depth = p->depth;
    register_tile sum;
    clear(&sum);
#pragma GCC unroll 2
    for (int64_t l = 0; l < depth; l++)
        add_outer_product(&sum, shape, a, b, &b_rows, l, last);
    update_tile(p, &sum, shape);
}

INLINE void micro_of_height(micro_product *p, int vectors, bool packed) {
    bool narrow = p->cols <= LANES / 2;
    bool ragged = p->rows % LANES != 0;
    if (packed)
        micro_packed(p, vectors);
    else if (!ragged && !narrow)
        micro_strided(p, (tile_shape){vectors, LANES, false});
    else if (!ragged)
        micro_strided(p, (tile_shape){vectors, LANES / 2, false});
    else if (!narrow)
        micro_strided(p, (tile_shape){vectors, LANES, true});
    else
        micro_strided(p, (tile_shape){vectors, LANES / 2, true});
}

static __attribute__((noinline)) void micro_multiply(micro_product *p, bool packed) {
    if (p->rows > 2 * (int64_t)LANES)
        micro_of_height(p, 3, packed);
    else if (p->rows > LANES)
        micro_of_height(p, 2, packed);
    else
        micro_of_height(p, 1, packed);
}

// Spreads the prefetch of `bytes` over `calls` micro-kernels.
static prefetch_stream spread(const void *from, int64_t bytes, int64_t calls, int64_t depth) {
    int64_t prefetches = calls * max64(depth / STEPS - LANES, 1);
    return (prefetch_stream){from, min64(ceil_div(bytes, prefetches), CACHE_LINE)};
}

// C(rows, :) = alpha A B^T + beta C(rows, :), where `a` starts at those rows. A stays in cache
// while each panel of B passes by.
static void multiply_block(const product *p, panels a, range rows, bool packed,
                           const char *next_a) {
    const panels b = panels_of(&p->b);
    micro_product tile = {
        .ldc = p->c.ld, .depth = p->a.view.cols, .alpha = p->alpha, .beta = p->beta};
    if (packed) {
        int64_t tiles = ceil_div(rows.count, REGISTER_ROWS);
        tile.ahead_a =
            spread(next_a ? next_a : (const char *)a.data,
                   next_a ? ceil_div(rows.count, LANES) * a.panel * (int64_t)sizeof(scalar) : 0,
                   tiles * ceil_div(p->c.cols, LANES), tile.depth);
        tile.ahead_b =
            spread(NULL, tile.depth * LANES * (int64_t)sizeof(scalar), tiles, tile.depth);
    }

    for (int64_t j = 0; j < p->c.cols; j += LANES) {
        tile.cols = min64(LANES, p->c.cols - j);
        tile.b = panels_from(b, j, 0);
        tile.ahead_b.next =
            j + LANES < p->c.cols || !p->next_b ? (const char *)(tile.b.data + b.panel) : p->next_b;
        range part = rows_in_part(p->part, p->c.rows, (range){j, tile.cols});
        int64_t end = min64(rows.first + rows.count, part.first + part.count);
        for (int64_t i = max64(rows.first, part.first); i < end; i += tile.rows) {
            tile.rows = min64((int64_t)vectors_for(end - i) * LANES, end - i);
            tile.a = panels_from(a, i - rows.first, 0);
            tile.c = (scalar *)p->c.data + i + j * tile.ldc;
            tile.part = i <= j && j < i + tile.rows ? p->part : PART_ALL;
            micro_multiply(&tile, packed);
        }
    }
}

// Whether to read an unpacked A where it lies: a copy pays once enough columns reuse it.
static bool reads_in_place(const product *p) {
    return !p->a.view.transposed && (p->c.cols <= 64);
}

// A goes through the stack, one register tile's rows at a time.
static void multiply_by_strips(const product *p) {
    _Alignas(CACHE_LINE) scalar stack[STACK_SCALARS];
    _Static_assert(VECTORS * (DEPTH * LANES + LINE_SCALARS) <= STACK_SCALARS, "a strip must fit");
    const matrix a = p->a.view;
    for (range rows = {0, 0}; rows.first < a.rows; rows.first += rows.count) {
        int64_t left = a.rows - rows.first;
        rows.count = min64((int64_t)vectors_for(left) * LANES, left);
        operand strip = in_place(submatrix(a, rows, whole(a.cols)));
        if (!reads_in_place(p)) {
            strip.packed = (packing){(char *)stack, a.cols, 0};
            KERNEL(pack)(&strip);
        }
        multiply_block(p, panels_of(&strip), rows, strip.packed.slab && p->b.packed.slab, NULL);
    }
}

static void multiply_by_blocks(const product *p) {
    const panels a = packed_panels(p->a.packed);
    int64_t height =
        round_up(ceil_div(p->c.rows, ceil_div(p->c.rows, 2 * BLOCK_ROWS)), REGISTER_ROWS);
    for (int64_t i = 0; i < p->c.rows; i += height) {
        range rows = {i, min64(height, p->c.rows - i)};
        const char *next_a =
            i + height < p->c.rows ? (const char *)panels_from(a, i + height, 0).data : p->next_a;
        multiply_block(p, panels_from(a, i, 0), rows, p->b.packed.slab != NULL, next_a);
    }
}

// An unpacked A of any depth, in slices that fit the stack.
static void multiply_by_slices(const product *p) {
    for (int64_t l = 0; l < p->a.view.cols; l += DEPTH) {
        range cols = {l, min64(DEPTH, p->a.view.cols - l)};
        product slice = *p;
        slice.a.view = submatrix(p->a.view, whole(p->c.rows), cols);
        slice.b.view = submatrix(p->b.view, whole(p->c.cols), cols);
        slice.b.packed.first_col += l;
        slice.beta = l == 0 ? p->beta : 1;
        multiply_by_strips(&slice);
    }
}

void KERNEL(multiply)(const product *p) {
    product swapped;
    if (p->c.transposed) {
        swapped = transpose_product(p);
        p = &swapped;
    }
    if (p->a.packed.slab)
        multiply_by_blocks(p);
    else if (p->a.view.cols <= DEPTH)
        multiply_by_strips(p);
    else
        multiply_by_slices(p);
}
