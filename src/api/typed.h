// Views and checks of arrays in the precision being compiled.
#ifndef API_TYPED_H
#define API_TYPED_H

#include <inttypes.h>

#include "api/call.h"
#include "kernels/precision.h"
#include "static/routines.h"

// A view of rows x cols on an array that holds it, or its transpose. Inputs lose their const here;
// no pipeline writes to them.
static inline matrix view(const library_call *call, const scalar *data, int64_t rows, int64_t cols,
                          int64_t ld, bool transposed) {
    union {
        const scalar *given;
        char *bytes;
    } array = {data};
    return (matrix){array.bytes, rows, cols, ld, call->kernels->TYPED(table), transposed};
}

// check_array for such a view.
static inline int check_view(int position, const scalar *data, int64_t rows, int64_t cols,
                             int64_t ld, bool transposed, bool touched) {
    return check_array(position, data, transposed ? cols : rows, transposed ? rows : cols, ld,
                       sizeof *data, touched);
}

#endif
