#include "tensor/unpack.h"

#include <math.h>

SIMD_INLINE float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SIMD_INLINE uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// What a small float makes of the codes that are not plain numbers.
typedef enum {
    ALL_FINITE,
    IEEE,         // the top exponent is infinity or NaN
    TOP_IS_NAN,   // "fn": only the largest magnitude is NaN
    NEGATIVE_ZERO // "fnuz": NaN has the code of -0, and the bias is one more
} Specials;

// Has no branches and computes with no subnormal float, so that loops over it run at full speed.
SIMD_INLINE float small_float(uint32_t code, int exponent_bits, int fraction_bits,
                              Specials specials) {
    uint32_t sign = 1U << (exponent_bits + fraction_bits);
    uint32_t bias = (1U << (exponent_bits - 1)) - (specials != NEGATIVE_ZERO);
    uint32_t magnitude = code & (sign - 1);
    uint32_t bits = (magnitude << (23 - fraction_bits)) + ((127 - bias) << 23);
    float smallest = float_of_bits((128 - bias - fraction_bits) << 23);
    uint32_t subnormal = bits_of_float((float)(int32_t)magnitude * smallest);
    bits = magnitude < 1U << fraction_bits ? subnormal : bits;
    bits |= specials == IEEE && magnitude >= sign - (1U << fraction_bits) ? 0x7F800000 : 0;
    bits |= specials == TOP_IS_NAN && magnitude == sign - 1 ? 0x7FC00000 : 0;
    bits |= specials == NEGATIVE_ZERO && code == sign ? 0x7FC00000 : 0;
    return float_of_bits(bits | (code & sign) << (31 - exponent_bits - fraction_bits));
}

SIMD_INLINE float power_of_two(uint32_t code) {
    return float_of_bits(code << 23 | (code == 0 || code == 255 ? 0x400000 : 0));
}

// The quantiles of a normal distribution, as in QLoRA (Dettmers et al., 2023).
static const float nf4_values[16] = {-1.0F,        -0.6961928F,  -0.52507305F,  -0.3949175F,
                                     -0.28444138F, -0.18477343F, -0.091050036F, 0.0F,
                                     0.0795803F,   0.1609302F,   0.2461123F,    0.33791524F,
                                     0.44070983F,  0.562617F,    0.72295684F,   1.0F};

#define DEFINE_UNPACK(name, Result, statement)                                                     \
    SIMD_INLINE void name##_loop(const uint8_t *restrict from, size_t blocks,                      \
                                 Result *restrict to) {                                            \
        for (size_t i = 0; i < blocks; i++) {                                                      \
            statement                                                                              \
        }                                                                                          \
    }                                                                                              \
    SIMD_FUNCTION(name, name##_loop,                                                               \
                  (const uint8_t *restrict from, size_t blocks, Result *restrict to),              \
                  (from, blocks, to))

// `value` is an expression of one stored element, `x`.
#define WHOLE(name, Stored, Result, value)                                                         \
    DEFINE_UNPACK(name, Result, Stored x; memcpy(&x, from + i * sizeof x, sizeof x);               \
                  to[i] = (Result)(value);)

#define PACKED(name, bits, value)                                                                  \
    DEFINE_UNPACK(                                                                                 \
        name, float, for (int k = 0; k < 8 / (bits); k++) {                                        \
            int x = from[i] >> k * (bits) & ((1 << (bits)) - 1);                                   \
            to[i * (8 / (bits)) + k] = (float)(value);                                             \
        })

// Three bytes: two of each element's `low` bits, then one of its `low / 2` high bits.
#define SPLIT(name, low)                                                                           \
    DEFINE_UNPACK(                                                                                 \
        name, float, for (int k = 0; k < 16 / (low); k++) {                                        \
            int lows = (from[3 * i] << 8 | from[3 * i + 1]) >> (16 - (k + 1) * (low));             \
            int highs = from[3 * i + 2] >> (8 - (k + 1) * (low) / 2);                              \
            to[i * (16 / (low)) + k] =                                                             \
                (float)((lows & ((1 << (low)) - 1)) | (highs & ((1 << (low) / 2) - 1)) << (low));  \
        })

typedef struct {
    float real, imaginary;
} Complex64;

typedef struct {
    double real, imaginary;
} Complex128;

