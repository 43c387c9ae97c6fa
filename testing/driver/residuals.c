#include "driver/residuals.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>

#include "driver/distributed.h"

static int64_t rows_of(factor f) {
    return f.trans == 'N' ? f.array->rows : f.array->cols;
}

static int64_t cols_of(factor f) {
    return f.trans == 'N' ? f.array->cols : f.array->rows;
}

// y += f x, or y += the sums of the columns of |f|, a tile of f at a time.
typedef struct {
    factor f;
    const dense *x;
    dense y;
} accumulation;

static dense accumulate(accumulation sum, tile_visitor *add_tile) {
    visit_tiles(sum.f.array, add_tile, &sum);
    if (sum.f.array->shards)
        sum_over_ranks(sum.y.data, dense_bytes(&sum.y) / sizeof(double));
    return sum.y;
}

static bool is_mirrored(factor f) {
    return f.kind == SYMMETRIC || f.kind == HERMITIAN;
}

// What the entry of the array at (i, j), which lies in the tile at (row, col), stands for.
static number entry_of(factor f, const dense *tile, int64_t row, int64_t col, int64_t i,
                       int64_t j) {
    if (!in_triangle(f.uplo, i, j))
        return 0;
    if (i == j && f.diag == 'U')
        return 1;
    const number x = get(tile, i - row, j - col);
    return i == j && f.kind == HERMITIAN && f.diag != 'S' ? creal(x) : x;
}

// Complex sizes are |Re| + |Im|, as in the tests of BLAS.
static void add_sizes(void *state, int64_t row, int64_t col, const dense *tile) {
    const factor f = ((accumulation *)state)->f;
    double *sums = ((accumulation *)state)->y.data;
    for (int64_t j = col; j < col + tile->cols; j++) {
        const int64_t end = f.uplo == 'U' && j < row + tile->rows ? j + 1 : row + tile->rows;
        double column = 0;
        for (int64_t i = f.uplo == 'L' && j > row ? j : row; i < end; i++) {
            const number x =
                i == j ? entry_of(f, tile, row, col, i, j) : get(tile, i - row, j - col);
            const double size = fabs(creal(x)) + fabs(cimag(x));
            column += size;
            if (f.trans != 'N' || (is_mirrored(f) && i != j))
                sums[i] += size;
        }
        if (f.trans == 'N')
            sums[j] += column;
    }
}

double norm_of(factor f) {
    if (f.kind == REFLECTORS)
        return 1;
    dense sums = accumulate((accumulation){f, NULL, dense_zeros(IN_D, 1, cols_of(f))}, add_sizes);
    double largest = 0;
    for (int64_t j = 0; j < sums.cols; j++)
        largest = larger_size(largest, sums.data[j]);
    dense_free(&sums);
    return largest;
}

static void add_block(const accumulation *sum, int64_t i, int64_t j, const dense *a, char trans) {
    const bool plain = trans == 'N';
    const enum CBLAS_TRANSPOSE op = plain          ? CblasNoTrans
                                    : trans == 'T' ? CblasTrans
                                                   : CblasConjTrans;
    const dense x = block_at(sum->x, plain ? j : i, 0, plain ? a->cols : a->rows, sum->x->cols);
    const dense y = block_at(&sum->y, plain ? i : j, 0, plain ? a->rows : a->cols, x.cols);
    const number one = 1;
    if (a->precision & COMPLEX)
        cblas_zgemm(CblasColMajor, op, CblasNoTrans, (int)y.rows, (int)y.cols, (int)x.rows, &one,
                    a->entries, (int)a->ld, x.entries, (int)x.ld, &one, y.entries, (int)y.ld);
    else
        cblas_dgemm(CblasColMajor, op, CblasNoTrans, (int)y.rows, (int)y.cols, (int)x.rows, 1,
                    a->entries, (int)a->ld, x.entries, (int)x.ld, 1, y.entries, (int)y.ld);
}

// A few columns of the tile at a time are written out in double precision.
static void add_product(void *state, int64_t row, int64_t col, const dense *tile) {
    enum { WIDTH = 128 };
    const accumulation *sum = state;
    const factor f = sum->f;
    for (int64_t first = col; first < col + tile->cols; first += WIDTH) {
        dense a = dense_zeros(sum->y.precision, tile->rows,
                              (int64_t)fmin(WIDTH, (double)(col + tile->cols - first)));
        for (int64_t j = first; j < first + a.cols; j++)
            for (int64_t i = row; i < row + a.rows; i++)
                put(&a, i - row, j - first, entry_of(f, tile, row, col, i, j));
        add_block(sum, row, first, &a, f.trans);
        for (int64_t j = first; j < first + a.cols; j++)
            if (j >= row && j < row + a.rows)
                put(&a, j - row, j - first, 0);
        if (is_mirrored(f))
            add_block(sum, row, first, &a, f.kind == HERMITIAN ? 'C' : 'T');
        dense_free(&a);
    }
}

