// Tile operations on views of device memory, by cuBLAS and cuSOLVER. Each is enqueued in a stream.
#ifndef GPU_KERNELS_H
#define GPU_KERNELS_H

#include "gpu/streams.h"

// BLAS cannot conjugate a matrix without transposing it.
bool blas_can_multiply(const product *p);

void device_multiply(stream *s, const product *p);
void device_solve(stream *s, const triangular_system *system);

// Copies between two views that are stored alike.
void device_copy(stream *s, const matrix *to, const matrix *from);

// The pivots of one Cholesky factorization. They reach the host as they are found, and are read
// once, at the end.
typedef struct {
    gpu *gpu;
    matrix diagonal; // of L, as a row
    int *infos;      // cuSOLVER's, of each diagonal tile
    int64_t tile_size;
    size_t work_at; // in each device's solver_work, after its infos
} pivot_log;

// For tiles whose leading dimension is up to `ld`. False if there is no memory.
bool open_pivot_log(pivot_log *log, gpu *g, const matrix *a, int64_t tile_size, int64_t ld);

// Factors diagonal tile j on the DIAGONAL stream, and returns that mark. The DOWNLOAD stream then
// reads the tile.
mark device_factor(device *d, const pivot_log *log, const matrix *tile, int64_t j);

// LAPACK's info, once all streams are done.
int first_bad_pivot(const pivot_log *log);

// ---- The calls of one precision, on arrays as BLAS sees them ----

typedef struct {
    void *data;
    int ld;
    cublasOperation_t op;
} blas_array;

typedef struct {
    int m, n, k;
    coefficient alpha, beta;
    blas_array a, b, c;
    cublasFillMode_t uplo;
    bool hermitian, left, unit_diagonal;
} blas_call;

typedef struct {
    int (*gemm)(cublasHandle_t blas, const blas_call *call);
    int (*syrk)(cublasHandle_t blas, const blas_call *call);
    int (*trsm)(cublasHandle_t blas, const blas_call *call);
    int (*potrf_size)(cusolverDnHandle_t solver, const blas_call *call, int *entries);
    int (*potrf)(cusolverDnHandle_t solver, const blas_call *call, void *work, int entries,
                 int *info);
} blas_table;

extern const blas_table s_cublas, d_cublas, c_cublas, z_cublas;

#endif
