// Left-looking Cholesky by block columns, with emulated updates. Each finished tile of L is
// converted once, and each tile of A is rebuilt once, from a product over all earlier columns.
#include "static/emulated/emulator.h"

typedef struct {
    emulator base;
    matrix a;
    residue_store store; // of L below its first block row
    int64_t done;        // columns
} emulated_potrf_job;

// Factors a block column that is up to date.
static int64_t factor_column(executor *e, matrix a, range cols) {
    const range below = {cols.first + cols.count, a.rows - cols.first - cols.count};
    const matrix diagonal = submatrix(a, cols, cols);
    // A(j,j) = L(j,j) L(j,j)^H
    const int64_t info = static_potrf(e, &diagonal);
    // L(j+1:,j) = A(j+1:,j) L(j,j)^-H
    if (info == 0 && below.count > 0)
        static_trsm(e, &(triangular_system){in_place(conjugate(diagonal)),
                                            in_place(submatrix(a, below, cols)), 1, PART_LOWER,
                                            false});
    return info > 0 ? cols.first + info : 0;
}

static int64_t factor(emulator *base, executor *inner) {
    emulated_potrf_job *job = (emulated_potrf_job *)base;
    const matrix a = job->a;
    const int64_t width = emulation_width(inner);
    const int most_moduli = moduli_that_fit(&job->store, NULL, base->bytes);
    if (most_moduli < usual_moduli(base->kernels))
        return 0;
    place_store(&job->store, &(arena){base->memory, 0}, most_moduli);
    growing_update sweep = {.update = {.a.store = &job->store,
                                       .alpha = -1,
                                       .beta = 1,
                                       .part = PART_LOWER,
                                       .normwise = inner->normwise,
                                       .crt = base->crt},
                            .a = &job->store,
                            .b = &job->store,
                            .final_depth = a.rows,
                            .most_moduli = most_moduli};
    emulated_product *update = &sweep.update;

    for (int64_t j = 0; j < a.rows; j = job->done) {
        const range rows = {j, a.rows - j};
        const range cols = {j, min64(width, rows.count)};
        if (j > 0) {
            // A(j:,j) -= L(j:,0:j) L(j,0:j)^H
            update->a.view = submatrix(a, rows, whole(j));
            update->a.first_row = j - width;
            update->b = converted_rows(update->a, whole(cols.count));
            update->b.view = conjugate(update->b.view);
            update->c = submatrix(a, rows, cols);
            if (!emulate_next_update(inner, &sweep))
                return 0;
        }
        const int64_t info = factor_column(inner, a, cols);
        if (info != 0)
            return info;
        job->done += cols.count;
    }
    return 0;
}

// The columns from `done` on, by FMA.
static int64_t finish(executor *e, matrix a, int64_t done) {
    const range rest = {done, a.rows - done};
    const matrix trailing = submatrix(a, rest, rest);
    const operand l = in_place(submatrix(a, rest, whole(done)));
    // A22 -= L21 L21^H
    if (done > 0)
        static_multiply(e,
                        &(product){l, conjugate_operand(l), trailing, -1, 1, .part = PART_LOWER});
    // A22 = L22 L22^H
    const int64_t info = static_potrf(e, &trailing);
    return info > 0 ? done + info : 0;
}

// On average an entry's update is a third of n deep, and its conversion serves as many entries.
int64_t emulated_potrf(executor *e, const matrix *a) {
    const int64_t n = a->rows;
    if (!emulation_pays(e, a->kernels, n, n / 3, n / 3) || n <= emulation_width(e))
        return static_potrf(e, a);
    emulated_potrf_job job = {
        {.base.operand_bytes = bytes_of(a), .routine = factor, .kernels = a->kernels},
        .a = *a,
        .store = shape_triangular_store(a->kernels, n - emulation_width(e), emulation_width(e))};
    job.base.wanted_bytes = (double)store_bytes(&job.store, MAX_MODULI);
    a->kernels->make_diagonal_real(a); // or the rest would count towards its size
    const int64_t info = run_emulator(e, &job.base);
    return info != 0 || job.done == n ? info : finish(e, *a, job.done);
}
