// What the rows of the table share. Each family of rows ends with one that has no name.
#ifndef DRIVER_ROWS_ROWS_H
#define DRIVER_ROWS_ROWS_H

#include "driver/residuals.h"
#include "driver/routines.h"

extern const routine level3_rows[], cholesky_rows[], inverse_rows[], lu_rows[], qr_rows[],
    auxiliary_rows[];

#define ARRAY(name) p->x[name].data, p->x[name].ld
#define FORTRAN_ARRAY(name) p->x[name].data, INT(p->x[name].ld)

operand_shapes square_shapes(const test_case *c);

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

// The arguments of dpotrf.
void fortran_on_triangle(fortran_routine *f, const problem *p);

// Calls a Fortran routine with as much work array as it asks for. It is asked once for each shape.
typedef void working_call(fortran_routine *f, const problem *p, double *work, int lwork);
void call_with_work(working_call *call, fortran_routine *f, const problem *p);

#endif
