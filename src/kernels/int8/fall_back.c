// The blocks that could not be certified, by FMA. The depth is sliced alike in every tile, and the
// FMA kernel gives an entry the same bits in a block of any extent.
#include "kernels/int8/int8.h"

_Static_assert((DEPTH * LANES + LINE_SCALARS) * sizeof(scalar) * PANEL / LANES <= FMA_PANEL_BYTES,
               "a packed slice of a panel must fit");

// Some panels of a slice of a factor, packed one after another from `slabs`.
static operand slice_of(const matrix *x, range run, range depth, char *slabs) {
    return (operand){submatrix(*x, span_of(run, x->rows), depth), {slabs, .depth = DEPTH}};
}

static char *b_slab(const tile_work *t, int64_t c) {
    return t->b_chunk + t->p->c.kernels->slab_bytes((c + 1) * PANEL, DEPTH);
}

static bool column_needs_fma(const tile_work *t, int64_t c) {
    for (int64_t r = 0; r < t->row_panels; r++)
        if (*state_of(t, r, c) == BY_FMA)
            return true;
    return false;
}

// Neighbours in a row go together, up to the diagonal.
static void update_row(const tile_work *t, int64_t r, range depth) {
    const emulated_product *p = t->p;
    const int64_t diagonal = p->part == PART_LOWER ? r : -1;
    const operand a = slice_of(&p->a.view, (range){r, 1}, depth, t->b_chunk);
    bool is_packed = false;
    for (range run = {0, 1}; run.first < t->col_panels; run = (range){run.first + run.count, 1}) {
        if (*state_of(t, r, run.first) != BY_FMA)
            continue;
        for (int64_t c = run.first + 1;
             c < t->col_panels && c != diagonal && *state_of(t, r, c) == BY_FMA; c++)
            run.count++;
        if (!is_packed)
            p->c.kernels->pack(&a);
        is_packed = true;
        const product update = {
            .a = a,
            .b = slice_of(&p->b.view, run, depth, b_slab(t, run.first)),
            .c = submatrix(p->c, span_of((range){r, 1}, p->c.rows), span_of(run, p->c.cols)),
            .alpha = p->alpha,
            .beta = depth.first == 0 ? p->beta : 1,
            .part = run.first == diagonal ? PART_LOWER : PART_ALL};
        p->c.kernels->multiply(&update);
    }
}

void KERNEL(fall_back)(const tile_work *t) {
    const int64_t k = t->p->a.view.cols;
    if (!memchr(t->states, BY_FMA, (size_t)(t->row_panels * t->col_panels)))
        return;
    for (int64_t l = 0; l < k; l += DEPTH) {
        const range depth = {l, min64(DEPTH, k - l)};
        for (int64_t c = 0; c < t->col_panels; c++) {
            const operand b = slice_of(&t->p->b.view, (range){c, 1}, depth, b_slab(t, c));
            if (column_needs_fma(t, c))
                b.view.kernels->pack(&b);
        }
        for (int64_t r = 0; r < t->row_panels; r++)
            update_row(t, r, depth);
    }
}
