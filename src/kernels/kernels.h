// The kernel table: all that the typeless code knows of a precision and an instruction set.
#ifndef KERNELS_KERNELS_H
#define KERNELS_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct kernel_table kernel_table;
typedef struct emulation_kernels emulation_kernels;

// An alpha or a beta, wide enough for every precision.
typedef double _Complex coefficient;

// The entries of a matrix that take part. A triangle includes the diagonal.
typedef enum { PART_ALL, PART_LOWER, PART_UPPER } matrix_part;

// The indices first, ..., first + count - 1.
typedef struct {
    int64_t first, count;
} range;

// A view of a column-major array, or of its transpose. A view that is only read may be conjugated;
// real kernels pay no heed to that.
typedef struct {
    char *data;
    int64_t rows, cols, ld;
    const kernel_table *kernels;
    bool transposed, conjugated;
} matrix;

// Where a block lies in a packed slab: some rows by `depth` columns, in the kernels' own format.
typedef struct {
    char *slab; // NULL: the block is not packed
    int64_t depth;
    int64_t first_col;
    bool is_large; // it would leave the cache before it is read, so `pack` writes it past the cache
    bool is_upper; // it is zero to the left of its diagonal, which a product may skip
} packing;

// A block of a matrix, with its packed copy if it has one.
typedef struct {
    matrix view;
    packing packed;
} operand;

// C = alpha A B^T + beta C. Both factors have their depth along the columns, so one packed copy of
// a block serves on either side. If `part` is a triangle, A and B are the same block, of which
// one may be conjugated; kernels that pack take any two, and a lower trapezoid.
typedef struct {
    operand a, b;
    matrix c;
    coefficient alpha, beta;
    matrix_part part;
    const char *next_a, *next_b; // packed slabs that the caller will read next: worth prefetching
    bool hermitian;              // for symm and syr2k: mirror images are conjugated
} product;

// X T^T = alpha B for a triangular T. X overwrites B, and is also packed if `x` has a slab.
typedef struct {
    operand t, x;
    coefficient alpha;
    matrix_part part;
    bool unit_diagonal;
} triangular_system;

// Row i of a view changes places with its row rows[i] - base, for each i in turn. That count
// leaves out the `gap` rows after the first `count`, which take no part.
typedef struct {
    int64_t *rows;
    int64_t count, base, gap;
} pivot_list;

// A = P^T L U. If these are `mirrored`, A = L U P, and it is U that may have ones on its diagonal.
typedef struct {
    matrix lower, upper;
    pivot_list pivots; // may be empty
    bool has_ones, mirrored;
} triangular_factors;

// What becomes of a lower triangle L: L^-1, L^H L, or the second of the first.
typedef struct {
    bool inverts, squares, unit_diagonal;
} inversion;

typedef enum { LARGEST, COLUMN_SUMS, ROW_SUMS, SQUARES, NO_NORM } norm_kind;

// A pass over the sizes of the entries of a matrix.
typedef struct {
    norm_kind kind;
    matrix_part part;
    bool symmetric; // the triangle stands for its mirror image too
    bool unit_diagonal, real_diagonal;
    double scale;    // of the entries, where they or their parts are squared
    double *results; // one for each row if those are summed, and otherwise for each column
} norm_pass;

// The widest panel that `eliminate` and `reflect` take.
enum { NARROW = 8 };

// C = Q C or Q^H C, for the reflectors below the diagonal of V. If it `forms` Q, C is V's array,
// and is taken to be I.
typedef struct {
    matrix v, taus, c;
    bool adjoint, forms;
} reflector_list;

// The longest that `reflect_each` takes.
enum { SHORT_REFLECTOR = 192 };

// What `factor` returns for a block that it cannot take whole.
enum { DECLINED = -1 };

// A product with at most this many columns is bound by memory, and packing cannot pay.
enum { THIN_WIDTH = 4 };

struct kernel_table {
    int64_t element_size;
    int parts;   // reals in an element
    double cost; // the time of a multiply-add, where a real double takes 1

