#include "driver/residuals.h"

#include <cblas.h>
#include <math.h>

#include "driver/distributed.h"

// How to read an array as a matrix.
typedef struct {
    const dense *array;
    enum { ABSENT, GENERAL, SYMMETRIC, TRIANGULAR } kind;
    char uplo, trans, diag;
} factor;

// weight x first x second, or weight x first if there is no second.
typedef struct {
    double weight;
    factor first, second;
} term;

static factor general(const dense *a, char trans) {
    return (factor){a, GENERAL, 'G', trans, 'N'};
}

static factor symmetric(const dense *a, char uplo) {
    return (factor){a, SYMMETRIC, uplo, 'N', 'N'};
}

static factor triangular(const dense *a, char uplo, char trans, char diag) {
    return (factor){a, TRIANGULAR, uplo, trans, diag};
}

static char flipped(char trans) {
    return trans == 'N' ? 'T' : 'N';
}

static int64_t rows_of(factor f) {
    return f.trans == 'N' ? f.array->rows : f.array->cols;
}

static int64_t cols_of(factor f) {
    return f.trans == 'N' ? f.array->cols : f.array->rows;
}

// Unlike fmax, keeps a NaN.
static double larger(double a, double b) {
    return a > b || isnan(a) ? a : b;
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

static double norm(factor f) {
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

// f x
static dense apply(factor f, const dense *x) {
    return accumulate((accumulation){f, x, dense_zeros(rows_of(f), x->cols)}, add_product);
}

// residual += term x probe. Returns the bound on the term's norm that its factors give.
static double add_term(dense *residual, term t, const dense *probe) {
    dense inner = t.second.kind != ABSENT ? apply(t.second, probe) : dense_clone(probe);
    dense outer = apply(t.first, &inner);
    for (int64_t j = 0; j < outer.cols; j++)
        cblas_daxpy((int)outer.rows, t.weight, at(&outer, 0, j), 1, at(residual, 0, j), 1);
    dense_free(&inner);
    dense_free(&outer);
    return fabs(t.weight) * norm(t.first) * (t.second.kind != ABSENT ? norm(t.second) : 1);
}

enum { SAMPLES = 4, IDENTITY_WIDTH = 256 };

// |sum of the terms| / (u scale). The first term is a single matrix. A scale of 0 stands for the
// sum of the bounds of the others.
static double relative_sum(const term *terms, size_t count, double scale, bool sampled) {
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
        double size = norm(general(&residual, 'N')) / norm(general(&probe, 'N'));
        worst = larger(worst, size == 0 ? 0 : size / (scale != 0 ? scale : bounds) / 0x1p-53);
        dense_free(&probe);
        dense_free(&residual);
    }
    return worst;
}

// |C - alpha A B - beta C0| / ((|alpha| |A| |B| + |beta| |C0|) u)
double gemm_residual(const problem *before, const problem *after, bool sampled) {
    const term terms[] = {{.weight = -1, .first = general(&after->x[C], 'N')},
                          {before->alpha, general(&before->x[A], before->transa),
                           general(&before->x[B], before->transb)},
                          {.weight = before->beta, .first = general(&before->x[C], 'N')}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

double syrk_residual(const problem *before, const problem *after, bool sampled) {
    const dense *a = &before->x[A];
    const term terms[] = {
        {.weight = -1, .first = symmetric(&after->x[B], before->uplo)},
        {before->alpha, general(a, before->trans), general(a, flipped(before->trans))},
        {.weight = before->beta, .first = symmetric(&before->x[B], before->uplo)}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

// |op(A) X - alpha B| / (|A| |X| u)
double trsm_residual(const problem *before, const problem *after, bool sampled) {
    const factor t = triangular(&before->x[A], before->uplo, before->transa, before->diag);
    const factor x = general(&after->x[B], 'N');
    const term terms[] = {{.weight = -before->alpha, .first = general(&before->x[B], 'N')},
                          {1, before->side == 'L' ? t : x, before->side == 'L' ? x : t}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

// |L L^T - A| / (n |A| u)
double potrf_residual(const problem *before, const problem *after, bool sampled) {
    const char uplo = before->uplo;
    const char trans = uplo == 'L' ? 'N' : 'T';
    const term terms[] = {{.weight = -1, .first = symmetric(&before->x[A], uplo)},
                          {1, triangular(&after->x[A], uplo, trans, 'N'),
                           triangular(&after->x[A], uplo, flipped(trans), 'N')}};
    return relative_sum(terms, COUNT(terms), (double)before->n * norm(terms[0].first), sampled);
}

// |A X - B| / (|A| |X| u)
static double solution_residual(const dense *a, const problem *before, const problem *after,
                                bool sampled) {
    const term terms[] = {{.weight = -1, .first = general(&before->x[B], 'N')},
                          {1, symmetric(a, before->uplo), general(&after->x[B], 'N')}};
    return relative_sum(terms, COUNT(terms), 0, sampled);
}

double potrs_residual(const problem *before, const problem *after, bool sampled) {
    return solution_residual(&before->factored, before, after, sampled);
}

double posv_residual(const problem *before, const problem *after, bool sampled) {
    return larger(potrf_residual(before, after, sampled),
                  solution_residual(&before->x[A], before, after, sampled));
}
