// The distributed pipelines, on matrices that are not empty. Each is part of a dist_text.
#ifndef DIST_ROUTINES_H
#define DIST_ROUTINES_H

#include "dist/job.h"

// C = alpha A B^T + beta C, on all of C or, if A and B are one, on its lower triangle. Either
// factor may be conjugated, which only the ranks that multiply it need to know.
typedef struct {
    const dist_matrix *a, *b, *c;
    coefficient alpha, beta;
    matrix_part part;
    bool conjugates_a, conjugates_b;
} dist_product;

void dist_multiply(dist_job *job, const dist_product *p);

// X T^T = alpha B. X overwrites B.
typedef struct {
    const dist_matrix *t, *x;
    coefficient alpha;
    matrix_part part;
    bool unit_diagonal, conjugates_t;
} dist_system;

void dist_trsm(dist_job *job, const dist_system *s);

// A = L L^H in the lower triangle. Returns LAPACK's info, on all ranks.
int64_t dist_potrf(dist_job *job, const dist_matrix *a);

// A = beta A, on all of it or its lower triangle.
void dist_scale(dist_job *job, const dist_matrix *a, matrix_part part, coefficient beta);

// Clears the imaginary parts on the diagonal.
void dist_make_diagonal_real(const dist_job *job, const dist_matrix *a);

// The two have one size and one orientation.
void dist_copy(dist_job *job, const dist_matrix *from, const dist_matrix *to);

#endif
