#include "tensor/safetensors_types.h"

static const struct {
    const char *name;
    bool is_recent;
} types[DTYPE_COUNT] = {
    [DTYPE_BOOL] = {"BOOL"},
    [DTYPE_INT8] = {"I8"},
    [DTYPE_INT16] = {"I16"},
    [DTYPE_INT32] = {"I32"},
    [DTYPE_INT64] = {"I64"},
    [DTYPE_UINT8] = {"U8"},
    [DTYPE_UINT16] = {"U16"},
    [DTYPE_UINT32] = {"U32"},
    [DTYPE_UINT64] = {"U64"},
    [DTYPE_FLOAT8_E4M3FN] = {"F8_E4M3"},
    [DTYPE_FLOAT8_E5M2] = {"F8_E5M2"},
    [DTYPE_FLOAT16] = {"F16"},
    [DTYPE_BFLOAT16] = {"BF16"},
    [DTYPE_FLOAT32] = {"F32"},
    [DTYPE_FLOAT64] = {"F64"},
    [DTYPE_COMPLEX64] = {"C64"},
    [DTYPE_FLOAT8_E4M3FNUZ] = {"F8_E4M3FNUZ", true},
    [DTYPE_FLOAT8_E5M2FNUZ] = {"F8_E5M2FNUZ", true},
    [DTYPE_FLOAT8_E8M0] = {"F8_E8M0", true},
    [DTYPE_FLOAT6_E2M3FN] = {"F6_E2M3", true},
    [DTYPE_FLOAT6_E3M2FN] = {"F6_E3M2", true},
    [DTYPE_FLOAT4_E2M1] = {"F4", true},
};

const DType *safetensors_dtype(Str name) {
    for (size_t i = 0; i < DTYPE_COUNT; i++) {
        if (types[i].name && str_is(name, types[i].name)) {
            return &dtype_table[i];
        }
    }
    return DTYPE(UNKNOWN);
}

const char *safetensors_common_name(const DType *dtype) {
    return types[dtype_id(dtype)].is_recent ? nullptr : types[dtype_id(dtype)].name;
}
