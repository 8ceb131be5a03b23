// The rules that the operator tables name. Where an opset moved an attribute to an input, they go
// by what the node has, since a file that is cut off has lost its opsets.
#pragma once

#include "format/onnx/onnx.h"

// ---- items.c: following small integers, as a graph computes shapes with them ----

typedef struct {
    int count; // -1 if even that is unknown, or if there are too many
    Dim at[LIMIT_RANK];
} Items;

// Those that are unknown are there as unknown.
Items value_items(const ValueDraft *value);
void output_set_items(NodeDraft *node, const Items *items);
// For a node that gives its first input's elements in the same order.
void output_pass_items(NodeDraft *node);
// As value_learn, with the items.
void value_copy(ValueDraft *to, const ValueDraft *from);
// The items as sizes; a negative one is unknown.
Shape shape_of_items(Arena *arena, const Items *items);
// The items of an element-wise operator's result.
void output_compute_items(NodeDraft *node);

typedef struct {
    int count; // -1 if the node has the list, and it is unknown
    bool is_given;
    int64_t at[2 * LIMIT_RANK];
} Ints;

// From the attribute if there is one, and otherwise from the input.
Ints node_ints(const NodeDraft *node, const char *attribute, size_t input);

static inline int64_t node_int(const NodeDraft *node, const char *name, int64_t fallback) {
    return attr_as_int(node_attr(node, name), fallback);
}

// The element type that an attribute names.
static inline const DType *node_dtype(const NodeDraft *node, const char *name,
                                      const DType *fallback) {
    return node_attr(node, name) ? onnx_dtype(node_int(node, name, 0)) : fallback;
}

// ---- rules_plain.c ----

void onnx_like_first(NodeDraft *node), onnx_identity(NodeDraft *node), onnx_test(NodeDraft *node),
    onnx_arithmetic(NodeDraft *node), onnx_comparison(NodeDraft *node), onnx_where(NodeDraft *node),
    onnx_unary(NodeDraft *node), onnx_cast(NodeDraft *node), onnx_cast_like(NodeDraft *node),
    onnx_dropout(NodeDraft *node), onnx_reduce(NodeDraft *node), onnx_arg(NodeDraft *node),
    onnx_top_k(NodeDraft *node), onnx_non_zero(NodeDraft *node), onnx_quantize(NodeDraft *node),
    onnx_dequantize(NodeDraft *node), onnx_quantize_dynamically(NodeDraft *node),
    onnx_constant_reference(NodeDraft *node), onnx_constant_of_shape(NodeDraft *node),
    onnx_range(NodeDraft *node), onnx_random(NodeDraft *node), onnx_random_like(NodeDraft *node),
    onnx_rms_norm(NodeDraft *node), onnx_unknown_cost(NodeDraft *node),
    onnx_classical_model(NodeDraft *node);

// ---- rules_layers.c ----

void onnx_conv(NodeDraft *node), onnx_conv_integer(NodeDraft *node),
    onnx_conv_quantized(NodeDraft *node), onnx_conv_transpose(NodeDraft *node),
    onnx_pool(NodeDraft *node), onnx_global_pool(NodeDraft *node), onnx_roi_align(NodeDraft *node),
    onnx_gemm(NodeDraft *node), onnx_matmul_integer(NodeDraft *node),
    onnx_matmul_quantized(NodeDraft *node), onnx_matmul_packed(NodeDraft *node),
    onnx_einsum(NodeDraft *node), onnx_recurrent(NodeDraft *node), onnx_attention(NodeDraft *node),
    onnx_resize(NodeDraft *node), onnx_grid_sample(NodeDraft *node), onnx_suppress(NodeDraft *node);

// ---- rules_shape.c ----

void onnx_shape(NodeDraft *node), onnx_size(NodeDraft *node), onnx_reshape(NodeDraft *node),
    onnx_flatten(NodeDraft *node), onnx_squeeze(NodeDraft *node), onnx_unsqueeze(NodeDraft *node),
    onnx_transpose(NodeDraft *node), onnx_expand(NodeDraft *node), onnx_tile(NodeDraft *node),
    onnx_pad(NodeDraft *node), onnx_depth_to_space(NodeDraft *node),
    onnx_space_to_depth(NodeDraft *node);

// ---- rules_index.c ----

void onnx_concat(NodeDraft *node), onnx_split(NodeDraft *node), onnx_slice(NodeDraft *node),
    onnx_gather(NodeDraft *node), onnx_gather_elements(NodeDraft *node),
    onnx_gather_nd(NodeDraft *node), onnx_one_hot(NodeDraft *node);

// ---- rules_control.c ----

// With nothing known of the bodies' own inputs.
void onnx_infer_bodies(NodeDraft *node);
void onnx_if(NodeDraft *node), onnx_loop(NodeDraft *node), onnx_scan(NodeDraft *node),
    onnx_sequence_of(NodeDraft *node), onnx_sequence_empty(NodeDraft *node),
    onnx_sequence_same(NodeDraft *node), onnx_sequence_element(NodeDraft *node),
    onnx_sequence_length(NodeDraft *node);

// ---- The tables ----

void onnx_add_layers(Arena *arena, OperatorIndex *index);
void onnx_add_arrays(Arena *arena, OperatorIndex *index);
// ai.onnx.ml, ai.onnx.preview.training and com.microsoft
void onnx_add_other_domains(Onnx *onnx);

// The names of the element types by their numbers, for an Operator's `enums`.
#define ONNX_TYPES                                                                                 \
    "|float32|uint8|int8|uint16|int16|int32|int64|string|bool|float16|float64|uint32|uint64|"      \
    "complex64|complex128|bfloat16|float8_e4m3fn|float8_e4m3fnuz|float8_e5m2|float8_e5m2fnuz|"     \
    "uint4|int4|float4_e2m1|float8_e8m0|uint2|int2"
