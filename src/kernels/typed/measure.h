// The pass of a norm, on the compiler's own vectors: each kernel table compiles it for its
// instructions.
#ifndef KERNELS_TYPED_MEASURE_H
#define KERNELS_TYPED_MEASURE_H

#include "kernels/matrix.h"
#include "kernels/precision.h"
#include "kernels/simd/inline.h"

// Every target of the kernels has pairs, and AVX has fours.
#if defined(__AVX__)
enum { SIZE_LANES = 4 };
#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#else
enum { SIZE_LANES = 2 };
#define EVEN_LANES 0, 2
#define ODD_LANES 1, 3
#endif
enum { CHAINS = 4 };

typedef double sizes __attribute__((vector_size(SIZE_LANES * sizeof(double))));
typedef int64_t size_bits __attribute__((vector_size(sizeof(sizes))));

// Sizes are in double precision. Those of real entries are scaled only if they are squared.
INLINE double size_of(norm_kind kind, double scale, scalar x) {
    const double re = (double)real_part(x) * scale;
    const double im = (double)imaginary_part(x) * scale;
    const double square = IS_COMPLEX ? re * re + im * im : re * re;
    return kind == SQUARES ? square : IS_COMPLEX ? sqrt(square) : fabs((double)real_part(x));
}

INLINE sizes load_reals(const real *from) {
    sizes x = {0};
    UNROLL
    for (int lane = 0; lane < SIZE_LANES; lane++)
        x[lane] = (double)from[lane];
    return x;
}

INLINE sizes sizes_of(norm_kind kind, double scale, const scalar *x) {
    sizes first = load_reals((const real *)x);
    if (!IS_COMPLEX && kind != SQUARES)
        return (sizes)((size_bits)first & INT64_MAX);
    first = (first * scale) * (first * scale);
    if (!IS_COMPLEX)
        return first;
    sizes second = load_reals((const real *)x + SIZE_LANES) * scale;
    second *= second;
    sizes size = __builtin_shufflevector(first, second, EVEN_LANES) +
                 __builtin_shufflevector(first, second, ODD_LANES);
    UNROLL
    for (int lane = 0; lane < SIZE_LANES; lane++)
        size[lane] = kind == SQUARES ? size[lane] : sqrt(size[lane]);
    return size;
}

INLINE sizes larger_sizes(sizes old, sizes x) {
    return (sizes)((size_bits)old ^ (((size_bits)old ^ (size_bits)x) & (x > old)));
}

INLINE double sum_of_lanes(sizes x) {
    enum { HALF = SIZE_LANES / 2 };
    return HALF == 1 ? x[0] + x[1] : (x[0] + x[HALF]) + (x[1] + x[SIZE_LANES - 1]);
}

// `kind` and `by_rows` are always constants. A NaN shows in the sums, even where they are not
// wanted.
typedef struct {
    norm_kind kind;
    bool by_rows;
    double scale, *row_sums;
    sizes sums[CHAINS], largest[CHAINS];
} column_sizes;

INLINE void take_lanes(column_sizes *c, int chain, const scalar *x, int64_t i) {
    const sizes size = sizes_of(c->kind, c->scale, x + i);
    c->sums[chain] += size;
    if (c->kind == LARGEST)
        c->largest[chain] = larger_sizes(c->largest[chain], size);
    if (c->by_rows) {
        sizes rows;
        memcpy(&rows, c->row_sums + i, sizeof rows);
        rows += size;
        memcpy(c->row_sums + i, &rows, sizeof rows);
    }
}

// Returns the sum, or the largest. The entries that fill no vector may come first: in a lower
// triangle, the vectors of row sums then stay in place, and can be read straight after they are
// written.
INLINE double measure_column(column_sizes c, const scalar *x, int64_t count, bool odd_ones_first) {
    const range odd = {odd_ones_first ? 0 : count & -SIZE_LANES, count & (SIZE_LANES - 1)};
    int64_t i = odd_ones_first ? odd.count : 0;
    double sum = 0;
    double largest = 0;
    if (count >= SIZE_LANES) {
        for (; i + (int64_t)CHAINS * SIZE_LANES <= count; i += (int64_t)CHAINS * SIZE_LANES) {
            UNROLL
            for (int chain = 0; chain < CHAINS; chain++)
                take_lanes(&c, chain, x, i + (int64_t)chain * SIZE_LANES);
        }
        if (count >= (int64_t)CHAINS * SIZE_LANES)
            c.sums[0] = (c.sums[0] + c.sums[1]) + (c.sums[2] + c.sums[3]);
        for (; i + SIZE_LANES <= count; i += SIZE_LANES)
            take_lanes(&c, 0, x, i);
        const sizes most = larger_sizes(larger_sizes(c.largest[0], c.largest[1]),
                                        larger_sizes(c.largest[2], c.largest[3]));
        UNROLL
        for (int lane = 0; lane < SIZE_LANES; lane++)
            largest = most[lane] > largest ? most[lane] : largest;
        sum = sum_of_lanes(c.sums[0]);
    }
    UNROLL
    for (int left = 0; left < SIZE_LANES - 1; left++) {
        if (left >= odd.count)
            break;
        i = odd.first + left;
        const double size = size_of(c.kind, c.scale, x[i]);
        sum += size;
        largest = size > largest ? size : largest;
        if (c.by_rows)
            c.row_sums[i] += size;
    }
    return c.kind == LARGEST && !isnan(sum) ? largest : sum;
}

// The result at a column's own index, with its diagonal entry and with what was found in the rest.
INLINE double with_column(norm_kind kind, const norm_pass *p, double result, double found,
                          double diagonal) {
    if (kind == LARGEST)
        return larger_size(result, larger_size(found, diagonal));
    if (kind == SQUARES)
        return result + (p->symmetric ? 2 : 1) * found + diagonal;
    return result + (kind == COLUMN_SUMS ? found : 0) + diagonal;
}

