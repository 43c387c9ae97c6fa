// Applies a Q that is held as reflectors, or forms it in their place. Each worker takes its own
// columns through the blocks of reflectors. The workers take turns to read a block, a round before
// it is needed, into a ring.
//
// Q is formed from the last block to the first: each is applied to the columns on its right, and
// then becomes the next of them.
#include "static/reflectors.h"

enum { RING = 4 };

typedef struct {
    pipeline base;
    const qr_problem *problem;
    bool adjoint, forms;
    matrix c; // B, or A if Q is formed
    int64_t rounds;
    axis cols;
    reflector_room room; // has no width in a lean plan
} ormqr_pipeline;

// Flag i counts the rounds that worker i has finished.
static int64_t ready(const ormqr_pipeline *p, int64_t round) {
    return p->base.workers + round;
}

// Q = H(1) ... H(k), so Q^H starts with the first block.
static int64_t block_of(const ormqr_pipeline *p, int64_t round) {
    return p->adjoint ? round : p->rounds - 1 - round;
}

static reflectors reflectors_of(const ormqr_pipeline *p, int64_t round) {
    return reflectors_at(&p->room, &p->problem->a, p->problem->taus.rows, block_of(p, round),
                         round % p->room.slots);
}

static void read_block(const ormqr_pipeline *p, int64_t round) {
    const reflectors q = reflectors_of(p, round);
    const matrix taus =
        rows_of_view(p->problem->taus, (range){block_of(p, round) * p->room.width, q.t.rows});
    read_reflectors(&q, &taus);
    pack_reflectors(&q);
}

static void apply_block(const ormqr_pipeline *p, int worker_index, int64_t round, range cols) {
    const reflectors q = reflectors_of(p, round);
    const int64_t first = block_of(p, round) * p->room.width;
    const range open = between(p->forms ? first + q.t.cols : 0, p->c.cols);
    const matrix c = submatrix(p->c, between(first, p->c.rows), common(cols, open));
    const bool thin = !p->forms && p->c.cols <= THIN_WIDTH;
    apply_reflectors((reflection){&p->room, worker_index, p->adjoint, thin}, &q, &c);
}

static void form_block(const ormqr_pipeline *p, int64_t round) {
    const reflectors q = reflectors_of(p, round);
    const int64_t first = block_of(p, round) * p->room.width;
    const matrix above = submatrix(p->c, whole(first), (range){first, q.t.cols});
    expand_reflectors(&q);
    if (first > 0)
        above.kernels->fill(&above, PART_ALL, 0, 0);
}

static void run_on_stack(ormqr_pipeline p) {
    stack_room stack;
    p.room = room_on_stack(&stack, &p.c, false);
    p.rounds = ceil_div(p.problem->taus.rows, p.room.width);
    for (int64_t round = 0; round < p.rounds; round++) {
        read_block(&p, round);
        apply_block(&p, 0, round, whole(p.c.cols));
        if (p.forms)
            form_block(&p, round);
    }
}

// The slot is free once its last block has been applied and, a round later, formed.
static void publish_block(const ormqr_pipeline *p, worker *w, int64_t round) {
    if (round >= p->rounds || !owns(w, round))
        return;
    wait_for_rounds(w, round >= RING ? round + 2 - RING : 0);
    read_block(p, round);
    post(w, ready(p, round));
}

static int64_t run(const pipeline *base, worker *w) {
    const ormqr_pipeline *p = (const ormqr_pipeline *)base;
    if (p->room.width == 0) {
        run_on_stack(*p);
        return 0;
    }
    publish_block(p, w, 0);
    for (int64_t round = 0; round < p->rounds; round++) {
        publish_block(p, w, round + 1);
        wait_for(w, ready(p, round), 1);
        for (int64_t j = p->cols.tiles - 1; j >= 0; j--) {
            if (!owns(w, j))
                continue;
            if (p->forms && round > 0 && j == block_of(p, round - 1)) {
                wait_for_rounds(w, round);
                form_block(p, round - 1);
            }
            apply_block(p, w->index, round, indices_of(&p->cols, single(j)));
        }
        post(w, w->index);
        end_panel(w);
    }
    if (p->forms && owns(w, 0)) {
        wait_for_rounds(w, p->rounds);
        form_block(p, p->rounds - 1);
    }
    return 0;
}

