// The factorizations, solves and inverses, under LAPACK's names.
#include "compat/pivots.h"
#include "compat/typed/fortran.h"

// tilelib needs no work array. A query about it, or one too short for LAPACK, is passed on.
static bool has_room(scalar *work, size lwork, int64_t least) {
    if (*lwork < least || *lwork < 1)
        return false;
    work[0] = (real)*lwork;
    return true;
}

#define GIVEN_ROOM(least, call) (has_room(work, lwork, least) ? (call) : NOT_SERVED)

static int smaller(size m, size n) {
    return *m < *n ? *m : *n;
}

// ---- Cholesky and triangles ----

#define ON_TRIANGLE(name)                                                                          \
    EXPORT(void, FORTRAN(name), flag uplo, size n, scalar *a, size lda, int *info) {               \
        OR_PASS_ON(*info = ROUTINE(name)(NULL, *uplo, *n, a, *lda), FORTRAN(name), uplo, n, a,     \
                   lda, info);                                                                     \
    }

#define WITH_CHOLESKY(name)                                                                        \
    EXPORT(void, FORTRAN(name), flag uplo, size n, size nrhs, scalar *a, size lda, scalar *b,      \
           size ldb, int *info) {                                                                  \
        OR_PASS_ON(*info = ROUTINE(name)(NULL, *uplo, *n, *nrhs, a, *lda, b, *ldb), FORTRAN(name), \
                   uplo, n, nrhs, a, lda, b, ldb, info);                                           \
    }

ON_TRIANGLE(potrf)
ON_TRIANGLE(potri)
ON_TRIANGLE(lauum)
WITH_CHOLESKY(potrs)
WITH_CHOLESKY(posv)

EXPORT(void, FORTRAN(trtri), flag uplo, flag diag, size n, scalar *a, size lda, int *info) {
    OR_PASS_ON(*info = ROUTINE(trtri)(NULL, *uplo, *diag, *n, a, *lda), FORTRAN(trtri), uplo, diag,
               n, a, lda, info);
}

// ---- LU ----

EXPORT(void, FORTRAN(getrf), size m, size n, scalar *a, size lda, int *ipiv, int *info) {
    wide_pivots p;
    OR_PASS_ON(*info = close_pivots(
                   &p, ipiv,
                   ROUTINE(getrf)(NULL, *m, *n, a, *lda, open_pivots(&p, smaller(m, n), NULL))),
               FORTRAN(getrf), m, n, a, lda, ipiv, info);
}

EXPORT(void, FORTRAN(getrs), flag trans, size n, size nrhs, const scalar *a, size lda,
       const int *ipiv, scalar *b, size ldb, int *info) {
    wide_pivots p;
    OR_PASS_ON(*info = close_pivots(
                   &p, NULL,
                   ROUTINE(getrs)(NULL, *trans, *n, *nrhs, a, *lda,
                                  open_pivots(&p, *nrhs > 0 ? smaller(n, lda) : 0, ipiv), b, *ldb)),
               FORTRAN(getrs), trans, n, nrhs, a, lda, ipiv, b, ldb, info);
}

EXPORT(void, FORTRAN(gesv), size n, size nrhs, scalar *a, size lda, int *ipiv, scalar *b, size ldb,
       int *info) {
    wide_pivots p;
    OR_PASS_ON(*info = close_pivots(
                   &p, ipiv,
                   ROUTINE(gesv)(NULL, *n, *nrhs, a, *lda, open_pivots(&p, *n, NULL), b, *ldb)),
               FORTRAN(gesv), n, nrhs, a, lda, ipiv, b, ldb, info);
}

EXPORT(void, FORTRAN(getri), size n, scalar *a, size lda, const int *ipiv, scalar *work, size lwork,
       int *info) {
    wide_pivots p;
    OR_PASS_ON(*info = GIVEN_ROOM(
                   *n, close_pivots(&p, NULL,
                                    ROUTINE(getri)(NULL, *n, a, *lda,
                                                   open_pivots(&p, smaller(n, lda), ipiv)))),
               FORTRAN(getri), n, a, lda, ipiv, work, lwork, info);
}

// ---- QR and LQ ----

#define OF_Q_IN_FORTRAN(name) FORTRAN(JOINED(REAL_OR_COMPLEX(or, un), name, ))

