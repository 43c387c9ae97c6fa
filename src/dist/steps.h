// The steps C(i,j) += A(i,l) B(j,l)^T of a product, and the ranks that do them.
//
// A step is done where its tile of the stationary matrix lies, in the layer that the remaining
// index is dealt to. That one map gives the A-, B- and C-stationary products in 2D and 3D (Agullo,
// Buttari, Guermouche, Herrmann and Jego), and it says which ranks need a tile of any of the three.
#ifndef DIST_STEPS_H
#define DIST_STEPS_H

#include "dist/exchange.h"

enum { ALONG_I = OF_B, ALONG_J = OF_A, ALONG_L = OF_C, INDICES = 3 };

// The steps whose indices lie in these ranges.
typedef struct {
    range along[INDICES];
} step_box;

typedef enum { ANY_L, L_BEFORE_J, L_AFTER_J } step_order;

typedef struct step_map step_map;

// The argument of route_to_steps.
typedef struct {
    const step_map *map;
    role role;
} step_operand;

struct step_map {
    const dist_matrix *matrices[INDICES]; // by role
    matrix_part part;                     // of C: all, or the lower triangle
    step_order order;                     // the steps that there are
    bool conjugates_a, conjugates_b;

    // The rest is set by map_steps.
    role stationary;
    int layers;
    step_box all;
    cyclic deals[INDICES]; // along each index, the rank changes only as this does
    cuts cuts[INDICES];
    step_operand operands[INDICES];
    bool packs;          // the panels are kept packed
    piece_list resident; // this rank's part of the stationary matrix: its own, and its fibre's
};

// A factor that stands on both sides is spread once, as A, into one list of panels.
static inline bool shares_panels(const step_map *map) {
    return map->matrices[OF_A] == map->matrices[OF_B] && map->stationary == OF_C;
}

// The matrix that is best left where it is, of those that `allowed` has a bit for.
role cheapest_stationary(dist_job *job, step_map *map, unsigned allowed);

// Also makes room for the layer's copies of the stationary matrix, and clears them if it is C.
void map_steps(dist_job *job, step_map *map, role stationary);

// A router from the owner of a tile to the ranks whose steps touch it.
int route_to_steps(const void *argument, range rows, range cols, rank_set *rim);

// Ships what the box has of one matrix by that route.
shipment shipment_for(const step_map *map, role r, step_box box);

// The pieces that this rank's steps work on, by role.
typedef struct {
    const piece_list *of[INDICES];
} step_pieces;

// Adds to `panels` a place for what this rank's steps in the box need of a matrix that moves.
void lay_out_panels(const step_map *map, role r, step_box box, buffer *from, piece_list *panels);

bool has_steps(const step_map *map, step_box box);

// C = alpha A B^T + beta C, for this rank's steps in the box.
void do_steps(dist_job *job, const step_map *map, step_pieces pieces, step_box box,
              coefficient alpha, coefficient beta);

// How wide a run of the index that the stationary matrix lacks gives each layer one update.
int64_t round_width(const dist_job *job, const step_map *map);

#endif