static double work_of_applying(const ormqr_pipeline *p) {
    return p->c.kernels->cost * (p->forms ? 1 : 2) * (double)p->c.rows *
           (double)(p->c.cols + NARROW) * (double)p->problem->taus.rows;
}

// Building T for a block costs as much as applying it to a quarter as many columns. The columns of
// a transposed C are short runs in memory, which deeper products make up for.
static void plan(pipeline *base, plan_request request, arena *memory) {
    ormqr_pipeline *p = (ormqr_pipeline *)base;
    const matrix *a = &p->problem->a;
    const kernel_table *kernels = a->kernels;
    const int64_t width =
        request.tile_size ? min64(request.tile_size, kernels->depth)
        : p->c.cols < 16  ? NARROW
                          : automatic_block_width(kernels, p->c.cols * (p->c.transposed ? 3 : 1));
    const int workers = workers_for(request, work_of_applying(p) / 4, INT64_MAX);
    const bool thin = !p->forms && p->c.cols <= THIN_WIDTH;
    if (p->forms || request.tile_size || kernels->rounds_by_shape)
        p->cols = uniform_axis(p->c.cols, thin ? THIN_WIDTH : width);
    else
        p->cols = even_axis(p->c.cols, round_up(ceil_div(p->c.cols, 240), workers), NARROW);
    p->rounds = ceil_div(p->problem->taus.rows, width);
    base->workers = request.lean ? 1 : (int)min64(workers, p->cols.tiles + 1);
    base->flags = ready(p, p->rounds);
    const int64_t slots = min64(RING, p->rounds);
    const room_request wanted = {
        a->rows, width,         largest_tile(&p->cols),
        slots,   base->workers, !thin && packing_reflectors_pays(a, width, slots, p->c.cols),
        false};
    p->room = request.lean ? (reflector_room){0} : take_reflector_room(memory, kernels, wanted);
}

static void reflect_slice(const void *all, range cols) {
    reflector_list list = *(const reflector_list *)all;
    list.c = cols_of_view(list.c, cols);
    list.c.kernels->reflect_each(&list);
}

static void reflect_each(executor *e, const reflector_list *list, double work) {
    if (list->forms)
        list->c.kernels->reflect_each(list);
    else
        run_in_slices(
            e, &(sliced_work){reflect_slice, list, list->c.kernels, list->c.cols, .work = work});
}

static void start(executor *e, ormqr_pipeline p) {
    p.base = (pipeline){.plan = plan,
                        .run = run,
                        .operand_bytes = bytes_of(&p.problem->a) + (p.forms ? 0 : bytes_of(&p.c))};
    const reflector_list list = {p.problem->a, p.problem->taus, p.c, p.adjoint, p.forms};
    if (takes_each(e, &list.v, p.forms ? work_of_applying(&p) / 2 : 0))
        reflect_each(e, &list, work_of_applying(&p));
    else if (is_small(e, work_of_applying(&p) / 2, max64(p.c.rows, p.c.cols)))
        run_on_stack(p);
    else
        e->execute(e, &p.base);
}

void static_ormqr(executor *e, const qr_problem *problem, bool adjoint) {
    start(e, (ormqr_pipeline){.problem = problem, .adjoint = adjoint, .c = problem->b});
}

// The columns past the reflectors start as those of I.
void static_orgqr(executor *e, const qr_problem *problem) {
    const quadrants q = quadrants_of(problem->a, problem->taus.rows);
    if (!is_empty(&q.a12))
        q.a12.kernels->fill(&q.a12, PART_ALL, 0, 0);
    if (!is_empty(&q.a22))
        q.a22.kernels->fill(&q.a22, PART_ALL, 0, 1);
    if (problem->taus.rows > 0)
        start(e, (ormqr_pipeline){.problem = problem, .forms = true, .c = problem->a});
}
