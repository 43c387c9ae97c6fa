! Solves a Hermitian system through the Fortran module.
program solve
    use tilelib
    implicit none
    integer(c_int64_t), parameter :: n = 2, nrhs = 1
    complex(c_double) :: a(n, n) = reshape([(4, 0), (0, 2), (0, -2), (10, 0)], [n, n])
    complex(c_double) :: x(n) = [(4, -4), (20, 2)]
    integer :: info

    info = lib_zposv(c_null_ptr, 'L', n, nrhs, a, n, x, n)
    print '(a, i0, a, 2f4.1)', 'info = ', info, ': x =', real(x)
end program
