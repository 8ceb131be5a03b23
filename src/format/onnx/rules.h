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

// The element type that an attribute names.
static inline const DType *node_dtype(const NodeDraft *node, const char *name,
                                      const DType *fallback) {
    return node_attr(node, name) ? onnx_dtype(node_int(node, name, 0)) : fallback;
}

typedef void RuleFunction(NodeDraft *node);

// ---- rules_plain.c ----

RuleFunction onnx_like_first, onnx_identity, onnx_test, onnx_arithmetic, onnx_comparison,
    onnx_where, onnx_unary, onnx_cast, onnx_cast_like, onnx_dropout, onnx_reduce, onnx_arg,
    onnx_top_k, onnx_non_zero, onnx_quantize, onnx_dequantize, onnx_quantize_dynamically,
    onnx_constant_reference, onnx_constant_of_shape, onnx_range, onnx_random, onnx_random_like,
    onnx_rms_norm, onnx_classical_model;

// ---- rules_layers.c ----

RuleFunction onnx_conv, onnx_conv_integer, onnx_conv_quantized, onnx_conv_transpose, onnx_pool,
    onnx_global_pool, onnx_roi_align, onnx_gemm, onnx_matmul_integer, onnx_matmul_quantized,
    onnx_matmul_packed, onnx_einsum, onnx_recurrent, onnx_attention, onnx_resize, onnx_grid_sample,
    onnx_suppress, onnx_batch_norm, onnx_layer_norm, onnx_loss;

// ---- rules_shape.c ----

RuleFunction onnx_shape, onnx_size, onnx_reshape, onnx_flatten, onnx_squeeze, onnx_unsqueeze,
    onnx_transpose, onnx_expand, onnx_tile, onnx_pad, onnx_depth_to_space, onnx_space_to_depth;

// ---- rules_index.c ----

RuleFunction onnx_concat, onnx_split, onnx_slice, onnx_gather, onnx_gather_elements, onnx_gather_nd,
    onnx_one_hot;

// ---- rules_control.c ----

// With nothing known of the bodies' own inputs.
void onnx_infer_bodies(NodeDraft *node);
RuleFunction onnx_if, onnx_loop, onnx_scan, onnx_sequence_of, onnx_sequence_empty,
    onnx_sequence_same, onnx_sequence_element, onnx_sequence_length;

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
