// TypeProto, and the element types.
#include "format/onnx/onnx.h"

const DType *onnx_dtype(int64_t number) {
    static const DTypeId ids[] = {DTYPE_UNKNOWN,
                                  DTYPE_FLOAT32,
                                  DTYPE_UINT8,
                                  DTYPE_INT8,
                                  DTYPE_UINT16,
                                  DTYPE_INT16,
                                  DTYPE_INT32,
                                  DTYPE_INT64,
                                  DTYPE_STRING,
                                  DTYPE_BOOL,
                                  DTYPE_FLOAT16,
                                  DTYPE_FLOAT64,
                                  DTYPE_UINT32,
                                  DTYPE_UINT64,
                                  DTYPE_COMPLEX64,
                                  DTYPE_COMPLEX128,
                                  DTYPE_BFLOAT16,
                                  DTYPE_FLOAT8_E4M3FN,
                                  DTYPE_FLOAT8_E4M3FNUZ,
                                  DTYPE_FLOAT8_E5M2,
                                  DTYPE_FLOAT8_E5M2FNUZ,
                                  DTYPE_UINT4,
                                  DTYPE_INT4,
                                  DTYPE_FLOAT4_E2M1,
                                  DTYPE_FLOAT8_E8M0,
                                  DTYPE_UINT2,
                                  DTYPE_INT2};
    return &dtype_table[(uint64_t)number < COUNT_OF(ids) ? ids[number] : DTYPE_UNKNOWN];
}

// Two dimensions of one name are equal, which exporters do not mean by these.
static bool is_no_name(Str name) {
    return name.size == 0 || str_is(name, "?") || str_is(name, "None") || str_is(name, "-1");
}

static Dim read_dim(Onnx *onnx, PbMessage message) {
    Dim dim = dim_of(NNL_UNKNOWN);
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "dim_value")) {
            dim = dim_of(pb_int(&field));
        } else if (pb_is(&field, 2, "dim_param")) {
            Str name = pb_bytes(&field);
            dim = (Dim){NNL_UNKNOWN,
                        is_no_name(name) ? nullptr : builder_intern(onnx->builder, name)};
        }
    }
    return dim;
}

static Shape read_shape(Onnx *onnx, PbMessage message) {
    Dim dims[LIMIT_RANK];
    int rank = 0;
    for (PbField field; pb_next(&message, &field);) {
        if (field.cut || rank == LIMIT_RANK) {
            return SHAPE_UNKNOWN;
        }
        if (pb_is(&field, 1, "dim")) {
            dims[rank++] = read_dim(onnx, pb_message(&field));
        }
    }
    return shape_of_dims(onnx->builder->arena, dims, rank);
}

static OnnxType read_tensor_type(Onnx *onnx, PbMessage message) {
    OnnxType type = {DTYPE(UNKNOWN), SHAPE_UNKNOWN};
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "elem_type")) {
            type.dtype = onnx_dtype(pb_int(&field));
        } else if (pb_is(&field, 2, "shape") && !field.cut) {
            type.shape = read_shape(onnx, pb_message(&field));
        }
    }
    return type;
}

const char *onnx_type_name(Onnx *onnx, const PbField *field) {
    OnnxType type = onnx_read_type(onnx, pb_message(field));
    return type.name ? type.name : type.dtype->name;
}

static const char *container_name(Onnx *onnx, const char *kind, PbMessage message) {
    const char *key = nullptr;
    const char *element = "unknown";
    for (PbField field; pb_next(&message, &field);) {
        if (strcmp(kind, "map") != 0) {
            element = pb_is(&field, 1, "elem_type") ? onnx_type_name(onnx, &field) : element;
        } else if (pb_is(&field, 1, "key_type")) {
            key = onnx_dtype(pb_int(&field))->name;
        } else if (pb_is(&field, 2, "value_type")) {
            element = onnx_type_name(onnx, &field);
        }
    }
    return text_format(onnx->builder->arena, "%s<%s%s%.200s>", kind, key ? key : "",
                       key ? ", " : "", element);
}

OnnxType onnx_read_type(Onnx *onnx, PbMessage message) {
    OnnxType type = {DTYPE(UNKNOWN), SHAPE_UNKNOWN};
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "tensor_type") || pb_is(&field, 8, "sparse_tensor_type")) {
            type = read_tensor_type(onnx, pb_message(&field));
        } else if (pb_is(&field, 4, "sequence_type")) {
            type.name = container_name(onnx, "sequence", pb_message(&field));
        } else if (pb_is(&field, 5, "map_type")) {
            type.name = container_name(onnx, "map", pb_message(&field));
        } else if (pb_is(&field, 9, "optional_type")) {
            type.name = container_name(onnx, "optional", pb_message(&field));
        } else if (pb_is(&field, 7, "opaque_type")) {
            type.name = "opaque";
        }
    }
    return type;
}
