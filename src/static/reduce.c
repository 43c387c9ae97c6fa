// QR of a tall matrix whose Q is not kept: TSQR (Demmel, Grigori, Hoemmen and Langou). The rows are
// cut into parts, which follow from the shape and not from the workers. Each part is reduced to a
// triangle, and the triangles are joined up a binary tree.
//
// A part is taken from the bottom up, in windows that fit the cache. Each leaves its triangle at
// its top, which is the bottom of the next window; so nothing is moved.
#include "static/reflectors.h"

enum { MOST_PARTS = 64 };

typedef struct {
    pipeline base;
    const qr_problem *problem;
    int64_t window; // new rows of each
    axis parts;
    reflector_room room; // has no width in a lean plan
} reduce_pipeline;

static qr_problem rows_of_problem(const qr_problem *p, range rows) {
    return (qr_problem){rows_of_view(p->a, rows), .b = rows_of_view(p->b, rows)};
}

static void reduce_window(const reduce_pipeline *p, const reflector_room *room, int slot,
                          range rows) {
    const qr_problem window = rows_of_problem(p->problem, rows);
    const matrix below_diagonal = rows_of_view(window.a, between(1, window.a.cols));
    factor_alone(room, slot, &window);
    below_diagonal.kernels->fill(&below_diagonal, PART_LOWER, 0, 0);
}

static void reduce_part(const reduce_pipeline *p, const reflector_room *room, int slot,
                        range rows) {
    const int64_t n = p->problem->a.cols;
    const axis windows = even_axis(rows.count - n, ceil_div(rows.count - n, p->window), NARROW);
    for (int64_t i = windows.tiles - 1; i >= 0; i--) {
        const range fresh = indices_of(&windows, single(i));
        reduce_window(p, room, slot, (range){rows.first + fresh.first, fresh.count + n});
    }
}

// Brings the triangle at row `from` under that at row `to`. The rows of B change places, by way of
// the spent rows of A, so that its norm is kept.
static void join(const reduce_pipeline *p, const reflector_room *room, int slot, int64_t to,
                 int64_t from) {
    const int64_t n = p->problem->a.cols;
    const qr_problem source = rows_of_problem(p->problem, (range){from, n});
    const qr_problem target = rows_of_problem(p->problem, (range){to + n, n});
    const kernel_table *kernels = source.a.kernels;
    kernels->copy(&target.a, PART_ALL, &source.a);
    for (int64_t j = 0; j < source.b.cols; j += n) {
        const range cols = {j, min64(n, source.b.cols - j)};
        const matrix x = cols_of_view(source.b, cols);
        const matrix y = cols_of_view(target.b, cols);
        const matrix spare = cols_of_view(source.a, whole(cols.count));
        kernels->copy(&spare, PART_ALL, &x);
        kernels->copy(&x, PART_ALL, &y);
        kernels->copy(&y, PART_ALL, &spare);
    }
    reduce_window(p, room, slot, (range){to, 2 * n});
}

// Flag q is posted when the subtree that ends with part q has its triangle, at its top.
static int64_t run(const pipeline *base, worker *w) {
    const reduce_pipeline *p = (const reduce_pipeline *)base;
    stack_room stack;
    const reflector_room room =
        p->room.width > 0 ? p->room
                          : room_on_stack(&stack, &p->problem->a, p->problem->a.cols, true);
    for (int64_t q = 0; q < p->parts.tiles; q++) {
        if (q * w->count / p->parts.tiles != w->index)
            continue;
        reduce_part(p, &room, w->index, indices_of(&p->parts, single(q)));
        for (int64_t gap = 1; (q + 1) % (2 * gap) == 0; gap *= 2) {
            wait_for(w, q - gap, 1);
            join(p, &room, w->index, start_of(&p->parts, q + 1 - 2 * gap),
                 start_of(&p->parts, q + 1 - gap));
        }
        post(w, q);
    }
    return 0;
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    reduce_pipeline *p = (reduce_pipeline *)base;
    const matrix *a = &p->problem->a;
    const int64_t cols = a->cols + p->problem->b.cols;
    const int64_t width = request.tile_size ? min64(request.tile_size, a->kernels->depth)
                                            : automatic_block_width(a->kernels, a->cols);
    const double work = 2 * a->kernels->cost * (double)a->rows * (double)a->cols * (double)cols;
    const int64_t rows = p->window + a->cols + NARROW;
    base->flags = p->parts.tiles;
    base->workers = request.lean ? 1 : workers_for(request, work, p->parts.tiles);
    const room_request wanted = {rows,          width,
                                 4 * width,     base->workers,
                                 base->workers, cols >= 3 * width && rows >= 24 * width,
                                 a->transposed};
    p->room = request.lean ? (reflector_room){0} : take_reflector_room(memory, a->kernels, wanted);
}

// A window repeats the work on its triangle, so it is several times as high.
void static_reduce(executor *e, const qr_problem *problem) {
    const matrix *a = &problem->a;
    const int64_t window =
        e->tile_size ? 2 * max64(e->tile_size, a->cols) + NARROW : max64(10 * a->cols, 1024);
    int64_t parts = 1;
    while (parts < MOST_PARTS && a->rows / (2 * parts) >= window + a->cols)
        parts *= 2;
    reduce_pipeline p = {
        {.plan = plan, .run = run, .operand_bytes = bytes_of(a) + bytes_of(&problem->b)},
        problem,
        window,
        .parts = even_axis(a->rows, parts, 1)};
    if (parts > 1)
        e->execute(e, &p.base);
    else
        static_geqrf(e, problem);
}
