// A graph reduced to what matching needs. Its vertices are the nodes, in their order, and then the
// graph's inputs and outputs, so that all three match in one way.
#pragma once

#include "model/builder.h"

typedef struct {
    const char *name, *type;
    const Node *node; // null for an input or output
    const Operand *inputs, *outputs;
    uint32_t input_count, output_count;
    uint64_t kind;    // a hash of the operator
    uint64_t label;   // of that, the attributes and the weights' shapes
    uint64_t above;   // of that and all that flows into it
    uint64_t below;   // of the label and all that it flows into
    IndexVec readers; // the vertices that take its outputs, each once
} Vertex;

// Where a value comes from.
typedef struct {
    uint32_t vertex; // NNL_NONE for a stored constant, or a value from outside the graph
    uint32_t output;
    // The tensor that it is, or is merely converted from; else NNL_NONE.
    uint32_t tensor;
} Origin;

typedef struct {
    const Graph *graph;
    uint32_t index, vertex_count;
    Vertex *vertices;
    Origin *origins; // for each value
} Sketch;

Sketch sketch_graph(Arena *arena, const Model *model, uint32_t graph);

// The vertex that feeds an input, unless that is a weight; else NNL_NONE.
static inline uint32_t sketch_feeder(const Sketch *sketch, const Vertex *vertex, uint32_t input) {
    Origin origin = sketch->origins[vertex->inputs[input].value];
    return origin.tensor == NNL_NONE ? origin.vertex : NNL_NONE;
}

// Whether leaving the attribute out would mean the same.
static inline bool attribute_is_implied(const Attr *attr) {
    return !attr || attr->is_default || attr->kind == NNL_NULL;
}

// Whether it is the name of an inner layer, which is renumbered as nodes are.
static inline bool attribute_is_name(const Attr *attr) {
    return attr->kind == NNL_STRING && str_is(str(attr->name), "name");
}
