#include "kernels/select.h"

#include <strings.h>

#include "kernels/openblas/library.h"
#include "tilelib.h"

#if defined(__x86_64__)
#define ON_X86(table) (&(table))

// The compiler's test covers the operating system's support for the registers too.
static bool has_avx2(void) {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512(void) {
#if defined(EMULATE_AVX512) // a build for the tests, with the intrinsics in portable C
    return has_avx2();
#else
    return has_avx2() && __builtin_cpu_supports("avx512f");
#endif
}
#else
#define ON_X86(table) NULL
#define has_avx2 NULL
#define has_avx512 NULL
#endif

// Fastest first.
static const kernel_set sets[] = {
    {"avx512", has_avx512, ON_X86(d_avx512_kernels)},
    {"avx2", has_avx2, ON_X86(d_avx2_kernels)},
    {"openblas", openblas_load, &d_openblas_kernels},
};

int select_kernels(const char *name, const kernel_set **set) {
    bool automatic = strcasecmp(name, "auto") == 0;
    int error = LIB_ERR_SETTING;
    for (size_t i = 0; i < sizeof sets / sizeof sets[0]; i++) {
        if (!automatic && strcasecmp(name, sets[i].name) != 0)
            continue;
        if (sets[i].d_table && sets[i].can_run()) {
            *set = &sets[i];
            return 0;
        }
        error = LIB_ERR_KERNEL_UNAVAILABLE;
    }
    return error;
}
