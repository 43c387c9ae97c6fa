// Lets the AVX-512 kernels run, slowly, on a CPU with only AVX2: SIMDe supplies their intrinsics
// in portable C. It is included ahead of their sources in the build for `make test`.
#ifndef DOUBLES_AVX512_H
#define DOUBLES_AVX512_H

#include <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#define KEEP_IN_REGISTER(x) (void)(x)

// SIMDe 0.7 lacks these two. Like the instructions, they touch only the lanes in the mask.
static inline simde__m512d load_lanes(simde__mmask8 lanes, const double *from) {
    simde__m512d x = {0};
    for (unsigned lane = 0; lane < 8; lane++)
        if (lanes & (1U << lane))
            x[lane] = from[lane];
    return x;
}

static inline void store_lanes(double *to, simde__mmask8 lanes, simde__m512d x) {
    for (unsigned lane = 0; lane < 8; lane++)
        if (lanes & (1U << lane))
            to[lane] = x[lane];
}

// And it rounds these twice.
static inline simde__m512d fused(simde__m512d a, simde__m512d b, simde__m512d c) {
    for (int lane = 0; lane < 8; lane++)
        c[lane] = __builtin_fma(a[lane], b[lane], c[lane]);
    return c;
}

static inline simde__m512d round_lanes(simde__m512d x) {
    for (int lane = 0; lane < 8; lane++)
        x[lane] = __builtin_nearbyint(x[lane]);
    return x;
}

#undef _mm512_maskz_loadu_pd
#undef _mm512_mask_storeu_pd
#undef _mm512_stream_pd
#undef _mm512_shuffle_f64x2
#undef _mm512_roundscale_pd
#undef _mm512_fmadd_pd
#undef _mm512_fmsub_pd
#undef _mm512_fnmadd_pd
// NOLINTBEGIN(bugprone-reserved-identifier)
#define _mm512_maskz_loadu_pd load_lanes
#define _mm512_mask_storeu_pd store_lanes
#define _mm512_stream_pd simde_mm512_store_pd
#define _mm512_shuffle_f64x2 simde_mm512_shuffle_f64x2
#define _mm512_roundscale_pd(x, mode) round_lanes(x)
#define _mm512_fmadd_pd(a, b, c) fused(a, b, c)
#define _mm512_fmsub_pd(a, b, c) fused(a, b, -(c))
#define _mm512_fnmadd_pd(a, b, c) fused(-(a), b, c)
// NOLINTEND(bugprone-reserved-identifier)

#endif