INLINE scalar diagonal_entry_of(const norm_pass *p, const scalar *stored) {
    return p->unit_diagonal ? 1 : p->real_diagonal ? real_part(*stored) : *stored;
}

// The rows of column j that are in the part, but for its diagonal entry.
INLINE range off_diagonal(matrix_part part, range rows, int64_t j) {
    return part == PART_ALL
               ? rows
               : common(rows, part == PART_LOWER ? between(j + 1, end_of(rows)) : whole(j));
}

// Some columns of a tile that starts at (i, first). `crossed` is a constant: the part, if the
// diagonal crosses them all, and PART_ALL if they are whole.
INLINE void measure_columns(norm_kind kind, bool by_rows, matrix_part crossed, norm_pass p,
                            matrix tile, int64_t i, int64_t first, range cols) {
    const bool has_diagonal = crossed != PART_ALL;
    for (int64_t j = cols.first; j < end_of(cols); j++) {
        const scalar *column = (const scalar *)tile.data + (j - first) * tile.ld;
        const range rest = crossed == PART_LOWER
                               ? (range){j + 1, i + tile.rows - j - 1}
                               : (range){i, crossed == PART_UPPER ? j - i : tile.rows};
        const double diagonal =
            has_diagonal ? size_of(kind, p.scale, diagonal_entry_of(&p, column + (j - i))) : 0;
        const double found =
            measure_column((column_sizes){kind, by_rows, p.scale,
                                          .row_sums = by_rows ? p.results + rest.first : NULL},
                           column + (rest.first - i), rest.count, by_rows && crossed == PART_LOWER);
        if (kind != ROW_SUMS || has_diagonal)
            p.results[j] = with_column(kind, &p, p.results[j], found, diagonal);
    }
}

INLINE void measure_as(norm_kind kind, bool by_rows, norm_pass p, matrix tile, int64_t i,
                       int64_t first) {
    const range cols = {first, tile.cols};
    const range crossed = common(cols, (range){i, tile.rows});
    const range beside = p.part == PART_ALL ? cols
                         : p.part == PART_LOWER
                             ? common(cols, whole(i))
                             : common(cols, between(i + tile.rows, end_of(cols)));
    if (p.part == PART_UPPER)
        measure_columns(kind, by_rows, PART_UPPER, p, tile, i, first, crossed);
    measure_columns(kind, by_rows, PART_ALL, p, tile, i, first, beside);
    if (p.part == PART_LOWER)
        measure_columns(kind, by_rows, PART_LOWER, p, tile, i, first, crossed);
}

typedef real_bits entry_bits __attribute__((vector_size(sizeof(sizes))));
enum { BIT_LANES = sizeof(entry_bits) / sizeof(real) };

INLINE entry_bits with_larger_bits(entry_bits most, const real *from) {
    entry_bits x;
    memcpy(&x, from, sizeof x);
    x &= REAL_BITS_MAX;
    return most ^ ((most ^ x) & (x > most));
}

INLINE real_bits larger_bits(real_bits most, real x) {
    real_bits bits = 0;
    memcpy(&bits, &x, sizeof bits);
    bits &= REAL_BITS_MAX;
    return bits > most ? bits : most;
}

// The bits of real sizes are ordered as the sizes are, with NaN on top, and an entry may be seen
// twice. The first column gets the result of all.
static void find_largest_real(const norm_pass *p, const matrix *tile, int64_t i, int64_t first) {
    const range rows = {i, tile->rows};
    entry_bits most = {0};
    entry_bits other = {0};
    real_bits alone = 0; // of the entries that fill no vector
    for (int64_t j = first; j < first + tile->cols; j++) {
        const scalar *column = (const scalar *)tile->data + (j - first) * tile->ld;
        const range rest = off_diagonal(p->part, rows, j);
        const real *x = (const real *)column + (rest.first - i);
        const int64_t last = rest.count - BIT_LANES;
        for (int64_t l = 0; l < rest.count && last >= 0; l += 2 * (int64_t)BIT_LANES) {
            most = with_larger_bits(most, x + min64(l, last));
            other = with_larger_bits(other, x + min64(l + BIT_LANES, last));
        }
        UNROLL
        for (int l = 0; l < BIT_LANES - 1; l++) {
            if (last >= 0 || l >= rest.count)
                break;
            alone = larger_bits(alone, x[l]);
        }
        if (p->part != PART_ALL && j >= i && j < end_of(rows))
            alone = larger_bits(alone, real_part(diagonal_entry_of(p, column + (j - i))));
    }
    most ^= (most ^ other) & (other > most);
    UNROLL
    for (int lane = 0; lane < BIT_LANES; lane++)
        alone = most[lane] > alone ? most[lane] : alone;
    real largest = 0;
    memcpy(&largest, &alone, sizeof largest);
    p->results[first] = larger_size(p->results[first], (double)largest);
}

static void measure_tile(const norm_pass *p, const matrix *tile, int64_t i, int64_t j) {
    if (p->kind == LARGEST && !IS_COMPLEX)
        find_largest_real(p, tile, i, j);
    else if (p->kind == LARGEST)
        measure_as(LARGEST, false, *p, *tile, i, j);
    else if (p->kind == SQUARES)
        measure_as(SQUARES, false, *p, *tile, i, j);
    else if (p->kind == ROW_SUMS)
        measure_as(ROW_SUMS, true, *p, *tile, i, j);
    else if (p->symmetric)
        measure_as(COLUMN_SUMS, true, *p, *tile, i, j);
    else
        measure_as(COLUMN_SUMS, false, *p, *tile, i, j);
}

#endif
