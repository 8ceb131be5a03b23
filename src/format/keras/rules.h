// The operator tables, and what their rules work with. A node's `context` is its Layer.
#pragma once

#include "format/keras/network.h"
#include "rule/rule.h"

#define OPERATOR_TABLE(name, array) const OperatorTable name = {array, COUNT_OF(array)}

extern const OperatorTable keras_core_layers, keras_window_layers, keras_recurrent_layers,
    keras_attention_layers, keras_shaping_layers, keras_merging_layers, keras_preprocessing_layers,
    keras_wrapper_layers, keras_elementwise_functions, keras_array_functions;
extern const Operator keras_model_operator;

// A row of a table of layers. `defaults` adds to those that all layers have.
#define LAYER(type, category, inputs, rule, summary, defaults)                                     \
    {type, NNL_##category, inputs, rule, summary, defaults, .shared_defaults = keras_layer_defaults}
extern const char keras_layer_defaults[];

// ---- Settings ----

typedef struct {
    const DType *compute, *variable;
    Str quantization; // "int8", "int4", "float8"... or empty
} Policy;

// From a type's name, a policy's name or a quantizing policy.
Policy policy_of(const Attr *dtype);
Policy layer_policy(const NodeDraft *node);

static inline Layer *layer_of(const NodeDraft *node) {
    return node->context;
}

// An attribute by today's name or by its name in Keras 1. Null if it is absent or null.
const Attr *setting(const NodeDraft *node, const char *name);
// NNL_UNKNOWN unless it is a number that is not negative.
int64_t setting_size(const NodeDraft *node, const char *name);
bool setting_flag(const NodeDraft *node, const char *name, bool fallback);
Str setting_text(const NodeDraft *node, const char *name);
// One number for each of `count` axes, where a single number serves for all. False if it has none.
bool setting_per_axis(const NodeDraft *node, const char *name, int64_t *out, int count);
bool channels_last(const NodeDraft *node);
// The N of a class called "...ND...".
int spatial_rank(const NodeDraft *node);

// ---- Operands ----

// Null if the node has no input of this name.
ValueDraft *named_input(const NodeDraft *node, const char *name);
// How many inputs the call's first argument holds, as against masks and states.
size_t listed_inputs(const NodeDraft *node);
// Adds outputs up to this one. Null if there would be absurdly many.
ValueDraft *ensure_output(NodeDraft *node, size_t index);
// An output of the type that the layer computes in.
void computes(NodeDraft *node, size_t index, Shape shape);
// The output of a layer that only moves values: Keras casts them if they are floating-point.
void passes(NodeDraft *node, Shape shape);
void rule_passes(NodeDraft *node);
void rule_computes(NodeDraft *node); // of the input's shape

// ---- Weights. Rules list them in the order in which Keras makes them ----

// The result is valid until the next weight is listed.
Weight *has_weight(NodeDraft *node, const char *holder, const char *name, Shape shape);
Weight *has_state(NodeDraft *node, const char *name, Shape shape);
// Unless the layer is set not to use one.
void has_bias(NodeDraft *node, const char *holder, Shape shape);

// ---- Shared between tables ----

// Python code, of which at most the shape of the output is declared.
void rule_lambda(NodeDraft *node);
// Reads a convolution's or pooling's window of `rank` axes, whose size is the setting `size_name`.
Window window_of(const NodeDraft *node, int rank, const char *size_name);
// A kernel's axes, followed by two for the channels.
Shape kernel_shape(Arena *arena, const Window *window, int64_t inputs, int64_t outputs);
// The input with other sizes for its spatial axes.
Shape with_spatial(const NodeDraft *node, Shape input, const int64_t *sizes, int rank);
// Applies a wrapped layer to inputs that are in no graph. The result has its outputs and cost.
NodeDraft *apply_inner(NodeDraft *wrapper, Layer *inner, Shape input);
// For a wrapper that hands all its inputs to its one layer, and gives what that gives.
void rule_delegates(NodeDraft *node);

// ---- Functions: those of TensorFlow and of keras.ops, by lower-case name without underscores ----

#define FUNCTION(type, category, inputs, rule, summary)                                            \
    LAYER(type, category, inputs, rule, summary, "keepdims=false;conjugate=false")

// A function's argument of whole numbers: by any of "a b" as a keyword or setting, or else the
// constant operand at `position`. Returns how many, NOT_GIVEN, or -1 if they are not known.
int function_ints(const NodeDraft *node, const char *names, size_t position,
                  int64_t out[LIMIT_RANK]);
#define NOT_GIVEN (-2)
// The type that an argument asks for, or else `fallback`.
const DType *function_dtype(const NodeDraft *node, const DType *fallback);
