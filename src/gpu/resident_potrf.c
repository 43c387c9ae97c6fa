// Left-looking Cholesky by block columns, in place on one device. A column is first updated by all
// but the last column before it. That deep product does not wait for the last, and so hides its
// factorization.
#include "gpu/routines.h"

// Where the work on the diagonal tile of a column has got to, and that below it.
typedef struct {
    mark diagonal, below;
} column_marks;

// A(j:,j) -= L(j:,by) L(j,by)^H, in two streams.
static column_marks update_column(const matrix *a, range cols, range by, stream *two,
                                  column_marks after, mark finished) {
    const range below = between(end_of(cols), a->rows);
    const operand row = in_place(submatrix(*a, cols, by));
    if (by.count == 0 || cols.count == 0)
        return after;
    await_mark(&two[0], finished);
    await_mark(&two[0], after.diagonal);
    device_multiply(&two[0], &(product){row, conjugate_operand(row), submatrix(*a, cols, cols), -1,
                                        1, .part = PART_LOWER});
    await_mark(&two[1], finished);
    await_mark(&two[1], after.below);
    if (below.count > 0)
        device_multiply(&two[1],
                        &(product){in_place(submatrix(*a, below, by)), conjugate_operand(row),
                                   submatrix(*a, below, cols), -1, 1, .part = PART_ALL});
    return (column_marks){post_mark(&two[0]), post_mark(&two[1])};
}

int resident_potrf(device *d, const matrix *a, int64_t tile_size) {
    const int64_t n = a->rows;
    const int64_t size = min64(tile_size ? tile_size : n < 6000 ? 256 : n < 24000 ? 512 : 1024, n);
    stream *panel = &d->streams[PANEL];
    pivot_log log;
    if (!open_pivot_log(&log, d->gpu, a, size, a->ld))
        return ON_HOST;
    follow_caller(d);
    column_marks deep = {0};
    mark finished = {0}; // the columns so far
    for (int64_t j = 0; j < n && !d->gpu->has_failed; j += size) {
        const range cols = common(whole(n), (range){j, size});
        const range below = between(end_of(cols), n);
        const matrix diagonal = submatrix(*a, cols, cols);
        update_column(a, cols, between(max64(j - size, 0), j), &d->streams[DIAGONAL], deep,
                      finished);
        deep = update_column(a, common(below, (range){below.first, size}), whole(j),
                             &d->streams[UPDATE], (column_marks){0}, finished);
        // A(j,j) = L(j,j) L(j,j)^H
        await_mark(panel, device_factor(d, &log, &diagonal, j / size));
        // L(j+1:,j) = A(j+1:,j) L(j,j)^-H
        if (below.count > 0)
            device_solve(panel, &(triangular_system){in_place(conjugate(diagonal)),
                                                     in_place(submatrix(*a, below, cols)), 1,
                                                     PART_LOWER, false});
        finished = post_mark(panel);
    }
    await_all(d->gpu);
    return d->gpu->has_failed ? 0 : first_bad_pivot(&log);
}
