// Element-wise operators, reductions, changes of type, and new values.
#include "format/onnx/rules.h"

void onnx_like_first(NodeDraft *node) {
    output_set_shape(node, input_shape(node, 0));
}

void onnx_identity(NodeDraft *node) {
    value_copy(output_value(node, 0), input_value(node, 0));
}

void onnx_rms_norm(NodeDraft *node) {
    output_set(node, 0, input_dtype(node, 1), input_shape(node, 0));
}

void onnx_test(NodeDraft *node) {
    output_set(node, 0, DTYPE(BOOL), input_shape(node, 0));
}

void onnx_unary(NodeDraft *node) {
    onnx_like_first(node);
    output_compute_items(node);
}

// Before opset 7, `broadcast` stretched the second input over the first, from any axis.
static Shape combined_shape(const NodeDraft *node) {
    return node_int(node, "broadcast", 0) ? input_shape(node, 0) : inputs_broadcast(node);
}

void onnx_arithmetic(NodeDraft *node) {
    output_set_shape(node, combined_shape(node));
    if (strcmp(node->type, "Pow") != 0) { // whose exponent may be of another type
        output_set(node, 0, input_dtype(node, 1), SHAPE_UNKNOWN);
    }
    output_compute_items(node);
}

void onnx_comparison(NodeDraft *node) {
    output_set(node, 0, DTYPE(BOOL), combined_shape(node));
    output_compute_items(node);
}

void onnx_where(NodeDraft *node) {
    rule_select(node);
    output_compute_items(node);
}

void onnx_dropout(NodeDraft *node) {
    int64_t opset = node_info(node)->scope->opset;
    onnx_like_first(node);
    output_set(node, 1, opset >= 10 ? DTYPE(BOOL) : nullptr, input_shape(node, 0));
}

// ---- Reductions ----

void onnx_reduce(NodeDraft *node) {
    Ints axes = node_ints(node, "axes", 1);
    Shape shape = input_shape(node, 0);
    if (axes.count != 0 || !node_int(node, "noop_with_empty_axes", 0)) {
        shape = shape_reduce(node_arena(node), shape, axes.count != 0 ? axes.at : nullptr,
                             axes.count, node_int(node, "keepdims", 1));
    }
    output_set_shape(node, shape);
}

void onnx_arg(NodeDraft *node) {
    int64_t axis = node_int(node, "axis", 0);
    output_set(node, 0, DTYPE(INT64),
               shape_reduce(node_arena(node), input_shape(node, 0), &axis, 1,
                            node_int(node, "keepdims", 1)));
}

void onnx_top_k(NodeDraft *node) {
    Ints k = node_ints(node, "k", 1);
    Shape shape = shape_with_dim(node_arena(node), input_shape(node, 0), node_int(node, "axis", -1),
                                 dim_of(k.count == 1 ? k.at[0] : NNL_UNKNOWN));
    output_set_shape(node, shape);
    output_set(node, 1, DTYPE(INT64), shape);
}

void onnx_non_zero(NodeDraft *node) {
    int rank = input_shape(node, 0).rank;
    output_set(node, 0, DTYPE(INT64),
               SHAPE(node_arena(node), rank > 0 ? rank : NNL_UNKNOWN, NNL_UNKNOWN));
}

// ---- Element types ----

void onnx_cast(NodeDraft *node) {
    output_set(node, 0, node_dtype(node, "to", nullptr), input_shape(node, 0));
    if (strcmp(node->type, "Cast") == 0) {
        output_pass_items(node);
    }
}

void onnx_cast_like(NodeDraft *node) {
    output_set(node, 0, input_dtype(node, 1), input_shape(node, 0));
    output_pass_items(node);
}

static const DType *chosen_dtype(const NodeDraft *node, const DType *otherwise) {
    return node_int(node, "output_dtype", 0) ? node_dtype(node, "output_dtype", nullptr)
                                             : otherwise;
}

