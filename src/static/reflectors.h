// A block of Householder reflectors, Q = I - V T V^H, and the steps of QR on it.
#ifndef STATIC_REFLECTORS_H
#define STATIC_REFLECTORS_H

#include "static/routines.h"
#include "static/tiling.h"

// V is the panel below its diagonal. Its first rows are written out, with their ones and zeros.
typedef struct {
    matrix panel, top, t;
    operand bottom, bottom_adjoint; // the other rows, where they lie or packed
    char *narrow; // where a transposed panel is turned to be factored; may be NULL
} reflectors;

// Workspace for `slots` blocks of reflectors, and for `workers` to apply them to `chunk` columns at
// a time. Packing changes no bits.
typedef struct {
    int64_t width, chunk, slots;
    char *squares, *products, *narrow;
    size_t square_bytes, product_bytes, narrow_bytes;
    slab_pool v, v_transposed, w, c;
} reflector_room;

typedef struct {
    int64_t rows, width, chunk, slots;
    int workers;
    bool packs;
    bool turns; // the panels are transposed, and are turned to be factored
} room_request;

reflector_room take_reflector_room(arena *memory, const kernel_table *kernels, room_request wanted);

// The room of a small or lean call, which factors A or applies `count` reflectors to it.
typedef struct {
    _Alignas(64) char bytes[36 << 10];
} stack_room;

// Whether that room can hold a turned copy of a narrow panel of A.
static inline bool turns_on_stack(const matrix *a) {
    return a->rows * NARROW * a->kernels->element_size <= 20 << 10;
}

reflector_room room_on_stack(stack_room *stack, const matrix *a, int64_t count, bool factors);

// Block k of the first `count` columns of A, in its slot. Nothing is read yet.
reflectors reflectors_at(const reflector_room *room, const matrix *a, int64_t count, int64_t k,
                         int64_t slot);

// Each of these two completes the block. The first factors the panel, by halves as Elmroth and
// Gustavson do, and stops short of T if it is the last. The second reads the panel and its taus.
void factor_reflectors(const reflector_room *room, int worker_index, const reflectors *q,
                       bool is_last);
void read_reflectors(const reflectors *q, const matrix *taus);

// Leaves the taus on the diagonal of T, and V^H V above.
void factor_narrow(const reflectors *q);

// Whether the reflectors in the columns of V are best applied one at a time, for that much work.
static inline bool takes_each(const executor *e, const matrix *v, double work) {
    return v->kernels->reflect_each && !e->tile_size && v->rows <= SHORT_REFLECTOR &&
           work < SMALL_WORK;
}

// Does nothing if the block is not to be packed.
void pack_reflectors(const reflectors *q);

// C = Q C or Q^H C, for a C as high as the panel. `thin` is as for tile_multiply.
typedef struct {
    const reflector_room *room;
    int worker_index;
    bool adjoint, thin;
} reflection;

void apply_reflectors(reflection how, const reflectors *q, const matrix *c);

// The same for the rows of C beside the top of V, and those beside the rest. A top without data
// stands for I.
void apply_to_halves(reflection how, const reflectors *q, const matrix *beside_top,
                     const matrix *below);

// W = -T W, or -T^H W
triangular_system weighting_by(const reflectors *q, bool adjoint, matrix w);

// Reads nothing of the panel but what lies below its diagonal.
void write_out_top(const reflectors *q);

// From the taus on its diagonal, and V^H V above.
void build_t(const matrix *t);

// T12 = -T11 (V1^H V2) T22 is these two products, in turn, where T12 holds the middle factor.
triangular_system half_of_join(quadrants t, int side);

// Overwrites the panel with the first columns of Q, and spoils T.
void expand_reflectors(const reflectors *q);

// All of QR on one worker, with slot `worker_index`.
void factor_alone(const reflector_room *room, int worker_index, const qr_problem *p);

// Stores the taus of block k, unless the problem has none.
void store_taus(const reflector_room *room, const reflectors *q, int64_t k, const matrix *taus);

// The width cuts the sums, so it cannot follow the thread count.
int64_t automatic_block_width(const kernel_table *kernels, int64_t cols);

// Whether to pack that many blocks, for that many columns to apply them to.
bool packing_reflectors_pays(const matrix *a, int64_t width, int64_t slots, int64_t cols);

#endif
