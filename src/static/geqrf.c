// Right-looking Householder QR. Block columns are dealt cyclically, those of B after those of A.
// The owner of the next panel updates and factors it before its other columns: that is the
// look-ahead. Each block of reflectors is packed once, into a ring.
#include "static/reflectors.h"

enum { RING = 3 };

typedef struct {
    pipeline base;
    const qr_problem *problem;
    int64_t count, panels, blocks_of_a, blocks; // `count` reflectors in all
    reflector_room room;                        // has no width in a lean plan
} qr_pipeline;

// Flag i counts the rounds that worker i has finished.
static int64_t factored(const qr_pipeline *p, int64_t k) {
    return p->base.workers + k;
}

static reflectors panel_at(const qr_pipeline *p, int64_t k) {
    return reflectors_at(&p->room, &p->problem->a, p->count, k, k % RING);
}

// Applies panel k to what block column j has beyond it.
static void update(const qr_pipeline *p, const worker *w, int64_t k, int64_t j) {
    const reflectors q = panel_at(p, k);
    const int64_t width = p->room.width;
    const bool is_b = j >= p->blocks_of_a;
    const matrix *x = is_b ? &p->problem->b : &p->problem->a;
    const range block = {(is_b ? j - p->blocks_of_a : j) * width, width};
    const matrix c = submatrix(*x, between(k * width, x->rows),
                               common(block, between(is_b ? 0 : k * width + q.t.cols, x->cols)));
    apply_reflectors((reflection){&p->room, w->index, true, is_b && x->cols <= THIN_WIDTH}, &q, &c);
}

static void factor_and_pack(const qr_pipeline *p, worker *w, int64_t k) {
    const reflectors q = panel_at(p, k);
    const bool is_last =
        k * p->room.width + q.t.cols == p->problem->a.cols && p->problem->b.cols == 0;
    wait_for_rounds(w, k + 1 - RING);
    factor_reflectors(&p->room, w->index, &q, is_last);
    store_taus(&p->room, &q, k, &p->problem->taus);
    if (!is_last)
        pack_reflectors(&q);
    post(w, factored(p, k));
}

// A narrow panel at a time, with no T.
static __attribute__((noinline)) void factor_short(const qr_problem *p) {
    const kernel_table *kernels = p->a.kernels;
    stack_room stack;
    const matrix t = dense_view(stack.bytes, NARROW, NARROW, kernels, false);
    char *narrow = row_stride(&p->a) > 1 ? stack.bytes + (size_t)bytes_of(&t) : NULL;
    for (int64_t j = 0; j < min64(p->a.rows, p->a.cols); j += NARROW) {
        const range rows = between(j, p->a.rows);
        const range cols = {j, min64(NARROW, min64(p->a.rows, p->a.cols) - j)};
        const reflectors q = {submatrix(p->a, rows, cols), .t = quadrants_of(t, cols.count).a11,
                              .narrow = narrow};
        reflector_list list = {q.panel, diagonal_of(q.t),
                               submatrix(p->a, rows, between(end_of(cols), p->a.cols)),
                               .adjoint = true};
        factor_narrow(&q);
        store_taus(&(reflector_room){.width = NARROW}, &q, j / NARROW, &p->taus);
        if (list.c.cols > 0)
            kernels->reflect_each(&list);
        list.c = rows_of_view(p->b, rows);
        if (list.c.cols > 0)
            kernels->reflect_each(&list);
    }
}

static __attribute__((noinline)) void factor_on_stack(const qr_problem *p) {
    stack_room stack;
    const reflector_room room = room_on_stack(&stack, &p->a, p->a.cols, true);
    factor_alone(&room, 0, p);
}

static int64_t run(const pipeline *base, worker *w) {
    const qr_pipeline *p = (const qr_pipeline *)base;
    if (p->room.width == 0) {
        factor_on_stack(p->problem);
        return 0;
    }
    if (owns(w, 0))
        factor_and_pack(p, w, 0);
    for (int64_t k = 0; k < p->panels; k++) {
        wait_for(w, factored(p, k), 1);
        for (int64_t j = k; j < p->blocks; j++) {
            if (!owns(w, j))
                continue;
            update(p, w, k, j);
            if (j == k + 1 && j < p->panels)
                factor_and_pack(p, w, j);
        }
        post(w, w->index);
        end_panel(w);
    }
    return 0;
}

static double qr_work(const qr_problem *p) {
    const double least = (double)min64(p->a.rows, p->a.cols);
    return 2 * p->a.kernels->cost * least *
           (least * ((double)max64(p->a.rows, p->a.cols) - least / 3) +
            2 * (double)p->a.rows * (double)p->b.cols);
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    qr_pipeline *p = (qr_pipeline *)base;
    const matrix *a = &p->problem->a;
    const int64_t cols = a->cols + p->problem->b.cols;
    const int64_t width = request.tile_size
                              ? min64(request.tile_size, a->kernels->depth)
                              : automatic_block_width(a->kernels, min64(cols, 4 * a->rows));
    p->count = min64(a->rows, a->cols);
    p->panels = ceil_div(p->count, width);
    p->blocks_of_a = ceil_div(a->cols, width);
    p->blocks = p->blocks_of_a + ceil_div(p->problem->b.cols, width);
    base->workers = request.lean ? 1 : workers_for(request, qr_work(p->problem) / 2, p->blocks);
    base->flags = factored(p, p->panels);
    const int64_t slots = min64(RING, p->panels);
    const room_request wanted = {a->rows,
                                 width,
                                 width,
                                 slots,
                                 base->workers,
                                 packing_reflectors_pays(a, width, slots, cols - width),
                                 row_stride(a) > 1};
    p->room = request.lean ? (reflector_room){0} : take_reflector_room(memory, a->kernels, wanted);
}

// Short reflectors are best all applied in one visit to each strip of the other columns.
static void factor_wide(executor *e, const qr_problem *p) {
    const quadrants a = quadrants_of(p->a, p->a.rows);
    static_geqrf(e, &(qr_problem){a.a11, p->taus, p->b});
    static_ormqr(e, &(qr_problem){a.a11, p->taus, a.a12}, true);
}

void static_geqrf(executor *e, const qr_problem *problem) {
    const matrix *a = &problem->a;
    if (a->cols > 3 * a->rows && problem->taus.rows > 0 && takes_each(e, a, 0))
        factor_wide(e, problem);
    else if (takes_each(e, a, qr_work(problem) / 2))
        factor_short(problem);
    else if (is_small(e, qr_work(problem) / 2, max64(a->rows, a->cols + problem->b.cols)) &&
             (row_stride(a) == 1 || turns_on_stack(a)))
        factor_on_stack(problem);
    else
        e->execute(e, &(qr_pipeline){{.plan = plan,
                                      .run = run,
                                      .operand_bytes = bytes_of(a) + bytes_of(&problem->b)},
                                     .problem = problem}
                           .base);
}
