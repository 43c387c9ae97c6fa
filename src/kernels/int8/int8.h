// What the kernels of the emulated product share. They are compiled once for AMX with AVX-512, and
// once for plain C with AVX2; tiles.h and vector.h come from those folders. They work in
// double precision, whatever that of the entries is.
#ifndef KERNELS_INT8_INT8_H
#define KERNELS_INT8_INT8_H

#include "kernels/int8/entries.h"
#include "kernels/scratch.h"
#include "tiles.h"

demand KERNEL(sample)(const emulated_product *p);
void KERNEL(convert)(const converted_operand *x, const crt_tables *crt);
void KERNEL(update)(const emulated_product *tile, char *scratch, emulation_tally *tally);

// Magnitudes are stored times this, so that sums of their products fit a float.
#define MAGNITUDE_SCALE 0x1p-40

// Between these sums of squares, neither a row's norm nor a product with it comes near overflow.
INLINE bool is_usable_row(double squares, double sizes) {
    return sizes == 0 || (squares >= 0x1p-1016 && squares <= 0x1p1016);
}

// The error allowed in an entry is  of_size (|A||B|)_ij + of_c |c_ij|,  before alpha.
typedef struct {
    double of_size, of_c;
} allowance;

// A slice gets its share of the term in C. That C holds the slices before it, which the 1 pays for.
INLINE allowance allowance_of(const emulated_product *p) {
    const double u = ldexp(1, -digits_of(p->c.kernels));
    const double share = (double)p->a.view.cols / (double)p->whole_depth;
    const double of_c = u * share * __builtin_cabs(p->beta) / __builtin_cabs(p->alpha);
    return (allowance){u * (sqrt((double)p->whole_depth) - 1),
                       of_c > 0x1p-700 ? fmin(of_c, 0x1p100) : 0};
}

// The arithmetic here is exact only when it rounds to nearest and keeps subnormals, and it makes
// NaN from unusable rows. So it runs in the default mode, whatever the thread's own is.
INLINE unsigned enter_default_mode(void) {
    const unsigned saved = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
    return saved;
}

// A tile of C while it is updated. The state of a block is the number of moduli that it takes.
enum { OUTSIDE = 0, BY_FMA = 0x40, UNPROVEN = 0x80 };

typedef struct {
    const emulated_product *p;
    int64_t row_panels, col_panels;
    char *b_chunk, *blocks;
    uint8_t *states;
    size_t block_bytes;
} tile_work;

// Block (r, c), with the blocks of a row panel adjacent.
INLINE uint8_t *state_of(const tile_work *t, int64_t r, int64_t c) {
    return t->states + r * t->col_panels + c;
}

INLINE char *block_of(const tile_work *t, int64_t r, int64_t c) {
    return t->blocks + (size_t)(r * t->col_panels + c) * t->block_bytes;
}

INLINE const panel_summary *summary_of(const converted_operand *x, int64_t panel) {
    return &x->store->summaries[x->first_row / PANEL + panel];
}

// The indices that a run of panels covers.
INLINE range span_of(range run, int64_t extent) {
    return (range){run.first * PANEL, min64(run.count * PANEL, extent - run.first * PANEL)};
}

// The LANES x LANES square of C at (i, j). It is empty if none of it takes part.
INLINE entry_square square_of_c(const emulated_product *p, int64_t i, int64_t j) {
    if (i >= p->c.rows || j >= p->c.cols || (p->part == PART_LOWER && i < j))
        return (entry_square){0};
    return square_at(&p->c, (range){i, min64(LANES, p->c.rows - i)},
                     (range){j, min64(LANES, p->c.cols - j)}, i == j ? p->part : PART_ALL);
}

INLINE void load_entries_or_zeros(vec re[LANES], vec im[LANES], entry_square s, bool wanted) {
    s.place.cols = wanted ? s.place.cols : 0;
    load_entries(re, im, s);
}

// The residues of a block for one modulus and pass.
INLINE uint8_t *residues_of_block(const tile_work *t, int64_t r, int64_t c, int modulus, int pass) {
    return (uint8_t *)block_of(t, r, c) +
           (int64_t)(modulus * t->p->a.store->parts + pass) * BLOCK_ENTRIES;
}

INLINE bool takes_modulus(const tile_work *t, int64_t r, int64_t c, int modulus) {
    return *state_of(t, r, c) != BY_FMA && *state_of(t, r, c) > modulus;
}

// One pass of the matrix unit: the chunk at `depth` of one plane, over the blocks that need it.
// Magnitudes are added to the floats of the unproven blocks, residues to the bytes of a modulus.
// Complex residues take three passes over all the chunks, and then combine_residues.
void KERNEL(add_magnitudes)(const tile_work *t, int plane, int64_t depth, bool first);
void KERNEL(add_residues)(const tile_work *t, int modulus, int pass, int64_t depth);
void KERNEL(combine_residues)(const tile_work *t, int modulus);

// Sets the state of each block.
void KERNEL(certify)(const tile_work *t);

// C = alpha x + beta C for block (r, c), where x is rebuilt from its residues.
void KERNEL(rebuild)(const tile_work *t, int64_t r, int64_t c);

// Updates the blocks that are left to FMA. It overwrites the scratch, up to the states.
void KERNEL(fall_back)(const tile_work *t);

#endif
