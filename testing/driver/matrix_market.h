// Reads matrices in the Matrix Market exchange format (Boisvert, Pozo and Remington).
#ifndef DRIVER_MATRIX_MARKET_H
#define DRIVER_MATRIX_MARKET_H

#include <stdio.h>

#include "driver/dense.h"

// Gives the full matrix in IN_D or IN_Z, or a reason that starts with the line number.
bool read_matrix_market(FILE *file, dense *a, failure *why);

#endif
