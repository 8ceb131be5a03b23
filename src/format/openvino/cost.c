#include "format/openvino/operators.h"
#include "rule/rule.h"

// How many elements the named input has; `absent` if there is none.
static int64_t count_of(const NodeDraft *node, const char *name, int64_t absent) {
    size_t index = input_index(node, name);
    return index < node->inputs.count ? shape_count(input_shape(node, index)) : absent;
}

static int64_t weight_count(const NodeDraft *node) {
    return count_of(node, "weights", NNL_UNKNOWN);
}

void ir_cost_convolution(NodeDraft *node) {
    node->macs = macs_per_position(output_shape(node, 0), 1, weight_count(node));
}

void ir_cost_transposed_convolution(NodeDraft *node) {
    node->macs = macs_per_position(input_shape(node, 0), 1, weight_count(node));
}

void ir_cost_fully_connected(NodeDraft *node) {
    Shape output = output_shape(node, 0);
    node->macs = macs_per_position(output, output.rank > 3 ? 1 : -1, weight_count(node));
}

void ir_cost_matmul(NodeDraft *node) {
    Shape a = input_shape(node, 0);
    Shape b = input_shape(node, 1);
    bool a_turned = a.rank > 1 && node_flag(node, "transpose_a", false);
    bool b_turned = b.rank < 2 || node_flag(node, "transpose_b", false);
    int64_t terms = shape_dim(a, a_turned ? -2 : -1).size;
    node->macs = macs_per_element(output_shape(node, 0),
                                  terms >= 0 ? terms : shape_dim(b, b_turned ? -1 : -2).size);
}

void ir_cost_einsum(NodeDraft *node) {
    node->macs = product_einsum(node->graph->builder->scratch, node_text(node, "equation"),
                                input_shapes(node, 0, node->inputs.count), node->inputs.count)
                     .macs;
}

// Legacy cells hold W and R as one blob.
void ir_cost_recurrent(NodeDraft *node) {
    int64_t apart = size_add(count_of(node, "W", NNL_UNKNOWN), count_of(node, "R", NNL_UNKNOWN));
    node->macs = macs_per_position(input_shape(node, 0), -1, count_of(node, "weights", apart));
}

void ir_cost_attention(NodeDraft *node) {
    node->macs = macs_attention(input_shape(node, 0), input_shape(node, 1), input_shape(node, 2));
}
