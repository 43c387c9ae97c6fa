// QR on two levels. The reflectors are taken in blocks so wide that applying one is two products
// deep enough to emulate. The static pipelines factor each block's panel, and form its own columns
// of Q.
//
// A tall, narrow matrix has too few columns to deal out. It is halved in the same way, so that the
// products share out its rows.
#include "static/emulated/emulator.h"
#include "static/reflectors.h"

typedef struct wide_job wide_job;
struct wide_job {
    pipeline base;
    void (*routine)(const wide_job *self, executor *e);
    const qr_problem *problem;
    bool adjoint, is_tall;
    axis blocks;
    int64_t chunk;       // columns of C at a time
    reflector_room room; // has no width in a lean plan
};

static qr_problem panel_of(const qr_problem *p, range cols) {
    const matrix panel = submatrix(p->a, between(cols.first, p->a.rows), cols);
    return (qr_problem){panel, rows_of_view(p->taus, cols), cols_of_view(panel, whole(0))};
}

static void multiply(executor *e, matrix a, matrix b, matrix c, coefficient alpha, coefficient beta,
                     matrix_part part) {
    if (a.cols > 0 && a.rows > 0)
        emulated_multiply(e, &(product){in_place(a), in_place(b), c, alpha, beta, .part = part});
}

// As build_t, on all the workers.
static void build_wide_t(executor *e, const matrix *t) {
    if (t->rows <= t->kernels->small_order) {
        build_t(t);
        return;
    }
    const quadrants halves = quadrants_of(*t, first_half(t->rows));
    build_wide_t(e, &halves.a11);
    build_wide_t(e, &halves.a22);
    for (int side = 0; side < 2; side++) {
        const triangular_system join = half_of_join(halves, side);
        static_trmm(e, &join);
    }
}

static reflectors read_block(const wide_job *job, executor *e, int64_t k) {
    const qr_problem *p = job->problem;
    const reflectors q = reflectors_at(&job->room, &p->a, p->taus.rows, k, 0);
    const matrix taus = rows_of_view(p->taus, indices_of(&job->blocks, single(k)));
    const matrix diagonal = diagonal_of(q.t);
    write_out_top(&q);
    multiply(e, adjoint(q.top), transpose(q.top), q.t, 1, 0, PART_UPPER);
    multiply(e, adjoint(q.bottom.view), transpose(q.bottom.view), q.t, 1, 1, PART_UPPER);
    taus.kernels->copy(&diagonal, PART_ALL, &taus);
    build_wide_t(e, &q.t);
    return q;
}

// C = C - V T V^H C, or with T^H, on the rows of the panel.
static void apply_block(const wide_job *job, executor *e, const reflectors *q, matrix c) {
    const range top = {c.rows - q->panel.rows, q->t.rows};
    for (int64_t j = 0; j < c.cols; j += job->chunk) {
        const range cols = common((range){j, job->chunk}, whole(c.cols));
        const matrix c1 = submatrix(c, top, cols);
        const matrix c2 = submatrix(c, between(end_of(top), c.rows), cols);
        const matrix w = dense_view(job->room.products, top.count, cols.count, c.kernels, false);
        const triangular_system weighting = weighting_by(q, job->adjoint, w);
        multiply(e, adjoint(q->top), transpose(c1), w, 1, 0, PART_ALL);
        multiply(e, adjoint(q->bottom.view), transpose(c2), w, 1, 1, PART_ALL);
        static_trmm(e, &weighting);
        multiply(e, q->top, transpose(w), c1, 1, 1, PART_ALL);
        multiply(e, q->bottom.view, transpose(w), c2, 1, 1, PART_ALL);
    }
}

// ---- The routines. Each leaves a problem that is too small to the static pipeline. ----

static bool pays(const executor *e, const matrix *c, int64_t width) {
    return emulation_pays(e, c->kernels, c->rows, c->cols, width);
}

static void factor(const wide_job *job, executor *e) {
    const qr_problem *p = job->problem;
    for (int64_t k = 0; k < job->blocks.tiles; k++) {
        const range cols = indices_of(&job->blocks, single(k));
        const range rows = between(cols.first, p->a.rows);
        const matrix right = submatrix(p->a, rows, between(end_of(cols), p->a.cols));
        qr_problem part = panel_of(p, cols);
        const bool is_last = job->is_tall ? right.cols == 0 : !pays(e, &right, cols.count);
        if (is_last) {
            part.a.cols += right.cols;
            part.taus.rows = p->taus.rows - cols.first;
        }
        (job->is_tall ? emulated_geqrf : static_geqrf)(e, &part);
        if (is_last)
            return;
        const reflectors q = read_block(job, e, k);
        apply_block(job, e, &q, right);
    }
}