WHOLE(from_bool, uint8_t, float, x != 0)
PACKED(from_int2, 2, (x ^ 2) - 2)
PACKED(from_int4, 4, (x ^ 8) - 8)
WHOLE(from_int8, int8_t, float, x)
WHOLE(from_int16, int16_t, float, x)
WHOLE(from_int32, int32_t, double, x)
WHOLE(from_int64, int64_t, double, x)
PACKED(from_uint1, 1, x)
PACKED(from_uint2, 2, x)
SPLIT(from_uint3, 2)
PACKED(from_uint4, 4, x)
SPLIT(from_uint6, 4)
WHOLE(from_uint8, uint8_t, float, x)
WHOLE(from_uint16, uint16_t, float, x)
WHOLE(from_uint32, uint32_t, double, x)
WHOLE(from_uint64, uint64_t, double, x)
PACKED(from_nf4, 4, nf4_values[x])
PACKED(from_e2m1, 4, small_float(x, 2, 1, ALL_FINITE))
WHOLE(from_e4m3fn, uint8_t, float, small_float(x, 4, 3, TOP_IS_NAN))
WHOLE(from_e4m3fnuz, uint8_t, float, small_float(x, 4, 3, NEGATIVE_ZERO))
WHOLE(from_e5m2, uint8_t, float, small_float(x, 5, 2, IEEE))
WHOLE(from_e5m2fnuz, uint8_t, float, small_float(x, 5, 2, NEGATIVE_ZERO))
WHOLE(from_e8m0, uint8_t, float, power_of_two(x))
WHOLE(from_float16, uint16_t, float, small_float(x, 5, 10, IEEE))
WHOLE(from_bfloat16, uint16_t, float, float_of_bits((uint32_t)x << 16))
WHOLE(from_float32, float, float, x)
WHOLE(from_float64, double, double, x)
WHOLE(from_complex64, Complex64, double, hypot((double)x.real, (double)x.imaginary))
WHOLE(from_complex128, Complex128, double, hypot(x.real, x.imaginary))
WHOLE(widen_floats, float, double, x)

UnpackFloats unpack_floats(const DType *dtype) {
    static const UnpackFloats functions[DTYPE_COUNT] = {
        [DTYPE_BOOL] = from_bool,
        [DTYPE_INT2] = from_int2,
        [DTYPE_INT4] = from_int4,
        [DTYPE_INT8] = from_int8,
        [DTYPE_INT16] = from_int16,
        [DTYPE_UINT1] = from_uint1,
        [DTYPE_UINT2] = from_uint2,
        [DTYPE_UINT3] = from_uint3,
        [DTYPE_UINT4] = from_uint4,
        [DTYPE_UINT6] = from_uint6,
        [DTYPE_UINT8] = from_uint8,
        [DTYPE_UINT16] = from_uint16,
        [DTYPE_NF4] = from_nf4,
        [DTYPE_FLOAT4_E2M1] = from_e2m1,
        [DTYPE_FLOAT8_E4M3FN] = from_e4m3fn,
        [DTYPE_FLOAT8_E4M3FNUZ] = from_e4m3fnuz,
        [DTYPE_FLOAT8_E5M2] = from_e5m2,
        [DTYPE_FLOAT8_E5M2FNUZ] = from_e5m2fnuz,
        [DTYPE_FLOAT8_E8M0] = from_e8m0,
        [DTYPE_FLOAT16] = from_float16,
        [DTYPE_BFLOAT16] = from_bfloat16,
        [DTYPE_FLOAT32] = from_float32,
    };
    return functions[dtype_id(dtype)] ? functions[dtype_id(dtype)] : unpack_blocks(dtype);
}

UnpackDoubles unpack_doubles(const DType *dtype) {
    static const UnpackDoubles functions[DTYPE_COUNT] = {
        [DTYPE_INT32] = from_int32,           [DTYPE_INT64] = from_int64,
        [DTYPE_UINT32] = from_uint32,         [DTYPE_UINT64] = from_uint64,
        [DTYPE_FLOAT64] = from_float64,       [DTYPE_COMPLEX64] = from_complex64,
        [DTYPE_COMPLEX128] = from_complex128,
    };
    return functions[dtype_id(dtype)];
}

void unpack_widen(const LooseFloat *restrict from, size_t count, double *restrict to) {
    widen_floats((const uint8_t *)from, count, to);
}

float unpack_half(const uint8_t *from) {
    return small_float(from[0] | from[1] << 8, 5, 10, IEEE);
}
