#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/distributed.h"
#include "driver/rows/rows.h"

fortran_routine *lapack(const problem *p, const char *stem) {
    char symbol[32];
    snprintf(symbol, sizeof symbol, "%c%s_", letter_of_precision(p->precision), stem);
    fortran_routine *function = routine_in(RTLD_DEFAULT, symbol);
    if (!function)
        die("LAPACK has no %s", symbol);
    return function;
}

void *scratch_of(size_t bytes) {
    static void *memory;
    static size_t room;
    if (bytes >= room) {
        free(memory);
        room = bytes + 1;
        memory = allocate(room, 1);
    }
    return memory;
}

double lu_flops(const problem *p) {
    const double m = (double)p->x[A].rows;
    const double n = (double)p->x[A].cols;
    return fmin(m, n) * (m * n - fmin(m, n) * fmin(m, n) / 3);
}

double qr_flops(const problem *p) {
    return 2 * lu_flops(p);
}

void fill_matrix(problem *p, generator *g) {
    fill_general(&p->x[A], g);
    fill_uniform(&p->x[C], &g->random);
}

void fill_system(problem *p, generator *g) {
    fill_positive_definite(&p->x[A], g);
    poison_other_triangle(&p->x[A], p->uplo);
    fill_uniform(&p->x[B], &g->random);
}

// Shards are factored by tilelib. The check of a solve does not rest on that.
static void factor_in_place(const problem *p) {
    int info = 0;
    if (p->x[A].shards)
        info = distributed_twin(serial_routine(p->precision, "potrf"))->call(NULL, p);
    else
        ((void (*)(in, in, void *, in, int *, size_t))lapack(p, "potrf"))(
            &p->uplo, INT(p->x[A].rows), FORTRAN_ARRAY(A), &info, 1);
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
        ((unit_scaling *)scaling)->pivots[i + d] = creal(get(tile, d, d));
}

static void divide_by_pivots(void *scaling, int64_t i, int64_t j, const dense *tile) {
    const unit_scaling *s = scaling;
    for (int64_t col = 0; col < tile->cols; col++)
        for (int64_t row = 0; row < tile->rows; row++)
            put(tile, row, col,
                i + row == j + col
                    ? POISON
                    : get(tile, row, col) / s->pivots[s->uplo == 'L' ? j + col : i + row]);
}

// A complex triangle need not have a real diagonal. Its column or row turns along.
static void turn_pivots(void *uplo, int64_t i, int64_t j, const dense *tile) {
    for (int64_t col = 0; col < tile->cols && tile->precision & COMPLEX; col++)
        for (int64_t row = 0; row < tile->rows; row++) {
            const double angle = (double)(*(const char *)uplo == 'L' ? j + col : i + row);
            put(tile, row, col,
                in_triangle(*(const char *)uplo, i + row, j + col)
                    ? get(tile, row, col) * number_of(cos(angle), sin(angle))
                    : POISON);
        }
}

void fill_triangle(problem *p, generator *g) {
    const dense *a = &p->x[A];
    fill_system(p, g);
    factor_in_place(p);
    if (p->diag != 'U') {
        visit_tiles(a, turn_pivots, &p->uplo);
        return;
    }
    unit_scaling scaling = {allocate((size_t)a->rows, sizeof(double)), p->uplo};
    visit_tiles(a, read_pivots, &scaling);
    sum_over_ranks(scaling.pivots, (size_t)a->rows);
    visit_tiles(a, divide_by_pivots, &scaling);
    free(scaling.pivots);
}

mixed_work mixed_work_for(const problem *p) {
    const size_t wide = (size_t)(p->n * p->nrhs) * entry_bytes(p->precision);
    const size_t narrow = (size_t)(p->n * (p->n + p->nrhs) + p->n % 2 * (p->n + p->nrhs)) *
                          entry_bytes(p->precision | SINGLE);
    char *memory = scratch_of(wide + narrow + (size_t)(p->n + 1) * sizeof(double));
    return (mixed_work){memory, memory + wide, memory + wide + narrow};
}

void call_with_work(working_call *call, fortran_routine *f, const problem *p) {
    static int64_t asked[7];
    static dense work;
    const int64_t shape[] = {(int64_t)(uintptr_t)f, p->m, p->n, p->k, p->nrhs, p->side, p->trans};
    if (memcmp(shape, asked, sizeof shape) != 0) {
        memcpy(asked, shape, sizeof shape);
        const dense size = {{&(typed_number){0}}, .precision = p->precision};
        call(f, p, size.entries, -1);
        dense_free(&work);
        work = dense_zeros(p->precision, (int64_t)creal(get(&size, 0, 0)), 1);
    }
    call(f, p, work.entries, (int)work.ld);
}

void fortran_on_triangle(fortran_routine *f, const problem *p) {
    ((void (*)(in, in, void *, in, int *, size_t))f)(&p->uplo, INT(p->n), FORTRAN_ARRAY(A), INT(0),
                                                     1);
}
