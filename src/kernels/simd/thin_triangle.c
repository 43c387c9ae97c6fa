// X T^T = alpha B, and X = alpha X T^T, for at most THIN_WIDTH rows of X, in blocks of STREAMS
// columns. Both are left- or right-looking, whichever reads T along memory.
#include "kernels/simd/thin.h"

enum { SPARE = STREAMS + LANES, MAX_ORDER = STACK_SCALARS / (2 * THIN_WIDTH) - 2 * SPARE };

// By its reciprocal where that is safe, which does not wait for x.
INLINE scalar divided(scalar x, scalar pivot) {
    return __builtin_expect(has_safe_reciprocal(pivot), true) ? times(x, reciprocal_of(pivot))
                                                              : quotient_of(x, pivot);
}

// Finishes the columns in `block`, given what the others add up to. `x` keeps what T multiplies:
// the solution, or the old X.
INLINE void substitute(const triangular_system *s, vectors x, vectors sum, range block,
                       bool forward, bool solves) {
    panels t = panels_of(&s->t);
    const panels b = panels_of(&s->x);
    t.data += block.first * (t.lane + t.step);
    const scalar alpha = (scalar)s->alpha;
    const bool unit = s->unit_diagonal;
    for (int64_t r = 0; r < s->x.view.rows; r++) {
        scalar *row = b.data + r * b.lane + block.first * b.step;
        scalar known[STREAMS] = {0};
        UNROLL
        for (int step = 0; step < STREAMS; step++) {
            if (step >= block.count)
                break;
            const int64_t j = forward ? step : block.count - 1 - step;
            const scalar others = sum.data[r * sum.ld + block.first + j];
            scalar rest = solves ? multiply_add(alpha, row[j * b.step], -others) : others;
            UNROLL
            for (int earlier = 0; earlier < step; earlier++) {
                const int64_t l = forward ? earlier : block.count - 1 - earlier;
                const scalar entry = entry_of(t, j, l);
                rest = multiply_add(solves ? -entry : entry, known[earlier], rest);
            }
            known[step] = !solves ? row[j * b.step]
                          : unit  ? rest
                                  : divided(rest, entry_of(t, j, j));
            x.data[r * x.ld + block.first + j] = known[step];
            row[j * b.step] =
                solves
                    ? known[step]
                    : scaled_by(alpha, unit ? rest + known[step]
                                            : multiply_add(entry_of(t, j, j), known[step], rest));
        }
    }
}

INLINE void substitute_as(const triangular_system *s, vectors x, vectors sum, range block,
                          bool solves) {
    if (block.count < STREAMS)
        substitute(s, x, sum, block, s->part == PART_LOWER, solves);
    else if (s->part == PART_LOWER)
        substitute(s, x, sum, (range){block.first, STREAMS}, true, solves);
    else
        substitute(s, x, sum, (range){block.first, STREAMS}, false, solves);
}

static void substitute_block(const triangular_system *s, vectors x, vectors sum, range block,
                             bool solves) {
    if (solves)
        substitute_as(s, x, sum, block, true);
    else
        substitute_as(s, x, sum, block, false);
}

INLINE void sweep_of_width(const triangular_system *s, bool solves, int width, void *stack) {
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
        substitute_block(s, x, sum, block, solves);
        if (!t.transposed && open.count > 0)
            add_columns(vectors_from(sum, open.first), submatrix(t, open, block),
                        (panels){.data = x.data + j, .lane = x.ld, .step = 1}, width);
    }
}

// All widths share one array, as in multiply_thin.
static bool sweep(const triangular_system *s, bool solves) {
    _Alignas(CACHE_LINE) scalar stack[2 * THIN_WIDTH * (MAX_ORDER + 2 * SPARE)];
    _Static_assert(sizeof stack <= STACK_SCALARS * sizeof(scalar), "too much stack");
    if (s->t.view.rows > MAX_ORDER)
        return false;
    if (s->x.view.rows == 1)
        sweep_of_width(s, solves, 1, stack);
    else if (s->x.view.rows == 2)
        sweep_of_width(s, solves, 2, stack);
    else if (s->x.view.rows == 3)
        sweep_of_width(s, solves, 3, stack);
    else
        sweep_of_width(s, solves, THIN_WIDTH, stack);
    return true;
}

// With more rows, the vectors of the short kernel are full enough.
bool KERNEL(solve_thin)(const triangular_system *s) {
    return s->x.view.rows > 2 && s->t.view.rows <= SHORT_ORDER ? KERNEL(solve_short)(s)
                                                               : sweep(s, true);
}

bool KERNEL(multiply_thin_triangle)(const triangular_system *s) {
    return sweep(s, false);
}