static dense apply_reflectors(factor f, const dense *x) {
    dense y = dense_clone(x);
    dense v = dense_converted(f.array, y.precision);
    dense taus = dense_converted(f.taus, y.precision);
    dense work = dense_zeros(y.precision, 64 * y.cols + 8192, 1);
    if (y.precision & COMPLEX)
        (f.uplo == 'L' ? LAPACKE_zunmqr_work : LAPACKE_zunmlq_work)(
            LAPACK_COL_MAJOR, 'L', f.trans, (int)y.rows, (int)y.cols, (int)taus.rows, v.entries,
            (int)v.ld, taus.entries, y.entries, (int)y.ld, work.entries, (int)work.rows);
    else
        (f.uplo == 'L' ? LAPACKE_dormqr_work : LAPACKE_dormlq_work)(
            LAPACK_COL_MAJOR, 'L', f.trans == 'N' ? 'N' : 'T', (int)y.rows, (int)y.cols,
            (int)taus.rows, v.entries, (int)v.ld, taus.entries, y.entries, (int)y.ld, work.entries,
            (int)work.rows);
    dense_free(&v);
    dense_free(&taus);
    dense_free(&work);
    return y;
}

// f x, as a new array. It and x are in double precision.
static dense apply_factor(factor f, const dense *x) {
    if (f.kind == REFLECTORS)
        return apply_reflectors(f, x);
    return accumulate((accumulation){f, x, dense_zeros(x->precision, rows_of(f), x->cols)},
                      add_product);
}

static void add_multiple(const dense *y, number weight, const dense *x) {
    for (int64_t j = 0; j < y->cols; j++)
        for (int64_t i = 0; i < y->rows; i++)
            put(y, i, j, get(y, i, j) + weight * get(x, i, j));
}

// residual += term x probe. Returns the bound on the term's norm that its factors give.
static double add_term(const dense *residual, term t, const dense *probe) {
    dense inner = t.second.kind != ABSENT ? apply_factor(t.second, probe) : dense_clone(probe);
    dense outer = apply_factor(t.first, &inner);
    add_multiple(residual, t.weight, &outer);
    dense_free(&inner);
    dense_free(&outer);
    return cabs(t.weight) * norm_of(t.first) * (t.second.kind != ABSENT ? norm_of(t.second) : 1);
}

enum { SAMPLES = 4, IDENTITY_WIDTH = 256 };

double relative_sum(const term *terms, size_t count, double scale, bool sampled) {
    const int64_t n = cols_of(terms[0].first);
    const precision given = terms[0].first.array->precision;
    uint64_t random = 0;
    double worst = 0;
    for (int64_t first = 0; first < (sampled && n > 0 ? 1 : n); first += IDENTITY_WIDTH) {
        dense probe =
            dense_zeros(in_double(given), n,
                        sampled ? SAMPLES : (int64_t)fmin(IDENTITY_WIDTH, (double)(n - first)));
        if (sampled)
            fill_uniform(&probe, &random);
        for (int64_t j = 0; j < probe.cols && !sampled; j++)
            put(&probe, first + j, j, 1);
        dense residual = dense_zeros(probe.precision, rows_of(terms[0].first), probe.cols);
        double bounds = 0;
        for (size_t t = 0; t < count; t++)
            if (terms[t].weight != 0)
                bounds += add_term(&residual, terms[t], &probe) * (t > 0);
        double size = norm_of(general(&residual, 'N')) / norm_of(general(&probe, 'N'));
        worst = larger_size(
            worst, size == 0 ? 0 : size / (scale != 0 ? scale : bounds) / unit_roundoff(given));
        dense_free(&probe);
        dense_free(&residual);
    }
    return worst;
}

double solution_residual(factor a, const dense *x, const dense *b, bool sampled) {
    const term terms[] = {{.weight = -1, .first = general(b, 'N')}, {1, a, general(x, 'N')}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

double least_squares_residual(factor a, const dense *x, const dense *b) {
    const factor adjoint = general(a.array, flipped(a.trans));
    const bool is_tall = rows_of(a) > cols_of(a);
    const dense given = block_at(b, 0, 0, rows_of(a), b->cols);
    const dense found = block_at(x, 0, 0, cols_of(a), x->cols);
    const double scale =
        (double)(is_tall ? given.rows : found.rows) * unit_roundoff(b->precision) *
        (norm_of(a) * norm_of(general(&found, 'N')) + norm_of(general(&given, 'N')));
    dense wide = dense_converted(&found, in_double(b->precision));
    dense r = apply_factor(a, &wide);
    add_multiple(&r, -1, &given);
    dense projected = is_tall ? apply_factor(adjoint, &r) : dense_clone(&r);
    const double size = norm_of(general(&projected, 'N'));
    dense_free(&wide);
    dense_free(&r);
    dense_free(&projected);
    return size == 0 ? 0 : size / (is_tall ? norm_of(adjoint) : 1) / scale;
}

double inverse_residual(factor x, factor y, bool sampled) {
    dense ones = dense_identity(x.array->precision, x.array->rows, x.array->rows);
    const term terms[] = {{.weight = -1, .first = general(&ones, 'N')}, {1, x, y}};
    const double residual =
        relative_sum(terms, COUNT(terms), (double)ones.rows * norm_of(x) * norm_of(y), sampled);
    dense_free(&ones);
    return residual;
}
