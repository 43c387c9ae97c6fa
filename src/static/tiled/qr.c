// The steps of tile QR: geqrt and gemqrt on one tile, tpqrt and tpmqrt on two. The reflectors that
// couple two tiles are V = [I; V2], and V2 takes the place of the victim.
#include "static/reflectors.h"
#include "static/tiled/tiled.h"

// The top of V, and the product V^H C for as many columns as the rest can hold.
typedef struct {
    stack_room stack;
    reflector_room room;
} tile_room;

static reflectors reflectors_in(tile_room *r, const matrix *panel, const matrix *below,
                                const matrix *t) {
    const int64_t size = t->kernels->element_size;
    const int64_t top_bytes = round_up(t->rows * t->rows * size, 64);
    r->room = (reflector_room){t->rows, ((int64_t)sizeof r->stack - top_bytes) / (t->rows * size),
                               .products = r->stack.bytes + top_bytes};
    return (reflectors){*panel,
                        dense_view(r->stack.bytes, t->rows, t->rows, t->kernels, false),
                        *t,
                        in_place(*below),
                        in_place(adjoint(*below)),
                        NULL};
}

static matrix panel_of(const tile_factors *f, const inner_block *b) {
    return submatrix(f->a, (range){b->top.first, b->top.count + b->bottom.count}, b->cols);
}

static void apply_block(const tile_factors *f, elimination step, const inner_block *b, block_row c,
                        bool adjoint, bool thin) {
    tile_room r;
    const matrix panel = panel_of(f, b);
    reflectors q = reflectors_in(&r, &panel, &b->below, &b->triangle);
    if (step.pivot == step.victim)
        write_out_top(&q);
    else
        q.top.data = NULL;
    apply_to_halves((reflection){&r.room, 0, adjoint, thin}, &q, &c.top, &c.bottom);
}

static void factor_block(const tile_factors *f, elimination step, const inner_block *b) {
    tile_room r;
    const matrix panel = step.pivot == step.victim ? panel_of(f, b) : stack_block(f, step, b);
    const matrix below = rows_of_view(panel, between(panel.cols, panel.rows));
    const reflectors q = reflectors_in(&r, &panel, &below, &b->triangle);
    factor_reflectors(&r.room, 0, &q, false);
    if (step.pivot != step.victim)
        unstack_block(f, b, &panel);
}

static void eliminate(const tile_factors *f, elimination step) {
    if (step.joins)
        write_out_victim(f, step);
    for (int64_t number = 0; number < inner_blocks(f, step); number++) {
        const inner_block b = inner_block_at(f, step, number);
        factor_block(f, step, &b);
        apply_block(f, step, &b, right_of(f, step, &b), true, false);
    }
}

static void apply(const tile_factors *f, elimination step, const tile_target *to) {
    const int64_t count = inner_blocks(f, step);
    for (int64_t number = 0; number < count; number++) {
        const inner_block b = inner_block_at(f, step, to->backward ? count - 1 - number : number);
        apply_block(f, step, &b, beside(&b, &to->c), !to->backward, to->thin);
    }
}

const tile_method tile_qr = {eliminate, apply, false};
