// The double's cuBLAS and cuSOLVER routines, by OpenBLAS. Like cuSOLVER's, its potrf passes over
// NaN.
#include <cblas.h>
#include <cublasXt.h>
#include <lapacke.h>

#include "doubles/cuda/internal.h"
#include "gpu/typed/names.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

#define CBLAS(name) JOINED(cblas_, PRECISION, name)
#define AS_ARGUMENT(x) REAL_OR_COMPLEX((real)(x), &(scalar){(scalar)(x)})

enum { M, N, K, OP_A, OP_B, UPLO, SIDE, DIAG }; // the places of an operation's numbers

static CBLAS_TRANSPOSE op_of(const operation *op, int place) {
    return op->numbers[place] == CUBLAS_OP_N   ? CblasNoTrans
           : op->numbers[place] == CUBLAS_OP_T ? CblasTrans
                                               : CblasConjTrans;
}

static CBLAS_UPLO uplo_of(const operation *op) {
    return op->numbers[UPLO] == CUBLAS_FILL_MODE_LOWER ? CblasLower : CblasUpper;
}

static int ld_of(const operation *op, int array) {
    return (int)(op->arrays[array].stride / sizeof(scalar));
}

static double _Complex wide(const cuda_scalar *x) {
    scalar same;
    memcpy(&same, x, sizeof same);
    return (double _Complex)same;
}

// The array of op(A), which is rows x cols.
static region operand(const void *data, cublasOperation_t op, int rows, int cols, int ld) {
    const int height = op == CUBLAS_OP_N ? rows : cols;
    require(ld >= height && ld >= 1 && rows >= 0 && cols >= 0,
            "a leading dimension that holds a column");
    return array_at(data, (size_t)height * sizeof(scalar), (size_t)ld * sizeof(scalar),
                    (size_t)(rows + cols - height));
}

static cublasStatus_t launch(const struct cublasContext *handle, operation op) {
    return !call_fails() &&
                   require(handle->device == current_device(),
                           "the handle's device to be current") &&
                   enqueue(handle->stream, op)
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_EXECUTION_FAILED;
}

static void run_gemm(const operation *op) {
    CBLAS(gemm)
    (CblasColMajor, op_of(op, OP_A), op_of(op, OP_B), op->numbers[M], op->numbers[N],
     op->numbers[K], AS_ARGUMENT(op->alpha), op->views[0], ld_of(op, 0), op->views[1], ld_of(op, 1),
     AS_ARGUMENT(op->beta), op->views[2], ld_of(op, 2));
}

static operation gemm_of(cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
                         const cuda_scalar *alpha, const void *a, int lda, const void *b, int ldb,
                         const cuda_scalar *beta, const void *c, int ldc) {
    return (operation){run_gemm,
                       2,
                       3,
                       {operand(a, op_a, m, k, lda), operand(b, op_b, k, n, ldb),
                        operand(c, CUBLAS_OP_N, m, n, ldc)},
                       .numbers = {m, n, k, (int)op_a, (int)op_b},
                       wide(alpha),
                       wide(beta)};
}

cublasStatus_t CUBLAS(gemm)(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                            int m, int n, int k, const cuda_scalar *alpha, const cuda_scalar *a,
                            int lda, const cuda_scalar *b, int ldb, const cuda_scalar *beta,
                            cuda_scalar *c, int ldc) {
    return launch(handle, gemm_of(op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc));
}

cublasStatus_t JOINED(cublasXt, CAPITAL,
                      gemm)(cublasXtHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                            size_t m, size_t n, size_t k, const cuda_scalar *alpha,
                            const cuda_scalar *a, size_t lda, const cuda_scalar *b, size_t ldb,
                            const cuda_scalar *beta, cuda_scalar *c, size_t ldc) {
    operation op = gemm_of(op_a, op_b, (int)m, (int)n, (int)k, alpha, a, (int)lda, b, (int)ldb,
                           beta, c, (int)ldc);
    op.is_copy = true;
    return handle && enqueue(NULL, op) && cudaStreamSynchronize(NULL) == cudaSuccess
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_EXECUTION_FAILED;
}

static void run_syrk(const operation *op) {
    CBLAS(syrk)
    (CblasColMajor, uplo_of(op), op_of(op, OP_A), op->numbers[N], op->numbers[K],
     AS_ARGUMENT(op->alpha), op->views[0], ld_of(op, 0), AS_ARGUMENT(op->beta), op->views[1],
     ld_of(op, 1));
}

