// OpenBLAS as a library of serial kernels. It is loaded on first use, so that programs on other
// kernels pay nothing for its threads, and its symbols stay out of their way.
#ifndef KERNELS_OPENBLAS_LIBRARY_H
#define KERNELS_OPENBLAS_LIBRARY_H

#include <cblas.h>
#include <lapack.h>
#include <stdbool.h>

// Those of one precision, to be cast to their types. `herk` is syrk in a real precision.
typedef void openblas_routine(void);
typedef struct {
    openblas_routine *gemm, *gemv, *syrk, *herk, *trsm, *trsv, *trmm, *potrf, *trtri, *lauum;
} openblas_routines;

// Whether OpenBLAS is there.
bool openblas_load(void);

// Brackets a call: between the two, OpenBLAS runs on this thread alone and has room for it.
// `precision` is the place of its letter in "sdcz".
const openblas_routines *openblas_enter(int precision);
void openblas_leave(void);

#endif
