// Products with at most THIN_WIDTH columns. They read A once, along memory, and copy none of it.
#include "kernels/simd/simd.h"

enum {
    SUM_SCALARS = 4096, // the sums of one pass over A stay in L1
    DOT_DEPTH = 1024    // and so does a copy of B this deep
};

// Column j of the sums starts at data + j * ld.
typedef struct {
    scalar *data;
    int64_t ld;
} sums;

// C(rows, :) = alpha sum + beta C(rows, :)
static void update_rows(const product *p, range rows, sums sum, scalar beta) {
    const int64_t stride = row_stride(&p->c);
    const scalar alpha = p->alpha;
    for (int64_t j = 0; j < p->c.cols; j++) {
        range part = rows_in_part(p->part, p->c.rows, (range){j, 1});
        int64_t i = max64(part.first - rows.first, 0);
        int64_t end = min64(rows.count, part.first + part.count - rows.first);
        scalar *c = (scalar *)p->c.data + rows.first * stride + j * col_stride(&p->c);
        const scalar *s = sum.data + j * sum.ld;
        for (; stride == 1 && i + LANES <= end; i += LANES)
            vec_store(c + i, beta == 0 ? alpha * vec_load(s + i)
                                       : scaled_sum(alpha, vec_load(s + i), beta, vec_load(c + i)));
        for (; i < end; i++)
            c[i * stride] = beta == 0 ? alpha * s[i] : fma(alpha, s[i], beta * c[i * stride]);
    }
}

// ---- A runs down its columns: add them up, a few at a time. ----

enum { MOST_COLUMNS = 8 };

typedef struct {
    int width, columns; // of B, and of A in one pass: constants
    vec b[THIN_WIDTH][MOST_COLUMNS];
} column_weights;

INLINE void add_weighted(sums sum, const scalar *a, int64_t lda, const column_weights *weights,
                         int64_t rows) {
    vec s[THIN_WIDTH];
    UNROLL
    for (int j = 0; j < weights->width; j++)
        s[j] = vec_load(sum.data + j * sum.ld);
    UNROLL
    for (int l = 0; l < weights->columns; l++) {
        vec x = rows == LANES ? vec_load(a + l * lda)
                              : vec_load_lanes(a + l * lda, lanes_between(0, rows));
        UNROLL
        for (int j = 0; j < weights->width; j++)
            s[j] = vec_fmadd(x, weights->b[j][l], s[j]);
    }
    UNROLL
    for (int j = 0; j < weights->width; j++)
        vec_store(sum.data + j * sum.ld, s[j]);
}

// sum += A(rows, first : first + columns) B(:, first : first + columns)^T
INLINE void add_columns(const product *p, range rows, sums sum, int64_t first, int columns,
                        int width) {
    const int64_t lda = p->a.view.ld;
    const scalar *a = (const scalar *)p->a.view.data + rows.first + first * lda;
    const panels b = panels_from(panels_of(&p->b), 0, first);
    column_weights weights;
    weights.width = width;
    weights.columns = columns;
    UNROLL
    for (int j = 0; j < width; j++) {
        UNROLL
        for (int l = 0; l < columns; l++)
            weights.b[j][l] = vec_splat(b.data[j * b.lane + l * b.step]);
    }
    int64_t i = 0;
    for (; i + LANES <= rows.count; i += LANES)
        add_weighted((sums){sum.data + i, sum.ld}, a + i, lda, &weights, LANES);
    if (i < rows.count)
        add_weighted((sums){sum.data + i, sum.ld}, a + i, lda, &weights, rows.count - i);
}

INLINE void multiply_by_columns(const product *p, scalar *stack, int width) {
    const int columns = width == 1 ? MOST_COLUMNS : MOST_COLUMNS / 2;
    const int64_t height = SUM_SCALARS / width / LANES * LANES;
    const int64_t depth = p->a.view.cols;
    for (int64_t i = 0; i < p->c.rows; i += height) {
        range rows = {i, min64(height, p->c.rows - i)};
        sums sum = {stack, round_up(rows.count, LANES)};
        for (int64_t q = 0; q < width * sum.ld; q += LANES)
            vec_store(stack + q, vec_splat(0));
        int64_t l = 0;
        for (; l + columns <= depth; l += columns)
            add_columns(p, rows, sum, l, columns, width);
        for (; l < depth; l++)
            add_columns(p, rows, sum, l, 1, width);
        update_rows(p, rows, sum, p->beta);
    }
}

