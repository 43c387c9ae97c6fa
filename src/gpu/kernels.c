#include "gpu/kernels.h"

#include "kernels/matrix.h"

static const blas_table *table_for(const matrix *a) {
    static const blas_table *const tables[2][2] = {{&d_cublas, &s_cublas}, {&z_cublas, &c_cublas}};
    return tables[a->kernels->parts - 1][is_single(a->kernels)];
}

static bool is_conjugated(const matrix *a) {
    return a->conjugated && a->kernels->parts == 2;
}

static blas_array array_of(matrix a) {
    return (blas_array){a.data, (int)a.ld,
                        !a.transposed       ? CUBLAS_OP_N
                        : is_conjugated(&a) ? CUBLAS_OP_C
                                            : CUBLAS_OP_T};
}

static cublasFillMode_t triangle_of(const matrix *a, matrix_part part) {
    return (part == PART_LOWER) != a->transposed ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

static product with_c_as_stored(const product *p) {
    return p->c.transposed ? transpose_product(p) : *p;
}

bool blas_can_multiply(const product *p) {
    const product q = with_c_as_stored(p);
    const matrix *a = &q.a.view;
    const matrix *b = &q.b.view;
    return (a->transposed || !is_conjugated(a)) && (!b->transposed || !is_conjugated(b)) &&
           (q.part == PART_ALL ||
            (is_conjugated(a) != is_conjugated(b) ? is_conjugated(a) == a->transposed
                                                  : !is_conjugated(a)));
}

void device_multiply(stream *s, const product *p) {
    const product q = with_c_as_stored(p);
    const blas_call call = {(int)q.c.rows,
                            (int)q.c.cols,
                            q.alpha == 0 ? 0 : (int)q.a.view.cols,
                            q.alpha,
                            q.beta,
                            array_of(q.a.view),
                            array_of(transpose(q.b.view)),
                            array_of(q.c),
                            triangle_of(&q.c, q.part),
                            .hermitian = is_conjugated(&q.a.view) != is_conjugated(&q.b.view)};
    const blas_table *table = table_for(&q.c);
    if (begin_step(s, q.part == PART_ALL ? "gemm" : "syrk"))
        end_step(s, (q.part == PART_ALL ? table->gemm : table->syrk)(s->blas, &call));
}

// X T^T = B is T X^T = B^T.
void device_solve(stream *s, const triangular_system *system) {
    const matrix *t = &system->t.view;
    const bool left = system->x.view.transposed;
    const matrix x = left ? transpose(system->x.view) : system->x.view;
    const blas_call call = {(int)x.rows,
                            (int)x.cols,
                            .alpha = system->alpha,
                            .a = array_of(left ? *t : transpose(*t)),
                            .c = array_of(x),
                            .uplo = triangle_of(t, system->part),
                            .left = left,
                            .unit_diagonal = system->unit_diagonal};
    if (begin_step(s, "trsm"))
        end_step(s, table_for(&x)->trsm(s->blas, &call));
}

void device_copy(stream *s, const matrix *to, const matrix *from) {
    const matrix stored = as_stored(*to);
    const size_t size = (size_t)to->kernels->element_size;
    if (begin_step(s, "copy"))
        end_step(s, (int)cudaMemcpy2DAsync(to->data, (size_t)to->ld * size, from->data,
                                           (size_t)from->ld * size, (size_t)stored.rows * size,
                                           (size_t)stored.cols, cudaMemcpyDefault, s->handle));
}

// ---- Cholesky of a diagonal tile ----

static blas_call factor_call(const matrix *tile) {
    return (blas_call){
        .n = (int)tile->rows, .c = array_of(*tile), .uplo = triangle_of(tile, PART_LOWER)};
}

// The last tile may be smaller, and cuSOLVER does not promise that it then needs less.
static size_t work_bytes(device *d, const matrix *a, int64_t tile_size, int64_t ld) {
    int64_t most = 0;
    for (int last = 0; last < 2 && use_device(d); last++) {
        const int64_t order = last ? (a->rows - 1) % tile_size + 1 : min64(tile_size, a->rows);
        const blas_call call =
            factor_call(&(matrix){NULL, order, order, ld, a->kernels, a->transposed, false});
        int entries = 0;
        check(d->gpu, table_for(a)->potrf_size(d->solver, &call, &entries));
        most = max64(most, entries);
    }
    return (size_t)(most * a->kernels->element_size);
}

bool open_pivot_log(pivot_log *log, gpu *g, const matrix *a, int64_t tile_size, int64_t ld) {
    const size_t info_bytes =
        (size_t)round_up(ceil_div(a->rows, tile_size) * (int64_t)sizeof(int), 256);
    bool fits = make_reserve(g, NULL, &g->pivots,
                             info_bytes + (size_t)(a->rows * a->kernels->element_size));
    for (device *d = g->devices; d < g->devices + g->count && fits; d++)
        fits = make_reserve(g, d, &d->solver_work, info_bytes + work_bytes(d, a, tile_size, ld));
    if (fits)
        *log =
            (pivot_log){g, dense_view(g->pivots.memory + info_bytes, 1, a->rows, a->kernels, false),
                        (int *)(void *)g->pivots.memory, tile_size, info_bytes};
    return fits;
}

mark device_factor(device *d, const pivot_log *log, const matrix *tile, int64_t j) {
    const blas_call call = factor_call(tile);
    const size_t entries =
        (d->solver_work.bytes - log->work_at) / (size_t)tile->kernels->element_size;
    int *info = (int *)(void *)d->solver_work.memory + j;
    stream *download = &d->streams[DOWNLOAD];
    if (begin_step(&d->streams[DIAGONAL], "potrf"))
        end_step(&d->streams[DIAGONAL],
                 table_for(tile)->potrf(d->solver, &call, d->solver_work.memory + log->work_at,
                                        (int)min64((int64_t)entries, INT32_MAX), info));
    const mark factored = post_mark(&d->streams[DIAGONAL]);
    const matrix pivots = cols_of_view(log->diagonal, (range){j * log->tile_size, tile->rows});
    const matrix diagonal = transpose(diagonal_of(*tile));
    await_mark(download, factored);
    device_copy(download, &pivots, &diagonal);
    if (use_device(d))
        check(d->gpu, (int)cudaMemcpy2DAsync(log->infos + j, sizeof *info, info, sizeof *info,
                                             sizeof *info, 1, cudaMemcpyDefault, download->handle));
    return factored;
}

// cuSOLVER may pass over a NaN, which then shows on the diagonal.
int first_bad_pivot(const pivot_log *log) {
    const kernel_table *kernels = log->diagonal.kernels;
    for (int64_t i = 0; i < log->diagonal.cols; i++) {
        const void *entry = log->diagonal.data + i * kernels->element_size;
        const double pivot =
            is_single(kernels) ? (double)*(const float *)entry : *(const double *)entry;
        if (!(pivot > 0) || log->infos[i / log->tile_size] == i % log->tile_size + 1)
            return (int)i + 1;
    }
    return 0;
}
