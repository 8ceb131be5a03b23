// The element types. Compare them by address: `tensor->dtype == DTYPE(FLOAT32)`.
#pragma once

#include "base/str.h"

typedef nnl_dtype DType;

typedef enum {
    CLASS_OPAQUE,
    CLASS_BOOL,
    CLASS_INT,
    CLASS_UINT,
    CLASS_FLOAT,
    CLASS_COMPLEX
} DTypeClass;

// id, name, elements in a block, bytes in a block, class.
// Types narrower than a byte have their first element in the lowest bits, except uint3 and uint6:
// bytes 0-1 of their block hold each element's low bits and byte 2 the rest, first element highest.
#define DTYPE_TABLE(X)                                                                             \
    X(UNKNOWN, "unknown", 1, 0, CLASS_OPAQUE)                                                      \
    X(STRING, "string", 1, 0, CLASS_OPAQUE)                                                        \
    X(BOOL, "bool", 1, 1, CLASS_BOOL)                                                              \
    X(INT2, "int2", 4, 1, CLASS_INT)                                                               \
    X(INT4, "int4", 2, 1, CLASS_INT)                                                               \
    X(INT8, "int8", 1, 1, CLASS_INT)                                                               \
    X(INT16, "int16", 1, 2, CLASS_INT)                                                             \
    X(INT32, "int32", 1, 4, CLASS_INT)                                                             \
    X(INT64, "int64", 1, 8, CLASS_INT)                                                             \
    X(UINT1, "uint1", 8, 1, CLASS_UINT)                                                            \
    X(UINT2, "uint2", 4, 1, CLASS_UINT)                                                            \
    X(UINT3, "uint3", 8, 3, CLASS_UINT)                                                            \
    X(UINT4, "uint4", 2, 1, CLASS_UINT)                                                            \
    X(UINT6, "uint6", 4, 3, CLASS_UINT)                                                            \
    X(UINT8, "uint8", 1, 1, CLASS_UINT)                                                            \
    X(UINT16, "uint16", 1, 2, CLASS_UINT)                                                          \
    X(UINT32, "uint32", 1, 4, CLASS_UINT)                                                          \
    X(UINT64, "uint64", 1, 8, CLASS_UINT)                                                          \
    X(NF4, "nf4", 2, 1, CLASS_FLOAT)                                                               \
    X(FLOAT4_E2M1, "float4_e2m1", 2, 1, CLASS_FLOAT)                                               \
    X(FLOAT8_E4M3FN, "float8_e4m3fn", 1, 1, CLASS_FLOAT)                                           \
    X(FLOAT8_E4M3FNUZ, "float8_e4m3fnuz", 1, 1, CLASS_FLOAT)                                       \
    X(FLOAT8_E5M2, "float8_e5m2", 1, 1, CLASS_FLOAT)                                               \
    X(FLOAT8_E5M2FNUZ, "float8_e5m2fnuz", 1, 1, CLASS_FLOAT)                                       \
    X(FLOAT8_E8M0, "float8_e8m0", 1, 1, CLASS_FLOAT)                                               \
    X(FLOAT16, "float16", 1, 2, CLASS_FLOAT)                                                       \
    X(BFLOAT16, "bfloat16", 1, 2, CLASS_FLOAT)                                                     \
    X(FLOAT32, "float32", 1, 4, CLASS_FLOAT)                                                       \
    X(FLOAT64, "float64", 1, 8, CLASS_FLOAT)                                                       \
    X(COMPLEX64, "complex64", 1, 8, CLASS_COMPLEX)                                                 \
    X(COMPLEX128, "complex128", 1, 16, CLASS_COMPLEX)                                              \
    X(Q4_0, "q4_0", 32, 18, CLASS_FLOAT)                                                           \
    X(Q4_1, "q4_1", 32, 20, CLASS_FLOAT)                                                           \
    X(Q5_0, "q5_0", 32, 22, CLASS_FLOAT)                                                           \
    X(Q5_1, "q5_1", 32, 24, CLASS_FLOAT)                                                           \
    X(Q8_0, "q8_0", 32, 34, CLASS_FLOAT)                                                           \
    X(Q2_K, "q2_k", 256, 84, CLASS_FLOAT)                                                          \
    X(Q3_K, "q3_k", 256, 110, CLASS_FLOAT)                                                         \
    X(Q4_K, "q4_k", 256, 144, CLASS_FLOAT)                                                         \
    X(Q5_K, "q5_k", 256, 176, CLASS_FLOAT)                                                         \
    X(Q6_K, "q6_k", 256, 210, CLASS_FLOAT)                                                         \
    X(Q1_0, "q1_0", 128, 18, CLASS_OPAQUE)                                                         \
    X(Q2_0, "q2_0", 64, 18, CLASS_OPAQUE)                                                          \
    X(Q8_1, "q8_1", 32, 36, CLASS_OPAQUE)                                                          \
    X(Q8_K, "q8_k", 256, 292, CLASS_OPAQUE)                                                        \
    X(IQ1_S, "iq1_s", 256, 50, CLASS_OPAQUE)                                                       \
    X(IQ1_M, "iq1_m", 256, 56, CLASS_OPAQUE)                                                       \
    X(IQ2_XXS, "iq2_xxs", 256, 66, CLASS_OPAQUE)                                                   \
    X(IQ2_XS, "iq2_xs", 256, 74, CLASS_OPAQUE)                                                     \
    X(IQ2_S, "iq2_s", 256, 82, CLASS_OPAQUE)                                                       \
    X(IQ3_XXS, "iq3_xxs", 256, 98, CLASS_OPAQUE)                                                   \
    X(IQ3_S, "iq3_s", 256, 110, CLASS_OPAQUE)                                                      \
    X(IQ4_NL, "iq4_nl", 32, 18, CLASS_OPAQUE)                                                      \
    X(IQ4_XS, "iq4_xs", 256, 136, CLASS_OPAQUE)                                                    \
    X(TQ1_0, "tq1_0", 256, 54, CLASS_OPAQUE)                                                       \
    X(TQ2_0, "tq2_0", 256, 66, CLASS_OPAQUE)                                                       \
    X(MXFP4, "mxfp4", 32, 17, CLASS_OPAQUE)                                                        \
    X(NVFP4, "nvfp4", 64, 36, CLASS_OPAQUE)                                                        \
    X(FLOAT6_E2M3FN, "float6_e2m3fn", 4, 3, CLASS_OPAQUE)                                          \
    X(FLOAT6_E3M2FN, "float6_e3m2fn", 4, 3, CLASS_OPAQUE)

typedef enum {
#define X(id, ...) DTYPE_##id,
    DTYPE_TABLE(X)
#undef X
        DTYPE_COUNT
} DTypeId;

extern const DType dtype_table[DTYPE_COUNT];

#define DTYPE(id) (&dtype_table[DTYPE_##id])

static inline DTypeId dtype_id(const DType *dtype) {
    return (DTypeId)(dtype - dtype_table);
}

DTypeClass dtype_class(const DType *dtype);
// By the name in the table; DTYPE(UNKNOWN) if there is none.
const DType *dtype_named(Str name);
// The plain type of a class and width, such as (CLASS_INT, 4); DTYPE(UNKNOWN) if there is none.
const DType *dtype_sized(DTypeClass kind, size_t bytes);
// The bytes that `count` elements take, in whole blocks. False on overflow.
[[nodiscard]] bool dtype_byte_size(const DType *dtype, uint64_t count, uint64_t *bytes);
