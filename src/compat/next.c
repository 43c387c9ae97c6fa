#include "compat/next.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

// Naming it also makes the linker export a program's own, for a BLAS that is loaded later.
__attribute__((weak, visibility("default"))) void xerbla_(const char *name, const int *position,
                                                          size_t length);

// A BLAS that a plug-in has loaded for itself is not among the next objects, but has these names.
static any_routine *look_up(const char *symbol) {
    static const char *const libraries[] = {"libblas.so.3", "liblapack.so.3", "libopenblas.so.0"};
    enum { COUNT = sizeof libraries / sizeof libraries[0] };
    any_routine *address = routine_in(RTLD_NEXT, symbol);
    for (int attempt = 0; attempt < 2 * COUNT && !address; attempt++) {
        void *library =
            dlopen(libraries[attempt % COUNT], RTLD_LAZY | (attempt < COUNT ? RTLD_NOLOAD : 0));
        address = library ? routine_in(library, symbol) : NULL;
    }
    return address;
}

static void report(const char *symbol, int info) {
    char name[16] = "";
    const int position = -info;
    for (size_t i = 0; i + 1 < sizeof name && symbol[i + 1]; i++)
        name[i] = (char)toupper(symbol[i]);
    if (xerbla_ && position > 0 && position < 100 && symbol[strlen(symbol) - 1] == '_')
        xerbla_(name, &position, strlen(name));
    else
        fprintf(stderr, "tilelib: %s failed, and there is no other BLAS or LAPACK to take it: %s\n",
                symbol, lib_strerror(info));
}

any_routine *next_routine(any_routine *_Atomic *found, const char *symbol, int info) {
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    any_routine *next = *found;
    if (info <= LIB_ERR_SETTING && !atomic_flag_test_and_set(&has_warned))
        fprintf(stderr, "tilelib: passing all calls on: %s\n", lib_strerror(info));
    if (!next)
        *found = next = look_up(symbol);
    if (!next)
        report(symbol, info);
    return next;
}
