#include "driver/generate.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/distributed.h"

// ---- Blocks ----

// Some of `length` numbers that go from 1 down to 1 / spread, in equal ratios.
static double *geometric_series(int64_t first, int64_t count, int64_t length, double spread) {
    double *series = allocate((size_t)count, sizeof *series);
    for (int64_t i = first; i < first + count; i++)
        series[i - first] = i == 0 ? 1 : pow(spread, -(double)i / (double)(length - 1));
    return series;
}

static double draw(const recipe *r, int64_t index) {
    uint64_t state = r->random;
    random_skip(&state, (uint64_t)index);
    return random_signed(&state);
}

// The imaginary parts come from far along the stream.
static number draw_entry(const recipe *r, int64_t index) {
    return number_of(draw(r, index), r->is_complex ? draw(r, index + (INT64_C(1) << 62U)) : 0);
}

// The eigenvalues of a random symmetric matrix lie within 1.16 sqrt(n) of zero (Wigner). A shift
// just past that makes it definite, and far from diagonally dominant.
static number shifted_symmetric(const recipe *r, int64_t i, int64_t j) {
    if (i < j)
        return conj(shifted_symmetric(r, j, i));
    const number x = draw_entry(r, j * r->rows - j * (j + 1) / 2 + i);
    return i == j ? creal(x) + (1.2 * sqrt((double)r->rows * (r->is_complex ? 2 : 1)) + 2) : x;
}

// exp(-distance / range) between random points in the unit square. The draws are in [-1, 1). A
// complex field is a wave along the first axis.
static number covariance(const recipe *r, int64_t i, int64_t j) {
    const double dx = draw(r, 2 * i) - draw(r, 2 * j);
    const double dy = draw(r, 2 * i + 1) - draw(r, 2 * j + 1);
    return exp(-0.5 / r->range * sqrt(dx * dx + dy * dy)) *
           (r->is_complex ? number_of(cos(dx), sin(dx)) : 1);
}

static number entry_of(const recipe *r, int64_t i, int64_t j) {
    switch (in_triangle(r->uplo, i, j) ? r->kind : ALL_NAN) {
    case UNIFORM:
        return draw_entry(r, i + j * r->rows);
    case SHIFTED_SYMMETRIC:
        return shifted_symmetric(r, i, j);
    case COVARIANCE:
        return covariance(r, i, j);
    case STORED:
        return get(&r->stored, i, j);
    default:
        return POISON;
    }
}

// A graded matrix is D A E, where D and E each have the square root of the spread.
void generate_block(const recipe *r, int64_t i, int64_t j, const dense *block) {
    for (int64_t col = 0; col < block->cols; col++)
        for (int64_t row = 0; row < block->rows; row++)
            put(block, row, col, entry_of(r, i + row, j + col));
    if (r->spread == 0)
        return;
    double *row_scale = geometric_series(i, block->rows, r->rows, sqrt(r->spread));
    double *col_scale = geometric_series(j, block->cols, r->cols, sqrt(r->spread));
    for (int64_t col = 0; col < block->cols; col++)
        for (int64_t row = 0; row < block->rows; row++)
            put(block, row, col, get(block, row, col) * (row_scale[row] * col_scale[col]));
    free(row_scale);
    free(col_scale);
}

// ---- Families ----

static bool is_family(const generator *g, const char *name) {
    return strcmp(g->parameters->of[P_FAMILY].word, name) == 0;
}

static double condition_for(const dense *a, const generator *g) {
    const value *asked = &g->parameters->of[P_COND];
    return asked->given || !(a->precision & SINGLE) ? asked->number : 1e4;
}

// Random orthogonal factors around singular values from 1 down to 1 / cond.
static void fill_conditioned(dense *a, generator *g, double condition, bool symmetric) {
    const int m = (int)a->rows;
    const int n = (int)a->cols;
    if (m == 0 || n == 0)
        return;
    double *spectrum = geometric_series(0, m < n ? m : n, m < n ? m : n, condition);
    int seed[4];
    for (int i = 0; i < 4; i++)
        seed[i] = 2 * (int)random_between(&g->random, 0, 2047) + 1;
    const int ld = (int)a->ld;
    int info = 0;
    if (a->precision & COMPLEX)
        info = symmetric
                   ? LAPACKE_zlaghe(LAPACK_COL_MAJOR, n, n - 1, spectrum, a->entries, ld, seed)
                   : LAPACKE_zlagge(LAPACK_COL_MAJOR, m, n, m - 1, n - 1, spectrum, a->entries, ld,
                                    seed);
    else
        info = symmetric
                   ? LAPACKE_dlagsy(LAPACK_COL_MAJOR, n, n - 1, spectrum, a->entries, ld, seed)
                   : LAPACKE_dlagge(LAPACK_COL_MAJOR, m, n, m - 1, n - 1, spectrum, a->entries, ld,
                                    seed);
    if (info != 0)
        die("LAPACK could not generate the matrix (info %d)", info);
    free(spectrum);
}

// Takes over what the recipe stores.
static void follow(recipe r, dense *a, uint64_t *random) {
    r.rows = a->rows;
    r.cols = a->cols;
    r.is_complex = a->precision & COMPLEX;
    r.random = *random;
    random_skip(random,
                (uint64_t)(a->rows * a->cols + 2 * (a->rows + a->cols) * (r.kind == COVARIANCE)));
    if (a->shards) {
        a->shards->recipe = r;
        regenerate(a);
    } else {
        generate_block(&r, 0, 0, a);
        dense_free(&r.stored);
    }
}

// Uses up the file, so that only the first operand comes from it.
static void fill(dense *a, generator *g, bool definite) {
    recipe r = {.kind = definite ? SHIFTED_SYMMETRIC : UNIFORM};
    if (g->file) {
        r = (recipe){.kind = STORED, .stored = dense_clone(g->file)};
        g->file = NULL;
    } else if (is_family(g, "cond")) {
        r = (recipe){.kind = STORED,
                     .stored = dense_new(in_double(a->precision), a->rows, a->cols, 0)};
        fill_conditioned(&r.stored, g, condition_for(a, g), definite);
    } else if (is_family(g, "covariance")) {
        r = (recipe){.kind = COVARIANCE, .range = g->parameters->of[P_RANGE].number};
    } else if (is_family(g, "graded")) {
        r.spread = condition_for(a, g);
    }
    follow(r, a, &g->random);
}

void fill_uniform(dense *a, uint64_t *random) {
    follow((recipe){.kind = UNIFORM}, a, random);
}

void fill_general(dense *a, generator *g) {
    fill(a, g, false);
}

void fill_positive_definite(dense *a, generator *g) {
    fill(a, g, true);
}

static void poison_tile(void *uplo, int64_t i, int64_t j, const dense *tile) {
    for (int64_t col = 0; col < tile->cols; col++)
        for (int64_t row = 0; row < tile->rows; row++)
            if (!in_triangle(*(const char *)uplo, i + row, j + col))
                put(tile, row, col, POISON);
}

void poison_other_triangle(dense *a, char uplo) {
    if (a->shards)
        a->shards->recipe.uplo = uplo;
    visit_tiles(a, poison_tile, &uplo);
}
