// The steps of LU on one block of columns, which a crew of workers shares.
#ifndef STATIC_LU_PANEL_H
#define STATIC_LU_PANEL_H

#include "static/tiling.h"

// Workers that do each step together, and meet after it. Member i posts flag first_flag + i.
typedef struct {
    worker *worker; // may be NULL for a crew of one
    int member, size;
    int64_t first_flag, meetings;
} crew;

void meet(crew *c);

// This member's part of some rows or columns. It may be empty.
range share_of_crew(const crew *c, const kernel_table *kernels, int64_t extent);

// A panel that has been factored: its triangle, and what lies below.
typedef struct {
    operand l11, l21;
    pivot_list pivots;
} lu_panel;

static inline lu_panel panel_in_place(const matrix *a, pivot_list pivots) {
    const quadrants l = quadrants_of(*a, pivots.count);
    return (lu_panel){in_place(l.a11), in_place(l.a21), pivots};
}

// C1 = L11^-1 (P C)1 and C2 = (P C)2 - L21 C1. C1^T is packed into `u`, if that has a slab.
void apply_panel(crew *c, const lu_panel *panel, const matrix *columns, packing u);

// P A = L U by halves, after Toledo and Gustavson.
void factor_panel(crew *c, const matrix *a, pivot_list pivots);

#endif