cublasStatus_t CUBLAS(syrk)(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t op,
                            int n, int k, const cuda_scalar *alpha, const cuda_scalar *a, int lda,
                            const cuda_scalar *beta, cuda_scalar *c, int ldc) {
    require(op != CUBLAS_OP_C, "no conjugate in syrk");
    return launch(handle,
                  (operation){run_syrk,
                              1,
                              2,
                              {operand(a, op, n, k, lda), operand(c, CUBLAS_OP_N, n, n, ldc)},
                              .numbers = {0, n, k, (int)op, 0, (int)uplo},
                              wide(alpha),
                              wide(beta)});
}

#if IS_COMPLEX
static void run_herk(const operation *op) {
    CBLAS(herk)
    (CblasColMajor, uplo_of(op), op_of(op, OP_A), op->numbers[N], op->numbers[K], (real)op->alpha,
     op->views[0], ld_of(op, 0), (real)op->beta, op->views[1], ld_of(op, 1));
}

cublasStatus_t CUBLAS(herk)(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t op,
                            int n, int k, const real *alpha, const cuda_scalar *a, int lda,
                            const real *beta, cuda_scalar *c, int ldc) {
    require(op != CUBLAS_OP_T, "no plain transpose in herk");
    return launch(handle,
                  (operation){run_herk,
                              1,
                              2,
                              {operand(a, op, n, k, lda), operand(c, CUBLAS_OP_N, n, n, ldc)},
                              .numbers = {0, n, k, (int)op, 0, (int)uplo},
                              (double)*alpha,
                              (double)*beta});
}
#endif

static void run_trsm(const operation *op) {
    CBLAS(trsm)
    (CblasColMajor, op->numbers[SIDE] == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight, uplo_of(op),
     op_of(op, OP_A), op->numbers[DIAG] == CUBLAS_DIAG_UNIT ? CblasUnit : CblasNonUnit,
     op->numbers[M], op->numbers[N], AS_ARGUMENT(op->alpha), op->views[0], ld_of(op, 0),
     op->views[1], ld_of(op, 1));
}

cublasStatus_t CUBLAS(trsm)(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                            cublasOperation_t op, cublasDiagType_t diag, int m, int n,
                            const cuda_scalar *alpha, const cuda_scalar *a, int lda, cuda_scalar *b,
                            int ldb) {
    const int order = side == CUBLAS_SIDE_LEFT ? m : n;
    return launch(handle,
                  (operation){run_trsm,
                              1,
                              2,
                              {operand(a, CUBLAS_OP_N, order, wide(alpha) != 0 ? order : 0, lda),
                               operand(b, CUBLAS_OP_N, m, n, ldb)},
                              .numbers = {m, n, 0, (int)op, 0, (int)uplo, (int)side, (int)diag},
                              wide(alpha)});
}

static void run_potrf(const operation *op) {
    *(int *)op->views[2] = JOINED(LAPACKE_, PRECISION, potrf_work)(
        LAPACK_COL_MAJOR, uplo_of(op) == CblasLower ? 'L' : 'U', op->numbers[N], op->views[0],
        ld_of(op, 0));
}

// A smaller matrix may need more.
static int work_entries(int n) {
    return 100 + 1000 / (n + 1) + n;
}

// NOLINTNEXTLINE(readability-non-const-parameter): NVIDIA's signature
cusolverStatus_t CUSOLVER(potrf_bufferSize)(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n,
                                            cuda_scalar *a, int lda, int *entries) {
    operand(a, CUBLAS_OP_N, n, n, lda);
    *entries = work_entries(n);
    return call_fails() || !handle || uplo > CUBLAS_FILL_MODE_UPPER ? CUSOLVER_STATUS_INTERNAL_ERROR
                                                                    : CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t CUSOLVER(potrf)(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n,
                                 cuda_scalar *a, int lda, cuda_scalar *work, int entries,
                                 int *info) {
    const operation op = {run_potrf,
                          0,
                          3,
                          {operand(a, CUBLAS_OP_N, n, n, lda),
                           operand(work, CUBLAS_OP_N, entries, 1, entries),
                           array_at(info, sizeof *info, 0, 1)},
                          .numbers = {0, n, 0, 0, 0, (int)uplo}};
    return require(entries >= work_entries(n), "the workspace that it asked for") &&
                   launch(&handle->base, op) == CUBLAS_STATUS_SUCCESS
               ? CUSOLVER_STATUS_SUCCESS
               : CUSOLVER_STATUS_EXECUTION_FAILED;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