static void apply(const wide_job *job, executor *e) {
    for (int64_t step = 0; step < job->blocks.tiles; step++) {
        const int64_t k = job->adjoint ? step : job->blocks.tiles - 1 - step;
        const range cols = indices_of(&job->blocks, single(k));
        qr_problem part = panel_of(job->problem, cols);
        part.b = rows_of_view(job->problem->b, between(cols.first, job->problem->b.rows));
        if (pays(e, &part.b, cols.count)) {
            const reflectors q = read_block(job, e, k);
            apply_block(job, e, &q, part.b);
        } else {
            static_ormqr(e, &part, job->adjoint);
        }
    }
}

// From the last block to the first. The last takes the columns past the reflectors along.
static void form(const wide_job *job, executor *e) {
    const matrix a = job->problem->a;
    for (int64_t k = job->blocks.tiles - 1; k >= 0; k--) {
        const range cols = indices_of(&job->blocks, single(k));
        qr_problem part = panel_of(job->problem, cols);
        const matrix right =
            submatrix(a, between(cols.first, a.rows), between(end_of(cols), a.cols));
        if (k == job->blocks.tiles - 1) {
            part.a.cols += right.cols;
        } else if (pays(e, &right, cols.count)) {
            const reflectors q = read_block(job, e, k);
            apply_block(job, e, &q, right);
        } else {
            static_ormqr(e, &(qr_problem){part.a, part.taus, right}, false);
        }
        static_orgqr(e, &part);
        const matrix above = submatrix(a, whole(cols.first), (range){cols.first, part.a.cols});
        if (cols.first > 0)
            a.kernels->fill(&above, PART_ALL, 0, 0);
    }
}

// ---- Workspace ----

static int64_t block_width(const executor *e) {
    return (e->tile_size ? 1 : 2) * emulation_width(e);
}

static int64_t conduct(pipeline *base, executor *inner) {
    const wide_job *job = (const wide_job *)base;
    if (job->room.width > 0)
        job->routine(job, inner);
    return 0;
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    wide_job *job = (wide_job *)base;
    const room_request wanted = {
        .width = job->blocks.unit, .chunk = job->chunk, .slots = 1, .workers = 1};
    const size_t before = memory->used;
    base->workers = request.threads;
    job->room = request.lean ? (reflector_room){0}
                             : take_reflector_room(memory, job->problem->a.kernels, wanted);
    base->spare_bytes = spare_beside(base, request, memory->used - before);
}

// False, with nothing done, if there is no room. `c` is what the first block is applied to.
static bool run_wide(executor *e, wide_job job, const matrix *c) {
    const qr_problem *p = job.problem;
    const int64_t width = job.is_tall ? round_up(ceil_div(p->a.cols, 2), NARROW)
                                      : min64(block_width(e), p->taus.rows);
    job.base = (pipeline){
        .plan = plan, .conduct = conduct, .operand_bytes = bytes_of(&p->a) + bytes_of(&p->b)};
    job.blocks = uniform_axis(p->taus.rows, width);
    job.chunk = job.is_tall ? width : min64(c->cols, 8 * width);
    e->execute(e, &job.base);
    return job.room.width > 0;
}

static inline bool first_block_pays(const executor *e, const qr_problem *p, const matrix *c) {
    return pays(e, c, min64(block_width(e), p->taus.rows));
}

static inline matrix past_first_block(const executor *e, const matrix *a) {
    return cols_of_view(*a, between(min64(block_width(e), a->cols), a->cols));
}

void emulated_geqrf(executor *e, const qr_problem *p) {
    const bool is_tall = p->a.cols > NARROW && p->a.rows >= 100 * p->a.cols &&
                         p->a.rows >= (e->tile_size ? 0 : 4000);
    const matrix c = past_first_block(e, &p->a);
    if (!(is_tall || first_block_pays(e, p, &c)) ||
        !run_wide(e,
                  (wide_job){.routine = factor, .problem = p, .adjoint = true, .is_tall = is_tall},
                  &c))
        static_geqrf(e, p);
}

void emulated_ormqr(executor *e, const qr_problem *p, bool adjoint) {
    if (!first_block_pays(e, p, &p->b) ||
        !run_wide(e, (wide_job){.routine = apply, .problem = p, .adjoint = adjoint}, &p->b))
        static_ormqr(e, p, adjoint);
}

void emulated_orgqr(executor *e, const qr_problem *p) {
    const matrix c = past_first_block(e, &p->a);
    if (!first_block_pays(e, p, &c) || !run_wide(e, (wide_job){.routine = form, .problem = p}, &c))
        static_orgqr(e, p);
}