// ---- A runs along its rows: dot products, a few rows at a time. ----

enum { MOST_ROWS = 8, DOT_ROWS = 256 };

typedef struct {
    int width, rows; // constants
    const scalar *a[MOST_ROWS];
    vec sum[THIN_WIDTH][MOST_ROWS];
} dot_products;

INLINE void add_dots(dot_products *dots, panels b, int64_t l, int64_t lanes) {
    const lane_mask mask = lanes_between(0, lanes);
    vec y[THIN_WIDTH];
    UNROLL
    for (int j = 0; j < dots->width; j++) {
        const scalar *from = b.data + j * b.lane + l;
        y[j] = lanes == LANES ? vec_load(from) : vec_load_lanes(from, mask);
    }
    UNROLL
    for (int r = 0; r < dots->rows; r++) {
        vec x = lanes == LANES ? vec_load(dots->a[r] + l) : vec_load_lanes(dots->a[r] + l, mask);
        UNROLL
        for (int j = 0; j < dots->width; j++)
            dots->sum[j][r] = vec_fmadd(x, y[j], dots->sum[j][r]);
    }
}

// sum = A B^T, where both run along the depth. Rows past the end of A repeat its last.
INLINE void dot_rows(matrix a, panels b, sums sum, int width) {
    dot_products dots;
    dots.width = width;
    dots.rows = width == 1 ? MOST_ROWS : width == 2 ? 4 : 2;
    for (int64_t i = 0; i < a.rows; i += dots.rows) {
        UNROLL
        for (int r = 0; r < dots.rows; r++) {
            dots.a[r] = (const scalar *)a.data + min64(i + r, a.rows - 1) * a.ld;
            UNROLL
            for (int j = 0; j < width; j++)
                dots.sum[j][r] = vec_splat(0);
        }
        int64_t l = 0;
        for (; l + LANES <= a.cols; l += LANES)
            add_dots(&dots, b, l, LANES);
        if (l < a.cols)
            add_dots(&dots, b, l, a.cols - l);
        UNROLL
        for (int r = 0; r < dots.rows; r++) {
            UNROLL
            for (int j = 0; j < width; j++)
                sum.data[i + r + j * sum.ld] = vec_sum(dots.sum[j][r]);
        }
    }
}

// B with unit stride along the depth: B itself, or a copy in `spare`.
static panels along_depth(matrix b, scalar *spare) {
    operand block = in_place(b);
    panels from = panels_of(&block);
    if (from.step == 1)
        return from;
    for (int64_t l = 0; l < b.cols; l++)
        for (int64_t j = 0; j < b.rows; j++)
            spare[j * b.cols + l] = from.data[j * from.lane + l * from.step];
    return (panels){.data = spare, .lane = b.cols, .step = 1};
}

INLINE void multiply_by_dots(const product *p, scalar *stack, int width) {
    const sums sum = {stack, DOT_ROWS};
    for (int64_t l = 0; l < p->a.view.cols; l += DOT_DEPTH) {
        range cols = {l, min64(DOT_DEPTH, p->a.view.cols - l)};
        panels b = along_depth(submatrix(p->b.view, whole(width), cols), stack + width * sum.ld);
        for (int64_t i = 0; i < p->c.rows; i += DOT_ROWS) {
            range rows = {i, min64(DOT_ROWS, p->c.rows - i)};
            dot_rows(submatrix(p->a.view, rows, cols), b, sum, width);
            update_rows(p, rows, sum, l == 0 ? p->beta : 1);
        }
    }
}

INLINE void multiply_of_width(const product *p, scalar *stack, int width) {
    if (p->a.view.transposed)
        multiply_by_dots(p, stack, width);
    else
        multiply_by_columns(p, stack, width);
}

void KERNEL(multiply_thin)(const product *p) {
    _Alignas(CACHE_LINE) scalar stack[STACK_SCALARS];
    _Static_assert(THIN_WIDTH * (DOT_ROWS + DOT_DEPTH) <= STACK_SCALARS, "sums and B must fit");
    switch (p->c.cols) {
    case 1:
        multiply_of_width(p, stack, 1);
        break;
    case 2:
        multiply_of_width(p, stack, 2);
        break;
    case 3:
        multiply_of_width(p, stack, 3);
        break;
    default:
        multiply_of_width(p, stack, THIN_WIDTH);
    }
}
