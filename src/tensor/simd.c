#include "tensor/simd.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/str.h"

#ifdef __x86_64__

static SimdLevel detect_level(void) {
    Str limit = str(getenv("NNLENS_SIMD"));
    if (str_is(limit, "baseline") || !__builtin_cpu_supports("avx2")) {
        return SIMD_BASELINE;
    }
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return has_avx512 && !str_is(limit, "avx2") ? SIMD_AVX512 : SIMD_AVX2;
}

SimdLevel simd_level(void) {
    static _Atomic SimdLevel known; // every thread that sets it finds the same
    SimdLevel level = atomic_load_explicit(&known, memory_order_relaxed);
    if (!level) {
        level = detect_level();
        atomic_store_explicit(&known, level, memory_order_relaxed);
    }
    return level;
}

#endif
