// From residues back to floating point.
#include "kernels/int8/int8.h"

// x[q] = the integer of column q, over the grid. With weights split as high + low, the high sum is
// exact, and its fraction is what the multiples of P leave.
INLINE void rebuild_square(vec x[LANES], const uint8_t *residues, int64_t stride,
                           const crt_basis *basis, int moduli) {
    vec high[LANES];
    vec low[LANES];
    UNROLL
    for (int q = 0; q < LANES; q++)
        high[q] = low[q] = vec_splat(0);
    for (int t = 0; t < moduli; t++, residues += stride) {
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
INLINE void prefetch_square(entry_square s) {
    for (int j = 0; j < s.place.cols; j++)
        __builtin_prefetch(stored_column(s, j), 0, 2);
}

// sum + alpha x, in one part. The other part of x comes in only with an alpha that is not real.
INLINE vec add_part(vec sum, double alpha, vec x, double other_alpha, vec other_x) {
    sum = vec_fmadd(vec_splat(alpha), x, sum);
    return other_alpha == 0 ? sum : vec_fmadd(vec_splat(other_alpha), other_x, sum);
}

// C = alpha x + beta C
INLINE void update_square(const emulated_product *p, entry_square s, vec x[2][LANES]) {
    const double alpha[2] = {__real__ p->alpha, __imag__ p->alpha};
    const double beta[2] = {__real__ p->beta, __imag__ p->beta};
    const vec zero = vec_splat(0);
    vec re[LANES];
    vec im[LANES];
    load_entries_or_zeros(re, im, s, p->beta != 0);
    UNROLL
    for (int q = 0; q < LANES; q++) {
        const vec scaled = add_part(zero, beta[0], re[q], -beta[1], im[q]);
        if (s.is_complex)
            im[q] = add_part(add_part(zero, beta[0], im[q], beta[1], re[q]), alpha[0], x[1][q],
                             alpha[1], x[0][q]);
        re[q] = add_part(scaled, alpha[0], x[0][q], -alpha[1], x[s.is_complex][q]);
    }
    store_entries(re, im, s);
}

void KERNEL(rebuild)(const tile_work *t, int64_t r, int64_t c) {
    const emulated_product *p = t->p;
    const int moduli = *state_of(t, r, c);
    const int parts = p->a.store->parts;
    const crt_basis *basis = &p->crt->with[moduli];
    const char *next = block_of(t, r, c + 1);
    for (int64_t j = 0; j < PANEL; j += LANES)
        for (int64_t i = 0; i < PANEL; i += LANES) {
            const entry_square s = square_of_c(p, r * PANEL + i, c * PANEL + j);
            if (!s.place.data)
                continue;
            prefetch_square(square_of_c(p, r * PANEL + i, (c + 1) * PANEL + j));
            for (int line = 0; line < parts * moduli * LANES * LANES / LINE_BYTES;
                 line++, next += LINE_BYTES)
                __builtin_prefetch(next, 0, 2);

            vec x[2][LANES];
            const vec row_unit = vec_load(summary_of(&p->a, r)->unit + i) * basis->grid;
            for (int part = 0; part <= s.is_complex; part++) {
                rebuild_square(x[part], residues_of_block(t, r, c, 0, part) + j * PANEL + i,
                               (int64_t)parts * BLOCK_ENTRIES, basis, moduli);
                UNROLL
                for (int q = 0; q < LANES; q++)
                    x[part][q] = x[part][q] * row_unit * summary_of(&p->b, c)->unit[j + q];
            }
            update_square(p, s, x);
        }
}
