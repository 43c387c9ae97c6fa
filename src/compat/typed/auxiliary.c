// Norms, copies and condition numbers, under LAPACK's names.
#include "compat/typed/fortran.h"

#define NORM(call, function, ...)                                                                  \
    real value = 0;                                                                                \
    const int refusal = ASK(call);                                                                 \
    if (refusal < 0)                                                                               \
        WITH_NEXT(function, refusal, value = NEXT(__VA_ARGS__));                                   \
    return value

EXPORT(real, FORTRAN(lange), flag norm, size m, size n, const scalar *a, size lda, real *work) {
    NORM(ROUTINE(lange)(NULL, *norm, *m, *n, a, *lda, &value), FORTRAN(lange), norm, m, n, a, lda,
         work);
}

EXPORT(real, FORTRAN(lantr), flag norm, flag uplo, flag diag, size m, size n, const scalar *a,
       size lda, real *work) {
    NORM(ROUTINE(lantr)(NULL, *norm, *uplo, *diag, *m, *n, a, *lda, &value), FORTRAN(lantr), norm,
         uplo, diag, m, n, a, lda, work);
}

#define NORM_OF_TRIANGLE(name)                                                                     \
    EXPORT(real, FORTRAN(name), flag norm, flag uplo, size n, const scalar *a, size lda,           \
           real *work) {                                                                           \
        NORM(ROUTINE(name)(NULL, *norm, *uplo, *n, a, *lda, &value), FORTRAN(name), norm, uplo, n, \
             a, lda, work);                                                                        \
    }

#define ESTIMATE(name)                                                                             \
    EXPORT(void, FORTRAN(name), flag first, size n, const scalar *a, size lda, const real *anorm,  \
           real *rcond, void *work, void *more_work, int *info) {                                  \
        OR_PASS_ON(*info = ROUTINE(name)(NULL, *first, *n, a, *lda, *anorm, rcond), FORTRAN(name), \
                   first, n, a, lda, anorm, rcond, work, more_work, info);                         \
    }

NORM_OF_TRIANGLE(lansy)
#if IS_COMPLEX
NORM_OF_TRIANGLE(lanhe)
#endif
ESTIMATE(gecon)
ESTIMATE(pocon)

EXPORT(void, FORTRAN(lacpy), flag uplo, size m, size n, const scalar *a, size lda, scalar *b,
       size ldb) {
    OR_PASS_ON(ROUTINE(lacpy)(NULL, *uplo, *m, *n, a, *lda, b, *ldb), FORTRAN(lacpy), uplo, m, n, a,
               lda, b, ldb);
}

EXPORT(void, FORTRAN(laset), flag uplo, size m, size n, const scalar *alpha, const scalar *beta,
       scalar *a, size lda) {
    OR_PASS_ON(ROUTINE(laset)(NULL, *uplo, *m, *n, *alpha, *beta, a, *lda), FORTRAN(laset), uplo, m,
               n, alpha, beta, a, lda);
}
