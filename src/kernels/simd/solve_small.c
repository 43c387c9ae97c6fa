// Both substitutions and the row swaps of a tiny system, in one pass over each column of B. At this
// size the set-up of the blocked solves would take longer than their arithmetic.
#include "kernels/simd/simd.h"

enum { MOST_ORDER = IS_COMPLEX ? 16 : 24, MOST_ENTRIES = 40 }; // of A, and of B

// A triangle as a lower one: an upper one starts at its last entry, and steps backwards.
typedef struct {
    panels t;
    int64_t first, step; // of the unknowns
    scalar reciprocals[MOST_ORDER];
} forward_triangle;

// False if a reciprocal is not safe.
INLINE bool read_triangle(forward_triangle *f, const matrix *t, bool lower, bool unit) {
    bool safe = true;
    f->first = lower ? 0 : t->rows - 1;
    f->step = lower ? 1 : -1;
    f->t = (panels){(scalar *)t->data + f->first * (t->ld + 1), 0, f->step * row_stride(t),
                    f->step * col_stride(t), IS_COMPLEX && t->conjugated};
    for (int64_t i = 0; i < t->rows && !unit; i++) {
        safe &= has_safe_reciprocal(entry_of(f->t, i, i));
        f->reciprocals[i] = reciprocal_of(entry_of(f->t, i, i));
    }
    return safe;
}

// x = T^-1 x. Each sum ends with the unknown that was found last, so that the sums overlap.
static NOINLINE void substitute(const forward_triangle *f, int64_t n, bool unit, scalar *x) {
    const panels t = f->t;
    const int64_t step = f->step;
    scalar known[MOST_ORDER];
    x += f->first;
    UNROLL
    for (int i = 0; i < MOST_ORDER; i++) {
        if (i >= n)
            break;
        scalar rest = x[i * step];
        UNROLL
        for (int l = 0; l < i; l++)
            rest = multiply_add(-entry_of(t, i, l), known[l], rest);
        x[i * step] = known[i] = unit ? rest : times(rest, f->reciprocals[i]);
    }
}

bool KERNEL(solve_small)(const triangular_factors *f, const matrix *b) {
    const bool lower_is_unit = f->has_ones && !f->mirrored;
    const bool upper_is_unit = f->has_ones && f->mirrored;
    forward_triangle lower;
    forward_triangle upper;
    if (b->rows > MOST_ORDER || b->rows * b->cols > MOST_ENTRIES || b->transposed ||
        !read_triangle(&lower, &f->lower, true, lower_is_unit) ||
        !read_triangle(&upper, &f->upper, false, upper_is_unit))
        return false;
    const pivot_list *pivots = &f->pivots;
    for (int64_t j = 0; j < b->cols; j++) {
        scalar *x = (scalar *)b->data + j * b->ld;
        for (int64_t i = 0; i < pivots->count && !f->mirrored; i++)
            swap_entries(x + i, x + pivots->rows[i] - pivots->base);
        substitute(&lower, b->rows, lower_is_unit, x);
        substitute(&upper, b->rows, upper_is_unit, x);
        for (int64_t i = pivots->count - 1; i >= 0 && f->mirrored; i--)
            swap_entries(x + i, x + pivots->rows[i] - pivots->base);
    }
    return true;
}
