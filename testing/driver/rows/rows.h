// What the rows of the table share. Each family of rows ends with one that has no name.
#ifndef DRIVER_ROWS_ROWS_H
#define DRIVER_ROWS_ROWS_H

#include "driver/residuals.h"
#include "driver/routines.h"

extern const routine level3_rows[], cholesky_rows[], inverse_rows[], lu_rows[], qr_rows[],
    tiled_rows[], auxiliary_rows[];

#define FORTRAN_ARRAY(name) p->x[name].entries, INT(p->x[name].ld)

// A routine of the LAPACK that the drivers are linked to, in the problem's precision.
fortran_routine *lapack(const problem *p, const char *stem);

// Scratch that lasts until the next call for it.
void *scratch_of(size_t bytes);

// A general A, and a uniform C if there is one.
void fill_matrix(problem *p, generator *g);

// A positive definite A in its triangle, and B.
void fill_system(problem *p, generator *g);
// The same with A factored, and kept as it was in `factored`.
void fill_factor(problem *p, generator *g);
// A Cholesky factor, since a random triangle is exponentially ill-conditioned.
void fill_triangle(problem *p, generator *g);

// Flops are counted to leading order.
static inline double cube_of_order(const problem *p) {
    return (double)p->n * (double)p->n * (double)p->n;
}

double lu_flops(const problem *p);
double qr_flops(const problem *p);

static inline double solve_flops(const problem *p) {
    return 2 * (double)p->n * (double)p->n * (double)p->nrhs;
}

// The arguments of potrf.
void fortran_on_triangle(fortran_routine *f, const problem *p);

// The work arrays of a routine in mixed precision. After them come `next` and two integers: a
// complex routine has a third array and two results, and a real one ignores the last of those
// arguments.
typedef struct {
    void *wide, *narrow, *next;
} mixed_work;

mixed_work mixed_work_for(const problem *p);

// Calls a Fortran routine with as much work array as it asks for. It is asked once for each shape.
typedef void working_call(fortran_routine *f, const problem *p, void *work, int lwork);
void call_with_work(working_call *call, fortran_routine *f, const problem *p);

#endif
