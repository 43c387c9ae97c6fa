#include "static/reflectors.h"

// ---- Workspace ----

static size_t aligned_bytes(const kernel_table *kernels, int64_t entries) {
    return (size_t)round_up(entries * kernels->element_size, 64);
}

reflector_room take_reflector_room(arena *memory, const kernel_table *kernels,
                                   room_request wanted) {
    const int64_t width = wanted.width;
    const size_t workers = (size_t)wanted.workers;
    reflector_room room = {width, max64(wanted.chunk, width), wanted.slots,
                           .square_bytes = aligned_bytes(kernels, width * width)};
    room.product_bytes = aligned_bytes(kernels, width * room.chunk);
    room.narrow_bytes = wanted.turns ? aligned_bytes(kernels, wanted.rows * NARROW) : 0;
    room.squares = arena_take(memory, 2 * (size_t)wanted.slots * room.square_bytes);
    room.products = arena_take(memory, workers * room.product_bytes);
    room.narrow =
        wanted.turns ? arena_take(memory, (size_t)wanted.slots * room.narrow_bytes) : NULL;
    if (wanted.packs) {
        room.v = take_slabs(memory, kernels, wanted.slots, wanted.rows, width);
        room.v_transposed = take_slabs(memory, kernels, wanted.slots, width, wanted.rows);
        room.w = take_slabs(memory, kernels, wanted.workers, room.chunk, width);
        room.c = take_slabs(memory, kernels, wanted.workers, room.chunk, kernels->depth);
    }
    return room;
}

// A transposed C is read in runs of a chunk, so few reflectors take as many as there is room for.
reflector_room room_on_stack(stack_room *stack, const matrix *a, int64_t count, bool factors) {
    const int64_t widest = factors && a->cols <= 64 ? NARROW : 2 * NARROW;
    const int64_t width = min64(widest, count);
    const int64_t chunk =
        512 / max64(a->kernels->element_size, 8) * (a->transposed ? widest / width : 1);
    const bool turns = factors && row_stride(a) > 1 && turns_on_stack(a);
    const room_request wanted = {a->rows, width, chunk, 1, 1, false, turns};
    return take_reflector_room(&(arena){stack->bytes, 0}, a->kernels, wanted);
}

int64_t automatic_block_width(const kernel_table *kernels, int64_t cols) {
    const int64_t width = cols <= 180    ? 16
                          : cols <= 450  ? 24
                          : cols <= 1500 ? 48
                          : cols <= 3500 ? 64
                          : cols <= 6000 ? 96
                                         : 144;
    return kernels->panel_rows > 0 ? width : 2 * width;
}

// Each block is packed twice. They must stay well within the workspace that any call may take.
bool packing_reflectors_pays(const matrix *a, int64_t width, int64_t slots, int64_t cols) {
    const matrix packed = {
        .rows = a->rows, .cols = 2 * slots * (width + NARROW), .kernels = a->kernels};
    return cols >= 2 * width && (packed.cols <= a->cols || bytes_of(&packed) <= 24 << 20);
}

reflectors reflectors_at(const reflector_room *room, const matrix *a, int64_t count, int64_t k,
                         int64_t slot) {
    const range cols = common((range){k * room->width, room->width}, whole(count));
    const matrix panel = submatrix(*a, between(cols.first, a->rows), cols);
    const matrix bottom = rows_of_view(panel, between(cols.count, panel.rows));
    char *top = room->squares + 2 * (size_t)slot * room->square_bytes;
    return (reflectors){
        panel,
        dense_view(top, cols.count, cols.count, a->kernels, false),
        dense_view(top + room->square_bytes, cols.count, cols.count, a->kernels, false),
        {bottom, slab_at(&room->v, slot)},
        {adjoint(bottom), slab_at(&room->v_transposed, slot)},
        room->narrow ? room->narrow + (size_t)slot * room->narrow_bytes : NULL};
}

// ---- Applying ----

// W = V^H C, where `below` is the part of C beside the bottom of V.
static void project(reflection how, const reflectors *q, const matrix *beside_top,
                    const matrix *below, const matrix *w) {
    const int64_t slice = how.thin ? INT32_MAX : w->kernels->depth;
    const bool packs_c = below->transposed && q->bottom.packed.slab && !how.thin;
    if (q->top.data)
        tile_multiply(&(product){in_place(adjoint(q->top)), in_place(transpose(*beside_top)), *w, 1,
                                 .part = PART_ALL},
                      how.thin);
    else
        w->kernels->copy(w, PART_ALL, beside_top);
    if (w->rows <= THIN_WIDTH && !how.thin) { // so few reflectors would not fill a vector
        if (below->rows > 0)
            tile_multiply(&(product){in_place(transpose(*below)), in_place(q->bottom_adjoint.view),
                                     transpose(*w), 1, 1, .part = PART_ALL},
                          true);
        return;
    }
    for (int64_t l = 0; l < below->rows; l += slice) {
        const range depth = {l, min64(slice, below->rows - l)};
        const operand c = {transpose(rows_of_view(*below, depth)),
                           packs_c ? slab_at(&how.room->c, how.worker_index) : (packing){0}};
        tile_pack(&c);
        tile_multiply(&(product){suboperand(q->bottom_adjoint, whole(w->rows), depth), c, *w, 1, 1,
                                 .part = PART_ALL},
                      how.thin);
    }
}

