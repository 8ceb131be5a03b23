// Small models for the tests of outlines and scenes.
#pragma once

#include "scene/scene.h"
#include "test.h"

static inline ValueDraft *new_value(GraphDraft *graph, const char *name) {
    return graph_value(graph, str(name), DTYPE(FLOAT32), SHAPE(graph->builder->arena, 1, 8));
}

static inline ValueDraft *input(GraphDraft *graph, const char *name) {
    ValueDraft *value = new_value(graph, name);
    graph_input(graph, value);
    return value;
}

static inline ValueDraft *weight(GraphDraft *graph, int64_t rows, int64_t columns) {
    Builder *builder = graph->builder;
    return graph_constant(graph, builder_tensor(builder, STR("w"), DTYPE(FLOAT32),
                                                SHAPE(builder->arena, rows, columns)));
}

// Either input may be null.
static inline ValueDraft *op(GraphDraft *graph, const char *name, ValueDraft *a, ValueDraft *b) {
    NodeDraft *node = graph_node(graph, str(name), STR("Op"), nullptr);
    node->macs = 10;
    node_input(node, "a", a);
    node_input(node, "b", b);
    ValueDraft *result = new_value(graph, name);
    node_output(node, "y", result);
    return result;
}

static inline ValueDraft *call(GraphDraft *graph, const char *name, GraphDraft *body,
                               ValueDraft *x) {
    ValueDraft *result = op(graph, name, x, nullptr);
    result->producer->category = NNL_CONTROL;
    node_body(result->producer, body);
    return result;
}

// "layers.N/a", "/b" and "/c" for each N, all with a mask from the start.
static inline void add_stack(Arena *arena, GraphDraft *graph, int layers) {
    ValueDraft *x = input(graph, "x");
    ValueDraft *mask = op(graph, "mask", input(graph, "m"), nullptr);
    for (int i = 0; i < layers; i++) {
        x = op(graph, text_format(arena, "layers.%d/a", i), x, weight(graph, 2, 3));
        x = op(graph, text_format(arena, "layers.%d/b", i), x, mask);
        x = op(graph, text_format(arena, "layers.%d/c", i), x, nullptr);
    }
    graph_output(graph, x);
}

static inline const Outline *outline_of(Arena *arena, Builder *builder) {
    return outline_build(arena, builder_finish(builder), 0);
}

static inline uint32_t item_at(Arena *arena, const Outline *outline, const char *path) {
    uint32_t i = 0;
    while (i < outline->item_count && strcmp(outline_path(arena, outline, i), path) != 0) {
        i++;
    }
    assert_true(i < outline->item_count);
    return i;
}
