// If, Loop and Scan, and sequences.
#include "format/onnx/rules.h"

void onnx_infer_bodies(NodeDraft *node) {
    for (size_t i = 0; i < node_info(node)->bodies.count; i++) {
        scope_infer(node_info(node)->bodies.items[i]);
        node->body_runs = NNL_UNKNOWN;
    }
}

static ValueDraft *body_input(const Scope *body, size_t index) {
    return index < body->formal_inputs ? body->graph->inputs.items[index] : nullptr;
}

static const ValueDraft *body_output(const Scope *body, size_t index) {
    return index < body->graph->outputs.count ? body->graph->outputs.items[index] : nullptr;
}

// All values that can meet here have one type, but not always one shape.
static void learn_type(ValueDraft *to, const ValueDraft *from) {
    if (from) {
        value_learn(
            to, &(ValueDraft){.dtype = from->dtype, .shape = SHAPE_UNKNOWN, .type = from->type});
    }
}

static void output_either(NodeDraft *node, size_t index, const ValueDraft *a, const ValueDraft *b) {
    learn_type(output_value(node, index), a);
    learn_type(output_value(node, index), b);
    if (a && b) {
        output_set(node, index, nullptr, shape_either(node_arena(node), a->shape, b->shape));
    }
}

void onnx_if(NodeDraft *node) {
    const NodeInfo *info = node_info(node);
    onnx_infer_bodies(node);
    if (info->bodies.count != 2) {
        return;
    }
    const Scope *a = info->bodies.items[0];
    const Scope *b = info->bodies.items[1];
    int64_t condition = 0;
    if (input_ints(node, 0, &condition, 1) == 1) {
        a = b = strcmp(a->graph->name, condition ? "then_branch" : "else_branch") == 0 ? a : b;
    }
    for (size_t i = 0; i < node->outputs.count; i++) {
        output_either(node, i, body_output(a, i), body_output(b, i));
    }
}

// ---- Loop and Scan ----

static void output_stack(NodeDraft *node, size_t index, const ValueDraft *each, int64_t axis,
                         Dim rounds) {
    if (each) {
        output_set(node, index, each->dtype,
                   shape_insert(node_arena(node), each->shape, axis, rounds));
    }
}

// Whether the body hands back the condition that it was given, or says true.
static bool never_stops(const Scope *body) {
    const ValueDraft *condition = body_output(body, 0);
    if (value_is_true(condition)) {
        return true;
    }
    const NodeDraft *producer = condition ? condition->producer : nullptr;
    if (producer && strcmp(producer->type, "Identity") == 0) {
        condition = input_value(producer, 0);
    }
    return condition && condition == body_input(body, 1);
}

// The body takes the round, the condition and the state, and gives the condition, the state and
// the values to stack.
void onnx_loop(NodeDraft *node) {
    const NodeInfo *info = node_info(node);
    Scope *body = info->bodies.count == 1 ? info->bodies.items[0] : nullptr;
    size_t states = info->listed_inputs > 2 ? info->listed_inputs - 2 : 0;
    for (size_t i = 0; body && i < states; i++) {
        learn_type(body_input(body, 2 + i), input_value(node, 2 + i));
    }
    onnx_infer_bodies(node);
    if (!body) {
        return;
    }
    int64_t trips = 0;
    bool starts =
        info->listed_inputs < 2 || !input_value(node, 1) || value_is_true(input_value(node, 1));
    if (starts && never_stops(body) && input_ints(node, 0, &trips, 1) == 1 && trips >= 0) {
        node->body_runs = trips;
    }
    for (size_t i = 0; i < node->outputs.count; i++) {
        const ValueDraft *result = body_output(body, 1 + i);
        if (i < states) {
            output_either(node, i, node->body_runs > 0 ? result : input_value(node, 2 + i), result);
        } else {
            output_stack(node, i, result, 0, dim_of(node->body_runs));
        }
    }
}

static int64_t scan_axis(const NodeDraft *node, const char *name, size_t index) {
    return attr_as_int(attr_at(node_attr(node, name), index), 0);
}

// In opset 8 every value had a batch axis, which the body did not see.
void onnx_scan(NodeDraft *node) {
    const NodeInfo *info = node_info(node);
    uint64_t scanned = (uint64_t)node_int(node, "num_scan_inputs", 0);
    if (info->bodies.count != 1 || info->scope->opset < 9 || scanned > info->listed_inputs) {
        onnx_infer_bodies(node);
        return;
    }
    Scope *body = info->bodies.items[0];
    size_t states = info->listed_inputs - scanned;
    Dim rounds = dim_of(NNL_UNKNOWN);
    for (size_t i = 0; i < info->listed_inputs; i++) {
        ValueDraft given = {.dtype = input_dtype(node, i), .shape = input_shape(node, i)};
        if (i >= states) {
            int64_t axis = scan_axis(node, "scan_input_axes", i - states);
            rounds = rounds.size < 0 ? shape_dim(given.shape, axis) : rounds;
            given.shape = shape_reduce(node_arena(node), given.shape, &axis, 1, false);
        }
        value_learn(body_input(body, i), &given);
    }
    onnx_infer_bodies(node);
    node->body_runs = rounds.size;
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (i < states) {
            value_learn(output_value(node, i), body_output(body, i));
        } else {
            output_stack(node, i, body_output(body, i),
                         scan_axis(node, "scan_output_axes", i - states), rounds);
        }
    }
}

// ---- Sequences ----

static void output_sequence(NodeDraft *node, const DType *dtype) {
    const char *type = builder_intern(
        node->graph->builder,
        str(text_format(node->graph->builder->scratch, "sequence<%s>", dtype->name)));
    value_learn(output_value(node, 0),
                &(ValueDraft){.dtype = DTYPE(UNKNOWN), .shape = SHAPE_UNKNOWN, .type = type});
}

void onnx_sequence_of(NodeDraft *node) {
    output_sequence(node, input_dtype(node, 0));
}

void onnx_sequence_empty(NodeDraft *node) {
    output_sequence(node, node_dtype(node, "dtype", DTYPE(FLOAT32)));
}

void onnx_sequence_same(NodeDraft *node) {
    learn_type(output_value(node, 0), input_value(node, 0));
}

void onnx_sequence_element(NodeDraft *node) {
    const ValueDraft *sequence = input_value(node, 0);
    Str type = str(sequence ? sequence->type : nullptr);
    if (str_starts(type, STR("sequence<"))) {
        output_set(node, 0, dtype_named(str_slice(type, strlen("sequence<"), type.size - 1)),
                   SHAPE_UNKNOWN);
    }
}

void onnx_sequence_length(NodeDraft *node) {
    output_set(node, 0, DTYPE(INT64), SHAPE_SCALAR);
}
