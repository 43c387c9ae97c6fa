// A copy, in slices of columns.
#include "static/routines.h"
#include "static/tiling.h"

typedef struct {
    const matrix *to, *from;
    matrix_part part;
} copying;

static void copy_block(const copying *c, range rows, range cols, matrix_part part) {
    const matrix to = submatrix(*c->to, rows, cols);
    const matrix from = submatrix(*c->from, rows, cols);
    if (rows.count > 0)
        to.kernels->copy(&to, part, &from);
}

static void copy_columns(const void *argument, range cols) {
    const copying *c = argument;
    const int64_t above = min64(cols.first, c->to->rows);
    if (c->part != PART_LOWER)
        copy_block(c, whole(above), cols, PART_ALL);
    copy_block(c, between(above, c->to->rows), cols, c->part);
}

void static_copy(executor *e, const matrix *to, matrix_part part, const matrix *from) {
    const double work = bytes_of(to);
    if (is_small(e, work, to->cols))
        to->kernels->copy(to, part, from);
    else
        run_in_slices(e, &(sliced_work){copy_columns, &(copying){to, from, part}, to->kernels,
                                        to->cols, work, part != PART_ALL});
}
