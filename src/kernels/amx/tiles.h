// The AMX unit, and the AVX-512 that works beside it, as the kernels in int8/ see them.
// portable/tiles.h says what each operation does.
#ifndef KERNELS_AMX_TILES_H
#define KERNELS_AMX_TILES_H

#include <sys/syscall.h>
#include <unistd.h>

#include "kernels/int8/words.h"

// Linux keeps the unit off until a process asks for it, and may refuse.
INLINE bool tiles_prepare(void) {
    enum { REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };
    return syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0;
}

// GCC's tile intrinsics do not declare the memory that they touch.
INLINE void memory_barrier(void) {
    __asm__ volatile("" ::: "memory");
}

// Tiles 0 to 3 hold the sums, 4 and 5 the panel of A, 6 and 7 that of B.
typedef struct {
    char unused;
} tile_sums;

INLINE void tiles_begin(void) {
    static const _Alignas(64) struct {
        uint8_t palette, start_row, reserved[14];
        uint16_t row_bytes[16];
        uint8_t rows[16];
    } config = {.palette = 1,
                .row_bytes = {64, 64, 64, 64, 64, 64, 64, 64},
                .rows = {16, 16, 16, 16, 16, 16, 16, 16}};
    __asm__ volatile("ldtilecfg %0" ::"m"(config));
}

INLINE void tiles_end(void) {
    _tile_release();
}

INLINE void tiles_clear(tile_sums *sums) {
    (void)sums;
    memory_barrier();
    _tile_zero(0);
    _tile_zero(1);
    _tile_zero(2);
    _tile_zero(3);
}

enum { COLUMN_BYTES = PANEL * 4, HALF_BLOCK_BYTES = HALF * COLUMN_BYTES };

INLINE void tiles_load(tile_sums *sums, const char *block) {
    (void)sums;
    memory_barrier();
    _tile_loadd(0, block, COLUMN_BYTES);
    _tile_loadd(1, block + LINE_BYTES, COLUMN_BYTES);
    _tile_loadd(2, block + HALF_BLOCK_BYTES, COLUMN_BYTES);
    _tile_loadd(3, block + HALF_BLOCK_BYTES + LINE_BYTES, COLUMN_BYTES);
}

INLINE void tiles_store(const tile_sums *sums, char *block) {
    (void)sums;
    memory_barrier();
    _tile_stored(0, block, COLUMN_BYTES);
    _tile_stored(1, block + LINE_BYTES, COLUMN_BYTES);
    _tile_stored(2, block + HALF_BLOCK_BYTES, COLUMN_BYTES);
    _tile_stored(3, block + HALF_BLOCK_BYTES + LINE_BYTES, COLUMN_BYTES);
    memory_barrier();
}

// The panel of A stays in L1; B streams past it from L2, with the hint that it is used once.
#define ADD_PRODUCT(instruction, a, b)                                                             \
    _tile_loadd(4, a, LINE_BYTES);                                                                 \
    _tile_stream_loadd(6, b, LINE_BYTES);                                                          \
    instruction(0, 6, 4);                                                                          \
    _tile_loadd(5, (a) + TILE_BYTES, LINE_BYTES);                                                  \
    instruction(1, 6, 5);                                                                          \
    _tile_stream_loadd(7, (b) + TILE_BYTES, LINE_BYTES);                                           \
    instruction(2, 7, 4);                                                                          \
    instruction(3, 7, 5)

INLINE void tiles_add_residues(tile_sums *sums, const char *a, const char *b) {
    (void)sums;
    ADD_PRODUCT(_tile_dpbssd, a, b);
}

INLINE void tiles_add_magnitudes(tile_sums *sums, const char *a, const char *b) {
    (void)sums;
    ADD_PRODUCT(_tile_dpbf16ps, a, b);
}

// Transposes the 4 x 4 blocks of words, then sorts the blocks in two rounds of even and odd.
INLINE void transpose_tile(char *to, const char *from) {
    __m512i x[HALF];
    __m512i y[HALF];
    UNROLL
    for (int64_t r = 0; r < HALF; r += 2) {
        const __m512i upper = _mm512_load_si512(from + r * LINE_BYTES);
        const __m512i lower = _mm512_load_si512(from + (r + 1) * LINE_BYTES);
        y[r] = _mm512_unpacklo_epi32(upper, lower);
        y[r + 1] = _mm512_unpackhi_epi32(upper, lower);
    }
    UNROLL
    for (int r = 0; r < HALF; r += 4) {
        x[r] = _mm512_unpacklo_epi64(y[r], y[r + 2]);
        x[r + 1] = _mm512_unpackhi_epi64(y[r], y[r + 2]);
        x[r + 2] = _mm512_unpacklo_epi64(y[r + 1], y[r + 3]);
        x[r + 3] = _mm512_unpackhi_epi64(y[r + 1], y[r + 3]);
    }
    UNROLL
    for (int q = 0; q < 8; q++) {
        const int r = q / 4 * 8 + q % 4;
        y[r] = _mm512_shuffle_i32x4(x[r], x[r + 4], 0x88);
        y[r + 4] = _mm512_shuffle_i32x4(x[r], x[r + 4], 0xDD);
    }
    UNROLL
    for (int64_t r = 0; r < 8; r++) {
        _mm512_store_si512(to + r * LINE_BYTES, _mm512_shuffle_i32x4(y[r], y[r + 8], 0x88));
        _mm512_store_si512(to + (r + 8) * LINE_BYTES, _mm512_shuffle_i32x4(y[r], y[r + 8], 0xDD));
    }
}

INLINE wide_floats wide_fmadd(wide_floats a, float b, float c) {
    return _mm512_fmadd_ps(a, _mm512_set1_ps(b), _mm512_set1_ps(c));
}

INLINE wide_halves smaller_halves(wide_halves a, wide_halves b) {
    return (wide_halves)_mm512_min_epu16((__m512i)a, (__m512i)b);
}

INLINE wide_words load_bytes(const uint8_t *from) {
    return (wide_words)_mm512_cvtepu8_epi32(_mm_load_si128((const __m128i *)from));
}

INLINE void store_bytes(uint8_t *to, wide_words x) {
    _mm_store_si128((__m128i *)to, _mm512_cvtepi32_epi8((__m512i)x));
}

INLINE vec load_bytes_as_vec(const uint8_t *from) {
    return _mm512_cvtepi64_pd(_mm512_cvtepu8_epi64(_mm_loadl_epi64((const __m128i *)from)));
}

INLINE void stream_words(char *to, words x) {
    _mm256_stream_si256((__m256i *)to, (__m256i)x);
}

#endif
