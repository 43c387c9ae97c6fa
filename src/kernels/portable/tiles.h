// The matrix unit in plain C, so that emulated products can be tested on a CPU without one. It is
// far slower than the FMA kernels, and never chosen unless it is named.
#ifndef KERNELS_PORTABLE_TILES_H
#define KERNELS_PORTABLE_TILES_H

#include "kernels/int8/words.h"

INLINE bool tiles_prepare(void) {
    return true;
}

// Around any use of the tiles on this thread.
INLINE void tiles_begin(void) {
}

INLINE void tiles_end(void) {
}

// A block of C, column-major.
typedef union {
    int32_t exact[PANEL][PANEL];
    float rounded[PANEL][PANEL];
} tile_sums;

INLINE void tiles_clear(tile_sums *sums) {
    memset(sums, 0, sizeof *sums);
}

INLINE void tiles_load(tile_sums *sums, const char *block) {
    memcpy(sums, block, sizeof *sums);
}

INLINE void tiles_store(const tile_sums *sums, char *block) {
    memcpy(block, sums, sizeof *sums);
}

// Word w of row i of a step of a panel, as it is stored, and after transpose_tile.
INLINE int64_t stored_at(int64_t i, int64_t w) {
    return i / HALF * TILE_BYTES + w * LINE_BYTES + i % HALF * 4;
}

INLINE int64_t transposed_at(int64_t i, int64_t w) {
    return i * LINE_BYTES + w * 4;
}

// The 16 x 16 words of a tile.
INLINE void transpose_tile(char *to, const char *from) {
    for (int i = 0; i < HALF; i++)
        for (int w = 0; w < HALF; w++)
            memcpy(to + transposed_at(i, w), from + stored_at(i, w), 4);
}

// A word is four int8, or two bfloat16: the upper halves of floats.
INLINE float number_in(const char *word, int position, bool is_bfloat) {
    if (!is_bfloat)
        return (float)(int8_t)word[position];
    float value = 0;
    memcpy((char *)&value + 2, word + 2 * (int64_t)position, 2);
    return value;
}

// The product of one step. Sums of 64 products of bytes are exact in a float.
INLINE void multiply_step(float step[PANEL][PANEL], const char *a, const char *b, bool is_bfloat) {
    const int per_word = is_bfloat ? 2 : 4;
    float columns[STEP][PANEL];
    for (int l = 0; l < HALF * per_word; l++)
        for (int i = 0; i < PANEL; i++)
            columns[l][i] = number_in(a + stored_at(i, l / per_word), l % per_word, is_bfloat);
    for (int j = 0; j < PANEL; j++) {
        float sums[PANEL] = {0};
        for (int l = 0; l < HALF * per_word; l++) {
            const float entry =
                number_in(b + transposed_at(j, l / per_word), l % per_word, is_bfloat);
#pragma GCC unroll 4
            for (int i = 0; i < PANEL; i++)
                sums[i] += columns[l][i] * entry;
        }
        memcpy(step[j], sums, sizeof sums);
    }
}

// sums += A B^T over one step, where B has been through transpose_tile.
INLINE void tiles_add_residues(tile_sums *sums, const char *a, const char *b) {
    float step[PANEL][PANEL];
    multiply_step(step, a, b, false);
    for (int j = 0; j < PANEL; j++)
        for (int i = 0; i < PANEL; i++)
            sums->exact[j][i] += (int32_t)step[j][i];
}

INLINE void tiles_add_magnitudes(tile_sums *sums, const char *a, const char *b) {
    float step[PANEL][PANEL];
    multiply_step(step, a, b, true);
    for (int j = 0; j < PANEL; j++)
        for (int i = 0; i < PANEL; i++)
            sums->rounded[j][i] += step[j][i];
}

// a b + c, rounded once.
INLINE wide_floats wide_fmadd(wide_floats a, float b, float c) {
    for (int lane = 0; lane < WIDE_LANES; lane++)
        a[lane] = fmaf(a[lane], b, c);
    return a;
}

INLINE wide_halves smaller_halves(wide_halves a, wide_halves b) {
    const wide_halves a_is_smaller = (wide_halves)(a < b);
    return (a & a_is_smaller) | (b & ~a_is_smaller);
}

// Unsigned bytes, one a lane: its lowest.
INLINE wide_words load_bytes(const uint8_t *from) {
    wide_words x = {0};
    for (int lane = 0; lane < WIDE_LANES; lane++)
        x[lane] = from[lane];
    return x;
}

INLINE void store_bytes(uint8_t *to, wide_words x) {
    for (int lane = 0; lane < WIDE_LANES; lane++)
        to[lane] = (uint8_t)x[lane];
}

INLINE vec load_bytes_as_vec(const uint8_t *from) {
    vec x = {0};
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = from[lane];
    return x;
}

// May bypass the caches, until the next store fence.
INLINE void stream_words(char *to, words x) {
    memcpy(to, &x, sizeof x);
}

#endif
