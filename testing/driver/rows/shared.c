#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

#include "driver/distributed.h"
#include "driver/rows/rows.h"

operand_shapes square_shapes(const test_case *c) {
    (void)c;
    return (operand_shapes){1, {{P_N, P_N}}};
}

void fill_system(problem *p, generator *g) {
    fill_positive_definite(&p->x[A], g);
    poison_other_triangle(&p->x[A], p->uplo);
    fill_uniform(&p->x[B], &g->random);
}

// Shards are factored by tilelib. The check of a solve does not rest on that.
static void factor_in_place(const problem *p) {
    const dense *a = &p->x[A];
    int info = a->shards ? find_routine("pdpotrf")->call(NULL, p)
                         : LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, p->uplo, (int)a->rows, a->data,
                                               (int)a->ld);
    if (info != 0)
        die("the triangle is made by Cholesky, but pivot %d of the matrix is not positive", info);
}

void fill_factor(problem *p, generator *g) {
    fill_system(p, g);
    p->factored = dense_clone(&p->x[A]);
    factor_in_place(p);
}

typedef struct {
    double *pivots;
    char uplo;
} unit_scaling;

static void read_pivots(void *scaling, int64_t i, int64_t j, const dense *tile) {
    for (int64_t d = 0; i == j && d < tile->rows; d++)
        ((unit_scaling *)scaling)->pivots[i + d] = *at(tile, d, d);
}

static void divide_by_pivots(void *scaling, int64_t i, int64_t j, const dense *tile) {
    const unit_scaling *s = scaling;
    for (int64_t col = 0; col < tile->cols; col++)
        for (int64_t row = 0; row < tile->rows; row++)
            *at(tile, row, col) /=
                i + row == j + col ? (double)NAN : s->pivots[s->uplo == 'L' ? j + col : i + row];
}

void fill_triangle(problem *p, generator *g) {
    const dense *a = &p->x[A];
    fill_system(p, g);
    factor_in_place(p);
    if (p->diag != 'U')
        return;
    unit_scaling scaling = {allocate((size_t)a->rows, sizeof(double)), p->uplo};
    visit_tiles(a, read_pivots, &scaling);
    sum_over_ranks(scaling.pivots, (size_t)a->rows);
    visit_tiles(a, divide_by_pivots, &scaling);
    free(scaling.pivots);
}

void call_with_work(working_call *call, fortran_routine *f, const problem *p) {
    static int64_t asked[7];
    static double *work;
    static double size;
    const int64_t shape[] = {(int64_t)(uintptr_t)f, p->m, p->n, p->k, p->nrhs, p->side, p->trans};
    if (memcmp(shape, asked, sizeof shape) != 0) {
        memcpy(asked, shape, sizeof shape);
        call(f, p, &size, -1);
        free(work);
        work = allocate((size_t)size, sizeof *work);
    }
    call(f, p, work, (int)fmax(size, 1));
}

void fortran_on_triangle(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, void *, in, int *, size_t))f)(&p->uplo, INT(p->n), FORTRAN_ARRAY(A), INT(0),
                                                     1);
}
