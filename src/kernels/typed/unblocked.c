#include "kernels/typed/unblocked.h"

void TYPED(divide_by_pivot)(const matrix *a, int64_t j) {
    const scalar pivot = *entry_at(a, j, j);
    if (IS_COMPLEX && has_safe_reciprocal(pivot)) {
        const scalar reciprocal = reciprocal_of(pivot);
        for (int64_t i = j + 1; i < a->rows; i++)
            *entry_at(a, i, j) = times(*entry_at(a, i, j), reciprocal);
        return;
    }
    for (int64_t i = j + 1; i < a->rows && pivot != 0; i++)
        *entry_at(a, i, j) = quotient_of(*entry_at(a, i, j), pivot);
}

// A(j+1:,l) -= weight A(j+1:,j)
static void subtract_column(const matrix *a, int64_t j, int64_t l, scalar weight) {
    const scalar *restrict from = entry_at(a, 0, j);
    scalar *restrict to = entry_at(a, 0, l);
    const int64_t down = row_stride(a);
    for (int64_t i = j + 1; i < a->rows; i++)
        to[i * down] -= times(weight, from[i * down]);
}

// The row of the largest entry of column j, from row `first` on.
static int64_t largest_from(const matrix *a, int64_t first, int64_t j) {
    int64_t row = first;
    real largest = -1;
    for (int64_t i = first; i < a->rows; i++)
        if (pivot_size(*entry_at(a, i, j)) > largest) {
            largest = pivot_size(*entry_at(a, i, j));
            row = i;
        }
    return row;
}

void TYPED(unblocked_eliminate)(const matrix *a, pivot_list pivots) {
    for (int64_t j = 0; j < a->cols; j++) {
        const matrix rest = rows_of_view(*a, between(j, a->rows));
        pivots.rows[j] = pivots.base + largest_from(a, j, j);
        a->kernels->swap_rows(&rest, pivots_of(pivots, (range){j, 1}), false);
        TYPED(divide_by_pivot)(a, j);
        for (int64_t l = j + 1; l < a->cols; l++)
            subtract_column(a, j, l, *entry_at(a, j, l));
    }
}

static real squares_below(const matrix *a, int64_t j, real scale) {
    real squares = 0;
    for (int64_t i = j + 1; i < a->rows; i++)
        squares += squared_modulus(*entry_at(a, i, j) * scale);
    return squares;
}

// Scaled by a power of two near the largest entry, the squares neither overflow nor all vanish.
scalar TYPED(make_reflector)(const matrix *a, int64_t j) {
    scalar *alpha = entry_at(a, j, j);
    real scale = 1;
    real squares = squares_below(a, j, scale);
    if (!(squares > 1 / SAFE_SQUARES && squares + squared_modulus(*alpha) < SAFE_SQUARES)) {
        const real largest =
            j + 1 < a->rows ? pivot_size(*entry_at(a, largest_from(a, j + 1, j), j)) : 0;
        if (largest == 0 && imaginary_part(*alpha) == 0)
            return 0;
        const int64_t exponent = ilogb(fmax((double)largest, (double)pivot_size(*alpha)));
        scale =
            (real)ldexp(1, -(int)min64(max64(exponent, REAL_LIMIT(MIN_EXP)), -REAL_LIMIT(MIN_EXP)));
        squares = squares_below(a, j, scale);
    }
    const householder h = householder_for(*alpha * scale, squares);
    const scalar reciprocal = reciprocal_of(h.divisor);
    for (int64_t i = j + 1; i < a->rows; i++)
        *entry_at(a, i, j) = times(*entry_at(a, i, j) * scale, reciprocal);
    *alpha = h.beta / scale;
    return h.tau;
}

void TYPED(unblocked_reflect)(const matrix *a, const matrix *t) {
    for (int64_t j = 0; j < a->cols; j++) {
        const scalar tau = TYPED(make_reflector)(a, j);
        scalar sums[NARROW] = {0};
        for (int64_t l = 0; l < a->cols; l++)
            for (int64_t i = j + 1; i < a->rows; i++)
                sums[l] += times(conjugate_of(*entry_at(a, i, j)), *entry_at(a, i, l));
        take_sums(a, t, j, tau, sums);
        for (int64_t l = j + 1; l < a->cols; l++)
            subtract_column(a, j, l, sums[l]);
    }
}

static scalar value_at(const matrix *a, int64_t i, int64_t j) {
    return conjugate_if(*entry_at(a, i, j), a->conjugated);
}

// Each column is overwritten once no other needs it.
void TYPED(unblocked_multiply_triangle)(const triangular_system *s) {
    const matrix *x = &s->x.view;
    const bool lower = s->part == PART_LOWER;
    for (int64_t i = 0; i < x->rows; i++)
        for (int64_t step = 0; step < x->cols; step++) {
            const int64_t j = lower ? x->cols - 1 - step : step;
            const range others = lower ? whole(j) : between(j + 1, x->cols);
            scalar sum =
                times(*entry_at(x, i, j), s->unit_diagonal ? 1 : value_at(&s->t.view, j, j));
            for (int64_t l = others.first; l < end_of(others); l++)
                sum += times(*entry_at(x, i, l), value_at(&s->t.view, j, l));
            *entry_at(x, i, j) = scaled_by((scalar)s->alpha, sum);
        }
}
