// Views and checks of arrays in the precision being compiled.
#ifndef API_TYPED_ARRAYS_H
#define API_TYPED_ARRAYS_H

#include <inttypes.h>
#include <stdlib.h>

#include "api/typed/flags.h"
#include "static/routines.h"

// A view of rows x cols on an array that holds it, or its transpose.
static inline matrix view(const library_call *call, const scalar *data, int64_t rows, int64_t cols,
                          int64_t ld, bool transposed) {
    return (matrix){without_const(data), rows, cols, ld, call->kernels->tables[PRECISION_INDEX],
                    transposed,          false};
}

// The view of op(A), for a `trans` flag.
static inline matrix view_of_op(const library_call *call, char trans, const scalar *data,
                                int64_t rows, int64_t cols, int64_t ld) {
    return (matrix){without_const(data),
                    rows,
                    cols,
                    ld,
                    call->kernels->tables[PRECISION_INDEX],
                    !is_flag(trans, 'N'),
                    is_flag(trans, 'C')};
}

// check_array for such a view.
static inline int check_view(int position, const scalar *data, int64_t rows, int64_t cols,
                             int64_t ld, bool transposed, bool touched) {
    return check_array(position, data, transposed ? cols : rows, transposed ? rows : cols, ld,
                       sizeof *data, touched);
}

// The 1-based index of the first zero on the diagonal, or 0. An index fits an int, since a larger
// square does not fit the address space.
static inline int first_zero_pivot(const matrix *a) {
    for (int64_t j = 0; j < min64(a->rows, a->cols); j++)
        if (((const scalar *)a->data)[j + j * a->ld] == 0)
            return (int)j + 1;
    return 0;
}

// The O(n) entries that a routine cannot do without, on the stack if they fit.
typedef struct {
    _Alignas(64) scalar on_stack[(16 << 10) / sizeof(scalar)];
    scalar *allocated;
} spare_columns;

// At least one column; none if there is no memory. Free `allocated` afterwards.
static inline matrix take_spare(const library_call *call, spare_columns *spare, int64_t rows) {
    const int64_t fitting = (int64_t)(sizeof spare->on_stack / sizeof(scalar)) / max64(rows, 1);
    spare->allocated = fitting > 0 ? NULL : malloc((size_t)rows * sizeof(scalar));
    return view(call, fitting > 0 ? spare->on_stack : spare->allocated, rows,
                fitting > 0 ? fitting : spare->allocated != NULL, rows, false);
}

#endif