triangular_system weighting_by(const reflectors *q, bool adjoint, matrix w) {
    return (triangular_system){in_place(adjoint ? mirror_image(q->t, true) : q->t),
                               in_place(transpose(w)), -1, adjoint ? PART_LOWER : PART_UPPER,
                               false};
}

void apply_to_halves(reflection how, const reflectors *q, const matrix *beside_top,
                     const matrix *below) {
    const reflector_room *room = how.room;
    const kernel_table *kernels = below->kernels;
    char *products = room->products + (size_t)how.worker_index * room->product_bytes;
    for (int64_t j = 0; j < below->cols; j += room->chunk) {
        const range cols = {j, min64(room->chunk, below->cols - j)};
        const matrix c1 = cols_of_view(*beside_top, cols);
        const matrix c2 = cols_of_view(*below, cols);
        const matrix w = dense_view(products, q->t.rows, cols.count, kernels, false);
        const triangular_system weighting = weighting_by(q, how.adjoint, w);
        const operand weights = {transpose(w), q->bottom.packed.slab
                                                   ? slab_at(&room->w, how.worker_index)
                                                   : (packing){0}};
        project(how, q, &c1, &c2, &w);
        kernels->multiply_triangle(&weighting);
        tile_pack(&weights);
        // C = C + V W
        if (q->top.data)
            tile_multiply(&(product){in_place(q->top), weights, c1, 1, 1, .part = PART_ALL},
                          how.thin);
        else
            kernels->accumulate(&c1, PART_ALL, 1, &w);
        if (c2.rows > 0)
            tile_multiply(&(product){q->bottom, weights, c2, 1, 1, .part = PART_ALL}, how.thin);
    }
}

void apply_reflectors(reflection how, const reflectors *q, const matrix *c) {
    const matrix beside_top = rows_of_view(*c, whole(q->top.rows));
    const matrix below = rows_of_view(*c, between(q->top.rows, c->rows));
    apply_to_halves(how, q, &beside_top, &below);
}

void pack_reflectors(const reflectors *q) {
    if (q->bottom.view.rows > 0) {
        tile_pack(&q->bottom);
        tile_pack(&q->bottom_adjoint);
    }
}

// ---- Building ----

// Some of the reflectors, from their own diagonal down, and unpacked.
static reflectors some_of(const reflectors *q, range cols) {
    const matrix bottom = cols_of_view(q->bottom.view, cols);
    return (reflectors){submatrix(q->panel, between(cols.first, q->panel.rows), cols),
                        submatrix(q->top, between(cols.first, q->top.rows), cols),
                        submatrix(q->t, cols, cols),
                        in_place(bottom),
                        in_place(adjoint(bottom)),
                        q->narrow};
}

void write_out_top(const reflectors *q) {
    const range rows = between(1, q->top.rows);
    const matrix source = rows_of_view(q->panel, rows);
    const matrix target = rows_of_view(q->top, rows);
    source.kernels->copy(&target, PART_LOWER, &source);
    source.kernels->fill(&q->top, PART_UPPER, 0, 1);
}

void factor_narrow(const reflectors *q) {
    const kernel_table *kernels = q->panel.kernels;
    const matrix turned = dense_view(q->narrow, q->panel.rows, q->panel.cols, kernels, false);
    if (q->narrow)
        kernels->copy(&turned, PART_ALL, &q->panel);
    kernels->reflect(q->narrow ? &turned : &q->panel, &q->t);
    if (q->narrow)
        kernels->copy(&q->panel, PART_ALL, &turned);
}

triangular_system half_of_join(quadrants t, int side) {
    return side == 0 ? (triangular_system){in_place(t.a11), in_place(transpose(t.a12)), -1,
                                           PART_UPPER, false}
                     : (triangular_system){in_place(transpose(t.a22)), in_place(t.a12), 1,
                                           PART_LOWER, false};
}

static void join_halves(quadrants t) {
    for (int side = 0; side < 2; side++) {
        const triangular_system join = half_of_join(t, side);
        t.a12.kernels->multiply_triangle(&join);
    }
}

