// Layers that join several inputs.
#include "format/keras/rules.h"

// The batch axes line up with each other, and the rest broadcast.
static void rule_elementwise(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Dim batch = dim_of(1);
    Shape sample = SHAPE_SCALAR;
    for (size_t i = 0, count = listed_inputs(node); i < count; i++) {
        Shape input = input_shape(node, i);
        sample = dim_broadcast(batch, shape_dim(input, 0), &batch)
                     ? shape_broadcast(arena, sample, shape_splice(arena, input, 0, 1, nullptr, 0))
                     : SHAPE_UNKNOWN;
    }
    if (node->inputs.count > 0) {
        passes(node, shape_splice(arena, sample, 0, 0, &batch, 1));
    }
}

static void concatenates(NodeDraft *node, const char *axis) {
    size_t count = listed_inputs(node);
    passes(node, shape_concat(node_arena(node), input_shapes(node, 0, count), count,
                              attr_as_int(setting(node, axis), -1)));
}

static void rule_concatenate(NodeDraft *node) {
    concatenates(node, "axis");
}

static void dots(NodeDraft *node, const char *axes_name) {
    Arena *arena = node_arena(node);
    Shape a = input_shape(node, 0);
    Shape b = input_shape(node, 1);
    int64_t axes[2];
    node->macs = NNL_UNKNOWN;
    if (!setting_per_axis(node, axes_name, axes, 2) || b.rank < 2) {
        return;
    }
    int64_t terms = shape_dim(a, axes[0]).size;
    a = shape_reduce(arena, a, &axes[0], 1, false);
    b = shape_reduce(arena, b, &axes[1], 1, false);
    Shape output =
        b.rank < 1 ? SHAPE_UNKNOWN : shape_splice(arena, a, a.rank, a.rank, b.dims + 1, b.rank - 1);
    output = output.rank == 1 ? shape_splice(arena, output, 1, 1, &(Dim){1}, 1) : output;
    passes(node, output);
    node->macs = macs_per_element(output, terms);
}

static void rule_dot(NodeDraft *node) {
    dots(node, "axes");
}

static void rule_merge(NodeDraft *node) {
    Str mode = setting_text(node, "mode");
    if (str_is_one_of(mode, "sum mul ave max")) {
        rule_elementwise(node);
    } else if (str_is(mode, "concat")) {
        concatenates(node, "concat_axis");
    } else if (str_is_one_of(mode, "dot cos")) {
        dots(node, "dot_axes");
    } else {
        rule_lambda(node);
    }
}

static const Operator layers[] = {
    LAYER("Add", MATH, nullptr, rule_elementwise, "The sum of its inputs.", nullptr),
    LAYER("Subtract", MATH, nullptr, rule_elementwise, "The first input less the second.", nullptr),
    LAYER("Multiply", MATH, nullptr, rule_elementwise, "The element-wise product of its inputs.",
          nullptr),
    LAYER("Average", MATH, nullptr, rule_elementwise, "The mean of its inputs.", nullptr),
    LAYER("Maximum", MATH, nullptr, rule_elementwise, "The element-wise maximum of its inputs.",
          nullptr),
    LAYER("Minimum", MATH, nullptr, rule_elementwise, "The element-wise minimum of its inputs.",
          nullptr),
    LAYER("Concatenate", SHAPE, nullptr, rule_concatenate, "Joins its inputs along an axis.",
          "axis=-1"),
    LAYER("Dot", MATH, nullptr, rule_dot, "The dot product of two inputs, sample by sample.",
          "normalize=false"),
    LAYER("Merge", MATH, nullptr, rule_merge, "Joins its inputs in the way that its mode names.",
          "mode_type=raw;concat_axis=-1;dot_axes=-1;output_shape=null;output_shape_type=raw;"
          "output_mask=null;output_mask_type=raw;arguments={}"),
};
OPERATOR_TABLE(keras_merging_layers, layers);
