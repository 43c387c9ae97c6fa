// Fortran's calling convention: each argument by address, with 32-bit integers, and then the length
// of each flag. Many C callers leave the lengths out, so they are never read.
#ifndef COMPAT_TYPED_FORTRAN_H
#define COMPAT_TYPED_FORTRAN_H

#include "compat/next.h"
#include "kernels/precision.h"

#define FORTRAN(name) JOINED(PRECISION, name, _)

// Declares a symbol that the library exports, and starts its definition.
#define EXPORT(type, function, ...)                                                                \
    LIB_API type function(__VA_ARGS__);                                                            \
    type function(__VA_ARGS__)

typedef const char *flag;
typedef const int *size;

#define LENGTH(number) __attribute__((unused)) size_t length##number
#define ONE_FLAG LENGTH(1)
#define TWO_FLAGS ONE_FLAG, LENGTH(2)
#define THREE_FLAGS TWO_FLAGS, LENGTH(3)
#define FOUR_FLAGS THREE_FLAGS, LENGTH(4)

#endif
