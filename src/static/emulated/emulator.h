// What the emulated routines share: their workspace, the choice of scales, and the pipeline of one
// update. A routine is a loop on the calling thread over such updates and ordinary pipelines,
// because how many moduli an update takes is known only when its factors are.
#ifndef STATIC_EMULATED_EMULATOR_H
#define STATIC_EMULATED_EMULATOR_H

#include "static/emulated/store.h"
#include "static/routines.h"
#include "static/tiling.h"

// The width of a block column, and of a tile of C. The other extents are multiples of it.
static inline int64_t emulation_width(const executor *e) {
    return e->tile_size ? min64(round_up(e->tile_size, STEP), LONGEST_CHUNK / 2)
                        : LONGEST_CHUNK / 2;
}

// Most data takes this many.
static inline int usual_moduli(const kernel_table *kernels) {
    return is_single(kernels) ? 8 : 15;
}

// emulation_pays, for data that takes that many.
bool pays_with_moduli(const executor *e, const kernel_table *kernels, int64_t m, int64_t n,
                      int64_t k, int moduli);

// Emulation scales by alpha and beta last, which Inf and NaN would notice.
static inline bool is_finite(coefficient x) {
    return isfinite(__real__ x) && isfinite(__imag__ x);
}

typedef struct emulator emulator;
struct emulator {
    pipeline base;
    // The routine. It goes as far as emulation is of use, and leaves the rest to its caller.
    int64_t (*routine)(emulator *self, executor *inner);
    const kernel_table *kernels;
    double wanted_bytes; // for stores

    char *memory; // for stores
    size_t bytes;
    crt_tables *crt;
};

// Does nothing if the workspace or the matrix unit cannot be had. Returns what the routine does.
int64_t run_emulator(executor *e, emulator *m);

// The bits to scale rows to, for a certificate that is likely to hold. A scale is a power of two,
// so a row gets up to one bit less.
double bits_wanted(const emulated_product *p, demand d, int most_moduli);

// Converts what the stores do not hold yet, and updates C. If A and B have the same store, B is
// the first rows of A. Returns the share of C that was emulated.
double emulate_update(executor *inner, const emulated_product *whole);

// The updates of a left-looking sweep. A's store keeps the depth of the last one.
typedef struct {
    emulated_product update; // the caller sets its views each time
    residue_store *a, *b;
    int64_t final_depth;
    int most_moduli;
    bool misled; // most of the last update failed the certificate, against the sample's word
} growing_update;

// The scales leave room for the rows to grow; if they no longer do for the data, all is converted
// again. False, with nothing done, if emulation is of no more use.
bool emulate_next_update(executor *inner, growing_update *sweep);

#endif
