// Norms of distributed matrices: one pass over each rank's tiles, and an all-reduce.
#include <stdlib.h>

#include "api/mpi/matrix.h"

typedef enum { LARGEST, COLUMN_SUMS, ROW_SUMS, SQUARES, NO_NORM } norm_kind;

typedef struct {
    norm_kind kind;
    matrix_part part; // a triangle stands for its mirror image too
    double scale;     // of the entries that are squared
    double *sums;     // one for each row or column, or only one
} norm_pass;

// Unlike fmax, keeps a NaN.
static double larger(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

// `weight` is how many entries of the matrix each of these stands for.
static void take_entries(const norm_pass *p, const scalar *x, range rows, int64_t j, int weight) {
    enum { CHAINS = 4 };
    double partial[CHAINS] = {0};
    const bool by_rows = p->kind == ROW_SUMS || (p->kind == COLUMN_SUMS && weight == 2);
    for (int64_t i = 0; i < rows.count && by_rows; i++)
        p->sums[rows.first + i] += fabs(x[i]);
    for (int64_t i = 0; i < rows.count && p->kind != ROW_SUMS; i++) {
        const double size = fabs(x[i]);
        double *chain = &partial[i % CHAINS];
        if (p->kind == LARGEST)
            *chain = larger(*chain, size);
        else
            *chain += p->kind == SQUARES ? (size * p->scale) * (size * p->scale) : size;
    }
    for (int c = 0; c < CHAINS; c++)
        if (p->kind == LARGEST)
            p->sums[0] = larger(p->sums[0], partial[c]);
        else if (p->kind == SQUARES)
            p->sums[0] += weight * partial[c];
        else if (p->kind == COLUMN_SUMS)
            p->sums[j] += partial[c];
}

static void take_tile(void *pass, int64_t i, int64_t j, int64_t rows, int64_t cols, scalar *tile,
                      int64_t ld) {
    const norm_pass *p = pass;
    const range own = {i, rows};
    for (int64_t column = j; column < j + cols; column++, tile += ld) {
        const range diagonal = common(own, (range){column, 1});
        const range rest = p->part == PART_ALL     ? own
                           : p->part == PART_LOWER ? common(own, between(column + 1, i + rows))
                                                   : common(own, whole(column));
        if (p->part != PART_ALL && diagonal.count > 0)
            take_entries(p, tile + (column - i), diagonal, column, 1);
        if (rest.count > 0)
            take_entries(p, tile + (rest.first - i), rest, column, p->part == PART_ALL ? 1 : 2);
    }
}

// The largest of the sums over all ranks. MPI's maximum says nothing of NaN, but the bits of sizes
// are ordered as they are, with NaN on top.
static double run_pass(lib_comm *comm, const matrix_handle *a, norm_pass pass, int64_t count) {
    matrix_handle tiles = *a;
    memset(pass.sums, 0, (size_t)count * sizeof *pass.sums);
    ROUTINE(matrix_visit)(&tiles, take_tile, &pass);
    if (pass.kind != LARGEST)
        mpi_transport_check(&comm->net, MPI_Allreduce(MPI_IN_PLACE, pass.sums, (int)count,
                                                      MPI_DOUBLE, MPI_SUM, comm->net.comm));
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = larger(largest, pass.sums[i]);
    int64_t bits = ~mark_of_coefficient(fabs(largest));
    agree_on_least(&comm->net.base, &bits, 1);
    bits = ~bits;
    memcpy(&largest, &bits, sizeof largest);
    return largest;
}

// Scaled by a power of two near the largest entry, the squares neither overflow nor all vanish.
static double frobenius(lib_comm *comm, const matrix_handle *a, norm_pass pass) {
    pass.kind = LARGEST;
    const double largest = run_pass(comm, a, pass, 1);
    if (largest == 0 || !isfinite(largest))
        return largest;
    pass.kind = SQUARES;
    pass.scale = ldexp(1, -(int)max64(ilogb(largest), DBL_MIN_EXP));
    return sqrt(run_pass(comm, a, pass, 1)) / pass.scale;
}

static norm_kind kind_of(char norm, matrix_part part) {
    if (is_flag(norm, 'M'))
        return LARGEST;
    if (norm == '1' || is_flag(norm, 'O'))
        return COLUMN_SUMS;
    if (is_flag(norm, 'I'))
        return part == PART_ALL ? ROW_SUMS : COLUMN_SUMS;
    return is_flag(norm, 'F') || is_flag(norm, 'E') ? SQUARES : NO_NORM;
}

static int find_norm(lib_comm *comm, opinion own, norm_pass pass, const matrix_handle *a,
                     double *value) {
    if (!is_usable(comm))
        return LIB_ERR_MPI;
    int64_t count = 1;
    if (own.info == 0 && (pass.kind == COLUMN_SUMS || pass.kind == ROW_SUMS))
        count = max64(cols_of(a, pass.kind == ROW_SUMS), 1);
    pass.sums = malloc((size_t)count * sizeof *pass.sums);
    if (own.info == 0 && !pass.sums)
        own.info = LIB_ERR_NO_MEMORY;
    const int info = agree(comm, &own, NULL, 0);
    if (info == 0 && own.info == 0)
        *value = pass.kind == SQUARES ? frobenius(comm, a, pass) : run_pass(comm, a, pass, count);
    free(pass.sums);
    return comm->net.base.failed ? LIB_ERR_MPI : info;
}

int PARALLEL(lange)(lib_comm *comm, char norm, const matrix_handle *a, double *value) {
    const norm_pass pass = {.kind = kind_of(norm, PART_ALL), .part = PART_ALL};
    const opinion own = {first_bad(3, (bool[]){pass.kind != NO_NORM, belongs_to(a, comm), value}),
                         {pass.kind, mark_of_matrix(a)}};
    return find_norm(comm, own, pass, a, value);
}

int PARALLEL(lansy)(lib_comm *comm, char norm, char uplo, const matrix_handle *a, double *value) {
    const matrix_part part = is_flag(uplo, 'L') ? PART_LOWER : PART_UPPER;
    const norm_pass pass = {.kind = kind_of(norm, part), .part = part};
    const opinion own = {
        first_bad(4, (bool[]){pass.kind != NO_NORM, is_uplo(uplo), is_square(a, comm), value}),
        {pass.kind, part, mark_of_matrix(a)}};
    return find_norm(comm, own, pass, a, value);
}
