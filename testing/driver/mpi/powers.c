// A is a band around the diagonal, held by its diagonals; B is V.
#include "driver/mpi/powers.h"

#include <math.h>
#include <stdlib.h>

#include "driver/mpi/ranks.h"

static int64_t offset_of(const problem *p, int64_t d) {
    return d - p->x[A].cols / 2;
}

static operand_shapes shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){2, {{P_N, P_DIAGONALS}, {P_N, P_VECTORS}}};
}

static double flops(const problem *p) {
    return 2 * (double)p->n * (double)p->x[A].cols * (double)(p->x[B].cols - 1);
}

static void fill(problem *p, generator *g) {
    const bool replicated = choice_of(g->parameters, P_FORM) == 1 && p->x[B].cols > 1;
    int64_t *offsets = allocate((size_t)p->x[A].cols, sizeof *offsets);
    lib_dstencil *stencil = NULL;
    fill_general(&p->x[A], g);
    fill_uniform(&p->x[B], &g->random);
    for (int64_t d = 0; d < p->x[A].cols; d++)
        offsets[d] = offset_of(p, d);
    const int info = lib_dstencil_create(world, matrix_of(p, A), offsets,
                                         replicated ? (int)p->x[B].cols - 1 : 1, &stencil);
    if (info != 0)
        die("cannot make the stencil: %s", lib_strerror(info));
    p->grid->stencil = stencil;
    free(offsets);
}

static int call(lib_context *ctx, const problem *p) {
    (void)ctx;
    return lib_pdpowers(world, p->grid->stencil, matrix_of(p, B));
}

typedef struct {
    const problem *problem;
    dense v; // whole
    double worst;
} check;

static void copy_tile(void *whole, int64_t i, int64_t j, const dense *tile) {
    for (int64_t col = 0; col < tile->cols; col++)
        for (int64_t row = 0; row < tile->rows; row++)
            *at(whole, i + row, j + col) = *at(tile, row, col);
}

static void check_rows(void *argument, int64_t first, int64_t j, const dense *diagonals) {
    check *c = argument;
    for (int64_t t = 1; t < c->v.cols; t++)
        for (int64_t i = first; i < first + diagonals->rows; i++) {
            long double error = (long double)*at(&c->v, i, t);
            long double size = 0;
            for (int64_t d = j; d < diagonals->cols; d++) {
                const int64_t l = i + offset_of(c->problem, d);
                if (l < 0 || l >= c->v.rows)
                    continue;
                const long double term =
                    (long double)*at(diagonals, i - first, d) * (long double)*at(&c->v, l, t - 1);
                error -= term;
                size += fabsl(term);
            }
            const double scaled =
                error == 0 ? 0 : (double)(fabsl(error) / size) * 0x1p53 / (double)diagonals->cols;
            c->worst = isnan(scaled) ? (double)INFINITY : fmax(c->worst, scaled);
        }
}

// The largest |v' - A v|_i / (diagonals (|A| |v|)_i u), over each vector v and the next.
static double residual(const problem *before, const problem *after, bool sampled) {
    check c = {before, dense_zeros(before->n, before->x[B].cols), 0};
    (void)sampled;
    visit_tiles(&after->x[B], copy_tile, &c.v);
    sum_over_ranks(c.v.data, (size_t)(c.v.ld * c.v.cols));
    visit_tiles(&before->x[A], check_rows, &c);
    dense_free(&c.v);
    return max_over_ranks(c.worst);
}

const routine powers_routine = {.name = "pdpowers",
                                .parameters = USES(P_DIAGONALS) | USES(P_VECTORS) | USES(P_FORM),
                                .use = {READ, WRITTEN},
                                .flops = flops,
                                .shapes = shapes,
                                .fill = fill,
                                .call = call,
                                .residual = residual,
                                .distributed = true};