    int64_t panel_rows;    // rows of a packed panel; 0 if these kernels pack nothing
    int64_t register_rows; // a product is fastest on a multiple of this many rows,
    int64_t depth;         // this deep,
    int64_t block_rows;    // and with this many rows of A, which then stay in cache
    int64_t small_order;   // the largest square that the kernels pack on their stack
    bool rounds_by_shape;  // an entry's bits depend on the extent of the tile around it

    size_t (*slab_bytes)(int64_t rows, int64_t depth);
    void (*pack)(const operand *block);
    // The same for some rows and columns of a symmetric or Hermitian matrix, from its lower
    // triangle.
    void (*pack_symmetric)(const matrix *lower, range rows, range cols, packing to, bool hermitian);

    void (*multiply)(const product *p);
    // The same for a thin, unpacked product. It sums in another order.
    void (*multiply_thin)(const product *p);

    // These three may decline a block, having written nothing; the engine then halves it.
    // `factor` computes A = L L^H and packs L if A has a slab. It returns LAPACK's info.
    bool (*solve)(const triangular_system *s);
    bool (*solve_thin)(const triangular_system *s); // X has few rows, and nothing is packed
    int64_t (*factor)(const operand *a);

    // X = alpha X T^T, for an order up to `depth`. Nothing is packed.
    void (*multiply_triangle)(const triangular_system *s);
    // The same for few rows, where it may decline; or NULL. It sums in another order.
    bool (*multiply_thin_triangle)(const triangular_system *s);
    // In place. It may decline any order but 1, having written nothing.
    bool (*invert)(const matrix *l, inversion what);

    // These two factor a narrow panel, which is not wider than it is high, in LAPACK's layout.
    // P A = L U, for an A that is not transposed.
    void (*eliminate)(const matrix *a, pivot_list pivots);
    // A = Q R. `t` gets the taus on its diagonal, and V^H V above it.
    void (*reflect)(const matrix *a, const matrix *t);
    // Given those, puts the T of Q = I - V T V^H in their place. It is narrow too.
    void (*finish_reflectors)(const matrix *t);
    // These five are NULL where nothing is packed. The first is `eliminate` for a matrix of any
    // shape. It declines all but the smallest, having written at most the pivots.
    bool (*eliminate_small)(const matrix *a, pivot_list pivots);
    // B = A^-1 B. It too declines all but the smallest, having written nothing.
    bool (*solve_small)(const triangular_factors *f, const matrix *b);
    bool (*invert_tiny)(const matrix *a, pivot_list pivots); // A^-1 from its LU factors, likewise
    void (*reflect_each)(const reflector_list *list);
    void (*reflect_long)(const reflector_list *list); // the same, at least `panel_rows` long
    void (*swap_rows)(const matrix *a, pivot_list pivots, bool backward);

    // Takes a tile, not transposed, whose first entry is (i, j) of the matrix into the results.
    void (*measure)(const norm_pass *pass, const matrix *tile, int64_t i, int64_t j);

    // Either side may be transposed or conjugated. They may be the same entries. If both are
    // stored alike, `from` may be in the other precision, single or double.
    void (*copy)(const matrix *to, matrix_part part, const matrix *from);
    void (*fill)(const matrix *a, matrix_part part, coefficient off_diagonal, coefficient diagonal);
    // Clears the imaginary parts on the diagonal.
    void (*make_diagonal_real)(const matrix *a);

    // C = beta C + addend, or beta C if that is NULL. C is not read if beta is 0.
    void (*accumulate)(const matrix *c, matrix_part part, coefficient beta, const matrix *addend);
    // C = beta C + W + its mirror image, in the triangle of that product. Neither is transposed.
    void (*add_with_mirror)(const product *p, const matrix *w);
    // y += a x, entry by entry, on three columns of one length.
    void (*add_products)(const matrix *y, const matrix *a, const matrix *x);
    // `solve` for one column, by true division. It does not pack.
    void (*divide)(const triangular_system *s);

    const emulation_kernels *emulation; // for large products; NULL without a matrix unit
};

static inline bool is_single(const kernel_table *kernels) {
    return kernels->element_size == kernels->parts * (int64_t)sizeof(float);
}

// The bits of a significand: u is 2 to the minus this.
static inline int digits_of(const kernel_table *kernels) {
    return is_single(kernels) ? 24 : 53;
}

#endif
