// The file writes a scalar and a value of unknown rank alike, as a port with no dimensions.
// It is a scalar only where the operation was bound to know the rank.
#include "format/openvino/ir.h"

static bool ranks_are_known(const NodeDraft *node) {
    for (size_t i = 0; i < node->inputs.count; i++) {
        if (input_shape(node, i).rank < 0) {
            return false;
        }
    }
    return true;
}

static bool gives_scalar(const NodeDraft *node, size_t output) {
    if (node->bodies.count > 0) {
        return bodies_give_scalar(node, output);
    }
    if (!node->op) {
        return false;
    }
    Str type = str(node->op->type);
    Shape data = input_shape(node, 0);
    int64_t listed = shape_count(input_shape(node, 1)); // axes, or sizes
    if (str_is(type, "Reshape") || str_is(type, "Broadcast")) {
        return listed == 0 || (input_shape(node, 1).rank == 0 && shape_count(data) == 1);
    }
    if (str_is(type, "ReadValue") && node_attr(node, "variable_shape")) {
        return attr_string_is(node_attr(node, "variable_shape"), "");
    }
    if (str_is(type, "RandomUniform")) {
        return shape_count(data) == 0;
    }
    if (!ranks_are_known(node)) {
        return false;
    }
    if (str_is(type, "Squeeze") && (node->inputs.count < 2 || listed == 0)) {
        return shape_count(data) == 1;
    }
    if (str_is(type, "Squeeze") || str_starts(type, STR("Reduce"))) {
        return listed >= data.rank;
    }
    if (str_is(type, "StridedSlice") || str_is(type, "GatherND")) {
        return listed >= 0;
    }
    // The rest keep or combine ranks, but for those that never give a scalar.
    return node->category != NNL_CONTROL && node->category != NNL_CONVOLUTION &&
           node->category != NNL_POOLING && !str_is(type, "Unsqueeze") && !str_is(type, "Tile");
}

void ir_find_scalars(NodeDraft *node) {
    enum { UNASKED, NO, YES } answer = UNASKED; // is the same for all outputs, without bodies
    for (size_t i = 0; i < node->outputs.count; i++) {
        ValueDraft *value = output_value(node, i);
        if (value->shape.rank < 0 && (answer == UNASKED || node->bodies.count > 0)) {
            answer = gives_scalar(node, i) ? YES : NO;
        }
        if (value->shape.rank < 0 && answer == YES) {
            value->shape = SHAPE_SCALAR;
        }
    }
}
