// Element-wise operations, products and reductions.
#include "format/cntk/rules.h"

// A literal may be of another type than what it is combined with, and is then converted.
static const DType *result_dtype(const NodeDraft *node) {
    bool all_constant = true;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const ValueDraft *value = input_value(node, i);
        if (!value || !value->tensor || value->tensor->tensor.role == NNL_TRAINABLE) {
            all_constant = false;
            if (input_dtype(node, i) != DTYPE(UNKNOWN)) {
                return input_dtype(node, i);
            }
        }
    }
    return all_constant ? input_dtype(node, 0) : DTYPE(UNKNOWN);
}

void cntk_result(NodeDraft *node, Shape shape) {
    output_set(node, 0, result_dtype(node), shape);
}

Shape cntk_padded(Arena *arena, Shape shape, int64_t rank) {
    if (shape.rank < 0 || rank > LIMIT_RANK) {
        return SHAPE_UNKNOWN;
    }
    Dim ones[LIMIT_RANK];
    int count = 0;
    while (shape.rank + count < rank) {
        ones[count++] = dim_of(1);
    }
    return shape_splice(arena, shape, 0, 0, ones, count);
}

void cntk_like_first(NodeDraft *node) {
    cntk_result(node, input_shape(node, 0));
}

void cntk_like_second(NodeDraft *node) {
    cntk_result(node, input_shape(node, 1));
}

void cntk_elementwise(NodeDraft *node) {
    cntk_result(node, inputs_broadcast(node));
}

void cntk_scalar(NodeDraft *node) {
    cntk_result(node, SHAPE_SCALAR);
}

void cntk_single(NodeDraft *node) {
    cntk_result(node, SHAPE(node_arena(node), 1));
}

// Whatever the attributes say of the type and the shape, and else the operand's.
void cntk_typed(NodeDraft *node) {
    const Attr *dtype = node_attr(node, "newDataType");
    const Attr *shape = node_attr(node, node->inputs.count > 0 ? "outputShape" : "newShape");
    output_set(node, 0, dtype ? cntk_dtype(attr_as_int(dtype, 0)) : result_dtype(node),
               shape ? cntk_shape(node_arena(node), shape) : input_shape(node, 0));
}

// ---- Products ----

// How many of the last axes of `right` are summed against `terms`, or -1 if they do not fit.
static int summed_rank(Shape terms, Shape right) {
    for (int rank = terms.rank; rank <= right.rank; rank++) {
        Shape tail = {rank, rank > 0 ? right.dims + right.rank - rank : nullptr};
        if (rank == terms.rank && shape_compatible(terms, tail)) {
            return rank;
        }
        // Version 1 flattens an image to fit a matrix.
        if (terms.rank == 1 && shape_count(tail) == terms.dims[0].size) {
            return rank;
        }
    }
    return -1;
}

// `left` is [terms..., outputs...] and the right operand [kept..., terms...].
static void multiply(NodeDraft *node, Shape left) {
    Shape right = input_shape(node, 1), shape = SHAPE_UNKNOWN;
    int64_t outputs = node_int(node, "outputRank", 1);
    Shape terms = SHAPE_UNKNOWN;
    if (outputs >= 1 && outputs <= left.rank) {
        terms = (Shape){left.rank - (int)outputs, left.dims};
        int summed = summed_rank(terms, right);
        shape = shape_splice(node_arena(node), right, right.rank - summed, right.rank,
                             left.dims + terms.rank, (int)outputs);
    }
    cntk_result(node, shape);
    node->macs = size_multiply(shape_count(shape), shape_count(terms));
}

void cntk_times(NodeDraft *node) {
    multiply(node, input_shape(node, 0));
}

void cntk_transpose_times(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape left = cntk_padded(arena, input_shape(node, 0), 2);
    multiply(node, left.rank == 2 ? shape_reversed(arena, left) : SHAPE_UNKNOWN);
}

void cntk_rnn_stack(NodeDraft *node) {
    const Attr *cell = node_attr(node, "recurrentOp");
    int64_t gates = attr_string_is(cell, "lstm") ? 4 : attr_string_is(cell, "gru") ? 3 : 1;
    int64_t width = size_multiply(node_int(node, "hiddenSize", NNL_UNKNOWN),
                                  1 + node_flag(node, "bidirectional", false));
    int64_t layers = node_int(node, "numLayers", NNL_UNKNOWN);
    int64_t biases = size_multiply(size_multiply(width, layers), 2 * gates);
    int64_t weights = shape_count(input_shape(node, input_index(node, "weights")));
    Shape input = input_shape(node, input_index(node, "input"));
    cntk_result(node, shape_with_dim(node_arena(node), input, -1, dim_of(width)));
    node->macs =
        biases < 0 || weights < 0 ? NNL_UNKNOWN : macs_per_position(input, -1, weights - biases);
}

// ---- Reductions and samples ----

void cntk_reduce(NodeDraft *node) {
    const Attr *list = node_attr(node, "axisVec"), *single = node_attr(node, "axis");
    int64_t axes[LIMIT_RANK];
    int count = 0;
    bool all = false;
    for (uint32_t i = 0; i < (list ? attr_count(list) : 1) && count < LIMIT_RANK; i++) {
        const Attr *axis = list ? attr_at(list, i) : single;
        all |= attr_string_is(axis, AXIS_ALL) || attr_string_is(axis, AXIS_ALL_STATIC);
        if (!attr_is(axis, NNL_STRING)) { // any other name is a dynamic axis
            axes[count++] = attr_as_int(axis, LIMIT_RANK);
        }
    }
    bool keep = node_flag(node, "reductionKeepDimensions", true);
    cntk_result(node, shape_reduce(node_arena(node), input_shape(node, 0), all ? nullptr : axes,
                                   count, keep));
}

void cntk_top_k(NodeDraft *node) {
    Shape shape = input_shape(node, 0);
    Dim k = dim_of(node_int(node, "numItems", NNL_UNKNOWN));
    shape = shape.rank == 0 ? shape : shape_with_dim(node_arena(node), shape, -1, k);
    cntk_result(node, shape);
    output_set(node, 1, result_dtype(node), shape);
}

void cntk_random_sample(NodeDraft *node) {
    cntk_result(node, SHAPE(node_arena(node), node_int(node, "numSamples", NNL_UNKNOWN),
                            shape_dim(input_shape(node, 0), -1).size));
}

void cntk_negative_samples(NodeDraft *node) {
    int64_t count = NNL_UNKNOWN;
    bool known = input_ints(node, 3, &count, 1) == 1;
    cntk_result(node, SHAPE(node_arena(node), known ? size_add(count, 1) : NNL_UNKNOWN));
}
