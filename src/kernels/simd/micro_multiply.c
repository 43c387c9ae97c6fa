// The micro-kernels of the product. Every entry is one chain of FMAs along the depth, so its bits
// do not depend on the register tile it falls in, nor on what was packed.
#include "kernels/simd/micro_multiply.h"

// One vector of each column of a tile, as far as it is in the patch.
BULKY void update_patch(const micro_product *p, patch s, const vec sums[TILE_COLS]) {
    const scalar alpha = p->alpha;
    const scalar beta = p->beta;
    UNROLL
    for (int j = 0; j < TILE_COLS; j++) {
        const range own = rows_in_column(s, j);
        scalar *rows = s.data + j * s.ld;
        if (j < s.cols && own.count == LANES)
            vec_store(rows, updated_vector(rows, sums[j], alpha, beta));
        else if (j < s.cols)
            vec_store_between(rows, own.first, end_of(own),
                              updated_lanes(rows, lanes_in_column(s, j), sums[j], alpha, beta));
    }
}

// A tile that the diagonal crosses, or a padded one that the last row does. `part` is a constant.
INLINE void update_cut_tile(const micro_product *p, scalar *c, const register_tile *sum,
                            tile_shape shape, matrix_part part) {
    const micro_product q = *p;
    const int last = shape.vectors - 1;
    UNROLL
    for (int v = 0; v <= last; v++, c += LANES)
        update_patch(&q,
                     (patch){c, v < last ? LANES : q.rows - (int64_t)last * LANES,
                             min64(q.cols, shape.cols), q.ldc, IS_SINGLE ? q.diagonal : 0,
                             v == (part == PART_LOWER ? 0 : last) ? part : PART_ALL, false},
                     sum->x[v]);
}

INLINE lane_mask last_lanes(const micro_product *p, tile_shape shape) {
    return lanes_between(0, shape.ragged ? p->rows % LANES : LANES);
}

// A partial store may be slow, and stalls a load of the next column that it reaches into.
// So a ragged vector is stored to end at the last row, before the vector that it then overlaps. One
// that is alone waits until all of C is loaded.
INLINE void update_columns(const micro_product *p, scalar *c, register_tile *sum, tile_shape shape,
                           scalar alpha, scalar beta) {
    const lane_mask lanes = last_lanes(p, shape);
    const int64_t rows = p->rows;
    const int64_t cols = p->cols;
    const int64_t ldc = p->ldc;
    const int64_t whole = shape.vectors - shape.ragged;
    scalar *column = c;
    UNROLL
    for (int j = 0; j < shape.cols; j++, column += ldc) {
        if (j >= cols)
            break;
        UNROLL
        for (int64_t v = 0; v < shape.vectors; v++)
            sum->x[v][j] =
                v < whole ? updated_vector(column + v * LANES, sum->x[v][j], alpha, beta)
                          : updated_lanes(column + v * LANES, lanes, sum->x[v][j], alpha, beta);
        if (shape.ragged && whole > 0)
            vec_store(column + rows - LANES, vec_to_end(sum->x[whole][j], rows - whole * LANES));
        UNROLL
        for (int64_t v = 0; v < whole; v++)
            vec_store(column + v * LANES, sum->x[v][j]);
    }
    UNROLL
    for (int j = 0; j < shape.cols; j++)
        if (whole == 0 && j < cols)
            vec_store_between(c + j * ldc, 0, rows, sum->x[0][j]);
}

