// The passes of the matrix unit over a tile of C. One chunk of a plane of B is copied into L2, in
// the order that the unit wants of its first factor. Each panel of A then stays in L1 while all of
// that goes by.
#include "kernels/int8/int8.h"

INLINE const char *panel_of(const converted_operand *x, int plane, int64_t panel, int64_t depth) {
    const residue_store *s = x->store;
    return s->planes + (size_t)plane * s->plane_bytes +
           panel_offset(s, x->first_row + panel * PANEL, depth);
}

// Returns the steps in the chunk.
static int64_t load_b_chunk(const tile_work *t, int plane, int64_t depth) {
    const converted_operand *b = &t->p->b;
    const int64_t steps = ceil_div(min64(b->store->chunk, b->view.cols - depth), STEP);
    char *to = t->b_chunk;
    for (int64_t c = 0; c < t->col_panels; c++) {
        const char *from = panel_of(b, plane, c, depth);
        for (int64_t tile = 0; tile < 2 * steps; tile++, from += TILE_BYTES, to += TILE_BYTES) {
            for (int64_t line = 0; line < HALF; line++)
                __builtin_prefetch(from + 2 * (int64_t)STEP_BYTES + line * LINE_BYTES, 0, 2);
            transpose_tile(to, from);
        }
    }
    return steps;
}

// Over the blocks of a row, two lines a step bring in the next panel of A.
INLINE const char *prefetch_ahead(const char *next) {
    __builtin_prefetch(next, 0, 2);
    __builtin_prefetch(next + LINE_BYTES, 0, 2);
    return next + 2 * (int64_t)LINE_BYTES;
}

void KERNEL(add_magnitudes)(const tile_work *t, int plane, int64_t depth, bool first) {
    const int64_t steps = load_b_chunk(t, plane, depth);
    for (int64_t r = 0; r < t->row_panels; r++) {
        const char *a = panel_of(&t->p->a, plane, r, depth);
        const char *next = panel_of(&t->p->a, plane, min64(r + 1, t->row_panels - 1), depth);
        for (int64_t c = 0; c < t->col_panels; c++) {
            if (!(*state_of(t, r, c) & UNPROVEN))
                continue;
            const char *b = t->b_chunk + c * steps * STEP_BYTES;
            tile_sums sums;
            if (first)
                tiles_clear(&sums);
            else
                tiles_load(&sums, block_of(t, r, c));
            for (int64_t step = 0; step < steps; step++) {
                tiles_add_magnitudes(&sums, a + step * STEP_BYTES, b + step * STEP_BYTES);
                next = prefetch_ahead(next);
            }
            tiles_store(&sums, block_of(t, r, c));
        }
    }
}

// A block's int32 sums, on their way into its residues.
typedef struct {
    const wide_words *sums;
    uint8_t *residues;
    int64_t done; // entries; BLOCK_ENTRIES if there is no block
    uint16_t modulus;
    float reciprocal;
    bool adds; // there are residues from earlier chunks
} reduction;

// Reduces LINE_BYTES entries to 0, ..., modulus - 1. The sums are below 2^24, so a float holds
// them, and the quotient is off by at most 0.51. The remainder is small, so it is right even when
// worked out in the low 16 bits, where the rounded float has those of the quotient.
INLINE void reduce_line(reduction *r) {
    UNROLL
    for (int v = 0; v < LINE_BYTES / WIDE_LANES; v++, r->done += WIDE_LANES) {
        wide_words x = r->sums[(uint64_t)r->done / WIDE_LANES];
        if (r->adds)
            x += load_bytes(r->residues + r->done);
        const wide_floats quotient =
            wide_fmadd(__builtin_convertvector(x, wide_floats), r->reciprocal, 0x1.8p23F);
        const wide_halves remainder = (wide_halves)x - (wide_halves)quotient * r->modulus;
        store_bytes(r->residues + r->done,
                    (wide_words)smaller_halves(remainder, remainder + r->modulus));
    }
}

INLINE void finish_reduction(reduction *r) {
    while (r->done < BLOCK_ENTRIES)
        reduce_line(r);
}

// The vector units reduce each block while the matrix unit works on the next.
void KERNEL(add_residues)(const tile_work *t, int modulus, int64_t depth) {
    const int plane = MAGNITUDE_PLANES + modulus;
    const int64_t steps = load_b_chunk(t, plane, depth);
    const uint16_t p = (uint16_t)t->p->crt->modulus[modulus];
    _Alignas(LINE_BYTES) wide_words block[BLOCK_ENTRIES / WIDE_LANES];
    reduction last = {block, NULL, BLOCK_ENTRIES, p, 1 / (float)p, depth > 0};

    for (int64_t r = 0; r < t->row_panels; r++) {
        const char *a = panel_of(&t->p->a, plane, r, depth);
        const char *next = panel_of(&t->p->a, plane, min64(r + 1, t->row_panels - 1), depth);
        for (int64_t c = 0; c < t->col_panels; c++) {
            const int state = *state_of(t, r, c);
            if (state == BY_FMA || state <= modulus)
                continue;
            const char *b = t->b_chunk + c * steps * STEP_BYTES;
            uint8_t *residues = (uint8_t *)block_of(t, r, c) + (int64_t)modulus * BLOCK_ENTRIES;
            tile_sums sums;
            tiles_clear(&sums);
            for (int64_t step = 0; step < steps; step++) {
                tiles_add_residues(&sums, a + step * STEP_BYTES, b + step * STEP_BYTES);
                next = prefetch_ahead(next);
                __builtin_prefetch(residues + step * LINE_BYTES, 0, 2);
                if (last.done < BLOCK_ENTRIES)
                    reduce_line(&last);
            }
            finish_reduction(&last);
            tiles_store(&sums, (char *)block);
            last.residues = residues;
            last.done = 0;
        }
    }
    finish_reduction(&last);
}
