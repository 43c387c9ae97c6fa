// For the tables that call the library in the precision being compiled.
#ifndef DRIVER_TYPED_CALLS_H
#define DRIVER_TYPED_CALLS_H

#include "driver/routines.h"
#include "kernels/precision.h"

#define CALL(stem, ...)                                                                            \
    static int call_##stem(lib_context *ctx, const problem *p) {                                   \
        (void)ctx;                                                                                 \
        return __VA_ARGS__;                                                                        \
    }
#define NAMED(stem)                                                                                \
    { #stem, call_##stem }

#define ALPHA ((scalar)p->alpha)
#define BETA ((scalar)p->beta)

#endif
