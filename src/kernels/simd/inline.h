// An array of vectors stays in registers only if every index is a constant. So the functions that
// touch one are always inlined, and their loops are fully unrolled.
#ifndef KERNELS_SIMD_INLINE_H
#define KERNELS_SIMD_INLINE_H

#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))

// Inlined too, but in the builds for tests: there its copies would take minutes to compile.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(EMULATE_AVX512)
#define BULKY static __attribute__((noinline, unused))
#else
#define BULKY INLINE
#endif

// Emits nothing, but keeps a loaded vector in a register. GCC would otherwise load it again for
// each FMA that uses it, and the loads, not the FMAs, would set the pace.
#ifndef KEEP_IN_REGISTER
#define KEEP_IN_REGISTER(x) __asm__("" : "+v"(x))
#endif

#if defined(__clang__)
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 24")
#endif

#endif
