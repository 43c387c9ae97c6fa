/* The routines that run on the dynamic scheduler: batches, and Cholesky on irregular tiles. The
 * conventions are those of tilelib.h. */
#ifndef TILELIB_IRREGULAR_H
#define TILELIB_IRREGULAR_H

#include "tilelib.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Batches ----
 *
 * Each does its routine to `count` members, up to 2^31 - 1, with an entry for each in every array.
 * info[i] is what a call of its own returns for member i, whose bits do not depend on the others.
 * No output may overlap another member's operands.
 *
 * The result is 0; or 1 + the first member that failed numerically, the others being done all the
 * same; or negative, with no matrix written. If a member has a bad argument, info[] says which. */
LIB_API int lib_spotrf_batch(lib_context *ctx, char uplo, const int64_t n[], float *const a[],
                             const int64_t lda[], int64_t count, int info[]);
LIB_API int lib_dpotrf_batch(lib_context *ctx, char uplo, const int64_t n[], double *const a[],
                             const int64_t lda[], int64_t count, int info[]);
LIB_API int lib_cpotrf_batch(lib_context *ctx, char uplo, const int64_t n[],
                             lib_complex_float *const a[], const int64_t lda[], int64_t count,
                             int info[]);
LIB_API int lib_zpotrf_batch(lib_context *ctx, char uplo, const int64_t n[],
                             lib_complex_double *const a[], const int64_t lda[], int64_t count,
                             int info[]);

LIB_API int lib_sposv_batch(lib_context *ctx, char uplo, const int64_t n[], const int64_t nrhs[],
                            float *const a[], const int64_t lda[], float *const b[],
                            const int64_t ldb[], int64_t count, int info[]);
LIB_API int lib_dposv_batch(lib_context *ctx, char uplo, const int64_t n[], const int64_t nrhs[],
                            double *const a[], const int64_t lda[], double *const b[],
                            const int64_t ldb[], int64_t count, int info[]);
LIB_API int lib_cposv_batch(lib_context *ctx, char uplo, const int64_t n[], const int64_t nrhs[],
                            lib_complex_float *const a[], const int64_t lda[],
                            lib_complex_float *const b[], const int64_t ldb[], int64_t count,
                            int info[]);
LIB_API int lib_zposv_batch(lib_context *ctx, char uplo, const int64_t n[], const int64_t nrhs[],
                            lib_complex_double *const a[], const int64_t lda[],
                            lib_complex_double *const b[], const int64_t ldb[], int64_t count,
                            int info[]);

LIB_API int lib_sgetrf_batch(lib_context *ctx, const int64_t m[], const int64_t n[],
                             float *const a[], const int64_t lda[], int64_t *const ipiv[],
                             int64_t count, int info[]);
LIB_API int lib_dgetrf_batch(lib_context *ctx, const int64_t m[], const int64_t n[],
                             double *const a[], const int64_t lda[], int64_t *const ipiv[],
                             int64_t count, int info[]);
LIB_API int lib_cgetrf_batch(lib_context *ctx, const int64_t m[], const int64_t n[],
                             lib_complex_float *const a[], const int64_t lda[],
                             int64_t *const ipiv[], int64_t count, int info[]);
LIB_API int lib_zgetrf_batch(lib_context *ctx, const int64_t m[], const int64_t n[],
                             lib_complex_double *const a[], const int64_t lda[],
                             int64_t *const ipiv[], int64_t count, int info[]);

LIB_API int lib_sgemm_batch(lib_context *ctx, char transa, char transb, const int64_t m[],
                            const int64_t n[], const int64_t k[], float alpha,
                            const float *const a[], const int64_t lda[], const float *const b[],
                            const int64_t ldb[], float beta, float *const c[], const int64_t ldc[],
                            int64_t count, int info[]);
