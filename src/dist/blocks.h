// Moves blocks between the pieces of a rank and the buffers of its messages. Both sides of a move
// are transposed, or neither.
#ifndef DIST_BLOCKS_H
#define DIST_BLOCKS_H

#include "dist/job.h"

// On the wire, a block is its stored columns one after another: of a triangle, only their parts in
// it.
size_t wire_bytes(const kernel_table *kernels, int64_t rows, int64_t cols, matrix_part part);

// Each sets its target, or with `adds` adds to it. A packed target takes only whole blocks.
void move_block(const operand *to, const matrix *from, matrix_part part, bool adds);
void move_to_wire(char *wire, const matrix *from, matrix_part part, bool adds);
void move_from_wire(const operand *to, char *wire, matrix_part part, bool adds);

// A = beta A on the piece, or on its entries in the lower triangle of the matrix.
void scale_piece(dist_job *job, const piece *p, matrix_part part, coefficient beta);

#endif
