// AVX2 with FMA, as the kernels in simd/ see it. Arithmetic is on reals, side by side; a lane is a
// scalar, which may be two of them.
#ifndef KERNELS_AVX2_VECTOR_H
#define KERNELS_AVX2_VECTOR_H

#include <immintrin.h>

#include "kernels/precision.h"
#include "kernels/simd/inline.h"

#define EMULATION portable_emulation
#define KERNEL(name) TYPED(avx2_##name)

#if IS_SINGLE
#define ON_REALS(operation) _mm256_##operation##_ps
#else
#define ON_REALS(operation) _mm256_##operation##_pd
#endif

// A block of A of BLOCK_PANELS x DEPTH takes 192 KiB: it fits the smallest L2 cache of these CPUs.
enum { VECTOR_BYTES = 32, DEPTH = 256, BLOCK_PANELS = 24, L1_BYTES = 32000 };

typedef real vec __attribute__((vector_size(VECTOR_BYTES)));
typedef __m256i lane_mask;

// The lanes first, ..., end - 1. Neither is negative, or more than the number of lanes.
INLINE lane_mask lanes_between(int64_t first, int64_t end) {
    const int words = sizeof(scalar) / 4;
    const __m256i lane = _mm256_setr_epi32(0, 1 / words, 2 / words, 3 / words, 4 / words, 5 / words,
                                           6 / words, 7 / words);
    return _mm256_andnot_si256(_mm256_cmpgt_epi32(_mm256_set1_epi32((int)first), lane),
                               _mm256_cmpgt_epi32(_mm256_set1_epi32((int)end), lane));
}

// In every real.
INLINE vec vec_splat(real x) {
    return ON_REALS(set1)(x);
}

INLINE vec vec_load(const scalar *from) {
    return ON_REALS(loadu)((const real *)from);
}

// The other lanes are zero, and their memory is not touched.
INLINE vec vec_load_lanes(const scalar *from, lane_mask lanes) {
    return ON_REALS(maskload)((const real *)from, lanes);
}

// Half a vector from each address.
INLINE vec vec_load_halves(const scalar *low, const scalar *high) {
    return (vec)_mm256_loadu2_m128((const float *)high, (const float *)low);
}

// Past the cache, to an aligned address. Other threads may see it only after end_streaming.
INLINE void vec_stream(scalar *to, vec x) {
    ON_REALS(stream)((real *)to, x);
}

INLINE void end_streaming(void) {
    _mm_sfence();
}

INLINE void vec_store(scalar *to, vec x) {
    ON_REALS(storeu)((real *)to, x);
}

INLINE void store_both_ends(scalar *to, int64_t first, int64_t end, vec x, size_t piece) {
    const size_t head = (size_t)first * sizeof *to;
    const size_t tail = (size_t)end * sizeof *to - piece;
    memcpy((char *)to + head, (const char *)&x + head, piece);
    if (piece > sizeof *to)
        memcpy((char *)to + tail, (const char *)&x + tail, piece);
}

// The lanes first, ..., end - 1, as two pieces that may overlap. A masked store is slow on AMD's.
INLINE void vec_store_between(scalar *to, int64_t first, int64_t end, vec x) {
    const int64_t bytes = (end - first) * (int64_t)sizeof *to;
    if (first < 0 || end > VECTOR_BYTES / (int64_t)sizeof *to)
        __builtin_unreachable();
    if (bytes == VECTOR_BYTES)
        vec_store(to, x);
    else if (bytes >= 16)
        store_both_ends(to, first, end, x, 16);
    else if (bytes >= 8 && sizeof *to <= 8)
        store_both_ends(to, first, end, x, 8);
    else if (bytes > 0 && sizeof *to == 4)
        store_both_ends(to, first, end, x, 4);
}

INLINE void vec_store_halves(scalar *low, scalar *high, vec x) {
    _mm256_storeu2_m128((float *)high, (float *)low, (__m256)x);
}

// a b + c, rounded once.
INLINE vec vec_fmadd(vec a, vec b, vec c) {
    return ON_REALS(fmadd)(a, b, c);
}

// a b - c, rounded once.
INLINE vec vec_fmsub(vec a, vec b, vec c) {
    return ON_REALS(fmsub)(a, b, c);
}

// c - a b, rounded once.
INLINE vec vec_fnmadd(vec a, vec b, vec c) {
    return ON_REALS(fnmadd)(a, b, c);
}

// x in the given lanes, `other` in the rest.
INLINE vec vec_select(lane_mask lanes, vec x, vec other) {
    return ON_REALS(blendv)(other, x, (vec)lanes);
}

// To the nearest integer.
INLINE vec vec_round(vec x) {
    return ON_REALS(round)(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

// The first `count` lanes, moved to the far end. The others are undefined.
INLINE vec vec_to_end(vec x, int64_t count) {
    const __m256i words = _mm256_set1_epi32((int)(count * (int64_t)sizeof(scalar) / 4));
    return (vec)_mm256_permutevar8x32_ps(
        (__m256)x, _mm256_add_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), words));
}

// The last three see a vector as blocks of `bytes`, a constant power of two, and pair them up.
// (x1, x0, x3, x2, ...)
INLINE vec vec_swap_blocks(vec x, size_t bytes) {
    const __m256 words = (__m256)x;
    return (vec)(bytes == 4   ? _mm256_permute_ps(words, 0xB1)
                 : bytes == 8 ? _mm256_permute_ps(words, 0x4E)
                              : _mm256_permute2f128_ps(words, words, 1));
}

// (x0, y0, x2, y2, ...)
INLINE vec vec_even_blocks(vec x, vec y, size_t bytes) {
    if (bytes == 4)
        return (vec)_mm256_blend_ps((__m256)x, _mm256_moveldup_ps((__m256)y), 0xAA);
    return (vec)(bytes == 8 ? _mm256_unpacklo_pd((__m256d)x, (__m256d)y)
                            : _mm256_permute2f128_pd((__m256d)x, (__m256d)y, 0x20));
}

// (x1, y1, x3, y3, ...)
INLINE vec vec_odd_blocks(vec x, vec y, size_t bytes) {
    if (bytes == 4)
        return (vec)_mm256_blend_ps(_mm256_movehdup_ps((__m256)x), (__m256)y, 0xAA);
    return (vec)(bytes == 8 ? _mm256_unpackhi_pd((__m256d)x, (__m256d)y)
                            : _mm256_permute2f128_pd((__m256d)x, (__m256d)y, 0x31));
}

#endif
