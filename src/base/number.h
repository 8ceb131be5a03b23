// Small arithmetic.
#pragma once

#include <stdint.h>

static inline uint32_t min_u32(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline void add_saturating(uint64_t *sum, uint64_t amount) {
    *sum += min_u64(amount, UINT64_MAX - *sum);
}

// -1, 0 or 1, as qsort wants it.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
