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
    const reflector_list *list;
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
    return p->list->adjoint ? round : p->rounds - 1 - round;
}

static reflectors reflectors_of(const ormqr_pipeline *p, int64_t round) {
    return reflectors_at(&p->room, &p->list->v, p->list->taus.rows, block_of(p, round),
                         round % p->room.slots);
}

static void read_block(const ormqr_pipeline *p, int64_t round) {
    const reflectors q = reflectors_of(p, round);
    const matrix taus =
        rows_of_view(p->list->taus, (range){block_of(p, round) * p->room.width, q.t.rows});
    read_reflectors(&q, &taus);
    pack_reflectors(&q);
}

static void apply_block(const ormqr_pipeline *p, int worker_index, int64_t round, range cols) {
    const reflectors q = reflectors_of(p, round);
    const int64_t first = block_of(p, round) * p->room.width;
    const range open = between(p->list->forms ? first + q.t.cols : 0, p->list->c.cols);
    const matrix c = submatrix(p->list->c, between(first, p->list->c.rows), common(cols, open));
    const bool thin = !p->list->forms && p->list->c.cols <= THIN_WIDTH;
    apply_reflectors((reflection){&p->room, worker_index, p->list->adjoint, thin}, &q, &c);
}

static void form_block(const ormqr_pipeline *p, int64_t round) {
    const reflectors q = reflectors_of(p, round);
    const int64_t first = block_of(p, round) * p->room.width;
    const matrix above = submatrix(p->list->c, whole(first), (range){first, q.t.cols});
    expand_reflectors(&q);
    if (first > 0)
        above.kernels->fill(&above, PART_ALL, 0, 0);
}

static void run_on_stack(const reflector_list *list) {
    stack_room stack;
    const reflector_room room = room_on_stack(&stack, &list->c, list->taus.rows, false);
    const ormqr_pipeline p = {
        .list = list, .rounds = ceil_div(list->taus.rows, room.width), .room = room};
    for (int64_t round = 0; round < p.rounds; round++) {
        read_block(&p, round);
        apply_block(&p, 0, round, whole(p.list->c.cols));
        if (p.list->forms)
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
        run_on_stack(p->list);
        return 0;
    }
    publish_block(p, w, 0);
    for (int64_t round = 0; round < p->rounds; round++) {
        publish_block(p, w, round + 1);
        wait_for(w, ready(p, round), 1);
        for (int64_t j = p->cols.tiles - 1; j >= 0; j--) {
            if (!owns(w, j))
                continue;
            if (p->list->forms && round > 0 && j == block_of(p, round - 1)) {
                wait_for_rounds(w, round);
                form_block(p, round - 1);
            }
            apply_block(p, w->index, round, indices_of(&p->cols, single(j)));
        }
        post(w, w->index);
        end_panel(w);
    }
    if (p->list->forms && owns(w, 0)) {
        wait_for_rounds(w, p->rounds);
        form_block(p, p->rounds - 1);
    }
    return 0;
}

static inline double work_of_applying(const reflector_list *list) {
    return list->c.kernels->cost * (list->forms ? 1 : 2) * (double)list->c.rows *
           (double)(list->c.cols + NARROW) * (double)list->taus.rows;
}

// Building T for a block costs as much as applying it to a quarter as many columns. The columns of
// a transposed C are short runs in memory, which deeper products make up for.
static void plan(pipeline *base, plan_request request, arena *memory) {
    ormqr_pipeline *p = (ormqr_pipeline *)base;
    const matrix *a = &p->list->v;
    const matrix *c = &p->list->c;
    const kernel_table *kernels = a->kernels;
    const int64_t width = request.tile_size ? min64(request.tile_size, kernels->depth)
                          : c->cols < 16
                              ? NARROW
                              : automatic_block_width(kernels, c->cols * (c->transposed ? 3 : 1));
    const int workers = workers_for(request, work_of_applying(p->list) / 4, INT64_MAX);
    const bool thin = !p->list->forms && c->cols <= THIN_WIDTH;
    if (p->list->forms || request.tile_size || kernels->rounds_by_shape)
        p->cols = uniform_axis(c->cols, thin ? THIN_WIDTH : width);
    else
        p->cols = even_axis(c->cols, round_up(ceil_div(c->cols, 240), workers), NARROW);
    p->rounds = ceil_div(p->list->taus.rows, width);
    base->workers = request.lean ? 1 : (int)min64(workers, p->cols.tiles + 1);
    base->flags = ready(p, p->rounds);
    const int64_t slots = min64(RING, p->rounds);
    const room_request wanted = {
        a->rows, width,         largest_tile(&p->cols),
        slots,   base->workers, !thin && packing_reflectors_pays(a, width, slots, c->cols),
        false};
    p->room = request.lean ? (reflector_room){0} : take_reflector_room(memory, kernels, wanted);
}

