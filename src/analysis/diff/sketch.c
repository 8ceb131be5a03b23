#include "analysis/diff/sketch.h"

#include "analysis/diff/pairing.h"

// ---- Vertices ----

static void add_end(Arena *arena, Sketch *sketch, uint32_t value, bool is_input) {
    const Operand *operand = arena_copy(arena, &(Operand){"", value}, 1, sizeof(Operand));
    sketch->vertices[sketch->vertex_count++] = (Vertex){.name = sketch->graph->values[value].name,
                                                        .type = is_input ? "input" : "output",
                                                        .inputs = operand,
                                                        .outputs = operand,
                                                        .input_count = !is_input,
                                                        .output_count = is_input};
}

static void add_vertices(Arena *arena, Sketch *sketch) {
    const Graph *graph = sketch->graph;
    size_t most = (size_t)graph->node_count + graph->input_count + graph->output_count;
    sketch->vertices = NEW_ARRAY(arena, Vertex, most);
    for (const Node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        bool goes_by_output = !*node->name && node->output_count > 0;
        sketch->vertices[sketch->vertex_count++] =
            (Vertex){goes_by_output ? graph->values[node->outputs[0].value].name : node->name,
                     graph->is_tree ? node->type : node->caption,
                     node,
                     node->inputs,
                     node->outputs,
                     node->input_count,
                     node->output_count};
    }
    for (uint32_t i = 0; i < graph->input_count; i++) {
        if (graph->values[graph->inputs[i]].producer == NNL_NONE) {
            add_end(arena, sketch, graph->inputs[i], true);
        }
    }
    for (uint32_t i = 0; i < graph->output_count; i++) {
        add_end(arena, sketch, graph->outputs[i], false);
    }
}

static void find_origins(Arena *arena, Sketch *sketch) {
    const Graph *graph = sketch->graph;
    sketch->origins = NEW_ARRAY(arena, Origin, graph->value_count);
    for (uint32_t v = 0; v < graph->value_count; v++) {
        sketch->origins[v] = (Origin){NNL_NONE, 0, graph->values[v].tensor};
    }
    for (uint32_t v = 0; v < sketch->vertex_count; v++) {
        const Vertex *vertex = &sketch->vertices[v];
        for (uint32_t o = 0; o < vertex->output_count; o++) {
            sketch->origins[vertex->outputs[o].value].vertex = v;
            sketch->origins[vertex->outputs[o].value].output = o;
        }
        if (vertex->input_count == 1 && vertex->output_count == 1) {
            const Value *from = &graph->values[vertex->inputs[0].value];
            const Value *to = &graph->values[vertex->outputs[0].value];
            if (from->tensor != NNL_NONE && from->dtype != to->dtype &&
                shape_equal(from->shape, to->shape)) {
                sketch->origins[vertex->outputs[0].value].tensor = from->tensor;
            }
        }
    }
}

// ---- Hashes ----

// The builder's attributes are within LIMIT_DEPTH.
static uint64_t hash_attribute(const Attr *attr) {
    uint64_t hash = 0;
    switch (attr->kind) {
    case NNL_STRING:
        return attribute_is_name(attr) ? 0 : name_key(attr->string);
    case NNL_LIST:
        attr_each(item, attr) {
            hash = hash_mix(hash, hash_attribute(item));
        }
        return hash;
    case NNL_MAP:
        attr_each(item, attr) {
            if (!attribute_is_implied(item)) {
                hash += hash_mix(name_key(item->name), hash_attribute(item));
            }
        }
        return hash;
    default: {
        double number = attr_as_float(attr, 0);
        return hash_bytes((Str){(const char *)&number, sizeof number}, 0);
    }
    }
}

static void label_vertex(const Sketch *sketch, Vertex *vertex) {
    // A group in a tree has nothing but its name to be known by.
    uint64_t kind = sketch->graph->is_tree ? stem_key(vertex->name) : name_key(vertex->type);
    vertex->kind = hash_mix(kind, vertex->node != nullptr) | 1;
    uint64_t label = vertex->node ? hash_attribute(&vertex->node->attributes) : 0;
    for (uint32_t i = 0; i < vertex->input_count; i++) {
        uint32_t value = vertex->inputs[i].value;
        if (sketch->origins[value].tensor != NNL_NONE) {
            label = hash_mix(label, shape_key(sketch->graph->values[value].shape));
        }
    }
    if (!vertex->node && vertex->output_count > 0) {
        label = shape_key(sketch->graph->values[vertex->outputs[0].value].shape);
    }
    vertex->label = vertex->above = vertex->below = hash_mix(vertex->kind, label) | 1;
}

// Feeders first, where no cycle prevents it.
static const uint32_t *flow_order(Arena *arena, const Sketch *sketch) {
    uint32_t *order = NEW_ARRAY(arena, uint32_t, sketch->vertex_count), done = 0;
    uint32_t *next_input = NEW_ARRAY(arena, uint32_t, sketch->vertex_count);
    uint32_t *stack = NEW_ARRAY(arena, uint32_t, sketch->vertex_count), depth = 0;
    bool *seen = NEW_ARRAY(arena, bool, sketch->vertex_count);
    for (uint32_t root = sketch->vertex_count; root-- > 0;) {
        for (uint32_t v = root;;) {
            if (v != NNL_NONE && !seen[v]) {
                seen[v] = true;
                stack[depth++] = v;
            }
            if (depth == 0) {
                break;
            }
            uint32_t top = stack[depth - 1];
            if (next_input[top] < sketch->vertices[top].input_count) {
                v = sketch_feeder(sketch, &sketch->vertices[top], next_input[top]++);
            } else {
                order[done++] = stack[--depth];
            }
        }
    }
    return order;
}

static void hash_surroundings(Arena *arena, Sketch *sketch) {
    const uint32_t *order = flow_order(arena, sketch);
    for (uint32_t k = 0; k < sketch->vertex_count; k++) {
        Vertex *vertex = &sketch->vertices[order[k]];
        for (uint32_t i = 0; i < vertex->input_count; i++) {
            uint32_t feeder = sketch_feeder(sketch, vertex, i);
            if (feeder == NNL_NONE) {
                continue;
            }
            IndexVec *readers = &sketch->vertices[feeder].readers;
            if (readers->count == 0 || readers->items[readers->count - 1] != order[k]) {
                vec_push(arena, readers, order[k]);
            }
            uint64_t output = sketch->origins[vertex->inputs[i].value].output;
            vertex->above =
                hash_mix(vertex->above, sketch->vertices[feeder].above + 2 * output) | 1;
        }
    }
    for (uint32_t k = sketch->vertex_count; k-- > 0;) {
        const Vertex *vertex = &sketch->vertices[order[k]];
        for (uint32_t i = 0; i < vertex->input_count; i++) {
            uint32_t feeder = sketch_feeder(sketch, vertex, i);
            if (feeder != NNL_NONE) {
                sketch->vertices[feeder].below += hash_mix(vertex->below, i) << 1;
            }
        }
    }
}

Sketch sketch_graph(Arena *arena, const Model *model, uint32_t graph) {
    Sketch sketch = {&model->graphs[graph], graph};
    add_vertices(arena, &sketch);
    find_origins(arena, &sketch);
    for (uint32_t v = 0; v < sketch.vertex_count; v++) {
        label_vertex(&sketch, &sketch.vertices[v]);
    }
    hash_surroundings(arena, &sketch);
    return sketch;
}
