#include "tilelib.h"

const char *lib_version(void) {
    return LIB_VERSION;
}

const char *lib_strerror(int info) {
    switch (info) {
    case 0:
        return "success";
    case LIB_ERR_NO_MEMORY:
        return "out of memory, or the workspace cap is too small for a distributed call";
    case LIB_ERR_MPI:
        return "MPI is not running, or one of its calls has failed";
    case LIB_ERR_SETTING:
        return "the setting is out of range, or is not one of the names that tilelib.h lists";
    case LIB_ERR_KERNEL_UNAVAILABLE:
        return "the kernel cannot run here: the CPU lacks its instructions, or libopenblas.so.0 "
               "cannot be loaded";
    case LIB_ERR_ENV_THREADS:
        return "TILELIB_NUM_THREADS must be a whole number from 0 (automatic) to 1024";
    case LIB_ERR_ENV_KERNEL:
        return "TILELIB_KERNEL must be auto, amx, avx512, avx2, openblas or int8";
    case LIB_ERR_ENV_ACCURACY:
        return "TILELIB_ACCURACY must be componentwise or normwise";
    case LIB_ERR_ENV_TILE_SIZE:
        return "TILELIB_TILE_SIZE must be a whole number from 0 (automatic) to 65536";
    case LIB_ERR_ENV_VERBOSE:
        return "TILELIB_VERBOSE must be 0 or 1";
    case LIB_ERR_ENV_TRACE:
        return "TILELIB_TRACE must name a file that can be written, and /tmp must take one too";
    case LIB_ERR_NO_CUDA:
        return "libtilelib_cuda cannot be loaded: tilelib was built without CUDA, or the loader "
               "does not find it or CUDA's libraries";
    case LIB_ERR_NO_DEVICE:
        return "there is no NVIDIA driver that suits this CUDA, or no device of that number";
    case LIB_ERR_DEVICE_ARRAY:
        return "an array in device memory is on none of the context's devices, is not aligned to "
               "its entries, or has 2^31 columns or 2 GiB between two";
    case LIB_ERR_DEVICE:
        return "a call of CUDA, cuBLAS or cuSOLVER has failed; the output may be written in part";
    default:
        if (info > 0)
            return "the matrix is not positive definite (Cholesky) or not of full rank (other "
                   "routines): see pivot number `info`";
        return info > -100 ? "argument number `-info` is invalid, or differs between ranks (the "
                             "context is not counted)"
                           : "unknown error code";
    }
}
