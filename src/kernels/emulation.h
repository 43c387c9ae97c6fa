// Floating-point products from exact int8 products, through the Chinese remainder theorem (Ozaki,
// Uchino and Imamura's second scheme). docs/accuracy.md derives the bounds that the code checks.
//
// Each row of a factor is scaled by a power of two and rounded to integers. "Bits" is always the
// binary logarithm of the 2-norm of such a row of integers.
#ifndef KERNELS_EMULATION_H
#define KERNELS_EMULATION_H

#include "kernels/matrix.h"

enum {
    MAX_MODULI = 19,      // with more, the error of the rebuild would be the limit
    MAGNITUDE_PLANES = 2, // the entries' sizes in bfloat16, which take two bytes
    PANEL = 32,           // rows of a panel; a block of C is two panels' product
    STEP = 64,            // depth of one matrix instruction
    LONGEST_CHUNK = 1024  // the depth over which int32 sums are kept below 2^24
};

// With the first s moduli, of product P: x / P = sum of residue[t] weight[t], modulo 1.
typedef struct {
    double bits;                              // products up to 2^bits in size are told apart
    double high[MAX_MODULI], low[MAX_MODULI]; // weight = high + low
    double grid;                              // results are rounded to multiples of this
    double product_high, product_low;         // P / grid
} crt_basis;

typedef struct {
    int modulus[MAX_MODULI];
    crt_basis with[MAX_MODULI + 1]; // indexed by the number of moduli
} crt_tables;

void crt_init(crt_tables *crt);

// The fewest moduli for a product of `bits`, the sum of its factors'; above MAX_MODULI if none do.
int moduli_for(const crt_tables *crt, double bits);

// What is known of the rows of one panel, over the depth converted so far.
typedef struct {
    _Alignas(64) double squares[PANEL], sizes[PANEL]; // sums of |x|^2 and of |Re x| + |Im x|
    double scale[PANEL], unit[PANEL];                 // 1 / each other; 0 while the row is all zero
    double slip[PANEL]; // the most that rounding moves an entry; NaN for an unusable row
    double norm1[PANEL], norm2[PANEL]; // of the scaled row: bounds from above and from below
    double bits, largest_scale;        // over the panel
} panel_summary;

// A factor as planes of bytes: its magnitudes, then for each modulus the residues of each part. In
// a plane, the depth is cut into chunks, and a chunk is a stack of panels.
typedef struct {
    panel_summary *summaries;
    char *planes;
    size_t plane_bytes;
    int64_t rows, chunk; // rows is a multiple of PANEL, chunk of STEP
    // Unless this is NULL, the chunks are cut into slots of `slot_rows` rows, which lie in any
    // order: slots[r * chunks + c] is the place of slot r of chunk c.
    int64_t *slots;
    int64_t slot_rows, chunks;
    int moduli, parts;
    double bits; // that a row is scaled to
} residue_store;

// Where the residues of a part start among the planes. With all its moduli, the number of planes.
static inline int plane_of(const residue_store *s, int modulus, int part) {
    return MAGNITUDE_PLANES + modulus * s->parts + part;
}

// Where the panel of row i starts in a plane, for the chunk that starts at depth l.
static inline size_t panel_offset(const residue_store *s, int64_t i, int64_t l) {
    const int64_t c = l / s->chunk;
    const int64_t row =
        s->slots ? s->slots[i / s->slot_rows * s->chunks + c] * s->slot_rows + i % s->slot_rows
                 : c * s->rows + i;
    return (size_t)(row * s->chunk);
}

// Some rows of a factor, and where their residues go.
typedef struct {
    matrix view;
    const residue_store *store;
    int64_t first_row; // in the store; a multiple of PANEL
    int64_t converted; // the depth that the store holds already; a multiple of STEP
    bool reversed;     // the depth runs from the last column of the view to the first
} converted_operand;

static inline converted_operand converted_rows(converted_operand x, range rows) {
    x.view = submatrix(x.view, rows, whole(x.view.cols));
    x.first_row += rows.first;
    return x;
}

// C = alpha A B^T + beta C on all of C or its lower trapezoid. It may be one slice of a product
// of `whole_depth`, whose error bound it then shares.
typedef struct {
    converted_operand a, b;
    matrix c;
    coefficient alpha, beta;
    matrix_part part;
    int64_t whole_depth;
    bool normwise;
    const crt_tables *crt;
} emulated_product;

// What a sample of the entries of a product says of it.
typedef struct {
    double bits;                  // that its factors need; infinite if nothing would do
    double spread;                // the most that an entry needs, less what 97% of them do
    double least_held, most_held; // bits of the rows of A under the scales that they have
} demand;

typedef struct {
    double entries; // of C that were emulated; the rest took the FMA kernel
    int moduli;     // the most that one of them took
} emulation_tally;

struct emulation_kernels {
    // Gets leave to use the matrix unit, for the whole process. False if it is refused.
    bool (*prepare)(void);
    // Reads no store, unless A has been converted in part.
    demand (*sample)(const emulated_product *p);
    // Converts the depth that the store does not hold yet.
    void (*convert)(const converted_operand *x, const crt_tables *crt);
    // Certifies and multiplies block by block, so the bits do not depend on the tile.
    void (*update)(const emulated_product *tile, char *scratch, emulation_tally *tally);
};

// Each serves all four precisions.
extern const emulation_kernels amx_emulation, portable_emulation;

#endif
