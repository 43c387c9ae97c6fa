// Products with at most THIN_WIDTH columns.
#include "kernels/simd/thin.h"

// The sums of one pass over A, and a copy of B, stay in L1.
enum { SUM_SCALARS = 32768 / sizeof(scalar), DOT_ROWS = 256, DOT_DEPTH = 8192 / sizeof(scalar) };

// C(rows, :) = alpha sum + beta C(rows, :)
static void update_rows(const product *p, range rows, vectors sum, int width, bool is_first) {
    const scalar beta = is_first ? (scalar)p->beta : 1;
    const int64_t stride = row_stride(&p->c);
    const scalar alpha = (scalar)p->alpha;
    for (int64_t j = 0; j < width; j++) {
        const range part = rows_in_part(p->part, p->c.rows, (range){j, 1});
        const int64_t end = min64(rows.count, part.first + part.count - rows.first);
        const scalar *s = sum.data + j * sum.ld;
        scalar *c = (scalar *)p->c.data + rows.first * stride + j * col_stride(&p->c);
        int64_t i = max64(part.first - rows.first, 0);
        for (; stride == 1 && i + LANES <= end; i += LANES)
            vec_store(c + i, updated_vector(c + i, vec_load(s + i), alpha, beta));
        for (; i < end; i++) {
            // NOLINTNEXTLINE(clang-analyzer-core.*): it does not see vector stores fill the sums
            const vec one = vec_repeat(s[i]);
            c[i * stride] =
                lane_of(updated(vec_repeat(beta == 0 ? 0 : c[i * stride]), one, alpha, beta), 0);
        }
    }
}

INLINE void multiply_by_columns(const product *p, int width, void *stack) {
    const int64_t height = (int64_t)SUM_SCALARS / width / LANES * LANES;
    for (int64_t i = 0; i < p->c.rows; i += height) {
        const range rows = {i, min64(height, p->c.rows - i)};
        const vectors sum = {stack, round_up(rows.count, LANES)};
        clear_vectors(sum, width);
        add_columns(sum, submatrix(p->a.view, rows, whole(p->a.view.cols)), panels_of(&p->b),
                    width);
        update_rows(p, rows, sum, width, true);
    }
}

// The rows of B with unit stride: B itself, or a copy in `spare`.
static vectors rows_of(matrix b, scalar *spare) {
    scalar *data = (scalar *)b.data;
    if (col_stride(&b) == 1)
        return (vectors){data, row_stride(&b)};
    for (int64_t l = 0; l < b.cols; l++)
        for (int64_t j = 0; j < b.rows; j++)
            spare[j * b.cols + l] = data[j + l * b.ld];
    return (vectors){spare, b.cols};
}

INLINE void multiply_by_dots(const product *p, int width, scalar *stack) {
    const vectors sum = {stack, DOT_ROWS};
    for (int64_t l = 0; l < p->a.view.cols; l += DOT_DEPTH) {
        const range cols = {l, min64(DOT_DEPTH, p->a.view.cols - l)};
        const vectors b = rows_of(submatrix(p->b.view, whole(width), cols), stack + width * sum.ld);
        for (int64_t i = 0; i < p->c.rows; i += DOT_ROWS) {
            const range rows = {i, min64(DOT_ROWS, p->c.rows - i)};
            dot_rows(sum, submatrix(p->a.view, rows, cols), b, p->b.view.conjugated, width);
            update_rows(p, rows, sum, width, l == 0);
        }
    }
}

INLINE void multiply_of_width(const product *p, int width, scalar *stack) {
    if (p->a.view.transposed)
        multiply_by_dots(p, width, stack);
    else
        multiply_by_columns(p, width, stack);
}

// All forms share one array: a sanitizer, or -O0, would give each inlined copy its own.
void KERNEL(multiply_thin)(const product *p) {
    _Alignas(CACHE_LINE) scalar stack[THIN_WIDTH * (DOT_ROWS + DOT_DEPTH)];
    _Static_assert(sizeof stack >= SUM_SCALARS * sizeof(scalar), "the sums must fit too");
    if (p->c.cols == 1)
        multiply_of_width(p, 1, stack);
    else if (p->c.cols == 2)
        multiply_of_width(p, 2, stack);
    else if (p->c.cols == 3)
        multiply_of_width(p, 3, stack);
    else
        multiply_of_width(p, THIN_WIDTH, stack);
}
