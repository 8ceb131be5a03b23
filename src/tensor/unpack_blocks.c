// ggml's quantized blocks. Each value is a small code times a scale, and in some types an offset.
#include "tensor/unpack.h"

#define GROUP 32 // values that lie in the same bits of 32 neighbouring bytes

// 32 codes: byte i holds value i in its low half, and value 16 + i in its high half. `fifth` has
// one more bit for each.
SIMD_INLINE void small_block(const uint8_t *restrict codes, uint32_t fifth, int bias, float scale,
                             float offset, float *restrict to) {
    static const uint32_t bits[SIMD_LANES] = {0x1,    0x2,    0x4,    0x8,   0x10,  0x20,
                                              0x40,   0x80,   0x100,  0x200, 0x400, 0x800,
                                              0x1000, 0x2000, 0x4000, 0x8000};
    SIMD_FOR_LANES(i) {
        int low = (codes[i] & 15) | (fifth & bits[i] ? 16 : 0);
        int high = codes[i] >> 4 | (fifth >> 16 & bits[i] ? 16 : 0);
        to[i] = (float)(low - bias) * scale + offset;
        to[16 + i] = (float)(high - bias) * scale + offset;
    }
}

SIMD_INLINE uint32_t word_at(const uint8_t *from) {
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

// Adding -0 changes nothing, not even the sign of a zero.
SIMD_INLINE void q4_0(const uint8_t *restrict from, float *restrict to) {
    small_block(from + 2, 0, 8, unpack_half(from), -0.0F, to);
}

SIMD_INLINE void q4_1(const uint8_t *restrict from, float *restrict to) {
    small_block(from + 4, 0, 0, unpack_half(from), unpack_half(from + 2), to);
}

SIMD_INLINE void q5_0(const uint8_t *restrict from, float *restrict to) {
    small_block(from + 6, word_at(from + 2), 16, unpack_half(from), -0.0F, to);
}

SIMD_INLINE void q5_1(const uint8_t *restrict from, float *restrict to) {
    small_block(from + 8, word_at(from + 4), 0, unpack_half(from), unpack_half(from + 2), to);
}

SIMD_INLINE void q8_0(const uint8_t *restrict from, float *restrict to) {
    float scale = unpack_half(from);
    for (size_t i = 0; i < GROUP; i++) {
        to[i] = (float)(int8_t)from[2 + i] * scale;
    }
}

// ---- Blocks of 256, whose runs of 16 or 32 values have quantized scales of their own ----

// The bytes, and the shift within them, of the 2-bit fields of the `run`th 16 values.
SIMD_INLINE const uint8_t *pairs_of(const uint8_t *fields, size_t run) {
    return fields + run / 8 * GROUP + run % 2 * 16;
}

SIMD_INLINE unsigned pair_shift(size_t run) {
    return run / 2 % 4 * 2;
}

SIMD_INLINE void q2_k(const uint8_t *restrict from, float *restrict to) {
    float scale_unit = unpack_half(from + 80);
    float offset_unit = unpack_half(from + 82);
    for (size_t run = 0; run < 16; run++) {
        float scale = scale_unit * (float)(from[run] & 15);
        float offset = offset_unit * (float)(from[run] >> 4);
        const uint8_t *codes = pairs_of(from + 16, run);
        SIMD_FOR_LANES(i) {
            to[run * 16 + i] = scale * (float)(codes[i] >> pair_shift(run) & 3) - offset;
        }
    }
}

SIMD_INLINE void q3_k(const uint8_t *restrict from, float *restrict to) {
    const uint8_t *scales = from + 96;
    float unit = unpack_half(from + 108);
    for (size_t run = 0; run < 16; run++) {
        int low = scales[run % 8] >> run / 8 * 4 & 15;
        int high = scales[8 + run % 4] >> run / 4 * 2 & 3;
        float scale = unit * (float)((low | high << 4) - 32);
        const uint8_t *thirds = from + run % 2 * 16;
        const uint8_t *codes = pairs_of(from + 32, run);
        SIMD_FOR_LANES(i) {
            int code = (codes[i] >> pair_shift(run) & 3) | (thirds[i] >> run / 2 & 1) << 2;
            to[run * 16 + i] = scale * (float)(code - 4);
        }
    }
}

// Twelve bytes hold eight 6-bit scales and as many offsets. `fifths` may be null.
SIMD_INLINE void nibble_block(const uint8_t *restrict from, const uint8_t *restrict fifths,
                              const uint8_t *restrict nibbles, float *restrict to) {
    float scale_unit = unpack_half(from);
    float offset_unit = unpack_half(from + 2);
    for (size_t run = 0; run < 8; run++) {
        const uint8_t *packed = from + 4 + run % 4;
        int scale_code = run < 4 ? packed[0] & 63 : (packed[8] & 15) | packed[0] >> 6 << 4;
        int offset_code = run < 4 ? packed[4] & 63 : packed[8] >> 4 | packed[4] >> 6 << 4;
        float scale = scale_unit * (float)scale_code;
        float offset = offset_unit * (float)offset_code;
        const uint8_t *codes = nibbles + run / 2 * GROUP;
        for (size_t i = 0; i < GROUP; i++) {
            int code = (codes[i] >> run % 2 * 4 & 15) | (fifths ? (fifths[i] >> run & 1) << 4 : 0);
            to[run * GROUP + i] = scale * (float)code - offset;
        }
    }
}

SIMD_INLINE void q4_k(const uint8_t *restrict from, float *restrict to) {
    nibble_block(from, nullptr, from + 16, to);
}

SIMD_INLINE void q5_k(const uint8_t *restrict from, float *restrict to) {
    nibble_block(from, from + 16, from + 48, to);
}

SIMD_INLINE void q6_k(const uint8_t *restrict from, float *restrict to) {
    float unit = unpack_half(from + 208);
    for (size_t run = 0; run < 16; run++) {
        float scale = unit * (float)(int8_t)from[192 + run];
        const uint8_t *lows = from + run / 8 * 64 + run % 4 * 16;
        const uint8_t *highs = pairs_of(from + 128, run);
        SIMD_FOR_LANES(i) {
            int code = (lows[i] >> run / 4 % 2 * 4 & 15) | (highs[i] >> pair_shift(run) & 3) << 4;
            to[run * 16 + i] = scale * (float)(code - 32);
        }
    }
}

#define BLOCK_TYPES(X)                                                                             \
    X(Q4_0, q4_0)                                                                                  \
    X(Q4_1, q4_1)                                                                                  \
    X(Q5_0, q5_0)                                                                                  \
    X(Q5_1, q5_1)                                                                                  \
    X(Q8_0, q8_0)                                                                                  \
    X(Q2_K, q2_k)                                                                                  \
    X(Q3_K, q3_k)                                                                                  \
    X(Q4_K, q4_k)                                                                                  \
    X(Q5_K, q5_k)                                                                                  \
    X(Q6_K, q6_k)

#define DEFINE_UNPACK(id, block)                                                                   \
    SIMD_INLINE void block##_loop(const uint8_t *restrict from, size_t blocks,                     \
                                  float *restrict to) {                                            \
        const DType type = *DTYPE(id);                                                             \
        for (size_t i = 0; i < blocks; i++) {                                                      \
            block(from + i * type.block_bytes, to + i * type.block_elements);                      \
        }                                                                                          \
    }                                                                                              \
    SIMD_FUNCTION(from_##block, block##_loop,                                                      \
                  (const uint8_t *restrict from, size_t blocks, float *restrict to),               \
                  (from, blocks, to))
BLOCK_TYPES(DEFINE_UNPACK)

UnpackFloats unpack_blocks(const DType *dtype) {
#define ENTRY(id, block) [DTYPE_##id] = from_##block,
    static const UnpackFloats functions[DTYPE_COUNT] = {BLOCK_TYPES(ENTRY)};
    return functions[dtype_id(dtype)];
}
