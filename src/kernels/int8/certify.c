// Proves, for each block of C, that emulation keeps the error bound in every entry. All is in the
// scaled units of the two rows. A lower bound on |A||B| comes from the product of the magnitudes,
// a piece of the depth at a time: most blocks are proven long before the end.
#include "kernels/int8/int8.h"

static uint8_t first_state(const tile_work *t, int64_t r, int64_t c) {
    const emulated_product *p = t->p;
    const panel_summary *a = summary_of(&p->a, r);
    const panel_summary *b = summary_of(&p->b, c);
    if (p->part == PART_LOWER && r < c)
        return OUTSIDE;
    const int moduli = moduli_for(p->crt, a->bits + b->bits);
    const bool could_underflow = a->largest_scale * b->largest_scale > 0x1p1022;
    if (could_underflow || moduli > min64(p->a.store->moduli, p->b.store->moduli))
        return BY_FMA;
    return (uint8_t)(UNPROVEN | moduli);
}

typedef struct {
    const panel_summary *a, *b;
    const float *magnitudes; // NULL for the normwise bound
    allowance allow;
    double both_slips; // the error that is not in proportion to either row, over slip_i slip_j
} block_test;

// The lanes of column j, from row i of the block on, that fail. NaN fails.
INLINE vec_bits failures(const block_test *test, int64_t i, int64_t j, vec size_of_c) {
    const panel_summary *a = test->a;
    const panel_summary *b = test->b;
    const vec error = vec_load(a->slip + i) * (b->norm1[j] + b->slip[j] * test->both_slips) +
                      b->slip[j] * vec_load(a->norm1 + i);
    vec size = vec_load(a->norm2 + i) * b->norm2[j];
    if (test->magnitudes) {
        floats sum;
        memcpy(&sum, test->magnitudes + j * PANEL + i, sizeof sum);
        size = __builtin_convertvector(sum, vec) * (1 / (MAGNITUDE_SCALE * MAGNITUDE_SCALE));
    }
    const vec scaled_c = size_of_c * (vec_load(a->scale + i) * b->scale[j]);
    return ~(vec_bits)(error <= size * test->allow.of_size + scaled_c * test->allow.of_c);
}

// C is only read for a square that does not pass without it.
static bool square_passes(const block_test *test, entry_square s, int64_t i, int64_t j) {
    vec re[LANES];
    vec im[LANES];
    for (int attempt = 0; attempt < (test->allow.of_c > 0 ? 2 : 1); attempt++) {
        vec_bits failed = {0};
        load_entries_or_zeros(re, im, s, attempt > 0);
        UNROLL
        for (int q = 0; q < LANES; q++) {
            // Above the diagonal is not C; past the edges, the rows are zero and pass.
            const lane_mask wanted = lanes_between(s.place.part == PART_ALL ? 0 : q, LANES);
            failed |= (vec_bits)vec_select(
                wanted, (vec)failures(test, i, j + q, modulus_from_below(re[q], im[q])),
                vec_splat(0));
        }
        if (vec_sum((vec)(failed & (vec_bits)vec_splat(1))) == 0)
            return true;
    }
    return false;
}

static bool block_passes(const tile_work *t, int64_t r, int64_t c) {
    const emulated_product *p = t->p;
    const double depth = (double)p->a.view.cols;
    const crt_basis *basis = &p->crt->with[*state_of(t, r, c) & ~UNPROVEN];
    block_test test = {summary_of(&p->a, r), summary_of(&p->b, c),
                       p->normwise ? NULL : (const float *)block_of(t, r, c), allowance_of(p),
                       depth + 4 * basis->grid};
    // What rounding may have added to a float sum of that many terms, and to this test.
    test.allow.of_size *= 1 - (depth + 16) * 0x1p-22;
    test.allow.of_c *= 1 - 0x1p-20;
    for (int64_t j = 0; j < PANEL; j += LANES)
        for (int64_t i = 0; i < PANEL; i += LANES) {
            const entry_square s = square_of_c(p, r * PANEL + i, c * PANEL + j);
            if (s.place.data && !square_passes(&test, s, i, j))
                return false;
        }
    return true;
}

// Returns whether any block is still unproven. On the last try, those go to the FMA kernel.
static bool test_blocks(const tile_work *t, bool last_try) {
    bool any_left = false;
    for (int64_t r = 0; r < t->row_panels; r++)
        for (int64_t c = 0; c < t->col_panels; c++) {
            uint8_t *state = state_of(t, r, c);
            if (!(*state & UNPROVEN))
                continue;
            if (block_passes(t, r, c))
                *state &= (uint8_t)~UNPROVEN;
            else if (last_try)
                *state = BY_FMA;
            else
                any_left = true;
        }
    return any_left;
}

void KERNEL(certify)(const tile_work *t) {
    const emulated_product *p = t->p;
    for (int64_t r = 0; r < t->row_panels; r++)
        for (int64_t c = 0; c < t->col_panels; c++)
            *state_of(t, r, c) = first_state(t, r, c);

    const int64_t chunk = p->a.store->chunk;
    const int64_t passes = p->normwise ? 0 : MAGNITUDE_PLANES * ceil_div(p->a.view.cols, chunk);
    int64_t done = 0;
    do { // a test costs about a pass, so the passes between tests double
        for (const int64_t end = min64(max64(2 * done, 1), passes); done < end; done++) {
            const int plane = (int)(done % MAGNITUDE_PLANES);
            KERNEL(add_magnitudes)(t, plane, done / MAGNITUDE_PLANES * chunk, done == 0);
        }
    } while (test_blocks(t, done == passes));
}
