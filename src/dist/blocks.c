#include "dist/blocks.h"

size_t wire_bytes(const kernel_table *kernels, int64_t rows, int64_t cols, matrix_part part) {
    return (size_t)((part == PART_ALL ? rows * cols : rows * (rows + 1) / 2) *
                    kernels->element_size);
}

// A block as it is stored, or on the wire.
typedef struct {
    char *data;
    int64_t ld; // 0: on the wire
} place;

// `shape` gives the extent, the orientation and the kernels.
static void move(place to, place from, const matrix *shape, matrix_part part, bool adds) {
    const kernel_table *kernels = shape->kernels;
    const matrix stored = as_stored(*shape);
    const int64_t size = kernels->element_size;
    int64_t moved = 0;
    // A rectangle goes whole, and a triangle by columns.
    const int64_t width = part == PART_ALL ? stored.cols : 1;
    part = shape->transposed ? transpose_part(part) : part;
    for (int64_t j = 0; j < stored.cols; j += width) {
        const range rows = rows_in_part(part, stored.rows, (range){j, 1});
        const matrix target = {to.data + (to.ld ? rows.first + j * to.ld : moved) * size,
                               rows.count, width, to.ld ? to.ld : rows.count, .kernels = kernels};
        const matrix source = {from.data + (from.ld ? rows.first + j * from.ld : moved) * size,
                               rows.count, width, from.ld ? from.ld : rows.count,
                               .kernels = kernels};
        if (adds)
            kernels->accumulate(&target, PART_ALL, 1, &source);
        else
            kernels->copy(&target, PART_ALL, &source);
        moved += rows.count;
    }
}

static place place_of(const matrix *a) {
    return (place){a->data, a->ld};
}

void move_block(const operand *to, const matrix *from, matrix_part part, bool adds) {
    if (to->packed.slab)
        from->kernels->pack(&(operand){*from, to->packed});
    else
        move(place_of(&to->view), place_of(from), from, part, adds);
}

void move_to_wire(char *wire, const matrix *from, matrix_part part, bool adds) {
    move((place){wire, 0}, place_of(from), from, part, adds);
}

void move_from_wire(const operand *to, char *wire, matrix_part part, bool adds) {
    const matrix *shape = &to->view;
    const matrix block =
        dense_view(wire, shape->rows, shape->cols, shape->kernels, shape->transposed);
    if (part == PART_ALL)
        move_block(to, &block, part, adds);
    else
        move(place_of(shape), (place){wire, 0}, shape, part, adds);
}

typedef struct {
    const piece *piece;
    matrix_part part;
    coefficient beta;
} scaling;

static void scale_block(const scaling *s, range rows, range cols, matrix_part part) {
    const matrix block = part_of(s->piece, rows, cols).view;
    if (!is_empty(&block))
        block.kernels->accumulate(&block, part, s->beta, NULL);
}

static void scale_columns(const void *argument, worker *w) {
    const scaling *s = argument;
    const piece *p = s->piece;
    const int64_t end = end_of(p->rows.window);
    cuts tiles = {{{256, 0, 1}, p->cols.deal}, 2};
    if (s->part == PART_LOWER)
        cut_by(&tiles, p->rows.deal);
    int64_t step = 0;
    for (range cols = first_tile(&tiles, p->cols.window); cols.count > 0;
         cols = next_tile(&tiles, p->cols.window, cols)) {
        if (!holds(&p->cols, cols.first) || !owns(w, step++))
            continue;
        if (s->part == PART_LOWER)
            scale_block(s, cols, cols, PART_LOWER);
        scale_block(s, between(s->part == PART_LOWER ? end_of(cols) : 0, end), cols, PART_ALL);
        step_done(w);
    }
}

void scale_piece(dist_job *job, const piece *p, matrix_part part, coefficient beta) {
    const matrix *a = &p->store.view;
    if (beta != 1)
        share_out(job, FLOPS_PER_COPY * (double)a->rows * (double)a->cols, scale_columns,
                  &(scaling){p, part, beta});
}
