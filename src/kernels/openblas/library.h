// OpenBLAS as a library of serial kernels. It is loaded on first use, so that programs on other
// kernels pay nothing for its threads, and its symbols stay out of their way.
#ifndef KERNELS_OPENBLAS_LIBRARY_H
#define KERNELS_OPENBLAS_LIBRARY_H

#include <cblas.h>
#include <lapack.h>
#include <stdbool.h>

typedef struct {
    __typeof__(cblas_dgemm) *d_gemm;
    __typeof__(cblas_dgemv) *d_gemv;
    __typeof__(cblas_dsyrk) *d_syrk;
    __typeof__(cblas_dtrsm) *d_trsm;
    __typeof__(cblas_dtrsv) *d_trsv;
    __typeof__(cblas_dtrmm) *d_trmm;
    __typeof__(dpotrf_) *d_potrf;
    __typeof__(dtrtri_) *d_trtri;
    __typeof__(dlauum_) *d_lauum;
} openblas_routines;

// Whether OpenBLAS is there.
bool openblas_load(void);

// Brackets a call: between the two, OpenBLAS runs on this thread alone and has room for it.
const openblas_routines *openblas_enter(void);
void openblas_leave(void);

#endif
