// Level 3 BLAS, under its CBLAS names. A row-major matrix is the transpose of a column-major one,
// so a row-major call is the column-major call for the transposed result.
#include "compat/typed/fortran.h"

#define CBLAS(name) JOINED(cblas_, PRECISION, name)

// A complex coefficient comes by its address.
typedef REAL_OR_COMPLEX(scalar, const scalar *) given;
#define VALUE(x) (REAL_OR_COMPLEX(, *)(x))

enum { ROW_MAJOR = 101, COLUMN_MAJOR = 102, TRANS = 111, UPLO = 121, DIAG = 131, SIDE = 141 };

// The letters of an enum that starts at `first`. A bad value or layout gets one that is refused.
static char letter_of(int layout, int value, int first, const char *by_rows,
                      const char *by_columns) {
    const char *letters = layout == ROW_MAJOR ? by_rows : layout == COLUMN_MAJOR ? by_columns : "";
    return (char)(value >= first && value - first < (int)strlen(letters) ? letters[value - first]
                                                                         : '?');
}

static char op_of(int layout, int trans) {
    return letter_of(layout, trans, TRANS, "NTC", "NTC");
}

static char uplo_of(int layout, int uplo) {
    return letter_of(layout, uplo, UPLO, "LU", "UL");
}

static char side_of(int layout, int side) {
    return letter_of(layout, side, SIDE, "RL", "LR");
}

// That of a rank update turns with the layout.
static char trans_of(int layout, int trans, bool hermitian) {
    return letter_of(layout, trans, TRANS, !IS_COMPLEX ? "TNN" : hermitian ? "C?N" : "TN?", "NTC");
}

EXPORT(void, CBLAS(gemm), int layout, int transa, int transb, int m, int n, int k, given alpha,
       const scalar *a, int lda, const scalar *b, int ldb, given beta, scalar *c, int ldc) {
    const char op_a = op_of(layout, transa);
    const char op_b = op_of(layout, transb);
    // NOLINTNEXTLINE(readability-suspicious-call-argument): (A B)' = B' A'
    OR_PASS_ON(layout == ROW_MAJOR ? ROUTINE(gemm)(NULL, op_b, op_a, n, m, k, VALUE(alpha), b, ldb,
                                                   a, lda, VALUE(beta), c, ldc)
                                   : ROUTINE(gemm)(NULL, op_a, op_b, m, n, k, VALUE(alpha), a, lda,
                                                   b, ldb, VALUE(beta), c, ldc),
               CBLAS(gemm), layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

#define SIZES (layout == ROW_MAJOR ? n : m), (layout == ROW_MAJOR ? m : n)

#define WITH_TRIANGLE(name)                                                                        \
    EXPORT(void, CBLAS(name), int layout, int side, int uplo, int transa, int diag, int m, int n,  \
           given alpha, const scalar *a, int lda, scalar *b, int ldb) {                            \
        OR_PASS_ON(ROUTINE(name)(NULL, side_of(layout, side), uplo_of(layout, uplo),               \
                                 op_of(layout, transa), letter_of(layout, diag, DIAG, "NU", "NU"), \
                                 SIZES, VALUE(alpha), a, lda, b, ldb),                             \
                   CBLAS(name), layout, side, uplo, transa, diag, m, n, alpha, a, lda, b, ldb);    \
    }

#define WITH_SYMMETRIC(name)                                                                       \
    EXPORT(void, CBLAS(name), int layout, int side, int uplo, int m, int n, given alpha,           \
           const scalar *a, int lda, const scalar *b, int ldb, given beta, scalar *c, int ldc) {   \
        OR_PASS_ON(ROUTINE(name)(NULL, side_of(layout, side), uplo_of(layout, uplo), SIZES,        \
                                 VALUE(alpha), a, lda, b, ldb, VALUE(beta), c, ldc),               \
                   CBLAS(name), layout, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);    \
    }

WITH_TRIANGLE(trsm)
WITH_TRIANGLE(trmm)
WITH_SYMMETRIC(symm)

EXPORT(void, CBLAS(syrk), int layout, int uplo, int trans, int n, int k, given alpha,
       const scalar *a, int lda, given beta, scalar *c, int ldc) {
    OR_PASS_ON(ROUTINE(syrk)(NULL, uplo_of(layout, uplo), trans_of(layout, trans, false), n, k,
                             VALUE(alpha), a, lda, VALUE(beta), c, ldc),
               CBLAS(syrk), layout, uplo, trans, n, k, alpha, a, lda, beta, c, ldc);
}

EXPORT(void, CBLAS(syr2k), int layout, int uplo, int trans, int n, int k, given alpha,
       const scalar *a, int lda, const scalar *b, int ldb, given beta, scalar *c, int ldc) {
    OR_PASS_ON(ROUTINE(syr2k)(NULL, uplo_of(layout, uplo), trans_of(layout, trans, false), n, k,
                              VALUE(alpha), a, lda, b, ldb, VALUE(beta), c, ldc),
               CBLAS(syr2k), layout, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

#if IS_COMPLEX
WITH_SYMMETRIC(hemm)

EXPORT(void, CBLAS(herk), int layout, int uplo, int trans, int n, int k, real alpha,
       const scalar *a, int lda, real beta, scalar *c, int ldc) {
    OR_PASS_ON(ROUTINE(herk)(NULL, uplo_of(layout, uplo), trans_of(layout, trans, true), n, k,
                             alpha, a, lda, beta, c, ldc),
               CBLAS(herk), layout, uplo, trans, n, k, alpha, a, lda, beta, c, ldc);
}

EXPORT(void, CBLAS(her2k), int layout, int uplo, int trans, int n, int k, given alpha,
       const scalar *a, int lda, const scalar *b, int ldb, real beta, scalar *c, int ldc) {
    OR_PASS_ON(ROUTINE(her2k)(NULL, uplo_of(layout, uplo), trans_of(layout, trans, true), n, k,
                              conjugate_if(*alpha, layout == ROW_MAJOR), a, lda, b, ldb, beta, c,
                              ldc),
               CBLAS(her2k), layout, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
#endif
