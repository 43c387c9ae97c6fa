// The distributed pipelines, on matrices that are not empty. Each is part of a dist_text.
#ifndef DIST_ROUTINES_H
#define DIST_ROUTINES_H

#include "dist/job.h"

// C = alpha A B^T + beta C, on all of C or, if A and B are one, on its lower triangle.
typedef struct {
    const dist_matrix *a, *b, *c;
    coefficient alpha, beta;
    matrix_part part;
} dist_product;

void dist_multiply(dist_job *job, const dist_product *p);

// X T^T = alpha B. X overwrites B.
typedef struct {
    const dist_matrix *t, *x;
    coefficient alpha;
    matrix_part part;
    bool unit_diagonal;
} dist_system;

void dist_trsm(dist_job *job, const dist_system *s);

// A = L L^T in the lower triangle. Returns LAPACK's info, on all ranks.
int64_t dist_potrf(dist_job *job, const dist_matrix *a);

// A = beta A, on all of it or its lower triangle.
void dist_scale(dist_job *job, const dist_matrix *a, matrix_part part, coefficient beta);

// The two have one size and one orientation.
void dist_copy(dist_job *job, const dist_matrix *from, const dist_matrix *to);

#endif
