// X T^T = alpha B, left-looking by block columns, with emulated updates. X is converted once as it
// is solved, and each block row of T when its turn comes. X goes in bands that the workspace holds.
#include "static/emulated/emulator.h"

typedef struct {
    emulator base;
    triangular_system system;
    axis cols;
    residue_store x_store, t_store;
    int64_t done; // block columns
} emulated_trsm_job;

// B(:, open) = alpha B(:, open) - X(:, solved) T(open, solved)^T
static product update_of(const triangular_system *s, range solved, range open) {
    const matrix x = s->x.view;
    return (product){.a = in_place(submatrix(x, whole(x.rows), solved)),
                     .b = in_place(submatrix(s->t.view, open, solved)),
                     .c = submatrix(x, whole(x.rows), open),
                     .alpha = -1,
                     .beta = s->alpha};
}

// X(:, cols) = B(:, cols) T(cols, cols)^-T. An update has applied alpha, unless these come first.
static void solve_columns(executor *e, triangular_system s, range cols, bool first) {
    s.t.view = submatrix(s.t.view, cols, cols);
    s.x.view = submatrix(s.x.view, whole(s.x.view.rows), cols);
    s.alpha = first ? s.alpha : 1;
    static_trsm(e, &s);
}

static int64_t solve(emulator *base, executor *inner) {
    emulated_trsm_job *job = (emulated_trsm_job *)base;
    const int most_moduli = moduli_that_fit(&job->x_store, &job->t_store, base->bytes);
    if (most_moduli < usual_moduli(base->kernels))
        return 0;
    arena memory = {base->memory, 0};
    place_store(&job->x_store, &memory, most_moduli);
    place_store(&job->t_store, &memory, most_moduli);
    growing_update sweep = {
        .update = {.a = {.store = &job->x_store, .reversed = job->cols.reversed},
                   .b = {.store = &job->t_store, .reversed = job->cols.reversed},
                   .alpha = -1,
                   .beta = job->system.alpha,
                   .normwise = inner->normwise,
                   .crt = base->crt},
        .a = &job->x_store,
        .b = &job->t_store,
        .final_depth = job->cols.extent,
        .most_moduli = most_moduli};
    emulated_product *update = &sweep.update;

    for (; job->done < job->cols.tiles; job->done++) {
        const range cols = indices_of(&job->cols, single(job->done));
        if (job->done > 0) {
            const product views =
                update_of(&job->system, indices_of(&job->cols, whole(job->done)), cols);
            update->a.view = views.a.view;
            update->b.view = views.b.view;
            update->c = views.c;
            if (!emulate_next_update(inner, &sweep))
                break;
        }
        solve_columns(inner, job->system, cols, job->done == 0);
    }
    return 0;
}

static void solve_band(executor *e, const triangular_system *s, double operand_bytes) {
    const matrix *x = &s->x.view;
    const int64_t width = emulation_width(e);
    emulated_trsm_job job = {
        {.base.operand_bytes = operand_bytes, .routine = solve, .kernels = x->kernels},
        .system = *s,
        .cols = uniform_axis(x->cols, width),
        .x_store = shape_store(x->kernels, x->rows, x->cols, width),
        .t_store = shape_store(x->kernels, width, x->cols, width)};
    job.cols.reversed = s->part == PART_UPPER;
    job.base.wanted_bytes =
        (double)(store_bytes(&job.x_store, MAX_MODULI) + store_bytes(&job.t_store, MAX_MODULI));
    run_emulator(e, &job.base);

    // The rest by FMA.
    const range rest = indices_of(&job.cols, (range){job.done, job.cols.tiles - job.done});
    if (rest.count > 0 && job.done > 0) {
        const product update = update_of(s, indices_of(&job.cols, whole(job.done)), rest);
        static_multiply(e, &update);
    }
    if (rest.count > 0)
        solve_columns(e, *s, rest, job.done == 0);
}

// On average an entry's update is half of n deep, and its conversion serves as many entries.
void emulated_trsm(executor *e, const triangular_system *s) {
    const matrix *x = &s->x.view;
    if (!emulation_pays(e, x->kernels, x->rows, x->cols / 2, x->cols / 2) ||
        x->cols <= emulation_width(e) || !is_finite(s->alpha)) {
        static_trsm(e, s);
        return;
    }
    // A band of X takes three quarters of the operands' size, at most.
    const double operand_bytes = bytes_of(x) + bytes_of(&s->t.view);
    const int64_t tallest =
        min64((int64_t)(0.75 * operand_bytes /
                        (MAGNITUDE_PLANES + x->kernels->parts * (usual_moduli(x->kernels) + 4)) /
                        (double)x->cols),
              16 * emulation_width(e));
    const axis bands = even_axis(x->rows, ceil_div(x->rows, tallest), PANEL);
    for (int64_t i = 0; i < bands.tiles; i++) {
        triangular_system band = *s;
        band.x.view = submatrix(*x, indices_of(&bands, single(i)), whole(x->cols));
        solve_band(e, &band, operand_bytes);
    }
}
