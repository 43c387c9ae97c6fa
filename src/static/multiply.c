// Chooses the pipeline for a product, from its shape alone.
#include "static/routines.h"
#include "static/tiling.h"

// The thin kernels take longer to start. A short A repays that only with long dot products.
static bool is_thin(int64_t cols, const matrix *a) {
    return cols <= THIN_WIDTH && (a->rows > 24 || (a->transposed && a->cols > 16));
}

static void multiply_oriented(executor *e, const product *p) {
    int64_t extent = max64(max64(p->c.rows, p->c.cols), p->a.view.cols);
    if (is_small(e, work_of(p), extent))
        tile_multiply(p, is_thin(p->c.cols, &p->a.view));
    else if (split_k_parts(p, e->tile_size) > 1)
        static_split_k(e, p);
    else if (p->part == PART_ALL)
        static_gemm(e, p);
    else if (!update_small_triangle(e, p, 1))
        static_syrk(e, p, 1);
}

// A thin C is turned so that its columns are few.
void static_multiply(executor *e, const product *p) {
    if (p->c.rows < p->c.cols && is_thin(p->c.rows, &p->b.view)) {
        product turned = transpose_product(p);
        multiply_oriented(e, &turned);
    } else {
        multiply_oriented(e, p);
    }
}
