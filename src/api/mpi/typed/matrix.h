// The matrices of the precision being compiled.
#ifndef API_MPI_TYPED_MATRIX_H
#define API_MPI_TYPED_MATRIX_H

#include "api/mpi/run.h"
#include "api/typed/flags.h"

struct ROUTINE(matrix) {
    const lib_comm *comm;
    lib_layout layout;
    dist_matrix entries; // without kernels
    void *memory;        // NULL if it is another's
};
typedef ROUTINE(matrix) matrix_handle;

static inline bool belongs_to(const matrix_handle *a, const lib_comm *comm) {
    return a && a->comm == comm;
}

static inline int64_t rows_of(const matrix_handle *a, bool transposed) {
    return transposed ? a->entries.cols : a->entries.rows;
}

static inline int64_t cols_of(const matrix_handle *a, bool transposed) {
    return rows_of(a, !transposed);
}

static inline bool is_square(const matrix_handle *a, const lib_comm *comm) {
    return belongs_to(a, comm) && a->entries.rows == a->entries.cols;
}

static inline int64_t mark_of_matrix(const matrix_handle *a) {
    if (!a)
        return 0;
    const dist_matrix *x = &a->entries;
    const int64_t shape[] = {x->rows,           x->cols,           x->pattern.p,
                             x->pattern.q,      x->pattern.c,      x->pattern.symmetric,
                             x->row_deal.block, x->col_deal.block, x->pattern.column_major,
                             x->row_deal.shift, x->col_deal.shift, PRECISION_INDEX};
    return mark_of(shape, sizeof shape / sizeof shape[0]);
}

// For real data, 'C' is 'T'.
static inline int64_t mark_of_trans(char trans) {
    return IS_COMPLEX ? mark_of_flag(trans) : is_flag(trans, 'N');
}

// The next operand of a call that has begun well.
static inline const dist_matrix *add_operand(dist_call *call, const dist_matrix *a,
                                             bool transposed) {
    dist_matrix *x = &call->operands[call->operand_count++];
    *x = *a;
    bind_kernels(x, call->local.kernels->tables[PRECISION_INDEX]);
    if (transposed)
        transpose_matrix(x);
    return x;
}

#endif
