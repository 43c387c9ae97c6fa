// The kernels that gain nothing from an instruction set; every table points to them.
#ifndef KERNELS_TYPED_ELEMENTWISE_H
#define KERNELS_TYPED_ELEMENTWISE_H

#include "kernels/kernels.h"
#include "kernels/precision.h"

void TYPED(accumulate)(const matrix *c, matrix_part part, coefficient beta, const matrix *addend);
void TYPED(add_products)(const matrix *y, const matrix *a, const matrix *x);
void TYPED(divide)(const triangular_system *s);
void TYPED(copy)(const matrix *to, matrix_part part, const matrix *from);
void TYPED(fill)(const matrix *a, matrix_part part, coefficient off_diagonal, coefficient diagonal);
void TYPED(make_diagonal_real)(const matrix *a);
void TYPED(swap_rows)(const matrix *a, pivot_list pivots, bool backward);
void TYPED(finish_reflectors)(const matrix *t);

#define ELEMENTWISE_KERNELS                                                                        \
    .element_size = sizeof(scalar), .parts = PARTS, .cost = (double)(sizeof(scalar) * PARTS) / 8,  \
    .make_diagonal_real = TYPED(make_diagonal_real), .accumulate = TYPED(accumulate),              \
    .add_products = TYPED(add_products), .divide = TYPED(divide), .copy = TYPED(copy),             \
    .fill = TYPED(fill), .swap_rows = TYPED(swap_rows),                                            \
    .finish_reflectors = TYPED(finish_reflectors)

#endif
