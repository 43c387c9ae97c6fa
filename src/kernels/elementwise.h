// The kernels that gain nothing from an instruction set; every table points to them.
#ifndef KERNELS_ELEMENTWISE_H
#define KERNELS_ELEMENTWISE_H

#include "kernels/kernels.h"
#include "kernels/precision.h"

void TYPED(accumulate)(const matrix *c, matrix_part part, coefficient beta, const matrix *addend);
void TYPED(add_products)(const matrix *y, const matrix *a, const matrix *x);
void TYPED(divide)(const triangular_system *s);

#endif
