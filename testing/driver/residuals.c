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
        sum_over_ranks(sum.y.data, (size_t)(sum.y.ld * sum.y.cols));
    return sum.y;
}

static void add_sizes(void *argument, int64_t first_row, int64_t first_col, const dense *tile) {
    const factor f = ((accumulation *)argument)->f;
    double *sums = ((accumulation *)argument)->y.data;
    for (int64_t j = first_col; j < first_col + tile->cols; j++)
        for (int64_t i = first_row; i < first_row + tile->rows; i++) {
            if (!in_triangle(f.uplo, i, j))
                continue;
            double size =
                i == j && f.diag == 'U' ? 1 : fabs(*at(tile, i - first_row, j - first_col));
            sums[f.trans == 'N' ? j : i] += size;
            if (f.kind == SYMMETRIC && i != j)
                sums[i] += size;
        }
}

double norm_of(factor f) {
    if (f.kind == REFLECTORS)
        return 1;
    dense sums = accumulate((accumulation){f, NULL, dense_zeros(1, cols_of(f))}, add_sizes);
    double largest = 0;
    for (int64_t j = 0; j < sums.cols; j++)
        largest = larger(largest, sums.data[j]);
    dense_free(&sums);
    return largest;
}

static void add_general(const accumulation *sum, int64_t i, int64_t j, const dense *a, char trans) {
    const bool plain = trans == 'N';
    cblas_dgemm(CblasColMajor, plain ? CblasNoTrans : CblasTrans, CblasNoTrans,
                (int)(plain ? a->rows : a->cols), (int)sum->x->cols,
                (int)(plain ? a->cols : a->rows), 1, a->data, (int)a->ld,
                at(sum->x, plain ? j : i, 0), (int)sum->x->ld, 1, at(&sum->y, plain ? i : j, 0),
                (int)sum->y.ld);
}

static void add_diagonal(const accumulation *sum, int64_t i, const dense *a) {
    const factor f = sum->f;
    const enum CBLAS_UPLO uplo = f.uplo == 'L' ? CblasLower : CblasUpper;
    const int n = (int)a->rows;
    const int cols = (int)sum->x->cols;
    if (f.kind == SYMMETRIC) {
        cblas_dsymm(CblasColMajor, CblasLeft, uplo, n, cols, 1, a->data, (int)a->ld,
                    at(sum->x, i, 0), (int)sum->x->ld, 1, at(&sum->y, i, 0), (int)sum->y.ld);
        return;
    }
    dense product = dense_zeros(n, cols);
    for (int j = 0; j < cols; j++)
        cblas_dcopy(n, at(sum->x, i, j), 1, at(&product, 0, j), 1);
    cblas_dtrmm(CblasColMajor, CblasLeft, uplo, f.trans == 'N' ? CblasNoTrans : CblasTrans,
                f.diag == 'U' ? CblasUnit : CblasNonUnit, n, cols, 1, a->data, (int)a->ld,
                product.data, (int)product.ld);
    for (int j = 0; j < cols; j++)
        cblas_daxpy(n, 1, at(&product, 0, j), 1, at(&sum->y, i, j), 1);
    dense_free(&product);
}

static void add_product(void *argument, int64_t i, int64_t j, const dense *tile) {
    const accumulation *sum = argument;
    if (sum->f.kind != GENERAL && i == j) {
        add_diagonal(sum, i, tile);
    } else if (in_triangle(sum->f.uplo, i, j)) {
        add_general(sum, i, j, tile, sum->f.trans);
        if (sum->f.kind == SYMMETRIC)
            add_general(sum, i, j, tile, 'T');
    }
}

static dense apply_reflectors(factor f, const dense *x) {
    dense y = dense_clone(x);
    const int lwork = 64 * (int)y.cols + 8192;
    double *work = allocate((size_t)lwork, sizeof *work);
    (f.uplo == 'L' ? LAPACKE_dormqr_work : LAPACKE_dormlq_work)(
        LAPACK_COL_MAJOR, 'L', f.trans, (int)y.rows, (int)y.cols, (int)f.taus->rows, f.array->data,
        (int)f.array->ld, f.taus->data, y.data, (int)y.ld, work, lwork);
    free(work);
    return y;
}

dense apply_factor(factor f, const dense *x) {
    if (f.kind == REFLECTORS)
        return apply_reflectors(f, x);
    return accumulate((accumulation){f, x, dense_zeros(rows_of(f), x->cols)}, add_product);
}

// residual += term x probe. Returns the bound on the term's norm that its factors give.
static double add_term(dense *residual, term t, const dense *probe) {
    dense inner = t.second.kind != ABSENT ? apply_factor(t.second, probe) : dense_clone(probe);
    dense outer = apply_factor(t.first, &inner);
    for (int64_t j = 0; j < outer.cols; j++)
        cblas_daxpy((int)outer.rows, t.weight, at(&outer, 0, j), 1, at(residual, 0, j), 1);
    dense_free(&inner);
    dense_free(&outer);
    return fabs(t.weight) * norm_of(t.first) * (t.second.kind != ABSENT ? norm_of(t.second) : 1);
}

enum { SAMPLES = 4, IDENTITY_WIDTH = 256 };

double relative_sum(const term *terms, size_t count, double scale, bool sampled) {
    const int64_t n = cols_of(terms[0].first);
    uint64_t random = 0;
    double worst = 0;
    for (int64_t first = 0; first < (sampled && n > 0 ? 1 : n); first += IDENTITY_WIDTH) {
        dense probe =
            dense_zeros(n, sampled ? SAMPLES : (int64_t)fmin(IDENTITY_WIDTH, (double)(n - first)));
        if (sampled)
            fill_uniform(&probe, &random);
        for (int64_t j = 0; j < probe.cols && !sampled; j++)
            *at(&probe, first + j, j) = 1;
        dense residual = dense_zeros(rows_of(terms[0].first), probe.cols);
        double bounds = 0;
        for (size_t t = 0; t < count; t++)
            if (terms[t].weight != 0)
                bounds += add_term(&residual, terms[t], &probe) * (t > 0);
        double size = norm_of(general(&residual, 'N')) / norm_of(general(&probe, 'N'));
        worst = larger(worst, size == 0 ? 0 : size / (scale != 0 ? scale : bounds) / 0x1p-53);
        dense_free(&probe);
        dense_free(&residual);
    }
    return worst;
}

double inverse_residual(factor x, factor y, bool sampled) {
    dense ones = dense_identity(x.array->rows, x.array->rows);
    const term terms[] = {{.weight = -1, .first = general(&ones, 'N')}, {1, x, y}};
    const double residual =
        relative_sum(terms, COUNT(terms), (double)ones.rows * norm_of(x) * norm_of(y), sampled);
    dense_free(&ones);
    return residual;
}