// With `completes`, it also builds T and writes out the top.
static void factor_by_halves(reflection how, const reflectors *q, bool completes) {
    const kernel_table *kernels = q->t.kernels;
    const int64_t n = q->panel.cols;
    if (n <= NARROW) {
        factor_narrow(q);
        if (completes) {
            write_out_top(q);
            kernels->finish_reflectors(&q->t);
        }
        return;
    }
    const range first = whole(first_half(n));
    const range second = between(first.count, n);
    const reflectors left = some_of(q, first);
    const reflectors right = some_of(q, second);
    const matrix rest = cols_of_view(q->panel, second);
    factor_by_halves(how, &left, true);
    apply_reflectors(how, &left, &rest);
    factor_by_halves(how, &right, completes);
    if (completes) {
        const quadrants t = quadrants_of(q->t, first.count);
        const matrix top = cols_of_view(q->top, second);
        const matrix zeros = rows_of_view(top, first);
        kernels->fill(&zeros, PART_ALL, 0, 0);
        project(how, &left, &top, &right.bottom.view, &t.a12);
        join_halves(t);
    }
}

void factor_reflectors(const reflector_room *room, int worker_index, const reflectors *q,
                       bool is_last) {
    factor_by_halves((reflection){room, worker_index, true, false}, q, !is_last);
}

void build_t(const matrix *t) {
    if (t->rows <= NARROW) {
        t->kernels->finish_reflectors(t);
        return;
    }
    const quadrants halves = quadrants_of(*t, first_half(t->rows));
    build_t(&halves.a11);
    build_t(&halves.a22);
    join_halves(halves);
}

// A narrow V^H V is taken whole, which is faster than its triangle.
void read_reflectors(const reflectors *q, const matrix *taus) {
    const operand top = in_place(adjoint(q->top));
    const operand bottom = in_place(q->bottom_adjoint.view);
    const matrix diagonal = diagonal_of(q->t);
    const matrix_part part = q->t.rows > 2 * (int64_t)NARROW ? PART_UPPER : PART_ALL;
    write_out_top(q);
    tile_multiply(&(product){top, conjugate_operand(top), q->t, 1, .part = part}, false);
    if (bottom.view.cols > 0)
        tile_multiply(&(product){bottom, conjugate_operand(bottom), q->t, 1, 1, .part = part},
                      false);
    q->t.kernels->copy(&diagonal, PART_ALL, taus);
    build_t(&q->t);
}

// Q [I; 0] = [I; 0] - V S, where S = T V1^H is upper.
void expand_reflectors(const reflectors *q) {
    const kernel_table *kernels = q->t.kernels;
    const int64_t n = q->t.rows;
    const matrix corner = rows_of_view(q->panel, whole(n));
    const matrix below_t = rows_of_view(q->t, between(1, n));
    const operand s = in_place(transpose(q->t));
    kernels->fill(&below_t, PART_LOWER, 0, 0);
    kernels->multiply_triangle(
        &(triangular_system){in_place(conjugate(q->top)), in_place(q->t), 1, PART_LOWER, true});
    kernels->fill(&corner, PART_ALL, 0, 1);
    tile_multiply(&(product){in_place(q->top), s, corner, -1, 1, .part = PART_ALL}, false);
    if (q->bottom.view.rows > 0)
        kernels->multiply_triangle(
            &(triangular_system){s, in_place(q->bottom.view), -1, PART_LOWER, false});
}

// ---- All of QR ----

void store_taus(const reflector_room *room, const reflectors *q, int64_t k, const matrix *taus) {
    if (taus->rows == 0)
        return;
    const matrix own = rows_of_view(*taus, (range){k * room->width, q->t.rows});
    const matrix diagonal = diagonal_of(q->t);
    own.kernels->copy(&own, PART_ALL, &diagonal);
}

void factor_alone(const reflector_room *room, int worker_index, const qr_problem *p) {
    const int64_t count = min64(p->a.rows, p->a.cols);
    for (int64_t k = 0; k * room->width < count; k++) {
        const reflectors q = reflectors_at(room, &p->a, count, k, worker_index);
        const range rows = between(k * room->width, p->a.rows);
        const matrix rest = submatrix(p->a, rows, between(rows.first + q.t.cols, p->a.cols));
        factor_reflectors(room, worker_index, &q, rest.cols == 0 && p->b.cols == 0);
        store_taus(room, &q, k, &p->taus);
        if (rest.cols > 0 || p->b.cols > THIN_WIDTH)
            pack_reflectors(&q);
        apply_reflectors((reflection){room, worker_index, true, false}, &q, &rest);
        if (p->b.cols > 0) {
            const matrix b = rows_of_view(p->b, rows);
            apply_reflectors((reflection){room, worker_index, true, b.cols <= THIN_WIDTH}, &q, &b);
        }
    }
}