// LAPACK takes no 'C' for a real Q.
static char strict_trans(flag trans) {
    return (char)(!IS_COMPLEX && (*trans == 'C' || *trans == 'c') ? '?' : *trans);
}

#define FACTORING(name, least)                                                                     \
    EXPORT(void, FORTRAN(name), size m, size n, scalar *a, size lda, scalar *tau, scalar *work,    \
           size lwork, int *info) {                                                                \
        OR_PASS_ON(*info = GIVEN_ROOM(least, ROUTINE(name)(NULL, *m, *n, a, *lda, tau)),           \
                   FORTRAN(name), m, n, a, lda, tau, work, lwork, info);                           \
    }

#define FORMING(name)                                                                              \
    EXPORT(void, OF_Q_IN_FORTRAN(name), size m, size n, size k, scalar *a, size lda,               \
           const scalar *tau, scalar *work, size lwork, int *info) {                               \
        OR_PASS_ON(*info = GIVEN_ROOM(smaller(m, n), OF_Q(name)(NULL, *m, *n, *k, a, *lda, tau)),  \
                   OF_Q_IN_FORTRAN(name), m, n, k, a, lda, tau, work, lwork, info);                \
    }

#define APPLYING(name)                                                                             \
    EXPORT(void, OF_Q_IN_FORTRAN(name), flag side, flag trans, size m, size n, size k, scalar *a,  \
           size lda, const scalar *tau, scalar *c, size ldc, scalar *work, size lwork,             \
           int *info) {                                                                            \
        OR_PASS_ON(*info = GIVEN_ROOM(*side == 'L' || *side == 'l' ? *n : *m,                      \
                                      OF_Q(name)(NULL, *side, strict_trans(trans), *m, *n, *k, a,  \
                                                 *lda, tau, c, *ldc)),                             \
                   OF_Q_IN_FORTRAN(name), side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork,  \
                   info);                                                                          \
    }

FACTORING(geqrf, *n)
FACTORING(gelqf, *m)
FORMING(gqr)
FORMING(glq)
APPLYING(mqr)
APPLYING(mlq)

EXPORT(void, FORTRAN(gels), flag trans, size m, size n, size nrhs, scalar *a, size lda, scalar *b,
       size ldb, scalar *work, size lwork, int *info) {
    const int64_t least = (int64_t)smaller(m, n) + (*nrhs > smaller(m, n) ? *nrhs : smaller(m, n));
    OR_PASS_ON(*info = GIVEN_ROOM(least, ROUTINE(gels)(NULL, strict_trans(trans), *m, *n, *nrhs, a,
                                                       *lda, b, *ldb)),
               FORTRAN(gels), trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info);
}

// ---- Mixed precision. A complex routine has one more work array. ----

#if !IS_SINGLE
#define MIXED_IN_FORTRAN(name) FORTRAN(JOINED(REAL_OR_COMPLEX(s, c), name, ))
#if IS_COMPLEX
#define WORK_ARRAYS void *work, void *swork, void *rwork
#define WORK work, swork, rwork
#else
#define WORK_ARRAYS void *work, void *swork
#define WORK work, swork
#endif

EXPORT(void, MIXED_IN_FORTRAN(gesv), size n, size nrhs, scalar *a, size lda, int *ipiv,
       const scalar *b, size ldb, scalar *x, size ldx, WORK_ARRAYS, int *iter, int *info) {
    wide_pivots p;
    OR_PASS_ON(*info = close_pivots(&p, ipiv,
                                    MIXED(gesv)(NULL, *n, *nrhs, a, *lda, open_pivots(&p, *n, NULL),
                                                b, *ldb, x, *ldx, iter)),
               MIXED_IN_FORTRAN(gesv), n, nrhs, a, lda, ipiv, b, ldb, x, ldx, WORK, iter, info);
}

EXPORT(void, MIXED_IN_FORTRAN(posv), flag uplo, size n, size nrhs, scalar *a, size lda,
       const scalar *b, size ldb, scalar *x, size ldx, WORK_ARRAYS, int *iter, int *info) {
    OR_PASS_ON(*info = MIXED(posv)(NULL, *uplo, *n, *nrhs, a, *lda, b, *ldb, x, *ldx, iter),
               MIXED_IN_FORTRAN(posv), uplo, n, nrhs, a, lda, b, ldb, x, ldx, WORK, iter, info);
}
#endif
