// A is a band around the diagonal, held by its diagonals; B is V.
#include "driver/mpi/powers.h"

#include <math.h>
#include <stdlib.h>

#include "driver/mpi/ranks.h"

static int64_t offset_of(const problem *p, int64_t d) {
    return d - p->x[A].cols / 2;
}

static double flops(const problem *p) {
    return 2 * (double)p->n * (double)p->x[A].cols * (double)(p->x[B].cols - 1);
}

static void fill(problem *p, generator *g) {
    const bool replicated = choice_of(g->parameters, P_FORM) == 1 && p->x[B].cols > 1;
    int64_t *offsets = allocate((size_t)p->x[A].cols, sizeof *offsets);
    fill_general(&p->x[A], g);
    fill_uniform(&p->x[B], &g->random);
    for (int64_t d = 0; d < p->x[A].cols; d++)
        offsets[d] = offset_of(p, d);
    const int info =
        api_in(p->precision)
            ->create_stencil(matrix_of(p, A), offsets, replicated ? (int)p->x[B].cols - 1 : 1,
                             &p->grid->stencil);
    if (info != 0)
        die("cannot make the stencil: %s", lib_strerror(info));
    free(offsets);
}

typedef struct {
    const problem *problem;
    dense v; // whole
    double worst;
} check;

static void copy_tile(void *whole, int64_t i, int64_t j, const dense *tile) {
    const dense block = block_at(whole, i, j, tile->rows, tile->cols);
    dense_copy(&block, tile);
}

static void check_rows(void *state, int64_t first, int64_t j, const dense *diagonals) {
    check *c = state;
    for (int64_t t = 1; t < c->v.cols; t++)
        for (int64_t i = first; i < first + diagonals->rows; i++) {
            long double complex error = (long double complex)get(&c->v, i, t);
            long double size = 0;
            for (int64_t d = j; d < diagonals->cols; d++) {
                const int64_t l = i + offset_of(c->problem, d);
                if (l < 0 || l >= c->v.rows)
                    continue;
                const long double complex term = (long double complex)get(diagonals, i - first, d) *
                                                 (long double complex)get(&c->v, l, t - 1);
                error -= term;
                size += cabsl(term);
            }
            const double scaled = error == 0 ? 0
                                             : (double)(cabsl(error) / size) /
                                                   unit_roundoff(diagonals->precision) /
                                                   (double)diagonals->cols;
            c->worst = isnan(scaled) ? (double)INFINITY : fmax(c->worst, scaled);
        }
}

// The largest |v' - A v|_i / (diagonals (|A| |v|)_i u), over each vector v and the next.
static double residual(const problem *before, const problem *after, bool sampled) {
    check c = {before, dense_zeros(in_double(before->precision), before->n, before->x[B].cols), 0};
    (void)sampled;
    visit_tiles(&after->x[B], copy_tile, &c.v);
    sum_over_ranks(c.v.data, dense_bytes(&c.v) / sizeof(double));
    visit_tiles(&before->x[A], check_rows, &c);
    dense_free(&c.v);
    return max_over_ranks(c.worst);
}

const routine powers_routine = {.stem = "powers",
                                .parameters = USES(P_DIAGONALS) | USES(P_VECTORS) | USES(P_FORM),
                                .use = {READ, WRITTEN},
                                .real_flops = flops,
                                .shapes = {2, {{P_N, P_DIAGONALS}, {P_N, P_VECTORS}}},
                                .fill = fill,

                                .residual = residual};
