// NVIDIA's names and types for the precision being compiled.
#ifndef GPU_TYPED_NAMES_H
#define GPU_TYPED_NAMES_H

#include <cusolverDn.h>

#include "kernels/precision.h"

#define CAPITAL_s S
#define CAPITAL_d D
#define CAPITAL_c C
#define CAPITAL_z Z
#define CAPITAL JOINED(CAPITAL_, PRECISION, )
#define CUBLAS(name) JOINED(cublas, CAPITAL, name##_v2)
#define CUSOLVER(name) JOINED(cusolverDn, CAPITAL, name)

#if !IS_COMPLEX
typedef real cuda_scalar;
#elif IS_SINGLE
typedef cuComplex cuda_scalar;
#else
typedef cuDoubleComplex cuda_scalar;
#endif

// CUDA's complex types are aligned more strictly than C's.
static inline cuda_scalar for_cuda(scalar x) {
    cuda_scalar same;
    memcpy(&same, &x, sizeof same);
    return same;
}

#endif
