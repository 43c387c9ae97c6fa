// The emulated update of a tile of C: certify, multiply modulus by modulus, rebuild, and give the
// blocks that could not be certified to the FMA kernel.
#include "kernels/int8/int8.h"

static range panels_of_axis(range run, int64_t extent) {
    return (range){run.first * PANEL, min64(run.count * PANEL, extent - run.first * PANEL)};
}

static int most_moduli(const tile_work *t) {
    int most = 0;
    for (int64_t block = 0; block < t->row_panels * t->col_panels; block++)
        if (t->states[block] != BY_FMA && t->states[block] > most)
            most = t->states[block];
    return most;
}

static NOINLINE void emulate(const tile_work *t, emulation_tally *tally) {
    const emulated_product *p = t->p;
    tiles_begin();
    KERNEL(certify)(t);
    const int moduli = most_moduli(t);
    for (int modulus = 0; modulus < moduli; modulus++)
        for (int64_t depth = 0; depth < p->a.view.cols; depth += p->a.store->chunk)
            KERNEL(add_residues)(t, modulus, depth);
    tiles_end();

    tally->moduli = (int)max64(tally->moduli, moduli);
    for (int64_t r = 0; r < t->row_panels; r++)
        for (int64_t c = 0; c < t->col_panels; c++) {
            if (*state_of(t, r, c) == OUTSIDE || *state_of(t, r, c) == BY_FMA)
                continue;
            KERNEL(rebuild)(t, r, c);
            const int64_t entries = panels_of_axis((range){r, 1}, p->c.rows).count *
                                    panels_of_axis((range){c, 1}, p->c.cols).count;
            tally->entries += (double)entries / (p->part == PART_LOWER && r == c ? 2 : 1);
        }
}

static void multiply_by_fma(const emulated_product *p, range row_panels, range col_panels) {
    const range rows = panels_of_axis(row_panels, p->c.rows);
    const range cols = panels_of_axis(col_panels, p->c.cols);
    const range depth = whole(p->a.view.cols);
    KERNEL(multiply)
    (&(product){.a = in_place(submatrix(p->a.view, rows, depth)),
                .b = in_place(submatrix(p->b.view, cols, depth)),
                .c = submatrix(p->c, rows, cols),
                .alpha = p->alpha,
                .beta = p->beta,
                .part = rows.first == cols.first ? p->part : PART_ALL});
}

// Neighbours in a row go together, up to the diagonal. The FMA kernel gives an entry the same bits
// in a block of any extent.
static void fall_back(const tile_work *t) {
    for (int64_t r = 0; r < t->row_panels; r++) {
        const int64_t diagonal = t->p->part == PART_LOWER ? r : -1;
        for (range run = {0, 1}; run.first < t->col_panels;
             run = (range){run.first + run.count, 1}) {
            if (*state_of(t, r, run.first) != BY_FMA)
                continue;
            for (int64_t c = run.first + 1;
                 c < t->col_panels && c != diagonal && *state_of(t, r, c) == BY_FMA; c++)
                run.count++;
            multiply_by_fma(t->p, (range){r, 1}, run);
        }
    }
}

void KERNEL(update)(const emulated_product *tile, char *scratch, emulation_tally *tally) {
    const scratch_layout layout =
        layout_scratch(tile->c.rows, tile->c.cols, tile->a.store->chunk, tile->a.store->moduli);
    const tile_work t = {tile,
                         ceil_div(tile->c.rows, PANEL),
                         ceil_div(tile->c.cols, PANEL),
                         scratch,
                         scratch + layout.blocks_at,
                         (uint8_t *)scratch + layout.states_at,
                         layout.block_bytes};
    const unsigned mode = enter_default_mode();
    emulate(&t, tally);
    _mm_setcsr(mode);
    fall_back(&t);
}
