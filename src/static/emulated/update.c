// One emulated update. The rows of each factor are converted once, a strip a step. C is cut into
// block columns, and those into tall tiles: a chunk of B then stays in cache for many rows of A.
#include "kernels/scratch.h"
#include "static/emulated/emulator.h"
#include "tilelib.h"

typedef struct {
    pipeline base;
    const emulated_product *whole;
    axis a_strips, b_strips, cols;
    int64_t width, tallest; // of a tile
    char *scratch;
    size_t scratch_bytes;
    emulation_tally *tallies; // one a worker
} update_pipeline;

static int64_t gcd(int64_t a, int64_t b) {
    return b == 0 ? a : gcd(b, a % b);
}

static bool b_is_in_a(const update_pipeline *p) {
    return p->whole->a.store == p->whole->b.store;
}

// Flag `first` + s is posted when strip s of the factor is converted.
static void convert_strips(const update_pipeline *p, worker *w, const converted_operand *x,
                           const axis *strips, int64_t first) {
    for (int64_t s = 0; s < strips->tiles; s++) {
        if (!owns(w, first + s))
            continue;
        const converted_operand strip = converted_rows(*x, indices_of(strips, single(s)));
        x->view.kernels->emulation->convert(&strip, p->whole->crt);
        post(w, first + s);
    }
}

static bool await_strips(worker *w, const axis *strips, int64_t first, range rows) {
    for (int64_t s = tile_holding(strips, rows.first);
         start_of(strips, s) < rows.first + rows.count; s++)
        if (!await(w, first + s, 1))
            return false;
    return true;
}

// C(rows, cols) += alpha A(rows, :) B(cols, :)^T
static bool update_tile(const update_pipeline *p, worker *w, range rows, range cols) {
    if (!await_strips(w, &p->a_strips, 0, rows) ||
        !await_strips(w, &p->b_strips, b_is_in_a(p) ? 0 : p->a_strips.tiles, cols))
        return false;
    emulated_product tile = *p->whole;
    tile.a = converted_rows(tile.a, rows);
    tile.b = converted_rows(tile.b, cols);
    tile.c = submatrix(tile.c, rows, cols);
    tile.part = rows.first == cols.first ? tile.part : PART_ALL;
    tile.c.kernels->emulation->update(&tile, p->scratch + (size_t)w->index * p->scratch_bytes,
                                      &p->tallies[w->index]);
    return true;
}

// The tiles of a block column. A triangle on the diagonal is half the work of its square, so the
// first tile takes `free_rows` more. It must also reach past the diagonal.
typedef struct {
    int64_t first_row, free_rows;
    axis tiles;
} column_cut;

static column_cut cut_column(const update_pipeline *p, range cols) {
    const bool lower = p->whole->part == PART_LOWER;
    const range rows = rows_in_part(p->whole->part, p->whole->c.rows, cols);
    const int64_t free_rows = lower ? cols.count / (2 * (int64_t)PANEL) * PANEL : 0;
    const int64_t height = rows.count - free_rows;
    // Enough tiles for the workers to get the same number, in each column or over all.
    const int64_t sharers = p->base.workers / (lower ? 1 : gcd(p->base.workers, p->cols.tiles));
    const int64_t most = height / max64(lower ? round_up(cols.count - free_rows, PANEL) : 0, PANEL);
    const int64_t least = ceil_div(height, p->tallest);
    return (column_cut){
        rows.first, free_rows,
        even_axis(height, max64(min64(round_up(least, sharers), most), least), PANEL)};
}

static range rows_of_tile(const column_cut *cut, int64_t i) {
    const int64_t first = i == 0 ? 0 : cut->free_rows + start_of(&cut->tiles, i);
    return (range){cut->first_row + first, cut->free_rows + start_of(&cut->tiles, i + 1) - first};
}

static int64_t run(const pipeline *base, worker *w) {
    const update_pipeline *p = (const update_pipeline *)base;
    const emulated_product *whole = p->whole;
    convert_strips(p, w, &whole->a, &p->a_strips, 0);
    if (!b_is_in_a(p))
        convert_strips(p, w, &whole->b, &p->b_strips, p->a_strips.tiles);

    int64_t step = 0;
    for (int64_t j = 0; j < p->cols.tiles; j++) {
        const range cols = indices_of(&p->cols, single(j));
        const column_cut cut = cut_column(p, cols);
        for (int64_t i = 0; i < cut.tiles.tiles; i++)
            if (owns(w, step++) && !update_tile(p, w, rows_of_tile(&cut, i), cols))
                return 0;
    }
    return 0;
}

static axis strips_of(int64_t rows, int64_t width, int workers) {
    return even_axis(rows, round_up(ceil_div(rows, width), workers), PANEL);
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    update_pipeline *p = (update_pipeline *)base;
    const emulated_product *whole = p->whole;
    const residue_store *store = whole->a.store;
    p->cols = even_axis(whole->c.cols, ceil_div(whole->c.cols, p->width), PANEL);
    const int64_t width = largest_tile(&p->cols);
    base->workers = (int)min64(request.threads, ceil_div(whole->c.rows, PANEL) * p->cols.tiles);
    p->a_strips = strips_of(whole->c.rows, p->width, base->workers);
    p->b_strips = b_is_in_a(p) ? p->a_strips : strips_of(whole->c.cols, p->width, base->workers);
    base->flags = p->a_strips.tiles + p->b_strips.tiles;

    // As tall as the workspace allows, up to four times the width.
    const size_t share = request.limit / (size_t)base->workers * 15 / 16;
    for (p->tallest = 4 * p->width;; p->tallest -= PANEL) {
        const int64_t rows = min64(
            max64(p->tallest + (whole->part == PART_ALL ? 0 : width / 2), width), whole->c.rows);
        p->scratch_bytes = layout_scratch(rows, width, store).bytes;
        if (p->scratch_bytes <= share || p->tallest <= p->width)
            break;
    }
    p->scratch = arena_take(memory, (size_t)base->workers * p->scratch_bytes);
}

double emulate_update(executor *inner, const emulated_product *whole) {
    emulation_tally tallies[LIB_MAX_THREADS] = {0};
    update_pipeline p = {{.plan = plan, .run = run},
                         .whole = whole,
                         .width = emulation_width(inner),
                         .tallies = tallies};
    inner->execute(inner, &p.base);
    double entries = 0;
    for (int w = 0; w < p.base.workers; w++) {
        entries += tallies[w].entries;
        inner->moduli = (int)max64(inner->moduli, tallies[w].moduli);
    }
    inner->emulated_flops += 2 * whole->c.kernels->parts * whole->c.kernels->parts * entries *
                             (double)whole->a.view.cols;
    const double cols = (double)whole->c.cols;
    return entries / cols / ((double)whole->c.rows - (whole->part == PART_LOWER ? cols / 2 : 0));
}
