// Tells weights from literals by their use. A compressed weight reaches its user through a chain
// (convert, subtract a zero point, scale, reshape), and only the head of that chain is a parameter.
#include "rule/rule.h"

typedef enum { USE_NONE, USE_FROZEN, USE_TRAINABLE } Use;

typedef struct {
    bool is_constant; // depends on stored tensors alone
    uint8_t use;
} Mark;

static bool is_constant(const Mark *marks, const ValueDraft *value) {
    return value && (value->tensor || marks[value->index].is_constant);
}

static bool folds(const Mark *marks, const NodeDraft *node) {
    for (size_t i = 0; i < node->inputs.count; i++) {
        const ValueDraft *value = node->inputs.items[i].value;
        if (value && !is_constant(marks, value)) {
            return false;
        }
    }
    return input_value(node, 0) && node->op && node->bodies.count == 0 &&
           (node->category == NNL_MATH || node->category == NNL_SHAPE ||
            node->category == NNL_QUANTIZATION);
}

static bool has_weights(const NodeDraft *node) {
    return node && (node->category == NNL_CONVOLUTION || node->category == NNL_DENSE);
}

// A single number is a literal, unless it is added to a layer with a single output.
static bool is_lone_bias(const NodeDraft *node, size_t index) {
    const ValueDraft *other = input_value(node, !index);
    const NodeDraft *layer = other ? other->producer : nullptr;
    return strcmp(node->type, "Add") == 0 && has_weights(layer) &&
           shape_dim(other->shape, layer->category == NNL_DENSE ? -1 : 1).size == 1;
}

static Use use_of(const NodeDraft *node, size_t index) {
    const OperandDraft *operand = &node->inputs.items[index];
    Str name = str(operand->name);
    bool is_array = dtype_class(operand->value->dtype) == CLASS_FLOAT &&
                    shape_count(operand->value->shape) != 1;
    bool is_data = strcmp(operand->name, node->inputs.items[0].name) == 0;
    switch (node->category) {
    case NNL_CONVOLUTION:
    case NNL_DENSE:
    case NNL_RECURRENT:
    case NNL_NORMALIZATION:
    case NNL_EMBEDDING:
        return index == 0 ||
                       str_is_one_of(name,
                                     "weights bias A B C W R P a b w gamma beta scale Scale table")
                   ? USE_TRAINABLE
               : str_is_one_of(name, "mean variance input_mean input_var") ? USE_FROZEN
                                                                           : USE_NONE;
    case NNL_MATH:
        return is_array || is_lone_bias(node, index) ? USE_TRAINABLE : USE_NONE;
    case NNL_ACTIVATION:
    case NNL_SHAPE:
        return is_array && (is_data || str_is_one_of(name, "slope bias")) ? USE_TRAINABLE
                                                                          : USE_NONE;
    case NNL_CONTROL: // the arguments of a call, but not the first state of a loop
        return is_array && (node->body_runs == 1 || str_is(name, "captured")) ? USE_TRAINABLE
                                                                              : USE_NONE;
    case NNL_CUSTOM:
        return is_array ? USE_TRAINABLE : USE_NONE;
    default:
        return USE_NONE;
    }
}

static void mark_use(Mark *marks, const ValueDraft *value, Use use) {
    if (value && use > marks[value->index].use) {
        marks[value->index].use = (uint8_t)use;
    }
}

// Hands the use of a folded result back to the operands that hold its elements.
static void pass_back(Mark *marks, const NodeDraft *node) {
    Use use = USE_NONE;
    for (size_t i = 0; i < node->outputs.count; i++) {
        const ValueDraft *output = output_value(node, i);
        use = output && marks[output->index].use > use ? marks[output->index].use : use;
    }
    size_t largest = 0;
    for (size_t i = 1; use != USE_NONE && i < node->inputs.count; i++) {
        if (node->category == NNL_MATH) {
            bool is_larger =
                shape_count(input_shape(node, i)) > shape_count(input_shape(node, largest));
            largest = is_larger ? i : largest;
        } else if (strcmp(node->inputs.items[i].name, node->inputs.items[0].name) == 0) {
            mark_use(marks, input_value(node, i), use); // the parts of a concatenation
        }
    }
    // What a fill or a range starts from is a literal or a shape.
    const ValueDraft *output = output_value(node, 0);
    bool is_new =
        (shape_count(input_shape(node, largest)) == 1 && shape_count(output_shape(node, 0)) != 1) ||
        (node->category == NNL_SHAPE && output && output->dtype != input_dtype(node, 0));
    mark_use(marks, input_value(node, largest), is_new ? USE_NONE : use);
}

// A look-up in a table of weights is an embedding; any other Gather only moves values.
static void find_embedding(const Mark *marks, NodeDraft *node) {
    const ValueDraft *table = input_value(node, 0);
    if (node->category == NNL_SHAPE && is_constant(marks, table) && table->shape.rank == 2 &&
        dtype_class(table->dtype) == CLASS_FLOAT && strcmp(node->type, "Gather") == 0) {
        node->category = NNL_EMBEDDING;
    }
}

void graph_find_parameters(GraphDraft *graph, NodeVec order) {
    Mark *marks = NEW_ARRAY(graph->builder->scratch, Mark, graph->values.count);
    NodeVec folded = {};
    for (size_t n = 0; n < order.count; n++) {
        NodeDraft *node = order.items[n];
        if (folds(marks, node)) {
            vec_push(graph->builder->scratch, &folded, node);
            for (size_t i = 0; i < node->outputs.count; i++) {
                if (output_value(node, i)) {
                    marks[output_value(node, i)->index].is_constant = true;
                }
            }
            continue;
        }
        find_embedding(marks, node);
        for (size_t i = 0; i < node->inputs.count; i++) {
            if (is_constant(marks, input_value(node, i))) {
                mark_use(marks, input_value(node, i), use_of(node, i));
            }
        }
    }
    for (size_t n = folded.count; n-- > 0;) {
        pass_back(marks, folded.items[n]);
    }
    for (size_t v = 0; v < graph->values.count; v++) {
        TensorDraft *draft = graph->values.items[v]->tensor;
        if (draft && marks[v].use != USE_NONE && draft->tensor.role == NNL_CONSTANT) {
            draft->tensor.role = marks[v].use == USE_FROZEN ? NNL_FROZEN : NNL_TRAINABLE;
        }
    }
}
