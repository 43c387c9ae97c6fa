// Lets the AVX-512 kernels run, slowly, on a CPU with only AVX2. It is included ahead of their
// sources in the build for `make test`. SIMDe supplies most intrinsics in portable C; those below
// it lacks, rounds twice, or takes long to compile.
#ifndef DOUBLES_AVX512_H
#define DOUBLES_AVX512_H

#include <immintrin.h>
#include <string.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include "kernels/precision.h"

#define KEEP_IN_REGISTER(x) (void)(x)
#define STAND_IN static __attribute__((noinline, unused))

typedef real real_vector __attribute__((vector_size(64)));
enum { REALS = sizeof(real_vector) / sizeof(real) };

// Like the instructions, these two touch only the lanes in the mask.
STAND_IN real_vector load_lanes(unsigned lanes, const void *from) {
    real_vector x = {0};
    for (unsigned lane = 0; lane < REALS; lane++)
        if (lanes & (1U << lane))
            x[lane] = ((const real *)from)[lane];
    return x;
}

STAND_IN void store_lanes(void *to, unsigned lanes, real_vector x) {
    for (unsigned lane = 0; lane < REALS; lane++)
        if (lanes & (1U << lane))
            ((real *)to)[lane] = x[lane];
}

STAND_IN real_vector blend_lanes(unsigned lanes, real_vector other, real_vector x) {
    store_lanes(&other, lanes, x);
    return other;
}

STAND_IN real_vector fused(real_vector a, real_vector b, real_vector c) {
    for (int lane = 0; lane < REALS; lane++)
        c[lane] = REAL_MATH(fma)(a[lane], b[lane], c[lane]);
    return c;
}

STAND_IN real_vector round_lanes(real_vector x) {
    for (int lane = 0; lane < REALS; lane++)
        x[lane] = REAL_MATH(nearbyint)(x[lane]);
    return x;
}

STAND_IN simde__m512 permute_words(simde__m512 x, simde__m512i choice, simde__m512 y) {
    return simde_mm512_permutex2var_ps(x, choice, y);
}

#undef _mm512_permutex2var_ps
#undef _mm512_maskz_loadu_ps
#undef _mm512_maskz_loadu_pd
#undef _mm512_mask_storeu_ps
#undef _mm512_mask_storeu_pd
#undef _mm512_mask_blend_ps
#undef _mm512_mask_blend_pd
#undef _mm512_stream_ps
#undef _mm512_stream_pd
#undef _mm512_roundscale_ps
#undef _mm512_roundscale_pd
#undef _mm512_fmadd_ps
#undef _mm512_fmadd_pd
#undef _mm512_fmsub_ps
#undef _mm512_fmsub_pd
#undef _mm512_fnmadd_ps
#undef _mm512_fnmadd_pd
// NOLINTBEGIN(bugprone-reserved-identifier)
#define _mm512_permutex2var_ps permute_words
#define _mm512_maskz_loadu_ps load_lanes
#define _mm512_maskz_loadu_pd load_lanes
#define _mm512_mask_storeu_ps store_lanes
#define _mm512_mask_storeu_pd store_lanes
#define _mm512_mask_blend_ps blend_lanes
#define _mm512_mask_blend_pd blend_lanes
#define _mm512_stream_ps simde_mm512_store_ps
#define _mm512_stream_pd simde_mm512_store_pd
#define _mm512_roundscale_ps(x, mode) round_lanes(x)
#define _mm512_roundscale_pd(x, mode) round_lanes(x)
#define _mm512_fmadd_ps fused
#define _mm512_fmadd_pd fused
#define _mm512_fmsub_ps(a, b, c) fused(a, b, -(c))
#define _mm512_fmsub_pd(a, b, c) fused(a, b, -(c))
#define _mm512_fnmadd_ps(a, b, c) fused(-(a), b, c)
#define _mm512_fnmadd_pd(a, b, c) fused(-(a), b, c)
// NOLINTEND(bugprone-reserved-identifier)

#endif
