// Level 3 BLAS, under its Fortran names.
#include "compat/typed/fortran.h"

EXPORT(void, FORTRAN(gemm), flag transa, flag transb, size m, size n, size k, const scalar *alpha,
       const scalar *a, size lda, const scalar *b, size ldb, const scalar *beta, scalar *c,
       size ldc) {
    OR_PASS_ON(
        ROUTINE(gemm)(NULL, *transa, *transb, *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc),
        FORTRAN(gemm), transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

// Routines with one list of arguments. A Hermitian update takes some coefficients as reals.
#define WITH_TRIANGLE(name)                                                                        \
    EXPORT(void, FORTRAN(name), flag side, flag uplo, flag transa, flag diag, size m, size n,      \
           const scalar *alpha, const scalar *a, size lda, scalar *b, size ldb) {                  \
        OR_PASS_ON(                                                                                \
            ROUTINE(name)(NULL, *side, *uplo, *transa, *diag, *m, *n, *alpha, a, *lda, b, *ldb),   \
            FORTRAN(name), side, uplo, transa, diag, m, n, alpha, a, lda, b, ldb);                 \
    }

#define OF_ONE_FACTOR(name, type)                                                                  \
    EXPORT(void, FORTRAN(name), flag uplo, flag trans, size n, size k, const type *alpha,          \
           const scalar *a, size lda, const type *beta, scalar *c, size ldc) {                     \
        OR_PASS_ON(ROUTINE(name)(NULL, *uplo, *trans, *n, *k, *alpha, a, *lda, *beta, c, *ldc),    \
                   FORTRAN(name), uplo, trans, n, k, alpha, a, lda, beta, c, ldc);                 \
    }

#define OF_TWO_FACTORS(name, type)                                                                 \
    EXPORT(void, FORTRAN(name), flag first, flag second, size m, size n, const scalar *alpha,      \
           const scalar *a, size lda, const scalar *b, size ldb, const type *beta, scalar *c,      \
           size ldc) {                                                                             \
        OR_PASS_ON(ROUTINE(name)(NULL, *first, *second, *m, *n, *alpha, a, *lda, b, *ldb, *beta,   \
                                 c, *ldc),                                                         \
                   FORTRAN(name), first, second, m, n, alpha, a, lda, b, ldb, beta, c, ldc);       \
    }

WITH_TRIANGLE(trsm)
WITH_TRIANGLE(trmm)
OF_ONE_FACTOR(syrk, scalar)
OF_TWO_FACTORS(syr2k, scalar)
OF_TWO_FACTORS(symm, scalar)
#if IS_COMPLEX
OF_ONE_FACTOR(herk, real)
OF_TWO_FACTORS(her2k, real)
OF_TWO_FACTORS(hemm, scalar)
#endif
