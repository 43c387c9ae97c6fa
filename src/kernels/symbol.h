// Functions of libraries that are loaded at run time.
#ifndef KERNELS_SYMBOL_H
#define KERNELS_SYMBOL_H

#include <dlfcn.h>
#include <stddef.h>

// To be cast to its real type.
typedef void any_routine(void);

// NULL if there is none. POSIX allows the conversion, which ISO C does not.
static inline any_routine *routine_in(void *library, const char *symbol) {
    return __extension__(any_routine *) dlsym(library, symbol);
}

#endif
