// The emulated update of a tile of C: certify, multiply modulus by modulus, rebuild, and give the
// blocks that could not be certified to the FMA kernel.
#include "kernels/int8/int8.h"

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
    const int passes = 2 * p->a.store->parts - 1;
    for (int modulus = 0; modulus < moduli; modulus++) {
        for (int pass = 0; pass < passes; pass++)
            for (int64_t depth = 0; depth < p->a.view.cols; depth += p->a.store->chunk)
                KERNEL(add_residues)(t, modulus, pass, depth);
        if (passes > 1)
            KERNEL(combine_residues)(t, modulus);
    }
    tiles_end();

    tally->moduli = (int)max64(tally->moduli, moduli);
    for (int64_t r = 0; r < t->row_panels; r++)
        for (int64_t c = 0; c < t->col_panels; c++) {
            if (*state_of(t, r, c) == OUTSIDE || *state_of(t, r, c) == BY_FMA)
                continue;
            KERNEL(rebuild)(t, r, c);
            const int64_t entries =
                span_of((range){r, 1}, p->c.rows).count * span_of((range){c, 1}, p->c.cols).count;
            tally->entries += (double)entries / (p->part == PART_LOWER && r == c ? 2 : 1);
        }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through `t`
void KERNEL(update)(const emulated_product *tile, char *scratch, emulation_tally *tally) {
    const scratch_layout layout = layout_scratch(tile->c.rows, tile->c.cols, tile->a.store);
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
    KERNEL(fall_back)(&t);
}
