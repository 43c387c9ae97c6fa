// cuBLAS reads a scalar on the host before it returns.
#include "gpu/kernels.h"
#include "gpu/typed/names.h"

static int gemm(cublasHandle_t blas, const blas_call *x) {
    const cuda_scalar alpha = for_cuda((scalar)x->alpha);
    const cuda_scalar beta = for_cuda((scalar)x->beta);
    return (int)CUBLAS(gemm)(blas, x->a.op, x->b.op, x->m, x->n, x->k, &alpha, x->a.data, x->a.ld,
                             x->b.data, x->b.ld, &beta, x->c.data, x->c.ld);
}

static int syrk(cublasHandle_t blas, const blas_call *x) {
#if IS_COMPLEX
    if (x->hermitian)
        return (int)CUBLAS(herk)(blas, x->uplo, x->a.op, x->n, x->k, &(real){(real)x->alpha},
                                 x->a.data, x->a.ld, &(real){(real)x->beta}, x->c.data, x->c.ld);
#endif
    const cuda_scalar alpha = for_cuda((scalar)x->alpha);
    const cuda_scalar beta = for_cuda((scalar)x->beta);
    return (int)CUBLAS(syrk)(blas, x->uplo, x->a.op, x->n, x->k, &alpha, x->a.data, x->a.ld, &beta,
                             x->c.data, x->c.ld);
}

static int trsm(cublasHandle_t blas, const blas_call *x) {
    const cuda_scalar alpha = for_cuda((scalar)x->alpha);
    return (int)CUBLAS(trsm)(blas, x->left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, x->uplo, x->a.op,
                             x->unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, x->m, x->n,
                             &alpha, x->a.data, x->a.ld, x->c.data, x->c.ld);
}

static int potrf_size(cusolverDnHandle_t solver, const blas_call *x, int *entries) {
    return (int)CUSOLVER(potrf_bufferSize)(solver, x->uplo, x->n, x->c.data, x->c.ld, entries);
}

static int potrf(cusolverDnHandle_t solver, const blas_call *x, void *work, int entries,
                 int *info) {
    return (int)CUSOLVER(potrf)(solver, x->uplo, x->n, x->c.data, x->c.ld, work, entries, info);
}

const blas_table TYPED(cublas) = {gemm, syrk, trsm, potrf_size, potrf};
