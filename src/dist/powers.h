// The matrix-powers kernel [x, A x, ..., A^s x] of Demmel, Hoemmen, Mohiyuddin and Yelick, for a
// matrix held by diagonals. Each rank has one block of rows. One exchange fetches a ghost zone deep
// enough for several products; the rank then repeats its neighbours' work on what is left of it.
#ifndef DIST_POWERS_H
#define DIST_POWERS_H

#include "dist/job.h"

typedef struct {
    const int64_t *offsets; // A(i, i + offsets[d]) is in column d
    int64_t below, above;   // how far a row reaches
    int ghost_steps;        // products an exchange
    piece diagonals;        // this rank's rows, and the ghost rows that it computes
} stencil;

// Sets all but the memory of `diagonals`, for a matrix whose rows lie as those of `like` do.
stencil shape_stencil(const dist_matrix *like, const int64_t *offsets, int ghost_steps);

void fetch_diagonals(dist_job *job, const stencil *a, const dist_matrix *diagonals);

// V(:, t + 1) = A V(:, t), for each t.
void dist_powers(dist_job *job, const stencil *a, const dist_matrix *v);

#endif
