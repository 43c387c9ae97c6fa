// X T^T = alpha B, and X = alpha X T^T, for an order so short that a vector of whole rows of X fits
// the registers. Nothing is packed. T is padded with zeros, which meet only the padding of X or end
// in it.
#include "kernels/simd/simd.h"

enum { STEP = SHORT_ORDER / 2 }; // the order is padded to a multiple
_Static_assert(SHORT_ORDER % TILE_COLS == 0, "whole patches must fit");

// All three are constants.
typedef struct {
    int padded; // the order
    bool solves, lower;
} triangle_form;

typedef struct {
    weights diagonal[SHORT_ORDER]; // to solve, its reciprocals
    scalar t[SHORT_ORDER][SHORT_ORDER];
    scalar alpha;
    matrix x;
} short_system;

INLINE bool is_padding(triangle_form form, int j, int64_t order) {
    return j > form.padded - STEP && j >= order;
}

// Column j of the result takes column l of the solution, or of X before that is overwritten.
INLINE void combine_columns(vec *x, const short_system *s, triangle_form form) {
    UNROLL
    for (int step = 0; step < form.padded; step++) {
        const int j = form.solves == form.lower ? step : form.padded - 1 - step;
        if (is_padding(form, j, s->x.cols))
            continue;
        const int others = form.lower ? j : form.padded - 1 - j;
        vec by_re = vec_splat(0);
        vec by_im = by_re;
        UNROLL
        for (int far = 0; far < others; far++) {
            const int l = form.lower ? far : form.padded - 1 - far;
            by_re = vec_fmadd(x[l], vec_splat(real_part(s->t[j][l])), by_re);
            by_im = vec_fmadd(x[l], vec_splat(imaginary_part(s->t[j][l])), by_im);
        }
        const vec sum = IS_COMPLEX ? by_re - vec_conjugate_if(vec_swap_parts(by_im), true) : by_re;
        x[j] = form.solves ? weighted(add_scaled(-sum, s->alpha, x[j]), s->diagonal[j])
                           : vec_scaled(s->alpha, add_weighted(sum, x[j], s->diagonal[j]));
    }
}

INLINE range columns_in(const short_system *s, triangle_form form, int first) {
    const bool is_whole = first + TILE_COLS <= form.padded - STEP;
    return is_whole ? (range){first, TILE_COLS}
                    : between(first, min64(s->x.cols, first + TILE_COLS));
}

INLINE void visit_rows(const short_system *s, matrix x, triangle_form form, range rows) {
    vec columns[SHORT_ORDER];
    UNROLL
    for (int j = 0; j < form.padded; j += TILE_COLS)
        load_patch(columns + j, patch_at(&x, rows, columns_in(s, form, j), PART_ALL));
    combine_columns(columns, s, form);
    UNROLL
    for (int j = 0; j < form.padded; j += TILE_COLS)
        store_patch(columns + j, patch_at(&x, rows, columns_in(s, form, j), PART_ALL));
}

INLINE void visit_all(const short_system *s, triangle_form form) {
    const matrix x = s->x;
    int64_t i = 0;
    for (; i + LANES <= x.rows && !x.transposed; i += LANES)
        visit_rows(s, x, form, (range){i, LANES});
    for (; i < x.rows; i += LANES)
        visit_rows(s, x, form, (range){i, min64(LANES, x.rows - i)});
}

// False if a reciprocal is not safe.
INLINE bool read_triangle(short_system *s, const triangular_system *given, triangle_form form) {
    const panels t = panels_of(&given->t);
    const int64_t n = given->x.view.cols;
    bool safe = true;
    UNROLL
    for (int j = 0; j < form.padded; j++) {
        const panels row = panels_from(t, j - j % LANES, 0);
        const scalar pivot =
            given->unit_diagonal || is_padding(form, j, n) ? 1 : entry_of(row, j % LANES, j);
        safe &= !form.solves || has_safe_reciprocal(pivot);
        s->diagonal[j] = weight(form.solves ? reciprocal_of(pivot) : pivot);
        UNROLL
        for (int l = 0; l < form.padded; l++)
            if (form.lower ? l < j : l > j)
                s->t[j][l] =
                    is_padding(form, form.lower ? j : l, n) ? 0 : entry_of(row, j % LANES, l);
    }
    return safe;
}

INLINE bool apply_as(const triangular_system *given, triangle_form form) {
    short_system s;
    if (!read_triangle(&s, given, form))
        return false;
    s.alpha = (scalar)given->alpha;
    s.x = along_memory(given->x.view);
    visit_all(&s, form);
    return true;
}

INLINE bool apply_of_order(const triangular_system *s, bool solves, bool lower) {
    return s->x.view.cols <= STEP ? apply_as(s, (triangle_form){STEP, solves, lower})
                                  : apply_as(s, (triangle_form){SHORT_ORDER, solves, lower});
}

bool KERNEL(solve_short)(const triangular_system *s) {
    return s->part == PART_LOWER ? apply_of_order(s, true, true) : apply_of_order(s, true, false);
}

void KERNEL(multiply_short)(const triangular_system *s) {
    if (s->part == PART_LOWER)
        apply_of_order(s, false, true);
    else
        apply_of_order(s, false, false);
}
