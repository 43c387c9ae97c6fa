// AVX2 with FMA, as the kernels in simd/ see it.
#ifndef KERNELS_AVX2_VECTOR_H
#define KERNELS_AVX2_VECTOR_H

#include <immintrin.h>
#include <stdint.h>

#include "kernels/precision.h"
#include "kernels/simd/inline.h"

#define ISA_NAME "avx2"
#define KERNEL(name) TYPED(avx2_##name)

// A block of A of BLOCK_ROWS x DEPTH takes 192 KiB: it fits the smallest L2 cache of these CPUs.
enum { LANES = 4, DEPTH = 256, BLOCK_ROWS = 96, L1_SCALARS = 4000 };

typedef scalar vec __attribute__((vector_size(32)));
typedef __m256i lane_mask;

// The lanes first, ..., end - 1.
INLINE lane_mask lanes_between(int64_t first, int64_t end) {
    __m256i lane = _mm256_setr_epi64x(0, 1, 2, 3);
    return _mm256_andnot_si256(_mm256_cmpgt_epi64(_mm256_set1_epi64x(first), lane),
                               _mm256_cmpgt_epi64(_mm256_set1_epi64x(end), lane));
}

INLINE vec vec_splat(scalar x) {
    return _mm256_set1_pd(x);
}

INLINE vec vec_load(const scalar *from) {
    return _mm256_loadu_pd(from);
}

// The other lanes are zero, and their memory is not touched.
INLINE vec vec_load_lanes(const scalar *from, lane_mask lanes) {
    return _mm256_maskload_pd(from, lanes);
}

// Past the cache, to an aligned address. Other threads may see it only after end_streaming.
INLINE void vec_stream(scalar *to, vec x) {
    _mm256_stream_pd(to, x);
}

INLINE void end_streaming(void) {
    _mm_sfence();
}

INLINE void vec_store(scalar *to, vec x) {
    _mm256_storeu_pd(to, x);
}

INLINE void vec_store_lanes(scalar *to, lane_mask lanes, vec x) {
    _mm256_maskstore_pd(to, lanes, x);
}

// a b + c, rounded once.
INLINE vec vec_fmadd(vec a, vec b, vec c) {
    return _mm256_fmadd_pd(a, b, c);
}

// a b - c, rounded once.
INLINE vec vec_fmsub(vec a, vec b, vec c) {
    return _mm256_fmsub_pd(a, b, c);
}

// c - a b, rounded once.
INLINE vec vec_fnmadd(vec a, vec b, vec c) {
    return _mm256_fnmadd_pd(a, b, c);
}

// x in the given lanes, `other` in the rest.
INLINE vec vec_select(lane_mask lanes, vec x, vec other) {
    return _mm256_blendv_pd(other, x, _mm256_castsi256_pd(lanes));
}

// To the nearest integer.
INLINE vec vec_round(vec x) {
    return _mm256_round_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

INLINE scalar vec_sum(vec x) {
    return (x[0] + x[2]) + (x[1] + x[3]);
}

INLINE void vec_transpose(vec x[LANES]) {
    vec even01 = _mm256_unpacklo_pd(x[0], x[1]);
    vec odd01 = _mm256_unpackhi_pd(x[0], x[1]);
    vec even23 = _mm256_unpacklo_pd(x[2], x[3]);
    vec odd23 = _mm256_unpackhi_pd(x[2], x[3]);
    x[0] = _mm256_permute2f128_pd(even01, even23, 0x20);
    x[1] = _mm256_permute2f128_pd(odd01, odd23, 0x20);
    x[2] = _mm256_permute2f128_pd(even01, even23, 0x31);
    x[3] = _mm256_permute2f128_pd(odd01, odd23, 0x31);
}

#endif
