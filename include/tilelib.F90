! The calls of tilelib.h, for Fortran 2003. Compile this file with the program, and `use tilelib`.
!
! Sizes are integer(c_int64_t), and a context is a type(c_ptr): c_null_ptr for the default one. A name
! must end with c_null_char. The text that a call returns is a C string.

#define JOIN(prefix) prefix
#define SCALAR real

module tilelib_s
#define KIND_OF_REAL c_float
#define ROUTINE(name) JOIN(lib_s)name
#define OF_Q(name) JOIN(lib_sor)name
#include "tilelib_routines.inc"
end module

module tilelib_d
#define KIND_OF_REAL c_double
#define ROUTINE(name) JOIN(lib_d)name
#define OF_Q(name) JOIN(lib_dor)name
#define MIXED(name) JOIN(lib_ds)name
#include "tilelib_routines.inc"
end module

#undef SCALAR
#define SCALAR complex
#define HERMITIAN

module tilelib_c
#define KIND_OF_REAL c_float
#define ROUTINE(name) JOIN(lib_c)name
#define OF_Q(name) JOIN(lib_cun)name
#include "tilelib_routines.inc"
end module

module tilelib_z
#define KIND_OF_REAL c_double
#define ROUTINE(name) JOIN(lib_z)name
#define OF_Q(name) JOIN(lib_zun)name
#define MIXED(name) JOIN(lib_zc)name
#include "tilelib_routines.inc"
end module

module tilelib
    use, intrinsic :: iso_c_binding
    use tilelib_s
    use tilelib_d
    use tilelib_c
    use tilelib_z
    implicit none

    interface
        type(c_ptr) function lib_version() bind(C)
            import
        end function
        type(c_ptr) function lib_strerror(info) bind(C)
            import
            integer(c_int), value :: info
        end function
        integer(c_int) function lib_context_create(ctx) bind(C)
            import
            type(c_ptr), intent(out) :: ctx
        end function
        subroutine lib_context_destroy(ctx) bind(C)
            import
            type(c_ptr), value :: ctx
        end subroutine
        subroutine lib_context_release(ctx) bind(C)
            import
            type(c_ptr), value :: ctx
        end subroutine
        integer(c_int) function lib_context_set_threads(ctx, threads) bind(C)
            import
            type(c_ptr), value :: ctx
            integer(c_int), value :: threads
        end function
        integer(c_int) function lib_context_set_tile_size(ctx, tile_size) bind(C)
            import
            type(c_ptr), value :: ctx
            integer(c_int64_t), value :: tile_size
        end function
        integer(c_int) function lib_context_set_kernel(ctx, name) bind(C)
            import
            type(c_ptr), value :: ctx
            character(kind=c_char), intent(in) :: name(*)
        end function
        integer(c_int) function lib_context_set_accuracy(ctx, name) bind(C)
            import
            type(c_ptr), value :: ctx
            character(kind=c_char), intent(in) :: name(*)
        end function
        integer(c_int) function lib_context_set_schedule(ctx, name) bind(C)
            import
            type(c_ptr), value :: ctx
            character(kind=c_char), intent(in) :: name(*)
        end function
        integer(c_int) function lib_context_set_workspace_cap(ctx, bytes) bind(C)
            import
            type(c_ptr), value :: ctx
            integer(c_size_t), value :: bytes
        end function
        integer(c_int) function lib_context_threads(ctx) bind(C)
            import
            type(c_ptr), value :: ctx
        end function
        type(c_ptr) function lib_context_kernel(ctx) bind(C)
            import
            type(c_ptr), value :: ctx
        end function
        integer(c_size_t) function lib_context_workspace(ctx) bind(C)
            import
            type(c_ptr), value :: ctx
        end function
        integer(c_int64_t) function lib_context_emulated_flops(ctx) bind(C)
            import
            type(c_ptr), value :: ctx
        end function
        integer(c_int) function lib_context_moduli(ctx) bind(C)
            import
            type(c_ptr), value :: ctx
        end function
        subroutine lib_tile_factors_destroy(factors) bind(C)
            import
            type(c_ptr), value :: factors
        end subroutine
    end interface
end module
