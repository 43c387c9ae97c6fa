// Fortran's calling convention: each argument by address, with 32-bit integers, and then the length
// of each flag. Many C callers leave the lengths out, so they are not parameters here: a function
// may write to its parameters, as for a tail call, and would then write to such a caller's frame.
#ifndef COMPAT_TYPED_FORTRAN_H
#define COMPAT_TYPED_FORTRAN_H

#include "compat/next.h"
#include "kernels/precision.h"

#define FORTRAN(name) JOINED(PRECISION, name, _)

// Declares a symbol that the library exports, and starts its definition. The next library's is
// given four lengths, which is the most that any reads.
#define EXPORT(type, function, ...)                                                                \
    typedef type NEXT_TYPE(function)(__VA_ARGS__, size_t, size_t, size_t, size_t);                 \
    LIB_API type function(__VA_ARGS__);                                                            \
    type function(__VA_ARGS__)

typedef const char *flag;
typedef const int *size;

#endif