LIB_API int lib_dgemm_batch(lib_context *ctx, char transa, char transb, const int64_t m[],
                            const int64_t n[], const int64_t k[], double alpha,
                            const double *const a[], const int64_t lda[], const double *const b[],
                            const int64_t ldb[], double beta, double *const c[],
                            const int64_t ldc[], int64_t count, int info[]);
LIB_API int lib_cgemm_batch(lib_context *ctx, char transa, char transb, const int64_t m[],
                            const int64_t n[], const int64_t k[], lib_complex_float alpha,
                            const lib_complex_float *const a[], const int64_t lda[],
                            const lib_complex_float *const b[], const int64_t ldb[],
                            lib_complex_float beta, lib_complex_float *const c[],
                            const int64_t ldc[], int64_t count, int info[]);
LIB_API int lib_zgemm_batch(lib_context *ctx, char transa, char transb, const int64_t m[],
                            const int64_t n[], const int64_t k[], lib_complex_double alpha,
                            const lib_complex_double *const a[], const int64_t lda[],
                            const lib_complex_double *const b[], const int64_t ldb[],
                            lib_complex_double beta, lib_complex_double *const c[],
                            const int64_t ldc[], int64_t count, int info[]);

/* ---- Irregular tiles ---- */

/* The lower triangle of a Hermitian matrix, of order up to 2^31 - 1, as tiles of which some are
 * absent. Time and memory follow the tiles that are present. */
typedef struct lib_tile_matrix lib_tile_matrix;

/* Zeros in the precision 's', 'd', 'c' or 'z'. Tile (i, j) is sizes[i] x sizes[j], for 0 <= j <= i
 * < count. The diagonal tiles are present, so are the `present` tiles (rows[k], cols[k]), in any
 * order, and so are all that Cholesky fills in. On failure *a is NULL. */
LIB_API int lib_tile_matrix_create(char precision, int64_t count, const int64_t sizes[],
                                   int64_t present, const int64_t rows[], const int64_t cols[],
                                   lib_tile_matrix **a);

/* Does nothing to NULL. */
LIB_API void lib_tile_matrix_destroy(lib_tile_matrix *a);

/* Its column-major entries, with a leading dimension of sizes[i]; NULL if it is absent. Only the
 * lower triangle of a diagonal tile is used. */
LIB_API void *lib_tile_matrix_tile(lib_tile_matrix *a, int64_t i, int64_t j);

/* Sets all entries to zero, the fill-in too, ready for another matrix of the same pattern. */
LIB_API void lib_tile_matrix_clear(lib_tile_matrix *a);

/* Of all entries, the fill-in too. */
LIB_API size_t lib_tile_matrix_bytes(const lib_tile_matrix *a);

/* A = L L^H, in place. Returns i > 0 if the leading minor of order i is not positive definite. */
LIB_API int lib_spotrf_irregular(lib_context *ctx, lib_tile_matrix *a);
LIB_API int lib_dpotrf_irregular(lib_context *ctx, lib_tile_matrix *a);
LIB_API int lib_cpotrf_irregular(lib_context *ctx, lib_tile_matrix *a);
LIB_API int lib_zpotrf_irregular(lib_context *ctx, lib_tile_matrix *a);

/* B = A^-1 B, from that factor. */
LIB_API int lib_spotrs_irregular(lib_context *ctx, const lib_tile_matrix *a, int64_t nrhs, float *b,
                                 int64_t ldb);
LIB_API int lib_dpotrs_irregular(lib_context *ctx, const lib_tile_matrix *a, int64_t nrhs,
                                 double *b, int64_t ldb);
LIB_API int lib_cpotrs_irregular(lib_context *ctx, const lib_tile_matrix *a, int64_t nrhs,
                                 lib_complex_float *b, int64_t ldb);
LIB_API int lib_zpotrs_irregular(lib_context *ctx, const lib_tile_matrix *a, int64_t nrhs,
                                 lib_complex_double *b, int64_t ldb);

#ifdef __cplusplus
}
#endif

#endif
