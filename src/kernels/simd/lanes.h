// Arithmetic on vectors of scalars, real or complex, over an instruction set's vector.h. A complex
// lane holds its real part, then its imaginary part.
#ifndef KERNELS_SIMD_LANES_H
#define KERNELS_SIMD_LANES_H

#include "vector.h"

enum { LANES = VECTOR_BYTES / sizeof(scalar), REAL_LANES = LANES * PARTS };

// The bits of a vec, or the outcome of comparing two.
typedef real_bits vec_bits __attribute__((vector_size(VECTOR_BYTES)));

INLINE scalar lane_of(vec x, int lane) {
    return from_parts(x[lane * PARTS], x[lane * PARTS + PARTS - 1]);
}

// Entries that lie `stride` apart.
BULKY vec vec_gather(const scalar *from, int64_t stride) {
    vec x = vec_splat(0);
    UNROLL
    for (int lane = 0; lane < REAL_LANES; lane++)
        x[lane] = ((const real *)(from + lane / PARTS * stride))[lane % PARTS];
    return x;
}

BULKY void vec_scatter(scalar *to, int64_t stride, vec x) {
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        memcpy(to + lane * stride, (const char *)&x + (size_t)lane * sizeof *to, sizeof *to);
}

// The same, or the plain ones where the entries are neighbours.
INLINE vec vec_load_run(const scalar *from, int64_t stride) {
    return stride == 1 ? vec_load(from) : vec_gather(from, stride);
}

INLINE void vec_store_run(scalar *to, int64_t stride, vec x) {
    if (stride == 1)
        vec_store(to, x);
    else
        vec_scatter(to, stride, x);
}

// Of each real.
INLINE vec vec_abs(vec x) {
    return (vec)((vec_bits)x & REAL_BITS_MAX);
}

INLINE vec vec_swap_parts(vec x) {
    return vec_swap_blocks(x, sizeof(real));
}

// In every lane.
INLINE vec vec_repeat(scalar x) {
    const vec re = vec_splat(real_part(x));
    return IS_COMPLEX ? vec_even_blocks(re, vec_splat(imaginary_part(x)), sizeof(real)) : re;
}

INLINE vec vec_conjugate_if(vec x, bool conjugates) {
    if (!IS_COMPLEX)
        return x;
    const vec_bits signs = (vec_bits)vec_repeat(from_parts(0, (real)-0.0));
    return (vec)((vec_bits)x ^ (signs & -(real_bits)conjugates));
}

INLINE scalar vec_sum(vec x) {
    UNROLL
    for (size_t bytes = VECTOR_BYTES / 2; bytes >= sizeof(scalar); bytes /= 2)
        x += vec_swap_blocks(x, bytes);
    return lane_of(x, 0);
}

// What the lanes of a vector are multiplied by: (Re w, Re w) and (-Im w, Im w) in each.
typedef struct {
    vec re, im;
} weights;

INLINE weights weights_of(vec w) {
    if (!IS_COMPLEX)
        return (weights){w, w};
    return (weights){vec_even_blocks(w, w, sizeof(real)), vec_odd_blocks(-w, w, sizeof(real))};
}

// The same in every lane.
INLINE weights weight(scalar w) {
    return (weights){vec_splat(real_part(w)),
                     vec_conjugate_if(vec_splat(-imaginary_part(w)), true)};
}

// x w
INLINE vec weighted(vec x, weights w) {
    return IS_COMPLEX ? vec_fmadd(vec_swap_parts(x), w.im, x * w.re) : x * w.re;
}

// sum + x w
INLINE vec add_weighted(vec sum, vec x, weights w) {
    sum = vec_fmadd(x, w.re, sum);
    return IS_COMPLEX ? vec_fmadd(vec_swap_parts(x), w.im, sum) : sum;
}

// sum - x w
INLINE vec subtract_weighted(vec sum, vec x, weights w) {
    sum = vec_fnmadd(x, w.re, sum);
    return IS_COMPLEX ? vec_fnmadd(vec_swap_parts(x), w.im, sum) : sum;
}

// These two take an alpha or a beta, as scaled_by does.
INLINE vec vec_scaled(scalar alpha, vec x) {
    return imaginary_part(alpha) == 0 ? real_part(alpha) * x : weighted(x, weight(alpha));
}

INLINE vec add_scaled(vec sum, scalar alpha, vec x) {
    return imaginary_part(alpha) == 0 ? vec_fmadd(vec_splat(real_part(alpha)), x, sum)
                                      : add_weighted(sum, x, weight(alpha));
}

// alpha sum + beta c, rounded alike by every kernel. If beta is 0, so must c be.
INLINE vec updated(vec c, vec sum, scalar alpha, scalar beta) {
    return beta == 0 ? vec_scaled(alpha, sum) : add_scaled(vec_scaled(beta, c), alpha, sum);
}

BULKY vec updated_vector(const scalar *c, vec sum, scalar alpha, scalar beta) {
    return updated(beta == 0 ? vec_splat(0) : vec_load(c), sum, alpha, beta);
}

BULKY vec updated_lanes(const scalar *c, lane_mask lanes, vec sum, scalar alpha, scalar beta) {
    return updated(beta == 0 ? vec_splat(0) : vec_load_lanes(c, lanes), sum, alpha, beta);
}

#endif
