// NVIDIA's routines under their Fortran names, for --ref. On host memory, gemm is cuBLASXt's and
// potrf is a copy in, cuSOLVER and a copy out. Handles and buffers are kept between calls, as ours
// are.
#include <cublasXt.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/typed/names.h"
#include "runtime/clock.h"
#include "tilelib.h"

#define FORTRAN(name) JOINED(PRECISION, name, _)

typedef const char *flag;
typedef const int *size;

LIB_API void FORTRAN(gemm)(flag transa, flag transb, size m, size n, size k, const scalar *alpha,
                           const cuda_scalar *a, size lda, const cuda_scalar *b, size ldb,
                           const scalar *beta, cuda_scalar *c, size ldc);
LIB_API void FORTRAN(potrf)(flag uplo, size n, cuda_scalar *a, size lda, int *info);

static void must(int status) {
    if (status != 0) {
        fprintf(stderr, "the CUDA peer fails with error %d\n", status);
        exit(EXIT_FAILURE);
    }
}

static bool is_on_device(const void *array) {
    struct cudaPointerAttributes where;
    must((int)cudaPointerGetAttributes(&where, array));
    return where.type == cudaMemoryTypeDevice;
}

static cublasOperation_t operation(flag trans) {
    return *trans == 'N' ? CUBLAS_OP_N : *trans == 'T' ? CUBLAS_OP_T : CUBLAS_OP_C;
}

// For each new shape or kind of memory, cuBLASXt first tries each tile size. It then adds 2^-100 A
// B, which changes next to nothing.
void FORTRAN(gemm)(flag transa, flag transb, size m, size n, size k, const scalar *alpha,
                   const cuda_scalar *a, size lda, const cuda_scalar *b, size ldb,
                   const scalar *beta, cuda_scalar *c, size ldc) {
    static cublasHandle_t blas;
    static cublasXtHandle_t xt;
    static int tuned_for[4];
    cuda_scalar factors[] = {for_cuda(*alpha), for_cuda(*beta), for_cuda((real)0x1p-100),
                             for_cuda(1)};
    struct cudaPointerAttributes where;
    if (!blas) {
        int device = 0;
        must((int)cublasCreate(&blas) || (int)cudaGetDevice(&device) || (int)cublasXtCreate(&xt) ||
             (int)cublasXtDeviceSelect(xt, 1, &device));
    }
    if (is_on_device(c)) {
        must((int)CUBLAS(gemm)(blas, operation(transa), operation(transb), *m, *n, *k, factors, a,
                               *lda, b, *ldb, factors + 1, c, *ldc));
        return;
    }
    must((int)cudaPointerGetAttributes(&where, c));
    const int shape[] = {*m, *n, *k, (int)where.type};
    int best = 0;
    int64_t least_ns = INT64_MAX;
    for (int tile = memcmp(shape, tuned_for, sizeof shape) != 0 ? 1024 : 16384; tile <= 16384;
         tile *= 2) {
        const bool is_trial = tile < 16384;
        const int64_t start = clock_nanoseconds();
        if (is_trial || best > 0)
            must((int)cublasXtSetBlockDim(xt, is_trial ? tile : best));
        must((int)JOINED(cublasXt, CAPITAL,
                         gemm)(xt, operation(transa), operation(transb), (size_t)*m, (size_t)*n,
                               (size_t)*k, &factors[is_trial ? 2 : 0], a, (size_t)*lda, b,
                               (size_t)*ldb, &factors[is_trial ? 3 : 1], c, (size_t)*ldc));
        const int64_t taken_ns = clock_nanoseconds() - start;
        best = taken_ns < least_ns ? tile : best;
        least_ns = taken_ns < least_ns ? taken_ns : least_ns;
    }
    memcpy(tuned_for, shape, sizeof shape);
}

void FORTRAN(potrf)(flag uplo, size n, cuda_scalar *a, size lda, int *info) {
    static cusolverDnHandle_t solver;
    static void *memory;
    static size_t room;
    const cublasFillMode_t triangle =
        *uplo == 'L' ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const size_t copied = is_on_device(a) ? 0 : (size_t)*lda * (size_t)*n;
    int entries = 0;
    must(solver ? 0 : (int)cusolverDnCreate(&solver));
    must((int)CUSOLVER(potrf_bufferSize)(solver, triangle, *n, NULL, *lda, &entries));
    const size_t work_at = (copied + 63) / 64 * 64;
    if (work_at + (size_t)entries + 1 > room) {
        room = work_at + (size_t)entries + 1;
        must((int)cudaFree(memory) || (int)cudaMalloc(&memory, room * sizeof *a));
    }
    cuda_scalar *work = (cuda_scalar *)memory + work_at;
    int *device_info = (int *)(void *)(work + entries);
    must((int)cudaMemcpy(memory, a, copied * sizeof *a, cudaMemcpyDefault));
    must((int)CUSOLVER(potrf)(solver, triangle, *n, copied ? memory : a, *lda, work, entries,
                              device_info));
    must((int)cudaMemcpy(a, memory, copied * sizeof *a, cudaMemcpyDefault));
    must((int)cudaMemcpy(info, device_info, sizeof *info, cudaMemcpyDefault));
}
