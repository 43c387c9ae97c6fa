// The micro-kernels of the product. Every entry is one chain of FMAs along the depth, so its bits
// do not depend on the register tile it falls in, nor on what was packed.
#include "kernels/simd/micro_multiply.h"

// Which vectors of a tile of C are cut short, and to which lanes.
typedef struct {
    patch of[VECTORS];
    bool is_whole[VECTORS];
} tile_edges;

// Masked stores come last. One may reach into the next column, whose load would have to wait until
// that store had left the core.
INLINE void update_columns(const micro_product *p, scalar *c, register_tile *sum, tile_shape shape,
                           const tile_edges *edges, scalar alpha, scalar beta) {
    const int64_t cols = p->cols;
    const int64_t ldc = p->ldc;
    scalar *column = c;
    UNROLL
    for (int j = 0; j < shape.cols; j++, column += ldc) {
        if (j >= cols)
            break;
        UNROLL
        for (int64_t v = 0; v < shape.vectors; v++) {
            if (edges->is_whole[v])
                update_vector(column + v * LANES, sum->x[v][j], alpha, beta);
            else
                sum->x[v][j] = updated(beta == 0 ? vec_splat(0)
                                                 : vec_load_lanes(column + v * LANES,
                                                                  lanes_in_column(edges->of[v], j)),
                                       sum->x[v][j], alpha, beta);
        }
    }
    UNROLL
    for (int64_t v = 0; v < shape.vectors; v++) {
        UNROLL
        for (int j = 0; j < shape.cols; j++)
            if (!edges->is_whole[v] && j < cols)
                vec_store_lanes(c + v * LANES + j * ldc, lanes_in_column(edges->of[v], j),
                                sum->x[v][j]);
    }
}

// A tile `is_cut` if the diagonal crosses it, or it is padded and the last row does.
INLINE tile_edges edges_of(const micro_product *p, tile_shape shape, bool is_cut) {
    const int last = shape.vectors - 1;
    tile_edges edges;
    UNROLL
    for (int v = 0; v <= last; v++) {
        const bool is_crossed = is_cut && v == (p->part == PART_LOWER ? 0 : last);
        const patch s = {.rows = v < last ? LANES : p->rows - (int64_t)last * LANES,
                         .diagonal = IS_SINGLE ? p->diagonal : 0,
                         .part = is_crossed ? p->part : PART_ALL};
        edges.of[v] = s;
        edges.is_whole[v] = is_cut ? (v > 0 && v < last) || (s.rows == LANES && s.part == PART_ALL)
                                   : v < last || !shape.ragged;
    }
    return edges;
}

INLINE lane_mask last_lanes(const micro_product *p, tile_shape shape) {
    return lanes_between(0, shape.ragged ? p->rows % LANES : LANES);
}

// C = alpha sum + beta C. The usual forms let the compiler drop the work they do not need.
INLINE void update_tile(const micro_product *p, scalar *c, const running_sums *sums,
                        tile_shape shape) {
    register_tile tile;
    finish_sums(&tile, sums, shape, p->a, p->b);
    if (p->part != PART_ALL || (!shape.ragged && p->rows % LANES != 0)) {
        const tile_edges cut = edges_of(p, shape, true);
        update_columns(p, c, &tile, shape, &cut, p->alpha, p->beta);
        return;
    }
    const tile_edges edges = edges_of(p, shape, false);
    if (p->form == ADDS)
        update_columns(p, c, &tile, shape, &edges, real_part(p->alpha), 1);
    else if (p->form == OVERWRITES)
        update_columns(p, c, &tile, shape, &edges, real_part(p->alpha), 0);
    else
        update_columns(p, c, &tile, shape, &edges, p->alpha, p->beta);
}

INLINE void prefetch_next(prefetch_stream *stream) {
    UNROLL
    for (int line = 0; line < PREFETCH_LINES; line++, stream->next += stream->stride)
        __builtin_prefetch(stream->next, 0, 2);
}

