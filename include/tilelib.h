/* tilelib: dense linear algebra on static tile pipelines.
 *
 * Routines take LAPACK's arguments in LAPACK's order, after a context. Matrices are column-major,
 * sizes are 64-bit, and flags may be in either letter case. An output must not overlap an input.
 *
 * The letter after lib_ is the precision: s float, d double, c and z their complex types. For real
 * data, X^H is X^T, Hermitian is symmetric, and a `trans` of 'C' is the same as 'T'.
 *
 * Each routine returns LAPACK's `info`:
 *    0     success
 *   -i     argument i is bad, not counting `ctx`; nothing was written
 *   > 0    a numerical failure at that 1-based index
 *   < -100 one of the LIB_ERR_ codes; nothing was written, unless it says so
 *
 * On one machine, with the same settings, a result has the same bits at any thread count. */
#ifndef TILELIB_H
#define TILELIB_H

#include <stddef.h>
#include <stdint.h>

#define LIB_VERSION "0.1.0"

#if defined(__GNUC__)
#define LIB_API __attribute__((visibility("default")))
#else
#define LIB_API
#endif

#ifdef __cplusplus
#include <complex>
typedef std::complex<float> lib_complex_float;
typedef std::complex<double> lib_complex_double;
extern "C" {
#else
typedef float _Complex lib_complex_float;
typedef double _Complex lib_complex_double;
#endif

enum {
    LIB_ERR_NO_MEMORY = -101,          /* for a context, O(n) spare entries, or on some rank */
    LIB_ERR_SETTING = -102,            /* a setting is out of range or has an unknown name */
    LIB_ERR_KERNEL_UNAVAILABLE = -103, /* the kernel cannot run on this machine */
    LIB_ERR_ENV_THREADS = -104,        /* TILELIB_NUM_THREADS is malformed */
    LIB_ERR_ENV_KERNEL = -105,         /* TILELIB_KERNEL names no kernel */
    LIB_ERR_ENV_VERBOSE = -106,        /* TILELIB_VERBOSE is malformed */
    LIB_ERR_ENV_ACCURACY = -107,       /* TILELIB_ACCURACY names no bound */
    LIB_ERR_MPI = -108,                /* MPI is not running, or returned an error */
    LIB_ERR_ENV_TILE_SIZE = -109,      /* TILELIB_TILE_SIZE is malformed */
    LIB_ERR_NO_CUDA = -110,            /* libtilelib_cuda or CUDA's libraries cannot be loaded */
    LIB_ERR_NO_DEVICE = -111,          /* there is no driver, or no such device */
    LIB_ERR_DEVICE_ARRAY = -112, /* the context's devices cannot take an array in device memory */
    LIB_ERR_DEVICE = -113,       /* a call of CUDA failed; the output may be written in part */
    LIB_ERR_ENV_TRACE = -114     /* the file of TILELIB_TRACE cannot be written */
};

enum { LIB_MAX_THREADS = 1024, LIB_MAX_TILE_SIZE = 65536 };

/* The version of the library that is running, such as "0.1.0". */
LIB_API const char *lib_version(void);

/* A sentence that explains `info`. The string is static. */
LIB_API const char *lib_strerror(int info);

/* ---- Contexts ---- */

/* Settings, worker threads and workspace. Wherever a context is taken, NULL means the default
 * one, which needs no set-up. Any thread may use any context, also at once and after fork(). */
typedef struct lib_context lib_context;

/* Makes a context with the settings of the TILELIB_ variables, or sets *ctx to NULL and returns
 * an error. Threads and workspace are acquired by the first call that needs them. */
LIB_API int lib_context_create(lib_context **ctx);

/* Frees a context that no call is using. Does nothing to NULL. */
LIB_API void lib_context_destroy(lib_context *ctx);

/* Stops the threads and frees the workspace, after waiting for calls in progress. The context
 * keeps its settings and stays usable. */
LIB_API void lib_context_release(lib_context *ctx);

/* The most threads that a call uses, the caller included: 1 to LIB_MAX_THREADS, or 0 for as many
 * as the affinity mask and the cgroup quota allow. Small problems use fewer. */
LIB_API int lib_context_set_threads(lib_context *ctx, int threads);

/* The order of a tile, up to LIB_MAX_TILE_SIZE, or 0 (the default) to choose it from the problem. A
 * fixed size is for experiments and tests: it also shares out problems that are too small to gain
 * from it. */
LIB_API int lib_context_set_tile_size(lib_context *ctx, int64_t tile_size);

/* Chooses the kernels: "auto", "amx", "avx512", "avx2" or "openblas". "int8" is "amx" in plain C,
 * for tests. */
LIB_API int lib_context_set_kernel(lib_context *ctx, const char *name);

/* The bound that an emulated product proves for each entry, with u = 2^-53 or 2^-24:
 *   "componentwise" (the default)   sqrt(k) u (|A||B|)_ij + u |beta c_ij|
 *   "normwise"                      the same with |a_i|_2 |b_j|_2 for (|A||B|)_ij
 * What cannot be proven is computed the classical way. Only the "amx" and "int8" kernels emulate.
 */
LIB_API int lib_context_set_accuracy(lib_context *ctx, const char *name);

/* How threads share the steps of a routine: "static" (the default), "dynamic", or "forkjoin", which
 * is dynamic with a barrier after each panel. All give the same bits. */
LIB_API int lib_context_set_schedule(lib_context *ctx, const char *name);

/* The most bytes of workspace that the context may hold, or SIZE_MAX (the default) for no cap. A
 * call that wants more takes a slower path. Under a cap, calls that need workspace take turns. */
LIB_API int lib_context_set_workspace_cap(lib_context *ctx, size_t bytes);

/* The thread limit in force, or LIB_ERR_ENV_THREADS. */
LIB_API int lib_context_threads(lib_context *ctx);

/* The name of the kernels in force, never "auto"; NULL if TILELIB_KERNEL cannot be met. */
LIB_API const char *lib_context_kernel(lib_context *ctx);

/* The bytes of workspace that the context holds now. */
LIB_API size_t lib_context_workspace(lib_context *ctx);

/* The flops that the context's calls have emulated, in all. */
LIB_API int64_t lib_context_emulated_flops(lib_context *ctx);

/* The most moduli that the latest call to emulate any took; 0 if there was none. */
LIB_API int lib_context_moduli(lib_context *ctx);

/* ---- Level 3 BLAS ---- */

/* C = alpha op(A) op(B) + beta C, where C is m x n and op(A) is m x k. `transa` and `transb` are
 * 'N' for op(X) = X, 'T' for X^T and 'C' for X^H. C is not read if beta is 0; A and B are
 * not read if alpha is 0. */
LIB_API int lib_sgemm(lib_context *ctx, char transa, char transb, int64_t m, int64_t n, int64_t k,
                      float alpha, const float *a, int64_t lda, const float *b, int64_t ldb,
                      float beta, float *c, int64_t ldc);
LIB_API int lib_dgemm(lib_context *ctx, char transa, char transb, int64_t m, int64_t n, int64_t k,
                      double alpha, const double *a, int64_t lda, const double *b, int64_t ldb,
                      double beta, double *c, int64_t ldc);
LIB_API int lib_cgemm(lib_context *ctx, char transa, char transb, int64_t m, int64_t n, int64_t k,
                      lib_complex_float alpha, const lib_complex_float *a, int64_t lda,
                      const lib_complex_float *b, int64_t ldb, lib_complex_float beta,
                      lib_complex_float *c, int64_t ldc);
LIB_API int lib_zgemm(lib_context *ctx, char transa, char transb, int64_t m, int64_t n, int64_t k,
                      lib_complex_double alpha, const lib_complex_double *a, int64_t lda,
                      const lib_complex_double *b, int64_t ldb, lib_complex_double beta,
                      lib_complex_double *c, int64_t ldc);

/* C = alpha op(A) op(A)^T + beta C on the `uplo` triangle ('L' or 'U') of the n x n matrix C,
 * where op(A) is n x k. Zero alpha and beta act as in gemm.
 *
 * herk has op(A)^H, ignores the imaginary parts on the diagonal of C, and sets them to 0. For
 * complex data, `trans` is 'N' or 'T' in syrk, and 'N' or 'C' in herk. */
LIB_API int lib_ssyrk(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, float alpha,
                      const float *a, int64_t lda, float beta, float *c, int64_t ldc);
LIB_API int lib_dsyrk(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, double alpha,
                      const double *a, int64_t lda, double beta, double *c, int64_t ldc);
LIB_API int lib_csyrk(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k,
                      lib_complex_float alpha, const lib_complex_float *a, int64_t lda,
                      lib_complex_float beta, lib_complex_float *c, int64_t ldc);
LIB_API int lib_zsyrk(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k,
                      lib_complex_double alpha, const lib_complex_double *a, int64_t lda,
                      lib_complex_double beta, lib_complex_double *c, int64_t ldc);
LIB_API int lib_cherk(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, float alpha,
                      const lib_complex_float *a, int64_t lda, float beta, lib_complex_float *c,
                      int64_t ldc);
LIB_API int lib_zherk(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, double alpha,
                      const lib_complex_double *a, int64_t lda, double beta, lib_complex_double *c,
                      int64_t ldc);

/* C = alpha (op(A) op(B)^T + op(B) op(A)^T) + beta C, likewise. her2k computes
 * alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C. */
LIB_API int lib_ssyr2k(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, float alpha,
                       const float *a, int64_t lda, const float *b, int64_t ldb, float beta,
                       float *c, int64_t ldc);
LIB_API int lib_dsyr2k(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k, double alpha,
                       const double *a, int64_t lda, const double *b, int64_t ldb, double beta,
                       double *c, int64_t ldc);
LIB_API int lib_csyr2k(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k,
                       lib_complex_float alpha, const lib_complex_float *a, int64_t lda,
                       const lib_complex_float *b, int64_t ldb, lib_complex_float beta,
                       lib_complex_float *c, int64_t ldc);
LIB_API int lib_zsyr2k(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k,
                       lib_complex_double alpha, const lib_complex_double *a, int64_t lda,
                       const lib_complex_double *b, int64_t ldb, lib_complex_double beta,
                       lib_complex_double *c, int64_t ldc);
LIB_API int lib_cher2k(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k,
                       lib_complex_float alpha, const lib_complex_float *a, int64_t lda,
                       const lib_complex_float *b, int64_t ldb, float beta, lib_complex_float *c,
                       int64_t ldc);
LIB_API int lib_zher2k(lib_context *ctx, char uplo, char trans, int64_t n, int64_t k,
                       lib_complex_double alpha, const lib_complex_double *a, int64_t lda,
                       const lib_complex_double *b, int64_t ldb, double beta, lib_complex_double *c,
                       int64_t ldc);

/* C = alpha A B + beta C (`side` 'L') or alpha B A + beta C ('R'), where C is m x n and the
 * symmetric A is given by its `uplo` triangle. Zero alpha and beta act as in gemm. In hemm, A is
 * Hermitian, and the imaginary parts on its diagonal are ignored. */
LIB_API int lib_ssymm(lib_context *ctx, char side, char uplo, int64_t m, int64_t n, float alpha,
                      const float *a, int64_t lda, const float *b, int64_t ldb, float beta,
                      float *c, int64_t ldc);
LIB_API int lib_dsymm(lib_context *ctx, char side, char uplo, int64_t m, int64_t n, double alpha,
                      const double *a, int64_t lda, const double *b, int64_t ldb, double beta,
                      double *c, int64_t ldc);
LIB_API int lib_csymm(lib_context *ctx, char side, char uplo, int64_t m, int64_t n,
                      lib_complex_float alpha, const lib_complex_float *a, int64_t lda,
                      const lib_complex_float *b, int64_t ldb, lib_complex_float beta,
                      lib_complex_float *c, int64_t ldc);
LIB_API int lib_zsymm(lib_context *ctx, char side, char uplo, int64_t m, int64_t n,
                      lib_complex_double alpha, const lib_complex_double *a, int64_t lda,
                      const lib_complex_double *b, int64_t ldb, lib_complex_double beta,
                      lib_complex_double *c, int64_t ldc);
LIB_API int lib_chemm(lib_context *ctx, char side, char uplo, int64_t m, int64_t n,
                      lib_complex_float alpha, const lib_complex_float *a, int64_t lda,
                      const lib_complex_float *b, int64_t ldb, lib_complex_float beta,
                      lib_complex_float *c, int64_t ldc);
LIB_API int lib_zhemm(lib_context *ctx, char side, char uplo, int64_t m, int64_t n,
                      lib_complex_double alpha, const lib_complex_double *a, int64_t lda,
                      const lib_complex_double *b, int64_t ldb, lib_complex_double beta,
                      lib_complex_double *c, int64_t ldc);

/* Solves op(A) X = alpha B (`side` 'L') or X op(A) = alpha B ('R') and overwrites the m x n matrix
 * B with X. A is the `uplo` triangle, with its own diagonal (`diag` 'N') or ones ('U'). As in
 * BLAS, a zero on the diagonal is no error: it gives Inf or NaN. */
LIB_API int lib_strsm(lib_context *ctx, char side, char uplo, char transa, char diag, int64_t m,
                      int64_t n, float alpha, const float *a, int64_t lda, float *b, int64_t ldb);
LIB_API int lib_dtrsm(lib_context *ctx, char side, char uplo, char transa, char diag, int64_t m,
                      int64_t n, double alpha, const double *a, int64_t lda, double *b,
                      int64_t ldb);
LIB_API int lib_ctrsm(lib_context *ctx, char side, char uplo, char transa, char diag, int64_t m,
                      int64_t n, lib_complex_float alpha, const lib_complex_float *a, int64_t lda,
                      lib_complex_float *b, int64_t ldb);
LIB_API int lib_ztrsm(lib_context *ctx, char side, char uplo, char transa, char diag, int64_t m,
                      int64_t n, lib_complex_double alpha, const lib_complex_double *a, int64_t lda,
                      lib_complex_double *b, int64_t ldb);

/* B = alpha op(A) B (`side` 'L') or alpha B op(A) ('R'), for A and B as in trsm. */
LIB_API int lib_strmm(lib_context *ctx, char side, char uplo, char transa, char diag, int64_t m,
                      int64_t n, float alpha, const float *a, int64_t lda, float *b, int64_t ldb);
LIB_API int lib_dtrmm(lib_context *ctx, char side, char uplo, char transa, char diag, int64_t m,
                      int64_t n, double alpha, const double *a, int64_t lda, double *b,
                      int64_t ldb);
LIB_API int lib_ctrmm(lib_context *ctx, char side, char uplo, char transa, char diag, int64_t m,
                      int64_t n, lib_complex_float alpha, const lib_complex_float *a, int64_t lda,
                      lib_complex_float *b, int64_t ldb);
LIB_API int lib_ztrmm(lib_context *ctx, char side, char uplo, char transa, char diag, int64_t m,
                      int64_t n, lib_complex_double alpha, const lib_complex_double *a, int64_t lda,
                      lib_complex_double *b, int64_t ldb);

/* ---- Cholesky ---- */

/* Overwrites the `uplo` triangle of the Hermitian positive definite matrix A with its factor:
 * A = L L^H ('L') or A = U^H U ('U'). The other triangle is left as it is.
 *
 * Returns k > 0 if pivot k is the first that is zero, negative or NaN. The leading block of order
 * k - 1 then holds its factor, and the rest of the triangle holds unfinished work. */
LIB_API int lib_spotrf(lib_context *ctx, char uplo, int64_t n, float *a, int64_t lda);
LIB_API int lib_dpotrf(lib_context *ctx, char uplo, int64_t n, double *a, int64_t lda);
LIB_API int lib_cpotrf(lib_context *ctx, char uplo, int64_t n, lib_complex_float *a, int64_t lda);
LIB_API int lib_zpotrf(lib_context *ctx, char uplo, int64_t n, lib_complex_double *a, int64_t lda);

/* Solves A X = B, given the factor from potrf in `a`, and overwrites the n x nrhs matrix B
 * with X. */
LIB_API int lib_spotrs(lib_context *ctx, char uplo, int64_t n, int64_t nrhs, const float *a,
                       int64_t lda, float *b, int64_t ldb);
LIB_API int lib_dpotrs(lib_context *ctx, char uplo, int64_t n, int64_t nrhs, const double *a,
                       int64_t lda, double *b, int64_t ldb);
LIB_API int lib_cpotrs(lib_context *ctx, char uplo, int64_t n, int64_t nrhs,
                       const lib_complex_float *a, int64_t lda, lib_complex_float *b, int64_t ldb);
LIB_API int lib_zpotrs(lib_context *ctx, char uplo, int64_t n, int64_t nrhs,
                       const lib_complex_double *a, int64_t lda, lib_complex_double *b,
                       int64_t ldb);

/* potrf, then potrs. If the factorization fails, B is left as it is. */
LIB_API int lib_sposv(lib_context *ctx, char uplo, int64_t n, int64_t nrhs, float *a, int64_t lda,
                      float *b, int64_t ldb);
LIB_API int lib_dposv(lib_context *ctx, char uplo, int64_t n, int64_t nrhs, double *a, int64_t lda,
                      double *b, int64_t ldb);
LIB_API int lib_cposv(lib_context *ctx, char uplo, int64_t n, int64_t nrhs, lib_complex_float *a,
                      int64_t lda, lib_complex_float *b, int64_t ldb);
LIB_API int lib_zposv(lib_context *ctx, char uplo, int64_t n, int64_t nrhs, lib_complex_double *a,
                      int64_t lda, lib_complex_double *b, int64_t ldb);

/* ---- Inverses of triangles ----
 * Those that invert return k > 0, and write nothing, if diagonal entry k is the first that is 0. */

/* Overwrites the factor from potrf with that triangle of A^-1. */
LIB_API int lib_spotri(lib_context *ctx, char uplo, int64_t n, float *a, int64_t lda);
LIB_API int lib_dpotri(lib_context *ctx, char uplo, int64_t n, double *a, int64_t lda);
LIB_API int lib_cpotri(lib_context *ctx, char uplo, int64_t n, lib_complex_float *a, int64_t lda);
LIB_API int lib_zpotri(lib_context *ctx, char uplo, int64_t n, lib_complex_double *a, int64_t lda);

/* Its two halves. The first inverts a triangle, with its own diagonal (`diag` 'N') or ones ('U').
 * The second overwrites L with that triangle of L^H L, or U with that of U U^H. */
LIB_API int lib_strtri(lib_context *ctx, char uplo, char diag, int64_t n, float *a, int64_t lda);
LIB_API int lib_dtrtri(lib_context *ctx, char uplo, char diag, int64_t n, double *a, int64_t lda);
LIB_API int lib_ctrtri(lib_context *ctx, char uplo, char diag, int64_t n, lib_complex_float *a,
                       int64_t lda);
LIB_API int lib_ztrtri(lib_context *ctx, char uplo, char diag, int64_t n, lib_complex_double *a,
                       int64_t lda);

LIB_API int lib_slauum(lib_context *ctx, char uplo, int64_t n, float *a, int64_t lda);
LIB_API int lib_dlauum(lib_context *ctx, char uplo, int64_t n, double *a, int64_t lda);
LIB_API int lib_clauum(lib_context *ctx, char uplo, int64_t n, lib_complex_float *a, int64_t lda);
LIB_API int lib_zlauum(lib_context *ctx, char uplo, int64_t n, lib_complex_double *a, int64_t lda);

/* ---- LU ---- */

/* P A = L U with partial pivoting, for an m x n matrix. U overwrites the upper triangle, and L,
 * without its unit diagonal, the rest. Row i changed places with row ipiv[i - 1], counting from 1,
 * for i = 1, ..., min(m, n) in turn.
 *
 * Returns k > 0 if U(k,k) is the first pivot that is exactly 0; the factorization is complete. */
LIB_API int lib_sgetrf(lib_context *ctx, int64_t m, int64_t n, float *a, int64_t lda,
                       int64_t *ipiv);
LIB_API int lib_dgetrf(lib_context *ctx, int64_t m, int64_t n, double *a, int64_t lda,
                       int64_t *ipiv);
LIB_API int lib_cgetrf(lib_context *ctx, int64_t m, int64_t n, lib_complex_float *a, int64_t lda,
                       int64_t *ipiv);
LIB_API int lib_zgetrf(lib_context *ctx, int64_t m, int64_t n, lib_complex_double *a, int64_t lda,
                       int64_t *ipiv);

/* Solves op(A) X = B, given those factors, and overwrites the n x nrhs matrix B with X. A pivot
 * outside 1, ..., n is a bad argument. */
LIB_API int lib_sgetrs(lib_context *ctx, char trans, int64_t n, int64_t nrhs, const float *a,
                       int64_t lda, const int64_t *ipiv, float *b, int64_t ldb);
LIB_API int lib_dgetrs(lib_context *ctx, char trans, int64_t n, int64_t nrhs, const double *a,
                       int64_t lda, const int64_t *ipiv, double *b, int64_t ldb);
LIB_API int lib_cgetrs(lib_context *ctx, char trans, int64_t n, int64_t nrhs,
                       const lib_complex_float *a, int64_t lda, const int64_t *ipiv,
                       lib_complex_float *b, int64_t ldb);
LIB_API int lib_zgetrs(lib_context *ctx, char trans, int64_t n, int64_t nrhs,
                       const lib_complex_double *a, int64_t lda, const int64_t *ipiv,
                       lib_complex_double *b, int64_t ldb);

/* getrf, then getrs. If A is singular, B is left as it is. */
LIB_API int lib_sgesv(lib_context *ctx, int64_t n, int64_t nrhs, float *a, int64_t lda,
                      int64_t *ipiv, float *b, int64_t ldb);
LIB_API int lib_dgesv(lib_context *ctx, int64_t n, int64_t nrhs, double *a, int64_t lda,
                      int64_t *ipiv, double *b, int64_t ldb);
LIB_API int lib_cgesv(lib_context *ctx, int64_t n, int64_t nrhs, lib_complex_float *a, int64_t lda,
                      int64_t *ipiv, lib_complex_float *b, int64_t ldb);
LIB_API int lib_zgesv(lib_context *ctx, int64_t n, int64_t nrhs, lib_complex_double *a, int64_t lda,
                      int64_t *ipiv, lib_complex_double *b, int64_t ldb);

/* Overwrites those factors with A^-1. Returns k > 0, and writes nothing, if U(k,k) is 0. */
LIB_API int lib_sgetri(lib_context *ctx, int64_t n, float *a, int64_t lda, const int64_t *ipiv);
LIB_API int lib_dgetri(lib_context *ctx, int64_t n, double *a, int64_t lda, const int64_t *ipiv);
LIB_API int lib_cgetri(lib_context *ctx, int64_t n, lib_complex_float *a, int64_t lda,
                       const int64_t *ipiv);
LIB_API int lib_zgetri(lib_context *ctx, int64_t n, lib_complex_double *a, int64_t lda,
                       const int64_t *ipiv);

/* ---- QR and LQ ---- */

/* A = Q R, for an m x n matrix. R overwrites the upper triangle. Q = H(1) ... H(min(m, n)), where
 * H(i) = I - tau[i - 1] v v^H, and v is 1 in row i and stored below it in column i. */
LIB_API int lib_sgeqrf(lib_context *ctx, int64_t m, int64_t n, float *a, int64_t lda, float *tau);
LIB_API int lib_dgeqrf(lib_context *ctx, int64_t m, int64_t n, double *a, int64_t lda, double *tau);
LIB_API int lib_cgeqrf(lib_context *ctx, int64_t m, int64_t n, lib_complex_float *a, int64_t lda,
                       lib_complex_float *tau);
LIB_API int lib_zgeqrf(lib_context *ctx, int64_t m, int64_t n, lib_complex_double *a, int64_t lda,
                       lib_complex_double *tau);

/* C = op(Q) C (`side` 'L') or C op(Q) ('R') for an m x n matrix C, given the first k reflectors
 * from geqrf. For complex data, `trans` is 'N' or 'C'. Unlike LAPACK's, it never writes to `a`. */
LIB_API int lib_sormqr(lib_context *ctx, char side, char trans, int64_t m, int64_t n, int64_t k,
                       const float *a, int64_t lda, const float *tau, float *c, int64_t ldc);
LIB_API int lib_dormqr(lib_context *ctx, char side, char trans, int64_t m, int64_t n, int64_t k,
                       const double *a, int64_t lda, const double *tau, double *c, int64_t ldc);
LIB_API int lib_cunmqr(lib_context *ctx, char side, char trans, int64_t m, int64_t n, int64_t k,
                       const lib_complex_float *a, int64_t lda, const lib_complex_float *tau,
                       lib_complex_float *c, int64_t ldc);
LIB_API int lib_zunmqr(lib_context *ctx, char side, char trans, int64_t m, int64_t n, int64_t k,
                       const lib_complex_double *a, int64_t lda, const lib_complex_double *tau,
                       lib_complex_double *c, int64_t ldc);

/* Overwrites the m x n array, whose first k columns hold reflectors, with the first n columns of
 * their Q. Needs m >= n >= k. */
LIB_API int lib_sorgqr(lib_context *ctx, int64_t m, int64_t n, int64_t k, float *a, int64_t lda,
                       const float *tau);
LIB_API int lib_dorgqr(lib_context *ctx, int64_t m, int64_t n, int64_t k, double *a, int64_t lda,
                       const double *tau);
LIB_API int lib_cungqr(lib_context *ctx, int64_t m, int64_t n, int64_t k, lib_complex_float *a,
                       int64_t lda, const lib_complex_float *tau);
LIB_API int lib_zungqr(lib_context *ctx, int64_t m, int64_t n, int64_t k, lib_complex_double *a,
                       int64_t lda, const lib_complex_double *tau);

/* The same three for A = L Q, with the reflectors in rows. */
LIB_API int lib_sgelqf(lib_context *ctx, int64_t m, int64_t n, float *a, int64_t lda, float *tau);
LIB_API int lib_dgelqf(lib_context *ctx, int64_t m, int64_t n, double *a, int64_t lda, double *tau);
LIB_API int lib_cgelqf(lib_context *ctx, int64_t m, int64_t n, lib_complex_float *a, int64_t lda,
                       lib_complex_float *tau);
LIB_API int lib_zgelqf(lib_context *ctx, int64_t m, int64_t n, lib_complex_double *a, int64_t lda,
                       lib_complex_double *tau);

LIB_API int lib_sormlq(lib_context *ctx, char side, char trans, int64_t m, int64_t n, int64_t k,
                       const float *a, int64_t lda, const float *tau, float *c, int64_t ldc);
LIB_API int lib_dormlq(lib_context *ctx, char side, char trans, int64_t m, int64_t n, int64_t k,
                       const double *a, int64_t lda, const double *tau, double *c, int64_t ldc);
LIB_API int lib_cunmlq(lib_context *ctx, char side, char trans, int64_t m, int64_t n, int64_t k,
                       const lib_complex_float *a, int64_t lda, const lib_complex_float *tau,
                       lib_complex_float *c, int64_t ldc);
LIB_API int lib_zunmlq(lib_context *ctx, char side, char trans, int64_t m, int64_t n, int64_t k,
                       const lib_complex_double *a, int64_t lda, const lib_complex_double *tau,
                       lib_complex_double *c, int64_t ldc);

LIB_API int lib_sorglq(lib_context *ctx, int64_t m, int64_t n, int64_t k, float *a, int64_t lda,
                       const float *tau);
LIB_API int lib_dorglq(lib_context *ctx, int64_t m, int64_t n, int64_t k, double *a, int64_t lda,
                       const double *tau);
LIB_API int lib_cunglq(lib_context *ctx, int64_t m, int64_t n, int64_t k, lib_complex_float *a,
                       int64_t lda, const lib_complex_float *tau);
LIB_API int lib_zunglq(lib_context *ctx, int64_t m, int64_t n, int64_t k, lib_complex_double *a,
                       int64_t lda, const lib_complex_double *tau);

/* Solves op(A) X = B for an m x n matrix of full rank: in the least-squares sense if op(A) is tall,
 * and with the shortest X if it is wide. X overwrites B, whose array has max(m, n) rows. If op(A)
 * is tall, the rows below X have the norms of the residuals. An A of zeros gives X = 0. For
 * complex data, `trans` is 'N' or 'C'.
 *
 * The triangle of A is overwritten with R, or L if m < n, and the rest with nothing of use. Returns
 * k > 0 if diagonal entry k of that factor is exactly 0; B then holds no solution. */
LIB_API int lib_sgels(lib_context *ctx, char trans, int64_t m, int64_t n, int64_t nrhs, float *a,
                      int64_t lda, float *b, int64_t ldb);
LIB_API int lib_dgels(lib_context *ctx, char trans, int64_t m, int64_t n, int64_t nrhs, double *a,
                      int64_t lda, double *b, int64_t ldb);
LIB_API int lib_cgels(lib_context *ctx, char trans, int64_t m, int64_t n, int64_t nrhs,
                      lib_complex_float *a, int64_t lda, lib_complex_float *b, int64_t ldb);
LIB_API int lib_zgels(lib_context *ctx, char trans, int64_t m, int64_t n, int64_t nrhs,
                      lib_complex_double *a, int64_t lda, lib_complex_double *b, int64_t ldb);

/* ---- Mixed precision ---- */

/* Solve A X = B as gesv and posv do, to the same accuracy, from a factorization in single
 * precision. If that succeeds, A is left as it is and *iter is the number of refinements. Otherwise
 * A is overwritten with its factors in double precision, and *iter says why.
 *
 * - -1: there is no workspace for a copy of A, or no right-hand side.
 * - -2: A or B is too large for single precision, or holds a NaN.
 * - -3: A is singular or indefinite in single precision, or X is out of its range.
 * - -31: thirty refinements were not enough. */
LIB_API int lib_dsgesv(lib_context *ctx, int64_t n, int64_t nrhs, double *a, int64_t lda,
                       int64_t *ipiv, const double *b, int64_t ldb, double *x, int64_t ldx,
                       int *iter);
LIB_API int lib_zcgesv(lib_context *ctx, int64_t n, int64_t nrhs, lib_complex_double *a,
                       int64_t lda, int64_t *ipiv, const lib_complex_double *b, int64_t ldb,
                       lib_complex_double *x, int64_t ldx, int *iter);
LIB_API int lib_dsposv(lib_context *ctx, char uplo, int64_t n, int64_t nrhs, double *a, int64_t lda,
                       const double *b, int64_t ldb, double *x, int64_t ldx, int *iter);
LIB_API int lib_zcposv(lib_context *ctx, char uplo, int64_t n, int64_t nrhs, lib_complex_double *a,
                       int64_t lda, const lib_complex_double *b, int64_t ldb, lib_complex_double *x,
                       int64_t ldx, int *iter);

/* ---- Tile QR, and LU with incremental pivoting ----
 * These work on two tiles at a time, and their factors are not in LAPACK's layout. The upper
 * triangle of A gets R or U. The rest of A, together with a lib_tile_factors, stands for Q or L. */

/* It is only read once it is made, and takes about a quarter of the memory of A. It is a bad
 * argument with another precision, size or factorization than its own. */
typedef struct lib_tile_factors lib_tile_factors;

/* Does nothing to NULL. */
LIB_API void lib_tile_factors_destroy(lib_tile_factors *factors);

/* A = Q R, for an m x n matrix; a tall one is reduced up a tree. *factors is NULL after an error.
 */
LIB_API int lib_sgeqrf_tiled(lib_context *ctx, int64_t m, int64_t n, float *a, int64_t lda,
                             lib_tile_factors **factors);
LIB_API int lib_dgeqrf_tiled(lib_context *ctx, int64_t m, int64_t n, double *a, int64_t lda,
                             lib_tile_factors **factors);
LIB_API int lib_cgeqrf_tiled(lib_context *ctx, int64_t m, int64_t n, lib_complex_float *a,
                             int64_t lda, lib_tile_factors **factors);
LIB_API int lib_zgeqrf_tiled(lib_context *ctx, int64_t m, int64_t n, lib_complex_double *a,
                             int64_t lda, lib_tile_factors **factors);

/* B = op(Q) B, for an m x nrhs matrix. For complex data, `trans` is 'N' or 'C'. */
LIB_API int lib_sormqr_tiled(lib_context *ctx, char trans, int64_t m, int64_t n, int64_t nrhs,
                             const float *a, int64_t lda, const lib_tile_factors *factors, float *b,
                             int64_t ldb);
LIB_API int lib_dormqr_tiled(lib_context *ctx, char trans, int64_t m, int64_t n, int64_t nrhs,
                             const double *a, int64_t lda, const lib_tile_factors *factors,
                             double *b, int64_t ldb);
LIB_API int lib_cunmqr_tiled(lib_context *ctx, char trans, int64_t m, int64_t n, int64_t nrhs,
                             const lib_complex_float *a, int64_t lda,
                             const lib_tile_factors *factors, lib_complex_float *b, int64_t ldb);
LIB_API int lib_zunmqr_tiled(lib_context *ctx, char trans, int64_t m, int64_t n, int64_t nrhs,
                             const lib_complex_double *a, int64_t lda,
                             const lib_tile_factors *factors, lib_complex_double *b, int64_t ldb);

/* Overwrites the first n rows of B with the X that minimizes |A X - B|, where m >= n. Returns k >
 * 0, and writes nothing, if R(k,k) is 0. */
LIB_API int lib_sgeqrs_tiled(lib_context *ctx, int64_t m, int64_t n, int64_t nrhs, const float *a,
                             int64_t lda, const lib_tile_factors *factors, float *b, int64_t ldb);
LIB_API int lib_dgeqrs_tiled(lib_context *ctx, int64_t m, int64_t n, int64_t nrhs, const double *a,
                             int64_t lda, const lib_tile_factors *factors, double *b, int64_t ldb);
LIB_API int lib_cgeqrs_tiled(lib_context *ctx, int64_t m, int64_t n, int64_t nrhs,
                             const lib_complex_float *a, int64_t lda,
                             const lib_tile_factors *factors, lib_complex_float *b, int64_t ldb);
LIB_API int lib_zgeqrs_tiled(lib_context *ctx, int64_t m, int64_t n, int64_t nrhs,
                             const lib_complex_double *a, int64_t lda,
                             const lib_tile_factors *factors, lib_complex_double *b, int64_t ldb);

/* LU of an n x n matrix, with each pivot chosen within two tiles. It is less stable than getrf, the
 * more so the smaller the tiles. Returns k > 0 if U(k,k) is the first pivot that is exactly 0; the
 * factors are then made all the same. */
LIB_API int lib_sgetrf_incpiv(lib_context *ctx, int64_t n, float *a, int64_t lda,
                              lib_tile_factors **factors);
LIB_API int lib_dgetrf_incpiv(lib_context *ctx, int64_t n, double *a, int64_t lda,
                              lib_tile_factors **factors);
LIB_API int lib_cgetrf_incpiv(lib_context *ctx, int64_t n, lib_complex_float *a, int64_t lda,
                              lib_tile_factors **factors);
LIB_API int lib_zgetrf_incpiv(lib_context *ctx, int64_t n, lib_complex_double *a, int64_t lda,
                              lib_tile_factors **factors);

/* Overwrites the n x nrhs matrix B with A^-1 B. Returns k > 0, and writes nothing, if U(k,k) is 0.
 */
LIB_API int lib_sgetrs_incpiv(lib_context *ctx, int64_t n, int64_t nrhs, const float *a,
                              int64_t lda, const lib_tile_factors *factors, float *b, int64_t ldb);
LIB_API int lib_dgetrs_incpiv(lib_context *ctx, int64_t n, int64_t nrhs, const double *a,
                              int64_t lda, const lib_tile_factors *factors, double *b, int64_t ldb);
LIB_API int lib_cgetrs_incpiv(lib_context *ctx, int64_t n, int64_t nrhs, const lib_complex_float *a,
                              int64_t lda, const lib_tile_factors *factors, lib_complex_float *b,
                              int64_t ldb);
LIB_API int lib_zgetrs_incpiv(lib_context *ctx, int64_t n, int64_t nrhs,
                              const lib_complex_double *a, int64_t lda,
                              const lib_tile_factors *factors, lib_complex_double *b, int64_t ldb);

/* ---- Norms, copies and condition numbers ---- */

/* Sets *value to the largest entry in size (`norm` 'M'), the 1-norm ('1' or 'O'), the infinity norm
 * ('I') or the Frobenius norm ('F' or 'E'); to NaN if an entry is. The matrix is general, symmetric
 * or Hermitian and given by a triangle, or a trapezoid. */
LIB_API int lib_slange(lib_context *ctx, char norm, int64_t m, int64_t n, const float *a,
                       int64_t lda, float *value);
LIB_API int lib_dlange(lib_context *ctx, char norm, int64_t m, int64_t n, const double *a,
                       int64_t lda, double *value);
LIB_API int lib_clange(lib_context *ctx, char norm, int64_t m, int64_t n,
                       const lib_complex_float *a, int64_t lda, float *value);
LIB_API int lib_zlange(lib_context *ctx, char norm, int64_t m, int64_t n,
                       const lib_complex_double *a, int64_t lda, double *value);

LIB_API int lib_slansy(lib_context *ctx, char norm, char uplo, int64_t n, const float *a,
                       int64_t lda, float *value);
LIB_API int lib_dlansy(lib_context *ctx, char norm, char uplo, int64_t n, const double *a,
                       int64_t lda, double *value);
LIB_API int lib_clansy(lib_context *ctx, char norm, char uplo, int64_t n,
                       const lib_complex_float *a, int64_t lda, float *value);
LIB_API int lib_zlansy(lib_context *ctx, char norm, char uplo, int64_t n,
                       const lib_complex_double *a, int64_t lda, double *value);
LIB_API int lib_clanhe(lib_context *ctx, char norm, char uplo, int64_t n,
                       const lib_complex_float *a, int64_t lda, float *value);
LIB_API int lib_zlanhe(lib_context *ctx, char norm, char uplo, int64_t n,
                       const lib_complex_double *a, int64_t lda, double *value);

LIB_API int lib_slantr(lib_context *ctx, char norm, char uplo, char diag, int64_t m, int64_t n,
                       const float *a, int64_t lda, float *value);
LIB_API int lib_dlantr(lib_context *ctx, char norm, char uplo, char diag, int64_t m, int64_t n,
                       const double *a, int64_t lda, double *value);
LIB_API int lib_clantr(lib_context *ctx, char norm, char uplo, char diag, int64_t m, int64_t n,
                       const lib_complex_float *a, int64_t lda, float *value);
LIB_API int lib_zlantr(lib_context *ctx, char norm, char uplo, char diag, int64_t m, int64_t n,
                       const lib_complex_double *a, int64_t lda, double *value);

/* Copy A to B, and set A to alpha with beta on its diagonal: in the trapezoid 'L' or 'U', or for
 * any other `uplo` in the whole matrix. */
LIB_API int lib_slacpy(lib_context *ctx, char uplo, int64_t m, int64_t n, const float *a,
                       int64_t lda, float *b, int64_t ldb);
LIB_API int lib_dlacpy(lib_context *ctx, char uplo, int64_t m, int64_t n, const double *a,
                       int64_t lda, double *b, int64_t ldb);
LIB_API int lib_clacpy(lib_context *ctx, char uplo, int64_t m, int64_t n,
                       const lib_complex_float *a, int64_t lda, lib_complex_float *b, int64_t ldb);
LIB_API int lib_zlacpy(lib_context *ctx, char uplo, int64_t m, int64_t n,
                       const lib_complex_double *a, int64_t lda, lib_complex_double *b,
                       int64_t ldb);

LIB_API int lib_slaset(lib_context *ctx, char uplo, int64_t m, int64_t n, float alpha, float beta,
                       float *a, int64_t lda);
LIB_API int lib_dlaset(lib_context *ctx, char uplo, int64_t m, int64_t n, double alpha, double beta,
                       double *a, int64_t lda);
LIB_API int lib_claset(lib_context *ctx, char uplo, int64_t m, int64_t n, lib_complex_float alpha,
                       lib_complex_float beta, lib_complex_float *a, int64_t lda);
LIB_API int lib_zlaset(lib_context *ctx, char uplo, int64_t m, int64_t n, lib_complex_double alpha,
                       lib_complex_double beta, lib_complex_double *a, int64_t lda);

/* Estimate 1 / (|A| |A^-1|), given the factors from potrf or getrf and `anorm` = |A|, in
 * the 1-norm or, for `norm` 'I', the infinity norm. It is never too small, beyond rounding, and
 * seldom over three times too large. It is 0 if A is singular. */
LIB_API int lib_spocon(lib_context *ctx, char uplo, int64_t n, const float *a, int64_t lda,
                       float anorm, float *rcond);
LIB_API int lib_dpocon(lib_context *ctx, char uplo, int64_t n, const double *a, int64_t lda,
                       double anorm, double *rcond);
LIB_API int lib_cpocon(lib_context *ctx, char uplo, int64_t n, const lib_complex_float *a,
                       int64_t lda, float anorm, float *rcond);
LIB_API int lib_zpocon(lib_context *ctx, char uplo, int64_t n, const lib_complex_double *a,
                       int64_t lda, double anorm, double *rcond);

LIB_API int lib_sgecon(lib_context *ctx, char norm, int64_t n, const float *a, int64_t lda,
                       float anorm, float *rcond);
LIB_API int lib_dgecon(lib_context *ctx, char norm, int64_t n, const double *a, int64_t lda,
                       double anorm, double *rcond);
LIB_API int lib_cgecon(lib_context *ctx, char norm, int64_t n, const lib_complex_float *a,
                       int64_t lda, float anorm, float *rcond);
LIB_API int lib_zgecon(lib_context *ctx, char norm, int64_t n, const lib_complex_double *a,
                       int64_t lda, double anorm, double *rcond);

#ifdef __cplusplus
}
#endif

#endif
