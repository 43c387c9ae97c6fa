/* tilelib on NVIDIA GPUs. It needs no CUDA header and no other link flags: libtilelib_cuda, and
 * CUDA with it, is loaded when the first context on devices is made.
 *
 * On such a context, gemm, syrk, herk, trsm, potrf, potrs and posv take each array in the memory of
 * one of its devices, or in host memory, pageable or pinned. All other routines take host memory.
 */
#ifndef TILELIB_CUDA_H
#define TILELIB_CUDA_H

#include "tilelib.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { LIB_MAX_DEVICES = 16 };

struct CUstream_st; /* a cudaStream_t points to one */

/* lib_context_create, for a context that also has these different CUDA devices. Its calls take
 * turns on them, and leave the thread's current device as it was. Returns 0, -i, or a LIB_ERR_
 * code. */
LIB_API int lib_context_create_on_devices(int count, const int devices[], lib_context **ctx);

/* A call starts after the work so far in this stream of the device; the default is NULL, the legacy
 * stream. If all its arrays are on one device and it factors nothing, it may return before it is
 * done, and later work in that stream follows it. Any other call returns when it is done. */
LIB_API int lib_context_set_stream(lib_context *ctx, int device, struct CUstream_st *stream);

/* The most bytes of tiles that each device holds, or SIZE_MAX (the default) for most of what is
 * free. The context keeps them until lib_context_release. */
LIB_API int lib_context_set_device_cap(lib_context *ctx, size_t bytes);

/* The flops that the context's calls have given to its devices, in all. */
LIB_API int64_t lib_context_device_flops(lib_context *ctx);

#ifdef __cplusplus
}
#endif

#endif
