// The blocked product, after Goto and van de Geijn: a block of A stays in cache while the panels
// of B pass by.
#include "kernels/simd/micro_multiply.h"

enum { FEW_COLS = 32 };

// Some rows of A.
typedef struct {
    panels data;
    range rows;
    bool packed;
    const char *next; // the packed block to come; may be NULL
} a_block;

// Spreads the prefetch of some panels over the products of that many register tiles.
static prefetch_stream spread(const char *from, int64_t scalars, int64_t tiles, int64_t depth) {
    int64_t prefetches = tiles * ceil_div(depth, PREFETCH_STEPS) * PREFETCH_LINES;
    return (prefetch_stream){
        from, min64(ceil_div(scalars * (int64_t)sizeof(scalar), prefetches), CACHE_LINE)};
}

static void plan_prefetch(micro_product *tile, const a_block *a, int64_t cols) {
    const int64_t tiles = ceil_div(a->rows.count, REGISTER_ROWS);
    const int64_t a_scalars = ceil_div(a->rows.count, LANES) * a->data.panel;
    tile->ahead_a = a->next
                        ? spread(a->next, a_scalars, tiles * ceil_div(cols, TILE_COLS), tile->depth)
                        : (prefetch_stream){(const char *)a->data.data, 0};
    tile->ahead_b = spread(NULL, tile->depth * LANES, tiles, tile->depth);
}

// How many register tiles of the rows that are left are whole and clear of the diagonal. The last
// few rows are left to next_rows.
static int64_t whole_tiles(int64_t left, matrix_part part) {
    return left % REGISTER_ROWS == 0 && part != PART_UPPER ? left / REGISTER_ROWS
                                                           : (left - LANES - 1) / REGISTER_ROWS;
}

// The next tiles of those rows, at column j.
INLINE void aim_at(micro_product *tile, const product *p, const a_block *a, range rows, int64_t j) {
    const int64_t i = rows.first;
    tile->rows = next_rows(i, end_of(rows)).count;
    tile->part = i <= j && j < i + tile->rows ? p->part : PART_ALL;
    const bool is_run = tile->part == PART_ALL && (tile->deep || tile->cols == TILE_COLS);
    tile->tiles = is_run ? max64(whole_tiles(rows.count, p->part), 1) : 1;
    tile->a = panels_from(a->data, i - a->rows.first, 0);
    tile->zeros_of_a = p->a.packed.is_upper ? i : INT64_MIN;
    tile->zeros_of_b = p->b.packed.is_upper ? j : 0;
    tile->c = (scalar *)p->c.data + i + j * tile->ldc;
}

// C(rows, :) = alpha A(rows, :) B^T + beta C(rows, :)
static void multiply_block(const product *p, const a_block *a) {
    const panels b = panels_of(&p->b);
    micro_product tile;
    tile.ldc = p->c.ld;
    tile.depth = p->a.view.cols;
    tile.alpha = (scalar)p->alpha;
    tile.beta = (scalar)p->beta;
    tile.form = imaginary_part(tile.alpha) != 0 ? SCALES
                : tile.beta == 1                ? ADDS
                : tile.beta == 0                ? OVERWRITES
                                                : SCALES;
    tile.deep =
        a->packed && p->b.packed.slab && tile.depth >= (int64_t)VECTOR_BYTES / 8 * PREFETCH_STEPS;
    if (tile.deep)
        plan_prefetch(&tile, a, p->c.cols);

    // A call for each column of tiles would cost a small block a tenth of its time.
    const bool is_small_block =
        !tile.deep && p->part == PART_ALL && a->rows.count <= 8 * (int64_t)REGISTER_ROWS;
    for (int64_t j = 0; j < p->c.cols; j += tile.across * TILE_COLS) {
        tile.across = is_small_block ? max64(min64(p->c.cols - j, FEW_COLS) / TILE_COLS, 1) : 1;
        tile.cols = min64(TILE_COLS, p->c.cols - j);
        tile.diagonal = lane_of_row(j);
        tile.b = panels_from(b, j, 0);
        const bool is_last = j - tile.diagonal + LANES >= p->c.cols && p->next_b;
        tile.ahead_b.next = is_last ? p->next_b : (const char *)(tile.b.data + b.panel);
        const range part = rows_in_part(p->part, p->c.rows, (range){j, tile.cols});
        const int64_t end = min64(a->rows.first + a->rows.count, part.first + part.count);
        for (int64_t i = max64(a->rows.first, part.first - lane_of_row(part.first)); i < end;
             i += tile.tiles * tile.rows) {
            aim_at(&tile, p, a, (range){i, end - i}, j);
            KERNEL(micro_multiply)(&tile);
        }
    }
}

static void multiply_packed(const product *p) {
    const panels a = panels_of(&p->a);
    const int64_t tallest = 2 * cached_rows(p->c.kernels, p->a.view.cols);
    const int64_t height =
        round_up(ceil_div(p->c.rows, ceil_div(p->c.rows, tallest)), REGISTER_ROWS);
    for (int64_t i = 0; i < p->c.rows; i += height) {
        const char *next =
            i + height < p->c.rows ? (const char *)panels_from(a, i + height, 0).data : p->next_a;
        multiply_block(
            p, &(a_block){panels_from(a, i, 0), {i, min64(height, p->c.rows - i)}, true, next});
    }
}

// A is read where it lies while it fits L1, or is hardly reused.
static bool reads_in_place(const product *p) {
    const matrix *a = &p->a.view;
    return !a->transposed &&
           (a->rows * a->cols <= L1_BYTES / (int64_t)sizeof(scalar) || p->c.cols <= FEW_COLS);
}

// An unpacked A is taken in blocks that the stack can hold.
static void multiply_unpacked(const product *p) {
    _Alignas(CACHE_LINE) scalar stack[STACK_SCALARS];
    _Static_assert(VECTORS * (DEPTH * LANES + LINE_SCALARS) <= STACK_SCALARS, "a tile must fit");
    const matrix *a = &p->a.view;
    const bool packs = !reads_in_place(p);
    const int64_t tile_scalars = VECTORS * panel_stride(a->cols);
    const bool fits = ceil_div(a->rows, REGISTER_ROWS) * tile_scalars <= STACK_SCALARS;
    const int64_t height = fits ? a->rows : STACK_SCALARS / tile_scalars * REGISTER_ROWS;
    for (int64_t i = 0; i < a->rows; i += height) {
        const range rows = {i, min64(height, a->rows - i)};
        const operand block = {submatrix(*a, rows, whole(a->cols)),
                               {packs ? (char *)stack : NULL, .depth = a->cols}};
        if (packs)
            KERNEL(pack)(&block);
        multiply_block(p, &(a_block){panels_of(&block), rows, packs, NULL});
    }
}

static void multiply_by_slices(const product *p) {
    for (int64_t l = 0; l < p->a.view.cols; l += DEPTH) {
        range cols = {l, min64(DEPTH, p->a.view.cols - l)};
        product slice = *p;
        slice.a.view = submatrix(p->a.view, whole(p->c.rows), cols);
        slice.b.view = submatrix(p->b.view, whole(p->c.cols), cols);
        slice.b.packed.first_col += l;
        slice.beta = l == 0 ? p->beta : 1;
        multiply_unpacked(&slice);
    }
}

void KERNEL(multiply)(const product *p) {
    product swapped;
    if (p->c.transposed) {
        swapped = transpose_product(p);
        p = &swapped;
    }
    if (p->a.packed.slab)
        multiply_packed(p);
    else if (p->a.view.cols <= DEPTH)
        multiply_unpacked(p);
    else
        multiply_by_slices(p);
}
