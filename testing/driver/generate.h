// The families of test matrices. Any block of one can be generated on its own.
#ifndef DRIVER_GENERATE_H
#define DRIVER_GENERATE_H

#include "driver/parameters.h"

typedef struct {
    const test_case *parameters;
    const dense *file; // stands in for the family's A; may be NULL
    uint64_t random;
} generator;

// All zeros is a matrix of NaN.
typedef struct {
    enum { ALL_NAN, UNIFORM, SHIFTED_SYMMETRIC, COVARIANCE, STORED } kind;
    int64_t rows, cols;
    uint64_t random;
    double spread; // of a graded matrix; 0 for another
    double range;  // of a covariance
    dense stored;  // the whole matrix, for the families that need it
    char uplo;     // NaN outside this triangle
    bool is_complex;
} recipe;

// `block` is the one from entry (i, j).
void generate_block(const recipe *r, int64_t i, int64_t j, const dense *block);

// These fill an array, or shards.
void fill_uniform(dense *a, uint64_t *random);
void fill_general(dense *a, generator *g);
void fill_positive_definite(dense *a, generator *g); // both triangles
void poison_other_triangle(dense *a, char uplo);     // puts NaN outside 'L' or 'U'

#endif
