// The passes of the matrix unit over a tile of C. One chunk of a plane of B is copied into L2, in
// the order that the unit wants of its first factor. Each panel of A then stays in L1 while all of
// that goes by.
//
// Arithmetic on residues is exact, so a complex product takes three passes at no cost in accuracy:
// Re A Re B, Im A Im B, and (Re A + Im A) (Re B + Im B). Those sums are formed on their way into
// the cache.
#include "kernels/int8/int8.h"

INLINE const char *panel_of(const converted_operand *x, int plane, int64_t panel, int64_t depth) {
    const residue_store *s = x->store;
    return s->planes + (size_t)plane * s->plane_bytes +
           panel_offset(s, x->first_row + panel * PANEL, depth);
}

enum { SUM_PASS = 2 };

// Re x + Im x, from -127 to 127, for some bytes of the plane of the real part.
static const char *add_parts(char *to, const char *from, int64_t bytes, const converted_operand *x,
                             uint8_t modulus) {
    const wide_signed_bytes *re = (const wide_signed_bytes *)from;
    const wide_signed_bytes *im = (const wide_signed_bytes *)(from + x->store->plane_bytes);
    for (size_t v = 0; v < (size_t)bytes / sizeof *re; v++) {
        const wide_signed_bytes y = x->view.conjugated ? -im[v] : im[v];
        const wide_bytes too_large = (wide_bytes)(re[v] > 127 - (y & (y > 0)));
        const wide_bytes too_small = (wide_bytes)(re[v] < -127 - (y & (y < 0)));
        ((wide_bytes *)to)[v] =
            (wide_bytes)re[v] + (wide_bytes)y - (too_large & modulus) + (too_small & modulus);
    }
    return to;
}

// With a modulus, the next plane is added. Returns the steps in the chunk.
static int64_t load_b_chunk(const tile_work *t, int plane, int64_t depth, uint8_t adds_modulo) {
    _Alignas(LINE_BYTES) char sum[TILE_BYTES];
    const converted_operand *b = &t->p->b;
    const int64_t steps = ceil_div(min64(b->store->chunk, b->view.cols - depth), STEP);
    char *to = t->b_chunk;
    for (int64_t c = 0; c < t->col_panels; c++) {
        const char *from = panel_of(b, plane, c, depth);
        for (int64_t tile = 0; tile < 2 * steps; tile++, from += TILE_BYTES, to += TILE_BYTES) {
            for (int64_t line = 0; line < HALF; line++)
                __builtin_prefetch(from + 2 * (int64_t)STEP_BYTES + line * LINE_BYTES, 0, 2);
            transpose_tile(to,
                           adds_modulo ? add_parts(sum, from, TILE_BYTES, b, adds_modulo) : from);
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
    const int64_t steps = load_b_chunk(t, plane, depth, 0);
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
void KERNEL(add_residues)(const tile_work *t, int modulus, int pass, int64_t depth) {
    const int plane = plane_of(t->p->a.store, modulus, pass % SUM_PASS);
    const uint8_t p = (uint8_t)t->p->crt->modulus[modulus];
    const int64_t steps = load_b_chunk(t, plane, depth, pass == SUM_PASS ? p : 0);
    _Alignas(LINE_BYTES) char sum_of_a[PANEL * LONGEST_CHUNK];
    _Alignas(LINE_BYTES) wide_words block[BLOCK_ENTRIES / WIDE_LANES];
    reduction last = {block, NULL, BLOCK_ENTRIES, p, 1 / (float)p, depth > 0};

    for (int64_t r = 0; r < t->row_panels; r++) {
        const char *a = panel_of(&t->p->a, plane, r, depth);
        const char *next = panel_of(&t->p->a, plane, min64(r + 1, t->row_panels - 1), depth);
        if (pass == SUM_PASS)
            a = add_parts(sum_of_a, a, steps * STEP_BYTES, &t->p->a, p);
        for (int64_t c = 0; c < t->col_panels; c++) {
            if (!takes_modulus(t, r, c, modulus))
                continue;
            const char *b = t->b_chunk + c * steps * STEP_BYTES;
            uint8_t *residues = residues_of_block(t, r, c, modulus, pass);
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

// For x from 0 to modulus - 1, and y from 0 to modulus.
INLINE wide_bytes difference(wide_bytes x, wide_bytes y, uint8_t modulus) {
    return x - y + ((wide_bytes)(x < y) & modulus);
}

// Re C = P1 - P2 and Im C = P3 - P1 - P2. If one factor is conjugated, P2 has the wrong sign.
void KERNEL(combine_residues)(const tile_work *t, int modulus) {
    const uint8_t p = (uint8_t)t->p->crt->modulus[modulus];
    const bool negates = t->p->a.view.conjugated != t->p->b.view.conjugated;
    const size_t vectors = BLOCK_ENTRIES / sizeof(wide_bytes);
    for (int64_t r = 0; r < t->row_panels; r++)
        for (int64_t c = 0; c < t->col_panels; c++) {
            wide_bytes *x = (wide_bytes *)residues_of_block(t, r, c, modulus, 0);
            for (size_t v = 0; v < vectors && takes_modulus(t, r, c, modulus); v++) {
                const wide_bytes second = negates ? p - x[vectors + v] : x[vectors + v];
                x[vectors + v] = difference(difference(x[2 * vectors + v], x[v], p), second, p);
                x[v] = difference(x[v], second, p);
            }
        }
}
