// Loops in plain C, compiled once for each instruction set and chosen at run time. They sum in
// SIMD_LANES separate lanes whatever the vector width, so every processor gives the same bits.
#pragma once

#define SIMD_LANES 16

#define SIMD_INLINE static inline __attribute__((always_inline))

// Kept as a loop until it is vectorized: unrolled first, the lanes' sums would stay scalar.
#define SIMD_FOR_LANES(lane)                                                                       \
    _Pragma("GCC unroll 1") for (size_t lane = 0; lane < SIMD_LANES; lane++)

// Numbers in a mapped file may have any alignment.
typedef float LooseFloat __attribute__((aligned(1), may_alias));
typedef double LooseDouble __attribute__((aligned(1), may_alias));

// `SIMD_FUNCTION(add, add_loop, (float *a, size_t n), (a, n))` defines `static void add(...)`,
// which runs the SIMD_INLINE function `add_loop` with the widest vectors that there are.
#ifdef __x86_64__

typedef enum { SIMD_BASELINE = 1, SIMD_AVX2, SIMD_AVX512 } SimdLevel;

// What the processor has, unless NNLENS_SIMD asks for less: "avx2" or "baseline".
SimdLevel simd_level(void);

#define SIMD_FUNCTION(name, loop, parameters, arguments)                                           \
    __attribute__((                                                                                \
        target("avx512f,avx512bw,avx512dq,avx512vl"))) static void name##_avx512 parameters {      \
        loop arguments;                                                                            \
    }                                                                                              \
    __attribute__((target("avx2"))) static void name##_avx2 parameters {                           \
        loop arguments;                                                                            \
    }                                                                                              \
    static void name parameters {                                                                  \
        SimdLevel level = simd_level();                                                            \
        if (level == SIMD_AVX512) {                                                                \
            name##_avx512 arguments;                                                               \
        } else if (level == SIMD_AVX2) {                                                           \
            name##_avx2 arguments;                                                                 \
        } else {                                                                                   \
            loop arguments;                                                                        \
        }                                                                                          \
    }

#else

#define SIMD_FUNCTION(name, loop, parameters, arguments)                                           \
    static void name parameters {                                                                  \
        loop arguments;                                                                            \
    }

#endif
