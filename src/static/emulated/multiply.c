// An emulated product of any size: slices of the depth, as deep as the workspace allows, and within
// a slice B converted once for all the bands of A.
#include "static/emulated/emulator.h"

enum { DEEPEST = 32, BAND = 8, LEAST_BAND = 2 }; // in widths

typedef struct {
    emulator base;
    product whole;
    int64_t done; // of the depth
} emulated_multiply_job;

static bool is_symmetric(const product *p) {
    return p->part != PART_ALL;
}

static emulated_product slice_of(const emulated_multiply_job *job, const executor *e,
                                 int64_t depth) {
    const product *p = &job->whole;
    const range cols = {job->done, depth};
    return (emulated_product){.a.view = submatrix(p->a.view, whole(p->c.rows), cols),
                              .b.view = submatrix(p->b.view, whole(p->c.cols), cols),
                              .c = p->c,
                              .alpha = p->alpha,
                              .beta = job->done == 0 ? p->beta : 1,
                              .part = p->part,
                              .whole_depth = p->a.view.cols,
                              .normwise = e->normwise,
                              .crt = job->base.crt};
}

// The rows of A that fit beside B; 0 if they are too few.
static int64_t band_beside(const emulated_multiply_job *job, const residue_store *b, int64_t depth,
                           int64_t width, int moduli) {
    const int64_t rows = job->whole.c.rows;
    if (is_symmetric(&job->whole))
        return store_bytes(b, moduli) <= job->base.bytes ? rows : 0;
    for (int64_t bands = ceil_div(rows, BAND * width); bands <= ceil_div(rows, LEAST_BAND * width);
         bands++) {
        const residue_store a = shape_store(job->base.kernels, ceil_div(rows, bands), depth, width);
        if (store_bytes(b, moduli) + store_bytes(&a, moduli) <= job->base.bytes)
            return a.rows;
    }
    return 0;
}

static void multiply_slice(const emulated_multiply_job *job, executor *inner,
                           emulated_product slice, residue_store b, int64_t band, int moduli) {
    const int64_t depth = slice.a.view.cols;
    arena memory = {job->base.memory, 0};
    residue_store a = shape_store(job->base.kernels, band, depth, emulation_width(inner));
    a.bits = b.bits = job->base.crt->with[moduli].bits / 2;
    place_store(&b, &memory, moduli);
    if (!is_symmetric(&job->whole))
        place_store(&a, &memory, moduli);
    slice.a.store = is_symmetric(&job->whole) ? &b : &a;
    slice.b.store = &b;
    for (int64_t i = 0; i < slice.c.rows; i += band) {
        const range rows = {i, min64(band, slice.c.rows - i)};
        emulated_product part = slice;
        part.a.view = submatrix(slice.a.view, rows, whole(depth));
        part.b.converted = i == 0 ? 0 : depth;
        part.c = submatrix(slice.c, rows, whole(slice.c.cols));
        emulate_update(inner, &part);
    }
}

// A slice that does not fit, with the moduli of the last or with its own, is tried again shallower.
static int64_t multiply(emulator *base, executor *inner) {
    emulated_multiply_job *job = (emulated_multiply_job *)base;
    const matrix *c = &job->whole.c;
    const int64_t width = emulation_width(inner);
    int64_t deepest = DEEPEST * width;
    int moduli = usual_moduli(c->kernels);
    for (int64_t left = job->whole.a.view.cols; left > 0;
         left = job->whole.a.view.cols - job->done) {
        const int64_t depth = ceil_div(left, ceil_div(left, deepest));
        if (!pays_with_moduli(inner, c->kernels, c->rows, c->cols, depth, moduli))
            break;
        const emulated_product slice = slice_of(job, inner, depth);
        const residue_store b = shape_store(job->base.kernels, c->cols, depth, width);
        if (band_beside(job, &b, depth, width, moduli) > 0) {
            const demand d = c->kernels->emulation->sample(&slice);
            moduli = moduli_for(base->crt, 2 * bits_wanted(&slice, d, MAX_MODULI));
            if (!pays_with_moduli(inner, c->kernels, c->rows, c->cols, depth, moduli))
                break;
        }
        const int64_t band = band_beside(job, &b, depth, width, moduli);
        if (band == 0) {
            deepest = depth * 3 / 4;
            continue;
        }
        multiply_slice(job, inner, slice, b, band, moduli);
        job->done += depth;
    }
    return 0;
}

// Returns the depth that is done. B, which is kept whole, is to be the smaller factor.
static int64_t emulate(executor *e, const product *p) {
    const int64_t width = emulation_width(e);
    const int64_t depth = min64(p->a.view.cols, DEEPEST * width);
    const bool turns = p->part == PART_UPPER || p->c.cols > p->c.rows;
    emulated_multiply_job job = {
        {.base.operand_bytes = operand_bytes_of(p), .routine = multiply, .kernels = p->c.kernels},
        .whole = turns ? transpose_product(p) : *p};
    const residue_store a =
        shape_store(p->c.kernels, min64(job.whole.c.rows, BAND * width), depth, width);
    const residue_store b = shape_store(p->c.kernels, job.whole.c.cols, depth, width);
    job.base.wanted_bytes =
        (double)(store_bytes(&b, MAX_MODULI) + (is_symmetric(p) ? 0 : store_bytes(&a, MAX_MODULI)));
    // What is imaginary on a Hermitian diagonal must not count towards the size of C.
    if (is_symmetric(p) && p->a.view.conjugated != p->b.view.conjugated)
        p->c.kernels->make_diagonal_real(&p->c);
    run_emulator(e, &job.base);
    return job.done;
}

void emulated_multiply(executor *e, const product *p) {
    const int64_t k = p->a.view.cols;
    const bool tries = emulation_pays(e, p->c.kernels, p->c.rows, p->c.cols, k) &&
                       is_finite(p->alpha) && is_finite(p->beta);
    const int64_t done = tries ? emulate(e, p) : 0;
    if (done == 0) {
        static_multiply(e, p);
    } else if (done < k) {
        product rest = *p;
        rest.a.view = submatrix(p->a.view, whole(p->c.rows), (range){done, k - done});
        rest.b.view = submatrix(p->b.view, whole(p->c.cols), (range){done, k - done});
        rest.beta = 1;
        static_multiply(e, &rest);
    }
}