// C = alpha sum + beta C. The usual forms let the compiler drop the work they do not need.
INLINE void update_tile(const micro_product *p, scalar *c, const running_sums *sums,
                        tile_shape shape, part_signs signs) {
    register_tile tile;
    finish_sums(&tile, sums, shape, signs);
    if (p->part == PART_LOWER)
        update_cut_tile(p, c, &tile, shape, PART_LOWER);
    else if (p->part == PART_UPPER)
        update_cut_tile(p, c, &tile, shape, PART_UPPER);
    else if (!shape.ragged && p->rows % LANES != 0)
        update_cut_tile(p, c, &tile, shape, PART_ALL);
    else if (p->form == ADDS)
        update_columns(p, c, &tile, shape, real_part(p->alpha), 1);
    else if (p->form == OVERWRITES)
        update_columns(p, c, &tile, shape, real_part(p->alpha), 0);
    else
        update_columns(p, c, &tile, shape, p->alpha, p->beta);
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
        for (int64_t l = max64(p->zeros_of_a + i, p->zeros_of_b), j = 0; l < p->depth;
             l += PREFETCH_STEPS, j++) {
            if (j < TILE_COLS)
                prefetch_column(p->c + i + j * p->ldc, vectors);
            prefetch_next(&ahead_a);
            prefetch_next(&ahead_b);
            add_product(&sum, shape, panels_from(a, 0, l), panels_from(known_packed(p->b), 0, l),
                        &b_rows, min64(PREFETCH_STEPS, p->depth - l), last_lanes(p, shape));
        }
        update_tile(p, p->c + i, &sum, shape, signs_for(p->a, p->b));
    }
    p->ahead_a = ahead_a;
    p->ahead_b = ahead_b;
}

// A has unit stride down its columns; B has any strides.
INLINE void multiply_strided(const micro_product *p, tile_shape shape) {
    const lane_offsets b_rows = offsets_for(p->cols, p->b.lane);
    const part_signs signs = signs_for(p->a, p->b);
    const lane_mask last = last_lanes(p, shape);
    for (int64_t j = 0; j < p->across * TILE_COLS; j += TILE_COLS) {
        running_sums sum;
        clear(&sum);
        add_product(&sum, shape, p->a, panels_from(p->b, j, 0), &b_rows, p->depth, last);
        update_tile(p, p->c + j * p->ldc, &sum, shape, signs);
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

// Whole tiles, which may be so shallow that C is most of the work: these loops decide nothing.
INLINE void multiply_whole(const micro_product *p, scalar alpha, scalar beta) {
    enum { AHEAD = 4 * REGISTER_ROWS };
    const tile_shape shape = {VECTORS, TILE_COLS, false};
    const micro_product q = *p;
    const lane_offsets b_rows = offsets_for(TILE_COLS, q.b.lane);
    const part_signs signs = signs_for(q.a, q.b);
    for (int64_t j = 0; j < q.across * TILE_COLS; j += TILE_COLS) {
        const panels b = panels_from(q.b, j, 0);
        panels a = q.a;
        scalar *c = q.c + j * q.ldc;
        for (int64_t left = q.tiles; left > 0; left--) {
            running_sums sum;
            register_tile tile;
            clear(&sum);
            add_product(&sum, shape, a, b, &b_rows, q.depth, lanes_between(0, LANES));
            finish_sums(&tile, &sum, shape, signs);
            UNROLL
            for (int col = 0; col < TILE_COLS; col++) {
                scalar *column = c + col * q.ldc;
                __builtin_prefetch(column + AHEAD);
                __builtin_prefetch(column + AHEAD + LINE_SCALARS);
                UNROLL
                for (int64_t v = 0; v < VECTORS; v++)
                    vec_store(column + v * LANES,
                              updated_vector(column + v * LANES, tile.x[v][col], alpha, beta));
            }
            a.data += VECTORS * a.panel;
            c += REGISTER_ROWS;
        }
    }
}

static NOINLINE void micro_whole(const micro_product *p) {
    if (p->form == ADDS)
        multiply_whole(p, real_part(p->alpha), 1);
    else if (p->form == OVERWRITES)
        multiply_whole(p, real_part(p->alpha), 0);
    else
        multiply_whole(p, p->alpha, p->beta);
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
    else if (p->rows == REGISTER_ROWS && p->cols == TILE_COLS && p->part == PART_ALL)
        micro_whole(p);
    else if (p->cols > TILE_COLS / 2 && p->rows % LANES == 0)
        micro_strided(p);
    else
        micro_edge(p);
}
