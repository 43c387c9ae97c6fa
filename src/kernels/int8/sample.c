// Estimates the bits that a product needs from 32 x 32 of its entries. This only chooses the
// scales, or to give up early; certify.c proves the bound for every entry.
#include <stdlib.h>

#include "kernels/int8/int8.h"
#include "kernels/select.h"

enum { RUN = 8, SLICE = 64 };

typedef struct {
    int64_t row[PANEL];
    double squares[PANEL], sizes[PANEL];
    scalar slice[SLICE][PANEL];
} sampled_rows;

// Four runs of neighbours, from the first row to the last.
static void choose_rows(sampled_rows *s, int64_t rows) {
    for (int64_t r = 0; r < PANEL; r++) {
        s->row[r] = min64(r / RUN * max64(rows - RUN, 0) / (PANEL / RUN - 1) + r % RUN, rows - 1);
        s->squares[r] = s->sizes[r] = 0;
    }
}

// Part 1 of a real entry is 0.
INLINE double part_of_entry(const matrix *x, int64_t i, int64_t j, int part) {
    const int parts = x->kernels->parts;
    const int64_t entry = i * row_stride(x) + j * col_stride(x);
    return part < parts ? real_at(x->data, entry * parts + part, is_single(x->kernels)) : 0;
}

// `sizes` counts the rounding of both parts.
static operand gather_sizes(sampled_rows *s, const matrix *x, range cols) {
    const double slip = sqrt(x->kernels->parts);
    for (int64_t l = 0; l < cols.count; l++)
        for (int r = 0; r < PANEL; r += LANES) {
            vec re = {0};
            vec im = {0};
            for (int lane = 0; lane < LANES; lane++) {
                re[lane] = part_of_entry(x, s->row[r + lane], cols.first + l, 0);
                im[lane] = part_of_entry(x, s->row[r + lane], cols.first + l, 1);
            }
            vec_store(s->slice[l] + r, modulus_from_below(re, im));
            vec_store(s->squares + r, vec_load(s->squares + r) + re * re + im * im);
            vec_store(s->sizes + r, vec_load(s->sizes + r) + (vec_abs(re) + vec_abs(im)) * slip);
        }
    return in_place(dense_view((char *)s->slice, PANEL, cols.count, &KERNEL(kernels), false));
}

// With both rows scaled to 2^bits, the error is about (|a|_1 |b|_2 + |b|_1 |a|_2) / 2^(bits + 1).
static double bits_for_entry(const emulated_product *p, const sampled_rows *a, int i,
                             const sampled_rows *b, int j, double size) {
    const allowance allow = allowance_of(p);
    const double a_norm = sqrt(a->squares[i]);
    const double b_norm = sqrt(b->squares[j]);
    if (!is_usable_row(a->squares[i], a->sizes[i]) || !is_usable_row(b->squares[j], b->sizes[j]) ||
        a_norm * b_norm < 0x1p-860)
        return (double)INFINITY;
    const double c = allow.of_c > 0 ? hypot(part_of_entry(&p->c, a->row[i], b->row[j], 0),
                                            part_of_entry(&p->c, a->row[i], b->row[j], 1))
                                    : 0;
    const double allowed = allow.of_size * (p->normwise ? a_norm * b_norm : size) + allow.of_c * c;
    const double bits =
        log2((a->sizes[i] / a_norm + b->sizes[j] / b_norm) / 2 / (allowed / a_norm / b_norm));
    // However large C is, keep most of the digits: its other entries may be small.
    return isnan(bits) ? (double)INFINITY : fmax(bits, digits_of(p->c.kernels) - 5);
}

static void note_bits_held(demand *d, const converted_operand *x, const sampled_rows *s) {
    for (int r = 0; r < PANEL && x->converted > 0; r++) {
        const double scale = summary_of(x, s->row[r] / PANEL)->scale[s->row[r] % PANEL];
        if (scale > 0) {
            const double bits = log2(sqrt(s->squares[r]) * scale);
            d->least_held = fmin(d->least_held, bits);
            d->most_held = fmax(d->most_held, bits);
        }
    }
}

static int descending(const void *a, const void *b) {
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static NOINLINE demand sample(const emulated_product *p) {
    sampled_rows a;
    sampled_rows b;
    scalar sizes[PANEL][PANEL] = {{0}};
    choose_rows(&a, p->c.rows);
    choose_rows(&b, p->c.cols);
    for (int64_t l = 0; l < p->a.view.cols; l += SLICE) {
        const range cols = {l, min64(SLICE, p->a.view.cols - l)};
        KERNEL(multiply)
        (&(product){.a = gather_sizes(&a, &p->a.view, cols),
                    .b = gather_sizes(&b, &p->b.view, cols),
                    .c = dense_view((char *)sizes, PANEL, PANEL, &KERNEL(kernels), false),
                    .alpha = 1,
                    .beta = 1});
    }

    demand d = {.least_held = (double)INFINITY};
    double needs[BLOCK_ENTRIES];
    int count = 0;
    for (int j = 0; j < PANEL; j++)
        for (int i = 0; i < PANEL; i++) {
            if ((p->part == PART_LOWER && a.row[i] < b.row[j]) || a.sizes[i] == 0 ||
                b.sizes[j] == 0)
                continue;
            needs[count++] = bits_for_entry(p, &a, i, &b, j, sizes[j][i]);
        }
    qsort(needs, (size_t)count, sizeof *needs, descending);
    d.bits = count > 0 ? needs[0] : (double)INFINITY; // all zeros say nothing of the rest
    d.spread = isfinite(d.bits) ? d.bits - needs[count / 32] : 0;
    note_bits_held(&d, &p->a, &a);
    return d;
}

demand KERNEL(sample)(const emulated_product *p) {
    const unsigned mode = enter_default_mode();
    const demand d = sample(p);
    _mm_setcsr(mode);
    return d;
}
