// Both substitutions and the row swaps of a tiny system, in one pass over each column of B. At this
// size the set-up of the blocked solves would take longer than their arithmetic.
#include "kernels/simd/simd.h"

enum { MOST_ORDER = IS_COMPLEX ? 16 : 20, MOST_ENTRIES = 28 }; // of A, and of B

// x = T^-1 x. Each sum ends with the unknown that was found last, so that the sums overlap.
INLINE void substitute(const matrix *triangle, bool forward, bool unit, scalar *x) {
    const panels t = panels_of(&(operand){.view = *triangle});
    const int64_t n = triangle->rows;
    const int64_t first = forward ? 0 : n - 1;
    const int64_t step = forward ? 1 : -1;
    for (int64_t i = first; i != first + step * n; i += step) {
        scalar rest = x[i];
        for (int64_t l = first; l != i; l += step)
            rest = multiply_add(-entry_of(t, i, l), x[l], rest);
        x[i] = unit ? rest : divided(rest, entry_of(t, i, i));
    }
}

bool KERNEL(solve_small)(const triangular_factors *f, const matrix *b) {
    if (b->rows > MOST_ORDER || b->rows * b->cols > MOST_ENTRIES || b->transposed)
        return false;
    const pivot_list pivots = f->pivots;
    for (int64_t j = 0; j < b->cols; j++) {
        scalar *x = (scalar *)b->data + j * b->ld;
        for (int64_t i = 0; i < pivots.count && !f->mirrored; i++)
            swap_entries(x + i, x + pivots.rows[i] - pivots.base);
        substitute(&f->lower, true, f->has_ones && !f->mirrored, x);
        substitute(&f->upper, false, f->has_ones && f->mirrored, x);
        for (int64_t i = pivots.count - 1; i >= 0 && f->mirrored; i--)
            swap_entries(x + i, x + pivots.rows[i] - pivots.base);
    }
    return true;
}
