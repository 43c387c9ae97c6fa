// X T^T = alpha B for at most THIN_WIDTH rows of X: substitution in blocks of STREAMS unknowns.
// It is left- or right-looking, whichever reads T along memory.
#include "kernels/simd/thin.h"

enum { SPARE = STREAMS + LANES, MAX_ORDER = STACK_SCALARS / (2 * THIN_WIDTH) - 2 * SPARE };

// By its reciprocal where that is safe, which does not wait for x.
INLINE scalar divided(scalar x, scalar pivot) {
    return __builtin_expect(has_safe_reciprocal(pivot), true) ? times(x, reciprocal_of(pivot))
                                                              : quotient_of(x, pivot);
}

// Solves for the unknowns in `block`, given what the others add up to.
INLINE void substitute(const triangular_system *s, vectors x, vectors sum, range block,
                       bool forward, int width) {
    panels t = panels_of(&s->t);
    const panels b = panels_of(&s->x);
    t.data += block.first * (t.lane + t.step);
    const scalar alpha = (scalar)s->alpha;
    const bool unit = s->unit_diagonal;
    for (int r = 0; r < width; r++) {
        scalar *row = b.data + r * b.lane + block.first * b.step;
        scalar known[STREAMS] = {0};
        UNROLL
        for (int step = 0; step < STREAMS; step++) {
            if (step >= block.count)
                break;
            const int64_t j = forward ? step : block.count - 1 - step;
            scalar rest =
                multiply_add(alpha, row[j * b.step], -sum.data[r * sum.ld + block.first + j]);
            UNROLL
            for (int earlier = 0; earlier < step; earlier++) {
                const int64_t l = forward ? earlier : block.count - 1 - earlier;
                rest = multiply_add(-entry_of(t, j, l), known[earlier], rest);
            }
            known[step] = unit ? rest : divided(rest, entry_of(t, j, j));
            row[j * b.step] = x.data[r * x.ld + block.first + j] = known[step];
        }
    }
}

static void substitute_block(const triangular_system *s, vectors x, vectors sum, range block) {
    const int width = (int)s->x.view.rows;
    if (block.count < STREAMS)
        substitute(s, x, sum, block, s->part == PART_LOWER, width);
    else if (s->part == PART_LOWER)
        substitute(s, x, sum, (range){block.first, STREAMS}, true, width);
    else
        substitute(s, x, sum, (range){block.first, STREAMS}, false, width);
}

INLINE void solve_of_width(const triangular_system *s, int width, void *stack) {
    const matrix t = s->t.view;
    const bool forward = s->part == PART_LOWER;
    const int64_t last = (t.rows - 1) / STREAMS * STREAMS;
    const vectors sum = {stack, round_up(last + SPARE, LANES)};
    const vectors x = vectors_from(sum, width * sum.ld);
    clear_vectors(sum, width);
    for (int64_t step = 0; step <= last; step += STREAMS) {
        const int64_t j = forward ? step : last - step;
        const range block = {j, min64(STREAMS, t.rows - j)};
        const range above = whole(j);
        const range below = {j + block.count, t.rows - j - block.count};
        const range solved = forward ? above : below;
        const range open = forward ? below : above;
        if (t.transposed && solved.count > 0)
            dot_rows(vectors_from(sum, j), submatrix(t, block, solved),
                     vectors_from(x, solved.first), false, width);
        substitute_block(s, x, sum, block);
        if (!t.transposed && open.count > 0)
            add_columns(vectors_from(sum, open.first), submatrix(t, open, block),
                        (panels){.data = x.data + j, .lane = x.ld, .step = 1}, width);
    }
}

// All widths share one array, as in multiply_thin.
bool KERNEL(solve_thin)(const triangular_system *s) {
    _Alignas(CACHE_LINE) scalar stack[2 * THIN_WIDTH * (MAX_ORDER + 2 * SPARE)];
    _Static_assert(sizeof stack <= STACK_SCALARS * sizeof(scalar), "too much stack");
    if (s->t.view.rows > MAX_ORDER)
        return false;
    if (s->x.view.rows == 1)
        solve_of_width(s, 1, stack);
    else if (s->x.view.rows == 2)
        solve_of_width(s, 2, stack);
    else if (s->x.view.rows == 3)
        solve_of_width(s, 3, stack);
    else
        solve_of_width(s, THIN_WIDTH, stack);
    return true;
}
