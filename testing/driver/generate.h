// The families of test matrices.
#ifndef DRIVER_GENERATE_H
#define DRIVER_GENERATE_H

#include "driver/parameters.h"

typedef struct {
    const test_case *parameters;
    const dense *file; // stands in for the family's A; may be NULL
    uint64_t random;
} generator;

void fill_uniform(dense *a, uint64_t *random);
void fill_general(dense *a, generator *g);

// Both triangles.
void fill_positive_definite(dense *a, generator *g);

// Puts NaN outside the triangle 'L' or 'U'.
void poison_other_triangle(dense *a, char uplo);

#endif
