// AVX-512F, as the kernels in simd/ see it. avx2/vector.h says what each operation does.
#ifndef KERNELS_AVX512_VECTOR_H
#define KERNELS_AVX512_VECTOR_H

#include <immintrin.h>
#include <stdint.h>

#include "kernels/precision.h"
#include "kernels/simd/inline.h"

#define ISA_NAME "avx512"
#define KERNEL(name) TYPED(avx512_##name)

// A block of A of BLOCK_ROWS x DEPTH takes 480 KiB: half of a 1 MiB L2 cache.
enum { LANES = 8, DEPTH = 256, BLOCK_ROWS = 240, L1_SCALARS = 5500 };

typedef scalar vec __attribute__((vector_size(64)));
typedef __mmask8 lane_mask;

INLINE lane_mask lanes_between(int64_t first, int64_t end) {
    return (lane_mask)((0xFFU << first) & ~(0xFFU << end));
}

INLINE vec vec_splat(scalar x) {
    return _mm512_set1_pd(x);
}

INLINE vec vec_load(const scalar *from) {
    return _mm512_loadu_pd(from);
}

INLINE vec vec_load_lanes(const scalar *from, lane_mask lanes) {
    return _mm512_maskz_loadu_pd(lanes, from);
}

// Past the cache, to an aligned address. Other threads may see it only after end_streaming.
INLINE void vec_stream(scalar *to, vec x) {
    _mm512_stream_pd(to, x);
}

INLINE void end_streaming(void) {
    _mm_sfence();
}

INLINE void vec_store(scalar *to, vec x) {
    _mm512_storeu_pd(to, x);
}

INLINE void vec_store_lanes(scalar *to, lane_mask lanes, vec x) {
    _mm512_mask_storeu_pd(to, lanes, x);
}

INLINE vec vec_fmadd(vec a, vec b, vec c) {
    return _mm512_fmadd_pd(a, b, c);
}

INLINE vec vec_fmsub(vec a, vec b, vec c) {
    return _mm512_fmsub_pd(a, b, c);
}

INLINE vec vec_fnmadd(vec a, vec b, vec c) {
    return _mm512_fnmadd_pd(a, b, c);
}

INLINE vec vec_select(lane_mask lanes, vec x, vec other) {
    return _mm512_mask_blend_pd(lanes, other, x);
}

INLINE vec vec_round(vec x) {
    return _mm512_roundscale_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

INLINE scalar vec_sum(vec x) {
    x += _mm512_shuffle_f64x2(x, x, 0x4E); // halves
    x += _mm512_shuffle_f64x2(x, x, 0xB1); // quarters
    return x[0] + x[1];
}

// Transposes the 2 x 2 blocks, then sorts the blocks in two rounds of even and odd.
INLINE void vec_transpose(vec x[LANES]) {
    vec pairs[LANES];
    vec quads[LANES];
    UNROLL
    for (int j = 0; j < LANES; j += 2) {
        pairs[j] = _mm512_unpacklo_pd(x[j], x[j + 1]);
        pairs[j + 1] = _mm512_unpackhi_pd(x[j], x[j + 1]);
    }
    UNROLL
    for (int q = 0; q < 4; q++) {
        int j = q / 2 * 4 + q % 2;
        quads[j] = _mm512_shuffle_f64x2(pairs[j], pairs[j + 2], 0x88);
        quads[j + 2] = _mm512_shuffle_f64x2(pairs[j], pairs[j + 2], 0xDD);
    }
    UNROLL
    for (int j = 0; j < 4; j++) {
        x[j] = _mm512_shuffle_f64x2(quads[j], quads[j + 4], 0x88);
        x[j + 4] = _mm512_shuffle_f64x2(quads[j], quads[j + 4], 0xDD);
    }
}

#endif
