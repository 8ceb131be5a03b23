// The literal operands of operations, as tensors.
#include "format/keras/network.h"

static bool is_number(const Attr *value) {
    return value->kind == NNL_BOOL || value->kind == NNL_INT || value->kind == NNL_FLOAT;
}

static int measure(const Attr *value, int64_t sizes[LIMIT_RANK]) {
    int rank = 0;
    for (; attr_is(value, NNL_LIST) && rank < LIMIT_RANK; value = attr_at(value, 0)) {
        sizes[rank++] = value->count;
    }
    return rank;
}

static bool fills(const Attr *value, const int64_t *sizes, int rank, nnl_kind *widest) {
    if (rank == 0) {
        *widest = value->kind > *widest ? value->kind : *widest;
        return is_number(value);
    }
    bool fits = value->kind == NNL_LIST && value->count == sizes[0];
    for (uint32_t i = 0; fits && i < value->count; i++) {
        fits = fills(&value->items[i], sizes + 1, rank - 1, widest);
    }
    return fits;
}

bool constant_is_numeric(const Attr *value) {
    int64_t sizes[LIMIT_RANK];
    nnl_kind widest = NNL_NULL;
    value = untagged(value);
    return fills(value, sizes, measure(value, sizes), &widest);
}

static void put_numbers(Out *out, const DType *dtype, const Attr *value) {
    attr_each(item, value) {
        put_numbers(out, dtype, item);
    }
    if (!is_number(value)) {
        return;
    }
    double real = attr_as_float(value, 0);
    float single = (float)real;
    int64_t integer = attr_as_int(value, 0); // little-endian, so narrower types are its start
    const void *bytes = dtype == DTYPE(FLOAT32)   ? (const void *)&single
                        : dtype == DTYPE(FLOAT64) ? (const void *)&real
                                                  : &integer;
    out_bytes(out, (Str){bytes, dtype->block_bytes});
}

TensorDraft *constant_tensor(Builder *builder, Str name, const Attr *value) {
    const Attr *recorded = attr_get(attr_get(value, "config"), "dtype");
    const DType *dtype = dtype_named(str(attr_as_string(recorded, "")));
    int64_t sizes[LIMIT_RANK];
    nnl_kind widest = NNL_NULL;
    value = untagged(value);
    int rank = measure(value, sizes);
    if (!fills(value, sizes, rank, &widest)) {
        TensorDraft *tensor = builder_tensor(builder, name, DTYPE(UNKNOWN), SHAPE_UNKNOWN);
        tensor->tensor.role = NNL_CONSTANT;
        tensor_set_absent(tensor, "not an array of numbers");
        return tensor;
    }
    DTypeClass kind = dtype_class(dtype);
    bool is_whole = (kind == CLASS_INT || kind == CLASS_UINT) && dtype->block_elements == 1;
    if (dtype != DTYPE(FLOAT32) && !is_whole) {
        dtype = widest == NNL_BOOL  ? DTYPE(BOOL)
                : widest == NNL_INT ? DTYPE(INT64)
                                    : DTYPE(FLOAT64);
    }
    Out bytes = out_to_memory(builder->arena);
    put_numbers(&bytes, dtype, value);
    TensorDraft *tensor =
        builder_tensor(builder, name, dtype, shape_of_sizes(builder->arena, sizes, rank));
    tensor->tensor.role = NNL_CONSTANT;
    tensor_set_data(tensor, blob_of(out_str(&bytes)));
    return tensor;
}
