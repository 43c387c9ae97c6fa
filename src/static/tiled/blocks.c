// Where the parts of a tile factorization lie.
#include "static/tiled/tiled.h"

enum { MOST_DOMAINS = 64, LEAST_DOMAIN = 8 }; // the second in tile rows

static matrix take_matrix(arena *memory, const kernel_table *kernels, int64_t rows, int64_t cols) {
    return dense_view(arena_take(memory, (size_t)(rows * cols * kernels->element_size)), rows, cols,
                      kernels, false);
}

// The first domain holds all the tiles of the diagonal.
static axis domains_for(const tile_factors *f) {
    const int64_t least = max64(LEAST_DOMAIN, 2 * f->panels);
    int64_t count = 1;
    while (!f->method->has_pivots && count < MOST_DOMAINS && f->rows.tiles / (2 * count) >= least)
        count *= 2;
    return even_axis(f->rows.tiles, count, 1);
}

// Two squares of the inner order fit a stack_room.
tile_factors lay_out_factors(const tile_method *method, const matrix *a, int64_t tile_size,
                             arena *memory) {
    const kernel_table *kernels = a->kernels;
    const int64_t widest = kernels->element_size > 8 ? 32 : 48;
    const int64_t blocks_in_tile = a->rows < 1200 ? 2 : a->rows < 1800 ? 4 : 6;
    const int64_t size = tile_size ? tile_size : blocks_in_tile * widest;
    tile_factors f = {method, *a, uniform_axis(a->rows, size), .cols = uniform_axis(a->cols, size)};
    f.inner = min64(min64(tile_size || size < 4 * widest ? ceil_div(size, 3) : widest, widest),
                    min64(a->rows, a->cols));
    f.panels = min64(f.rows.tiles, f.cols.tiles);
    f.domains = domains_for(&f);

    const int64_t width = min64(a->rows, a->cols);
    const int64_t joins = f.domains.tiles - 1;
    const int64_t stacks = f.rows.tiles > 1 ? f.panels * f.domains.tiles : 0;
    f.triangles = take_matrix(memory, kernels, f.inner, (f.rows.tiles + joins) * width);
    f.joined = take_matrix(memory, kernels, f.cols.unit, joins * width);
    f.staging = take_matrix(memory, kernels, f.inner + f.rows.unit, stacks * f.inner);
    if (method->has_pivots)
        f.pivots = (int64_t *)arena_take(memory, (size_t)(f.rows.tiles * width) * sizeof *f.pivots);
    return f;
}

// The columns of the panel that get a pivot.
static range pivot_columns(const tile_factors *f, elimination step) {
    return common(indices_of(&f->cols, single(step.k)), whole(f->a.rows));
}

int64_t inner_blocks(const tile_factors *f, elimination step) {
    return ceil_div(pivot_columns(f, step).count, f->inner);
}

// Each domain but the first is the victim of one join.
static int64_t number_of_join(const tile_factors *f, elimination step) {
    return tile_holding(&f->domains, step.victim) - 1;
}

// Some columns of the rows under the triangle.
static matrix bottom_of(const tile_factors *f, elimination step, range rows, range cols) {
    if (!step.joins)
        return submatrix(f->a, rows, cols);
    cols.first += number_of_join(f, step) * f->a.cols;
    return submatrix(f->joined, whole(rows.count), cols);
}

// The victim of a join is upper triangular, so the rows below the block take no part.
inner_block inner_block_at(const tile_factors *f, elimination step, int64_t number) {
    const range panel = pivot_columns(f, step);
    const range victim = indices_of(&f->rows, single(step.victim));
    const int64_t slot = step.joins ? f->rows.tiles + number_of_join(f, step) : step.victim;
    inner_block b = {.cols = common(panel, (range){panel.first + number * f->inner, f->inner})};
    b.top = (range){start_of(&f->rows, step.pivot) + number * f->inner, b.cols.count};
    b.bottom = step.pivot == step.victim ? between(end_of(b.top), end_of(victim))
               : step.joins              ? (range){victim.first, end_of(b.cols) - panel.first}
                                         : victim;
    b.below = bottom_of(f, step, b.bottom, b.cols);
    b.triangle =
        submatrix(f->triangles, whole(b.cols.count),
                  (range){slot * min64(f->a.rows, f->a.cols) + b.cols.first, b.cols.count});
    return b;
}

block_row right_of(const tile_factors *f, elimination step, const inner_block *b) {
    const range cols = between(end_of(b->cols), start_of(&f->cols, step.k + 1));
    return (block_row){submatrix(f->a, b->top, cols), bottom_of(f, step, b->bottom, cols)};
}

void write_out_victim(const tile_factors *f, elimination step) {
    const range cols = pivot_columns(f, step);
    const range rows = {start_of(&f->rows, step.victim), cols.count};
    const matrix source = submatrix(f->a, rows, cols);
    const matrix square = bottom_of(f, step, rows, cols);
    square.kernels->fill(&square, PART_LOWER, 0, 0);
    square.kernels->copy(&square, PART_UPPER, &source);
}

matrix stack_block(const tile_factors *f, elimination step, const inner_block *b) {
    const range cols = {(step.k * f->domains.tiles + step.domain) * f->inner, b->cols.count};
    const matrix stacked = submatrix(f->staging, whole(cols.count + b->below.rows), cols);
    const quadrants to = quadrants_of(stacked, cols.count);
    const matrix triangle = submatrix(f->a, b->top, b->cols);
    stacked.kernels->fill(&to.a11, PART_LOWER, 0, 0);
    stacked.kernels->copy(&to.a11, PART_UPPER, &triangle);
    stacked.kernels->copy(&to.a21, PART_ALL, &b->below);
    return stacked;
}

void unstack_block(const tile_factors *f, const inner_block *b, const matrix *stacked) {
    const quadrants from = quadrants_of(*stacked, b->cols.count);
    const matrix triangle = submatrix(f->a, b->top, b->cols);
    stacked->kernels->copy(&triangle, PART_UPPER, &from.a11);
    stacked->kernels->copy(&b->below, PART_ALL, &from.a21);
}