void onnx_quantize(NodeDraft *node) {
    output_set(node, 0,
               chosen_dtype(node, input_value(node, 2) ? input_dtype(node, 2) : DTYPE(UINT8)),
               input_shape(node, 0));
}

void onnx_dequantize(NodeDraft *node) {
    output_set(node, 0, chosen_dtype(node, input_dtype(node, 1)), input_shape(node, 0));
}

void onnx_quantize_dynamically(NodeDraft *node) {
    output_set(node, 0, DTYPE(UINT8), input_shape(node, 0));
    output_set(node, 1, DTYPE(FLOAT32), SHAPE_SCALAR);
    output_set(node, 2, DTYPE(UINT8), SHAPE_SCALAR);
}

// ---- New values ----

// A Constant stays a node only where a function's caller gives its value.
void onnx_constant_reference(NodeDraft *node) {
    const Attr *value = attr_at(&node->attributes, 0);
    Str kind = str(value ? value->name : "");
    Shape shape =
        attr_is(value, NNL_LIST) ? SHAPE(node_arena(node), attr_count(value)) : SHAPE_SCALAR;
    if (str_starts(kind, STR("value_float"))) {
        output_set(node, 0, DTYPE(FLOAT32), shape);
    } else if (str_starts(kind, STR("value_int"))) {
        output_set(node, 0, DTYPE(INT64), shape);
        int64_t numbers[LIMIT_RANK];
        Items items = {attr_as_ints(value, numbers, LIMIT_RANK)};
        for (int i = 0; i < items.count; i++) {
            items.at[i] = item_of(numbers[i]);
        }
        output_set_items(node, &items);
    }
}

void onnx_constant_of_shape(NodeDraft *node) {
    Items sizes = value_items(input_value(node, 0));
    const Attr *value = node_attr(node, "value");
    Shape shape = shape_of_items(node_arena(node), &sizes);
    output_set(node, 0, value ? dtype_named(str(attr_as_string(value, ""))) : DTYPE(FLOAT32),
               shape);
    Items fill = value_items(input_value(node, 1));
    int64_t count = shape_count(shape);
    if (fill.count == 1 && count <= LIMIT_RANK) {
        for (fill.count = 1; fill.count < count; fill.count++) {
            fill.at[fill.count] = fill.at[0];
        }
        output_set_items(node, &fill);
    }
}

void onnx_range(NodeDraft *node) {
    int64_t start = 0;
    int64_t limit = 0;
    int64_t delta = 0;
    bool has_steps = input_ints(node, 0, &start, 1) == 1 && input_ints(node, 2, &delta, 1) == 1;
    Dim length = dim_of(NNL_UNKNOWN);
    if (has_steps && delta != 0 && input_ints(node, 1, &limit, 1) == 1) {
        __int128_t span = delta > 0 ? (__int128_t)limit - start : (__int128_t)start - limit;
        __int128_t steps = span > 0 ? (span - 1) / (delta > 0 ? delta : -(__int128_t)delta) + 1 : 0;
        length = dim_of(steps <= INT64_MAX ? (int64_t)steps : NNL_UNKNOWN);
    } else if (has_steps && start == 0 && delta == 1) {
        Items end = value_items(input_value(node, 1));
        length = end.count == 1 ? end.at[0] : length;
    }
    output_set_shape(node, shape_of_dims(node_arena(node), &length, 1));
}

void onnx_random(NodeDraft *node) {
    output_set(node, 0, node_dtype(node, "dtype", DTYPE(FLOAT32)),
               shape_of_attr(node_arena(node), node_attr(node, "shape")));
}

void onnx_random_like(NodeDraft *node) {
    output_set(node, 0, node_dtype(node, "dtype", input_dtype(node, 0)), input_shape(node, 0));
}

// What it has learnt is in its attributes, where nothing counts it.
void onnx_classical_model(NodeDraft *node) {
    node->macs = NNL_UNKNOWN;
    node->parameters_unknown = true;
}
