#include "static/norms.h"

#include <string.h>

#include "static/tiling.h"

// In two chains.
double combine_results(const norm_pass *pass, int64_t count) {
    const double *results = pass->results;
    double sums[2] = {0, count % 2 ? results[count - 1] : 0};
    double largest = sums[1];
    for (int64_t i = 0; i + 1 < count; i += 2) {
        const double larger = results[i] > results[i + 1] ? results[i] : results[i + 1];
        sums[0] += results[i];
        sums[1] += results[i + 1];
        largest = larger > largest ? larger : largest;
    }
    const double sum = sums[0] + sums[1];
    return pass->kind == SQUARES || isnan(sum) ? sum : largest;
}

// Squares, of entries or of their parts, may overflow or vanish. If the norm shows that they might
// have, the pass is made again at another scale.
double norm_by_passes(norm_pass *pass, const kernel_table *kernels, pass_runner *run,
                      void *argument) {
    const bool has_squares = pass->kind == SQUARES || kernels->parts > 1;
    for (pass->scale = 1;;) {
        const double result = run(argument, pass);
        const double norm = pass->kind == SQUARES ? sqrt(result) : result;
        if (pass->scale != 1)
            return norm / pass->scale;
        if (!has_squares || !(norm < 0x1p-450 || isinf(norm)))
            return norm;
        pass->scale = isinf(norm) ? 0x1p-600 : 0x1p600;
    }
}

typedef struct {
    executor *executor;
    const matrix *a;
    const norm_pass *pass;
} array_norm;

static void measure_slice(const void *argument, range slice) {
    const array_norm *n = argument;
    const bool by_rows = n->pass->kind == ROW_SUMS;
    const matrix tile =
        submatrix(*n->a, by_rows ? slice : whole(n->a->rows), by_rows ? whole(n->a->cols) : slice);
    memset(n->pass->results + slice.first, 0, (size_t)slice.count * sizeof(double));
    tile.kernels->measure(n->pass, &tile, by_rows ? slice.first : 0, by_rows ? 0 : slice.first);
}

// Each result is one worker's. The sums of a symmetric matrix take from every column, and are not
// shared.
static double run_pass(void *argument, const norm_pass *pass) {
    const array_norm *n = argument;
    const int64_t count = results_of(pass, n->a->rows, n->a->cols);
    const double work = (pass->part == PART_ALL ? 2 : 0.5) * bytes_of(n->a);
    if ((pass->symmetric && pass->kind == COLUMN_SUMS) || is_small(n->executor, work, count)) {
        memset(pass->results, 0, (size_t)count * sizeof(double));
        n->a->kernels->measure(pass, n->a, 0, 0);
    } else {
        run_in_slices(n->executor, &(sliced_work){measure_slice, n, n->a->kernels, count, work,
                                                  pass->part != PART_ALL});
    }
    return combine_results(pass, count);
}

double static_norm(executor *e, const matrix *a, norm_pass *pass) {
    return norm_by_passes(pass, a->kernels, run_pass, &(array_norm){e, a, pass});
}