INLINE void prefetch_column(const scalar *c, int vectors) {
    UNROLL
    for (int i = 0; i < vectors * LANES; i += LINE_SCALARS)
        __builtin_prefetch(c + i);
    __builtin_prefetch(c + (int64_t)vectors * LANES - 1);
}

// Both factors are packed, so their strides are constants and their edges are padded. The tile of
// C comes in a column at a time, and what the next tiles need a few lines at a time.
INLINE void multiply_deep(micro_product *p, int vectors) {
    const tile_shape shape = {vectors, TILE_COLS, false};
    const lane_offsets b_rows = offsets_for(TILE_COLS, 1);
    prefetch_stream ahead_a = p->ahead_a;
    prefetch_stream ahead_b = p->ahead_b;
    for (int64_t i = 0; i < p->tiles * p->rows; i += p->rows) {
        const panels a = panels_from(known_packed(p->a), i, 0);
        running_sums sum;
        clear(&sum);
        for (int64_t l = 0, j = 0; l < p->depth; l += PREFETCH_STEPS, j++) {
            if (j < TILE_COLS)
                prefetch_column(p->c + i + j * p->ldc, vectors);
            prefetch_next(&ahead_a);
            prefetch_next(&ahead_b);
            add_product(&sum, shape, panels_from(a, 0, l), panels_from(known_packed(p->b), 0, l),
                        &b_rows, min64(PREFETCH_STEPS, p->depth - l), last_lanes(p, shape));
        }
        update_tile(p, p->c + i, &sum, shape);
    }
    p->ahead_a = ahead_a;
    p->ahead_b = ahead_b;
}

// A has unit stride down its columns; B has any strides.
INLINE void multiply_strided(const micro_product *p, tile_shape shape) {
    const lane_offsets b_rows = offsets_for(p->cols, p->b.lane);
    for (int64_t j = 0; j < p->across * TILE_COLS; j += TILE_COLS) {
        const panels b = panels_from(p->b, j, 0);
        scalar *c = p->c + j * p->ldc;
        for (int64_t i = 0; i < p->tiles * p->rows; i += p->rows) {
            running_sums sum;
            clear(&sum);
            if (p->tiles > 2 && p->depth >= PREFETCH_STEPS) {
                UNROLL
                for (int l = 0; l < shape.cols; l++)
                    prefetch_column(c + i + 2 * (int64_t)REGISTER_ROWS + l * p->ldc, shape.vectors);
            }
            add_product(&sum, shape, panels_from(p->a, i & -LANES, 0), b, &b_rows, p->depth,
                        last_lanes(p, shape));
            update_tile(p, c + i, &sum, shape);
        }
    }
}

static NOINLINE void micro_deep(micro_product *p) {
    if (p->rows > 2 * (int64_t)LANES)
        multiply_deep(p, 3);
    else if (p->rows > LANES)
        multiply_deep(p, 2);
    else
        multiply_deep(p, 1);
}

INLINE void multiply_strided_of(const micro_product *p, int cols, bool ragged) {
    if (p->rows > 2 * (int64_t)LANES)
        multiply_strided(p, (tile_shape){3, cols, ragged});
    else if (p->rows > LANES)
        multiply_strided(p, (tile_shape){2, cols, ragged});
    else
        multiply_strided(p, (tile_shape){1, cols, ragged});
}

static NOINLINE void micro_strided(const micro_product *p) {
    multiply_strided_of(p, TILE_COLS, false);
}

static NOINLINE void micro_edge(const micro_product *p) {
    if (p->cols > TILE_COLS / 2)
        multiply_strided_of(p, TILE_COLS, true);
    else if (p->rows % LANES != 0)
        multiply_strided_of(p, TILE_COLS / 2, true);
    else
        multiply_strided_of(p, TILE_COLS / 2, false);
}

void KERNEL(micro_multiply)(micro_product *p) {
    if (p->deep)
        micro_deep(p);
    else if (p->cols > TILE_COLS / 2 && p->rows % LANES == 0)
        micro_strided(p);
    else
        micro_edge(p);
}
