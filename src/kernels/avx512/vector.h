// AVX-512F, as the kernels in simd/ see it. avx2/vector.h says what each operation does.
#ifndef KERNELS_AVX512_VECTOR_H
#define KERNELS_AVX512_VECTOR_H

#include <immintrin.h>

#include "kernels/precision.h"
#include "kernels/simd/inline.h"

#define EMULATION amx_emulation
#define KERNEL(name) TYPED(avx512_##name)

// A mask has a bit for each real.
#if IS_SINGLE
#define ON_REALS(operation) _mm512_##operation##_ps
typedef __mmask16 lane_mask;
#else
#define ON_REALS(operation) _mm512_##operation##_pd
typedef __mmask8 lane_mask;
#endif

// A block of A of BLOCK_PANELS x DEPTH takes 480 KiB: half of a 1 MiB L2 cache.
enum { VECTOR_BYTES = 64, DEPTH = 256, BLOCK_PANELS = 30, L1_BYTES = 44000 };

typedef real vec __attribute__((vector_size(VECTOR_BYTES)));

INLINE lane_mask lanes_between(int64_t first, int64_t end) {
    return (lane_mask)((~0U << first * PARTS) & ~(~0U << end * PARTS));
}

INLINE vec vec_splat(real x) {
    return ON_REALS(set1)(x);
}

INLINE vec vec_load(const scalar *from) {
    return ON_REALS(loadu)(from);
}

INLINE vec vec_load_lanes(const scalar *from, lane_mask lanes) {
    return ON_REALS(maskz_loadu)(lanes, from);
}

INLINE vec vec_load_halves(const scalar *low, const scalar *high) {
    return (vec)_mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd((const double *)low)),
                                   _mm256_loadu_pd((const double *)high), 1);
}

INLINE void vec_stream(scalar *to, vec x) {
    ON_REALS(stream)((real *)to, x);
}

INLINE void end_streaming(void) {
    _mm_sfence();
}

INLINE void vec_store(scalar *to, vec x) {
    ON_REALS(storeu)(to, x);
}

INLINE void vec_store_between(scalar *to, int64_t first, int64_t end, vec x) {
    ON_REALS(mask_storeu)(to, lanes_between(first, end), x);
}

INLINE void vec_store_halves(scalar *low, scalar *high, vec x) {
    _mm256_storeu_pd((double *)low, _mm512_castpd512_pd256((__m512d)x));
    _mm256_storeu_pd((double *)high, _mm512_extractf64x4_pd((__m512d)x, 1));
}

INLINE vec vec_fmadd(vec a, vec b, vec c) {
    return ON_REALS(fmadd)(a, b, c);
}

INLINE vec vec_fmsub(vec a, vec b, vec c) {
    return ON_REALS(fmsub)(a, b, c);
}

INLINE vec vec_fnmadd(vec a, vec b, vec c) {
    return ON_REALS(fnmadd)(a, b, c);
}

INLINE vec vec_select(lane_mask lanes, vec x, vec other) {
    return ON_REALS(mask_blend)(lanes, other, x);
}

INLINE vec vec_round(vec x) {
    return ON_REALS(roundscale)(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

// Blocks are moved by one instruction, which takes any 16 of the 32 words of two vectors.
typedef uint32_t word_choice __attribute__((vector_size(VECTOR_BYTES)));

#define EACH_WORD ((word_choice){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

INLINE vec choose_words(vec x, vec y, word_choice choice) {
    return (vec)_mm512_permutex2var_ps((__m512)x, (__m512i)choice, (__m512)y);
}

INLINE vec vec_to_end(vec x, int64_t count) {
    return choose_words(x, x, EACH_WORD + (uint32_t)(count * (int64_t)sizeof(scalar) / 4));
}

INLINE word_choice even_choice(uint32_t words) {
    return EACH_WORD + (EACH_WORD & words) / words * (16 - words);
}

INLINE vec vec_swap_blocks(vec x, size_t bytes) {
    return choose_words(x, x, EACH_WORD ^ (uint32_t)(bytes / 4));
}

INLINE vec vec_even_blocks(vec x, vec y, size_t bytes) {
    return choose_words(x, y, even_choice((uint32_t)(bytes / 4)));
}

INLINE vec vec_odd_blocks(vec x, vec y, size_t bytes) {
    return choose_words(x, y, even_choice((uint32_t)(bytes / 4)) + (uint32_t)(bytes / 4));
}

#endif
