// From residues back to floating point.
#include "kernels/int8/int8.h"

// x[q] = the integer of column q, over the grid. With weights split as high + low, the high sum is
// exact, and its fraction is what the multiples of P leave.
INLINE void rebuild_square(vec x[LANES], const uint8_t *residues, const crt_basis *basis,
                           int moduli) {
    vec high[LANES];
    vec low[LANES];
    UNROLL
    for (int q = 0; q < LANES; q++)
        high[q] = low[q] = vec_splat(0);
    for (int t = 0; t < moduli; t++, residues += BLOCK_ENTRIES) {
        UNROLL
        for (int64_t q = 0; q < LANES; q++) {
            const vec residue = load_bytes_as_vec(residues + q * PANEL);
            high[q] = vec_fmadd(residue, vec_splat(basis->high[t]), high[q]);
            low[q] = vec_fmadd(residue, vec_splat(basis->low[t]), low[q]);
        }
    }
    const vec modulus = vec_splat(basis->product_high);
    UNROLL
    for (int q = 0; q < LANES; q++) {
        const vec fraction = high[q] - vec_round(high[q]);
        const vec rest = vec_fmadd(low[q], modulus, fraction * basis->product_low);
        // The grid is coarser than the error so far, so a result that lies on it comes out exact.
        x[q] = vec_round(vec_fmadd(fraction, modulus, rest));
    }
}

// For the next block.
INLINE void prefetch_square(square s) {
    for (int j = 0; j < s.cols; j++)
        __builtin_prefetch(s.data + j * s.ld, 0, 2);
}

void KERNEL(rebuild)(const tile_work *t, int64_t r, int64_t c) {
    const emulated_product *p = t->p;
    const int moduli = *state_of(t, r, c);
    const crt_basis *basis = &p->crt->with[moduli];
    const uint8_t *residues = (const uint8_t *)block_of(t, r, c);
    const char *next = block_of(t, r, c + 1);
    for (int64_t j = 0; j < PANEL; j += LANES)
        for (int64_t i = 0; i < PANEL; i += LANES) {
            const square s = square_of_c(p, r * PANEL + i, c * PANEL + j);
            if (!s.data)
                continue;
            prefetch_square(square_of_c(p, r * PANEL + i, (c + 1) * PANEL + j));
            for (int line = 0; line < moduli * LANES * LANES / LINE_BYTES;
                 line++, next += LINE_BYTES)
                __builtin_prefetch(next, 0, 2);

            vec x[LANES];
            vec old[LANES];
            rebuild_square(x, residues + j * PANEL + i, basis, moduli);
            load_square_or_zeros(old, s, p->beta != 0);
            const vec row_unit = vec_load(summary_of(&p->a, r)->unit + i) * basis->grid;
            UNROLL
            for (int q = 0; q < LANES; q++)
                x[q] = vec_fmadd(vec_splat(p->alpha),
                                 x[q] * row_unit * summary_of(&p->b, c)->unit[j + q],
                                 p->beta * old[q]);
            store_square(x, s);
        }
}
