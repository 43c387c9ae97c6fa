! The routines of one precision, for tilelib.F90.
use, intrinsic :: iso_c_binding
implicit none
integer, parameter, private :: wp = KIND_OF_REAL

interface
    integer(c_int) function ROUTINE(gemm)( &
            ctx, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: transa, transb
        integer(c_int64_t), value :: m, n, k, lda, ldb, ldc
        SCALAR(wp), value :: alpha, beta
        SCALAR(wp), intent(in) :: a(*), b(*)
        SCALAR(wp) :: c(*)
    end function
    integer(c_int) function ROUTINE(syrk)( &
            ctx, uplo, trans, n, k, alpha, a, lda, beta, c, ldc) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo, trans
        integer(c_int64_t), value :: n, k, lda, ldc
        SCALAR(wp), value :: alpha, beta
        SCALAR(wp), intent(in) :: a(*)
        SCALAR(wp) :: c(*)
    end function
    integer(c_int) function ROUTINE(syr2k)( &
            ctx, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo, trans
        integer(c_int64_t), value :: n, k, lda, ldb, ldc
        SCALAR(wp), value :: alpha, beta
        SCALAR(wp), intent(in) :: a(*), b(*)
        SCALAR(wp) :: c(*)
    end function
    integer(c_int) function ROUTINE(symm)( &
            ctx, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: side, uplo
        integer(c_int64_t), value :: m, n, lda, ldb, ldc
        SCALAR(wp), value :: alpha, beta
        SCALAR(wp), intent(in) :: a(*), b(*)
        SCALAR(wp) :: c(*)
    end function
    integer(c_int) function ROUTINE(trsm)( &
            ctx, side, uplo, transa, diag, m, n, alpha, a, lda, b, ldb) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: side, uplo, transa, diag
        integer(c_int64_t), value :: m, n, lda, ldb
        SCALAR(wp), value :: alpha
        SCALAR(wp), intent(in) :: a(*)
        SCALAR(wp) :: b(*)
    end function
    integer(c_int) function ROUTINE(trmm)( &
            ctx, side, uplo, transa, diag, m, n, alpha, a, lda, b, ldb) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: side, uplo, transa, diag
        integer(c_int64_t), value :: m, n, lda, ldb
        SCALAR(wp), value :: alpha
        SCALAR(wp), intent(in) :: a(*)
        SCALAR(wp) :: b(*)
    end function
    integer(c_int) function ROUTINE(potrf)(ctx, uplo, n, a, lda) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo
        integer(c_int64_t), value :: n, lda
        SCALAR(wp) :: a(*)
    end function
    integer(c_int) function ROUTINE(potrs)(ctx, uplo, n, nrhs, a, lda, b, ldb) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo
        integer(c_int64_t), value :: n, nrhs, lda, ldb
        SCALAR(wp), intent(in) :: a(*)
        SCALAR(wp) :: b(*)
    end function
    integer(c_int) function ROUTINE(posv)(ctx, uplo, n, nrhs, a, lda, b, ldb) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo
        integer(c_int64_t), value :: n, nrhs, lda, ldb
        SCALAR(wp) :: a(*), b(*)
    end function
    integer(c_int) function ROUTINE(potri)(ctx, uplo, n, a, lda) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo
        integer(c_int64_t), value :: n, lda
        SCALAR(wp) :: a(*)
    end function
    integer(c_int) function ROUTINE(trtri)(ctx, uplo, diag, n, a, lda) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo, diag
        integer(c_int64_t), value :: n, lda
        SCALAR(wp) :: a(*)
    end function
    integer(c_int) function ROUTINE(lauum)(ctx, uplo, n, a, lda) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo
        integer(c_int64_t), value :: n, lda
        SCALAR(wp) :: a(*)
    end function
    integer(c_int) function ROUTINE(getrf)(ctx, m, n, a, lda, ipiv) bind(C)
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m, n, lda
        SCALAR(wp) :: a(*)
        integer(c_int64_t) :: ipiv(*)
    end function
    integer(c_int) function ROUTINE(getrs)(ctx, trans, n, nrhs, a, lda, ipiv, b, ldb) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: trans
        integer(c_int64_t), value :: n, nrhs, lda, ldb
        SCALAR(wp), intent(in) :: a(*)
        integer(c_int64_t), intent(in) :: ipiv(*)
        SCALAR(wp) :: b(*)
    end function
    integer(c_int) function ROUTINE(gesv)(ctx, n, nrhs, a, lda, ipiv, b, ldb) bind(C)
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n, nrhs, lda, ldb
        SCALAR(wp) :: a(*), b(*)
        integer(c_int64_t) :: ipiv(*)
    end function
    integer(c_int) function ROUTINE(getri)(ctx, n, a, lda, ipiv) bind(C)
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n, lda
        SCALAR(wp) :: a(*)
        integer(c_int64_t), intent(in) :: ipiv(*)
    end function
    integer(c_int) function ROUTINE(geqrf)(ctx, m, n, a, lda, tau) bind(C)
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m, n, lda
        SCALAR(wp) :: a(*), tau(*)
    end function
    integer(c_int) function OF_Q(mqr)(ctx, side, trans, m, n, k, a, lda, tau, c, ldc) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: side, trans
        integer(c_int64_t), value :: m, n, k, lda, ldc
        SCALAR(wp), intent(in) :: a(*), tau(*)
        SCALAR(wp) :: c(*)
    end function
    integer(c_int) function OF_Q(gqr)(ctx, m, n, k, a, lda, tau) bind(C)
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m, n, k, lda
        SCALAR(wp) :: a(*)
        SCALAR(wp), intent(in) :: tau(*)
    end function
    integer(c_int) function ROUTINE(gelqf)(ctx, m, n, a, lda, tau) bind(C)
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m, n, lda
        SCALAR(wp) :: a(*), tau(*)
    end function
    integer(c_int) function OF_Q(mlq)(ctx, side, trans, m, n, k, a, lda, tau, c, ldc) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: side, trans
        integer(c_int64_t), value :: m, n, k, lda, ldc
        SCALAR(wp), intent(in) :: a(*), tau(*)
        SCALAR(wp) :: c(*)
    end function
    integer(c_int) function OF_Q(glq)(ctx, m, n, k, a, lda, tau) bind(C)
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m, n, k, lda
        SCALAR(wp) :: a(*)
        SCALAR(wp), intent(in) :: tau(*)
    end function
    integer(c_int) function ROUTINE(gels)(ctx, trans, m, n, nrhs, a, lda, b, ldb) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: trans
        integer(c_int64_t), value :: m, n, nrhs, lda, ldb
        SCALAR(wp) :: a(*), b(*)
    end function
    integer(c_int) function ROUTINE(geqrf_tiled)(ctx, m, n, a, lda, factors) bind(C)
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: m, n, lda
        SCALAR(wp) :: a(*)
        type(c_ptr), intent(out) :: factors
    end function
    integer(c_int) function OF_Q(mqr_tiled)(ctx, trans, m, n, nrhs, a, lda, factors, b, ldb) bind(C)
        import
        type(c_ptr), value :: ctx, factors
        character(kind=c_char), value :: trans
        integer(c_int64_t), value :: m, n, nrhs, lda, ldb
        SCALAR(wp), intent(in) :: a(*)
        SCALAR(wp) :: b(*)
    end function
    integer(c_int) function ROUTINE(geqrs_tiled)(ctx, m, n, nrhs, a, lda, factors, b, ldb) bind(C)
        import
        type(c_ptr), value :: ctx, factors
        integer(c_int64_t), value :: m, n, nrhs, lda, ldb
        SCALAR(wp), intent(in) :: a(*)
        SCALAR(wp) :: b(*)
    end function
    integer(c_int) function ROUTINE(getrf_incpiv)(ctx, n, a, lda, factors) bind(C)
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n, lda
        SCALAR(wp) :: a(*)
        type(c_ptr), intent(out) :: factors
    end function
    integer(c_int) function ROUTINE(getrs_incpiv)(ctx, n, nrhs, a, lda, factors, b, ldb) bind(C)
        import
        type(c_ptr), value :: ctx, factors
        integer(c_int64_t), value :: n, nrhs, lda, ldb
        SCALAR(wp), intent(in) :: a(*)
        SCALAR(wp) :: b(*)
    end function
    integer(c_int) function ROUTINE(lange)(ctx, norm, m, n, a, lda, value) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: norm
        integer(c_int64_t), value :: m, n, lda
        SCALAR(wp), intent(in) :: a(*)
        real(wp), intent(out) :: value
    end function
    integer(c_int) function ROUTINE(lansy)(ctx, norm, uplo, n, a, lda, value) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: norm, uplo
        integer(c_int64_t), value :: n, lda
        SCALAR(wp), intent(in) :: a(*)
        real(wp), intent(out) :: value
    end function
    integer(c_int) function ROUTINE(lantr)(ctx, norm, uplo, diag, m, n, a, lda, value) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: norm, uplo, diag
        integer(c_int64_t), value :: m, n, lda
        SCALAR(wp), intent(in) :: a(*)
        real(wp), intent(out) :: value
    end function
    integer(c_int) function ROUTINE(lacpy)(ctx, uplo, m, n, a, lda, b, ldb) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo
        integer(c_int64_t), value :: m, n, lda, ldb
        SCALAR(wp), intent(in) :: a(*)
        SCALAR(wp) :: b(*)
    end function
    integer(c_int) function ROUTINE(laset)(ctx, uplo, m, n, alpha, beta, a, lda) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo
        integer(c_int64_t), value :: m, n, lda
        SCALAR(wp), value :: alpha, beta
        SCALAR(wp) :: a(*)
    end function
    integer(c_int) function ROUTINE(pocon)(ctx, uplo, n, a, lda, anorm, rcond) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo
        integer(c_int64_t), value :: n, lda
        SCALAR(wp), intent(in) :: a(*)
        real(wp), value :: anorm
        real(wp), intent(out) :: rcond
    end function
    integer(c_int) function ROUTINE(gecon)(ctx, norm, n, a, lda, anorm, rcond) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: norm
        integer(c_int64_t), value :: n, lda
        SCALAR(wp), intent(in) :: a(*)
        real(wp), value :: anorm
        real(wp), intent(out) :: rcond
    end function
#ifdef HERMITIAN
    integer(c_int) function ROUTINE(herk)( &
            ctx, uplo, trans, n, k, alpha, a, lda, beta, c, ldc) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo, trans
        integer(c_int64_t), value :: n, k, lda, ldc
        real(wp), value :: alpha, beta
        SCALAR(wp), intent(in) :: a(*)
        SCALAR(wp) :: c(*)
    end function
    integer(c_int) function ROUTINE(her2k)( &
            ctx, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo, trans
        integer(c_int64_t), value :: n, k, lda, ldb, ldc
        SCALAR(wp), value :: alpha
        SCALAR(wp), intent(in) :: a(*), b(*)
        real(wp), value :: beta
        SCALAR(wp) :: c(*)
    end function
    integer(c_int) function ROUTINE(hemm)( &
            ctx, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: side, uplo
        integer(c_int64_t), value :: m, n, lda, ldb, ldc
        SCALAR(wp), value :: alpha, beta
        SCALAR(wp), intent(in) :: a(*), b(*)
        SCALAR(wp) :: c(*)
    end function
    integer(c_int) function ROUTINE(lanhe)(ctx, norm, uplo, n, a, lda, value) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: norm, uplo
        integer(c_int64_t), value :: n, lda
        SCALAR(wp), intent(in) :: a(*)
        real(wp), intent(out) :: value
    end function
#endif
#ifdef MIXED
    integer(c_int) function MIXED(gesv)(ctx, n, nrhs, a, lda, ipiv, b, ldb, x, ldx, iter) bind(C)
        import
        type(c_ptr), value :: ctx
        integer(c_int64_t), value :: n, nrhs, lda, ldb, ldx
        SCALAR(wp) :: a(*), x(*)
        integer(c_int64_t) :: ipiv(*)
        SCALAR(wp), intent(in) :: b(*)
        integer(c_int), intent(out) :: iter
    end function
    integer(c_int) function MIXED(posv)(ctx, uplo, n, nrhs, a, lda, b, ldb, x, ldx, iter) bind(C)
        import
        type(c_ptr), value :: ctx
        character(kind=c_char), value :: uplo
        integer(c_int64_t), value :: n, nrhs, lda, ldb, ldx
        SCALAR(wp) :: a(*), x(*)
        SCALAR(wp), intent(in) :: b(*)
        integer(c_int), intent(out) :: iter
    end function
#endif
end interface

#undef ROUTINE
#undef OF_Q
#undef MIXED
#undef KIND_OF_REAL