typedef struct {
    const reflector_list *list;
    void (*kernel)(const reflector_list *list);
} single_reflections;

static void reflect_slice(const void *argument, range cols) {
    const single_reflections *each = argument;
    reflector_list slice = *each->list;
    slice.c = cols_of_view(slice.c, cols);
    each->kernel(&slice);
}

// T does not repay its cost for few reflectors, or few columns. Where entries must be gathered,
// they must be fewer still.
static bool goes_down_columns(const executor *e, const reflector_list *list) {
    const matrix *c = &list->c;
    const int64_t count = list->taus.rows;
    if (!c->kernels->reflect_long || e->tile_size || c->rows < c->kernels->register_rows)
        return false;
    if (row_stride(c) > 1)
        return c->cols <= 2 || (c->cols <= NARROW && count == 1 && c->rows > SHORT_REFLECTOR);
    if (row_stride(&list->v) > 1)
        return c->cols <= THIN_WIDTH || count == 1;
    return c->cols <= THIN_WIDTH || count <= 2 ||
           (c->cols <= 2 * (int64_t)NARROW && c->cols * count <= 144);
}

static __attribute__((noinline)) void apply_in_blocks(executor *e, const reflector_list *list) {
    const double bytes = bytes_of(&list->v) + (list->forms ? 0 : bytes_of(&list->c));
    ormqr_pipeline p = {{.plan = plan, .run = run, .operand_bytes = bytes}, .list = list};
    if (is_small(e, work_of_applying(list) / 2, max64(list->c.rows, list->c.cols)))
        run_on_stack(list);
    else
        e->execute(e, &p.base);
}

static void start(executor *e, const reflector_list *list) {
    const kernel_table *kernels = list->c.kernels;
    const double work = work_of_applying(list);
    const single_reflections each = {list, goes_down_columns(e, list) ? kernels->reflect_long
                                           : takes_each(e, &list->v, list->forms ? work / 2 : 0)
                                               ? kernels->reflect_each
                                               : NULL};
    if (!each.kernel)
        apply_in_blocks(e, list);
    else if (list->forms || is_small(e, work, 0))
        each.kernel(list);
    else
        run_in_slices(e, &(sliced_work){reflect_slice, &each, kernels, list->c.cols, .work = work});
}

void static_ormqr(executor *e, const qr_problem *problem, bool adjoint) {
    start(e, &(reflector_list){problem->a, problem->taus, problem->b, adjoint, false});
}

// The columns past the reflectors start as those of I. If they are most of the work, they are
// shared out as any others would be.
void static_orgqr(executor *e, const qr_problem *problem) {
    const int64_t count = problem->taus.rows;
    const quadrants q = quadrants_of(problem->a, count);
    reflector_list list = {problem->a, problem->taus, problem->a, false, true};
    if (!is_empty(&q.a12))
        q.a12.kernels->fill(&q.a12, PART_ALL, 0, 0);
    if (!is_empty(&q.a22))
        q.a22.kernels->fill(&q.a22, PART_ALL, 0, 1);
    if (count > 0 && q.a22.cols > 2 * (int64_t)NARROW && goes_down_columns(e, &list)) {
        const matrix later = cols_of_view(list.c, between(count, list.c.cols));
        start(e, &(reflector_list){list.v, list.taus, later, false, false});
        list.c = cols_of_view(list.c, whole(count));
    }
    if (count > 0)
        start(e, &list);
}
