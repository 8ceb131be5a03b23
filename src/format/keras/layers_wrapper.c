// Layers that apply other layers: wrappers and nested models.
#include "format/keras/rules.h"

static NodeDraft *apply_to(NodeDraft *wrapper, Layer *inner, const OperandDraft *inputs,
                           size_t count) {
    Arena *scratch = wrapper->graph->builder->scratch;
    NodeDraft *node = NEW(scratch, NodeDraft);
    *node = (NodeDraft){.name = inner->name,
                        .type = inner->type,
                        .op = inner->op,
                        .attributes = inner->attributes,
                        .macs = inner->op ? 0 : NNL_UNKNOWN,
                        .body_runs = 1,
                        .context = inner,
                        .graph = wrapper->graph,
                        .index = NNL_NONE};
    for (size_t i = 0; i < count; i++) {
        vec_push(scratch, &node->inputs, inputs[i]);
    }
    ensure_output(node, 0);
    if (inner->op && inner->op->rule) {
        inner->op->rule(node);
    }
    for (size_t i = 0; i < node->bodies.count; i++) {
        node_body(wrapper, node->bodies.items[i]);
    }
    return node;
}

NodeDraft *apply_inner(NodeDraft *wrapper, Layer *inner, Shape input) {
    ValueDraft *value = NEW(wrapper->graph->builder->scratch, ValueDraft);
    *value = (ValueDraft){.dtype = input_dtype(wrapper, 0), .shape = input};
    return apply_to(wrapper, inner, &(OperandDraft){"input", value}, 1);
}

static void copy_output(NodeDraft *node, size_t index, const ValueDraft *value) {
    ensure_output(node, index);
    output_set(node, index, value->dtype, value->shape);
}

static void rule_model(NodeDraft *node) {
    size_t count = listed_inputs(node);
    ValueDraft **inputs = NEW_ARRAY(node->graph->builder->scratch, ValueDraft *, count);
    for (size_t i = 0; i < count; i++) {
        inputs[i] = input_value(node, i);
    }
    GraphDraft *body = graph_of_model(layer_of(node), inputs, count);
    node->bodies.count = 0;
    node_body(node, body);
    for (size_t i = 0; i < body->outputs.count && ensure_output(node, i); i++) {
        copy_output(node, i, body->outputs.items[i]);
    }
}

const Operator keras_model_operator =
    LAYER("Model", CONTROL, nullptr, rule_model, "A whole model, used as a layer.", nullptr);

// Applies the wrapped layers one after the other, and gives the last. Null if there is none.
static const NodeDraft *apply_in_turn(NodeDraft *node, Shape shape) {
    const Layer *layer = layer_of(node);
    const NodeDraft *last = nullptr;
    node->macs = layer->inner.count > 0 ? 0 : NNL_UNKNOWN;
    node->bodies.count = 0;
    for (size_t i = 0; i < layer->inner.count; i++) {
        last = apply_inner(node, layer->inner.items[i], last ? output_shape(last, 0) : shape);
        node->macs = size_add(node->macs, last->macs);
        node->body_runs = last->body_runs;
    }
    return last;
}

static void rule_wrapper(NodeDraft *node) {
    const NodeDraft *inner = apply_in_turn(node, input_shape(node, 0));
    for (size_t i = 0; inner && i < inner->outputs.count; i++) {
        copy_output(node, i, output_value(inner, i));
    }
}

void rule_delegates(NodeDraft *node) {
    const Layer *layer = layer_of(node);
    node->macs = NNL_UNKNOWN;
    node->bodies.count = 0;
    // A function's arguments are in the wrapper's call, where its rule does not look.
    if (layer->inner.count == 1 && !layer->inner.items[0]->function) {
        const NodeDraft *inner =
            apply_to(node, layer->inner.items[0], node->inputs.items, node->inputs.count);
        node->macs = inner->macs;
        for (size_t i = 0; i < inner->outputs.count; i++) {
            copy_output(node, i, output_value(inner, i));
        }
    }
}

static void rule_spectral_normalization(NodeDraft *node) {
    rule_wrapper(node);
    const Layer *layer = layer_of(node);
    const Layer *inner = layer->inner.count > 0 ? layer->inner.items[0] : nullptr;
    Shape kernel =
        inner && inner->weights.count > 0 ? inner->weights.items[0].shape : SHAPE_UNKNOWN;
    has_state(node, "vector_u", SHAPE(node_arena(node), 1, shape_dim(kernel, -1).size));
}

static void rule_time_distributed(NodeDraft *node) {
    Arena *arena = node_arena(node);
    Shape input = input_shape(node, 0);
    Dim steps = shape_dim(input, 1);
    const NodeDraft *inner = apply_in_turn(node, shape_splice(arena, input, 1, 2, nullptr, 0));
    for (size_t i = 0; inner && i < inner->outputs.count; i++) {
        ValueDraft output = *output_value(inner, i);
        output.shape = shape_splice(arena, output.shape, 1, 1, &steps, 1);
        copy_output(node, i, &output);
    }
    node->macs = node->macs ? size_multiply(node->macs, steps.size) : 0;
    node->body_runs = size_multiply(node->body_runs, steps.size);
}

static void rule_bidirectional(NodeDraft *node) {
    const Layer *layer = layer_of(node);
    if (layer->inner.count != 2) {
        node->macs = NNL_UNKNOWN;
        return;
    }
    const NodeDraft *sides[] = {apply_inner(node, layer->inner.items[0], input_shape(node, 0)),
                                apply_inner(node, layer->inner.items[1], input_shape(node, 0))};
    Shape shapes[] = {output_shape(sides[0], 0), output_shape(sides[1], 0)};
    size_t next = 0;
    if (attr_is(node_attr(node, "merge_mode"), NNL_NULL)) {
        computes(node, next++, shapes[0]);
        computes(node, next++, shapes[1]);
    } else {
        bool joins = !str_is_one_of(setting_text(node, "merge_mode"), "sum mul ave");
        computes(node, next++, joins ? shape_concat(node_arena(node), shapes, 2, -1) : shapes[0]);
    }
    for (size_t side = 0; side < 2 && sides[side]->op; side++) {
        for (size_t i = 1; i < sides[side]->outputs.count; i++) {
            computes(node, next++, output_shape(sides[side], i));
        }
    }
    node->macs = size_add(sides[0]->macs, sides[1]->macs);
}

static const Operator layers[] = {
    LAYER("TimeDistributed", CONTROL, nullptr, rule_time_distributed,
          "Applies one layer to each time step.", nullptr),
    LAYER("Bidirectional", RECURRENT, "input,initial_state...", rule_bidirectional,
          "Runs a recurrent layer forwards and another backwards, and merges their outputs.",
          "merge_mode=concat"),
    LAYER("SpectralNormalization", NORMALIZATION, nullptr, rule_spectral_normalization,
          "Keeps the largest singular value of a layer's kernel at 1.", "power_iterations=1"),
    LAYER("Pipeline", DATA, nullptr, rule_wrapper, "Applies preprocessing layers in turn.",
          nullptr),
};
OPERATOR_TABLE(keras_wrapper_layers, layers);
