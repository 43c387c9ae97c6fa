#include "kernels/select.h"

#include <strings.h>

#include "kernels/openblas/library.h"
#include "tilelib.h"

#if defined(__x86_64__)
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ON_X86(tables) IN_EACH_PRECISION(&, tables)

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

// Whether Linux could turn the unit on. It is asked to only by a call that is large enough to gain.
static bool has_amx(void) {
#if defined(EMULATE_AVX512)
    return has_avx512();
#else
    enum { GET_SUPPORTED = 0x1021, TILE_DATA = 18, BF16_TILE_INT8 = 1 << 22 | 1 << 24 | 1 << 25 };
    unsigned long features = 0;
    unsigned r[4] = {0};
    return has_avx512() && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
           __get_cpuid_count(7, 0, &r[0], &r[1], &r[2], &r[3]) &&
           (r[3] & BF16_TILE_INT8) == BF16_TILE_INT8 &&
           syscall(SYS_arch_prctl, GET_SUPPORTED, &features) == 0 && (features >> TILE_DATA & 1U);
#endif
}
#else
#define ON_X86(tables) NULL
#define has_avx2 NULL
#define has_avx512 NULL
#define has_amx NULL
#endif

// Fastest first.
static const kernel_set sets[] = {
    {"amx", has_amx, {ON_X86(avx512_emulating_kernels)}, false},
    {"avx512", has_avx512, {ON_X86(avx512_kernels)}, false},
    {"avx2", has_avx2, {ON_X86(avx2_kernels)}, false},
    {"openblas", openblas_load, {IN_EACH_PRECISION(&, openblas_kernels)}, false},
    {"int8", has_avx2, {ON_X86(avx2_emulating_kernels)}, true},
};

int select_kernels(const char *name, const kernel_set **set) {
    bool automatic = strcasecmp(name, "auto") == 0;
    int error = LIB_ERR_SETTING;
    for (size_t i = 0; i < sizeof sets / sizeof sets[0]; i++) {
        if (automatic ? sets[i].only_by_name : strcasecmp(name, sets[i].name) != 0)
            continue;
        if (sets[i].tables[0] && sets[i].can_run()) {
            *set = &sets[i];
            return 0;
        }
        error = LIB_ERR_KERNEL_UNAVAILABLE;
    }
    return error;
}
