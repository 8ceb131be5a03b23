// Turns drafts into the model, and makes the promises of nnlens.h true whatever a reader did.
#include "model/cost.h"

// ---- The order of graphs: every body after all that use it ----

typedef struct {
    enum { UNSEEN, OPEN, DONE } state;
    uint32_t level; // the longest chain of nodes above it
    uint32_t index; // in the model
} GraphPlace;

typedef struct {
    Builder *builder;
    GraphPlace *places;
    IndexVec finished; // bodies first
} Ordering;

[[noreturn]] static void nested_too_deeply(void) {
    bail("graphs are nested deeper than the limit of %d", LIMIT_GRAPH_DEPTH);
}

static void visit_graph(Ordering *ordering, const GraphDraft *graph, int depth) {
    if (depth > LIMIT_GRAPH_DEPTH) {
        nested_too_deeply();
    }
    ordering->places[graph->index].state = OPEN;
    for (size_t n = 0; n < graph->nodes.count; n++) {
        NodeDraft *node = graph->nodes.items[n];
        size_t kept = 0;
        for (size_t b = 0; b < node->bodies.count; b++) {
            GraphDraft *body = node->bodies.items[b];
            if (body->index == 0 || ordering->places[body->index].state == OPEN) {
                node_warn(node, NNL_MISMATCH, "its body '%.200s' contains itself", body->name);
                continue;
            }
            if (ordering->places[body->index].state == UNSEEN) {
                visit_graph(ordering, body, depth + 1);
            }
            node->bodies.items[kept++] = body;
        }
        node->bodies.count = kept;
    }
    ordering->places[graph->index].state = DONE;
    vec_push(ordering->builder->drafts, &ordering->finished, graph->index);
}

static void push_levels_down(GraphPlace *places, const GraphDraft *graph) {
    uint32_t below = places[graph->index].level + 1;
    for (size_t n = 0; n < graph->nodes.count; n++) {
        const NodeDraft *node = graph->nodes.items[n];
        for (size_t b = 0; b < node->bodies.count; b++) {
            GraphPlace *place = &places[node->bodies.items[b]->index];
            place->level = place->level > below ? place->level : below;
            if (below > LIMIT_GRAPH_DEPTH) {
                nested_too_deeply();
            }
        }
    }
}

static const GraphPlace *place_graphs(Builder *builder) {
    size_t count = builder->graphs.count;
    Ordering ordering = {builder, NEW_ARRAY(builder->drafts, GraphPlace, count)};
    GraphPlace *places = ordering.places;
    for (size_t g = 0; g < count; g++) {
        if (places[g].state == UNSEEN) {
            visit_graph(&ordering, builder->graphs.items[g], 0);
        }
    }
    for (size_t i = ordering.finished.count; i-- > 0;) {
        push_levels_down(places, builder->graphs.items[ordering.finished.items[i]]);
    }
    for (uint32_t level = 0, next = 0; next < count; level++) {
        for (size_t g = 0; g < count; g++) {
            if (places[g].level == level) {
                places[g].index = next++;
            }
        }
    }
    return places;
}

// ---- One graph ----

typedef struct {
    Arena *arena;
    const GraphPlace *places;
    Out text;
} Finisher;

static Attr as_map(Attr attr) {
    return attr.kind == NNL_MAP ? attr_named(nullptr, attr) : (Attr){.kind = NNL_MAP};
}

static const Operand *finish_operands(Arena *arena, const OperandVec *drafts, uint32_t *count) {
    Operand *operands = NEW_ARRAY(arena, Operand, drafts->count);
    for (size_t i = 0; i < drafts->count; i++) {
        if (drafts->items[i].value) {
            operands[(*count)++] = (Operand){drafts->items[i].name, drafts->items[i].value->index};
        }
    }
    return operands;
}

static void explain_attributes(Finisher *finisher, NodeDraft *node) {
    const Operator *op = node->op;
    if (op && (op->defaults || op->shared_defaults || op->enums) && node->attributes.count > 0) {
        AttrVec *attributes = node_own_attributes(node);
        for (size_t i = 0; i < attributes->count; i++) {
            operator_explain(op, finisher->arena, &finisher->text, &attributes->items[i]);
        }
    }
}

static uint32_t neighbour_index(const NodeDraft *node, const NodeDraft *other) {
    return other && other != node && other->graph == node->graph ? other->index : NNL_NONE;
}

static void finish_node(Finisher *finisher, NodeDraft *draft, Node *node) {
    explain_attributes(finisher, draft);
    uint32_t *graphs = NEW_ARRAY(finisher->arena, uint32_t, draft->bodies.count);
    for (size_t b = 0; b < draft->bodies.count; b++) {
        graphs[b] = finisher->places[draft->bodies.items[b]->index].index;
    }
    uint32_t parent = neighbour_index(draft, draft->parent);
    *node = (Node){.name = draft->name,
                   .type = draft->type,
                   .caption = draft->caption ? draft->caption : draft->type,
                   .summary = draft->op ? draft->op->summary : nullptr,
                   .category = draft->category,
                   .parent = parent < draft->index ? parent : NNL_NONE,
                   .partner = neighbour_index(draft, draft->partner),
                   .graph_count = (uint32_t)draft->bodies.count,
                   .graphs = graphs,
                   .body_runs = draft->body_runs,
                   .part_count = (uint32_t)draft->parts.count,
                   .parts = draft->parts.items,
                   .attributes = as_map(draft->attributes),
                   .cost.parameters_partial = draft->parameters_unknown};
    node->inputs = finish_operands(finisher->arena, &draft->inputs, &node->input_count);
    node->outputs = finish_operands(finisher->arena, &draft->outputs, &node->output_count);
}

void graph_link_consumers(Arena *arena, const Graph *graph, Value *values) {
    size_t total = 0;
    for (Value *value = values; value < values + graph->value_count; value++) {
        value->consumer_count = 0;
    }
    for (const Node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        total += node->input_count;
        for (uint32_t i = 0; i < node->input_count; i++) {
            values[node->inputs[i].value].consumer_count++;
        }
    }
    uint32_t *room = NEW_ARRAY(arena, uint32_t, total);
    for (Value *value = values; value < values + graph->value_count; value++) {
        value->consumers = room;
        room += value->consumer_count;
        value->consumer_count = 0;
    }
    for (uint32_t n = 0; n < graph->node_count; n++) {
        for (uint32_t i = 0; i < graph->nodes[n].input_count; i++) {
            Value *value = &values[graph->nodes[n].inputs[i].value];
            if (value->consumer_count == 0 || value->consumers[value->consumer_count - 1] != n) {
                ((uint32_t *)value->consumers)[value->consumer_count++] = n;
            }
        }
    }
}

static const uint32_t *finish_ends(Arena *arena, const GraphDraft *graph, ValueDraft *const *ends,
                                   size_t end_count, uint32_t *count) {
    uint32_t *indexes = NEW_ARRAY(arena, uint32_t, end_count);
    for (size_t i = 0; i < end_count; i++) {
        if (ends[i] && ends[i]->graph == graph) {
            indexes[(*count)++] = ends[i]->index;
        }
    }
    return indexes;
}

// All but its values.
static void finish_graph(Finisher *finisher, const GraphDraft *draft, Graph *graph) {
    Arena *arena = finisher->arena;
    Node *nodes = NEW_ARRAY(arena, Node, draft->nodes.count);
    for (size_t n = 0; n < draft->nodes.count; n++) {
        finish_node(finisher, draft->nodes.items[n], &nodes[n]);
    }
    *graph = (Graph){.name = draft->name,
                     .is_tree = draft->is_tree,
                     .node_count = (uint32_t)draft->nodes.count,
                     .nodes = nodes,
                     .attributes = as_map(draft->attributes)};
    graph->inputs =
        finish_ends(arena, draft, draft->inputs.items, draft->inputs.count, &graph->input_count);
    graph->outputs =
        finish_ends(arena, draft, draft->outputs.items, draft->outputs.count, &graph->output_count);
}

static void finish_values(Arena *arena, const GraphDraft *draft, Graph *graph) {
    Value *values = NEW_ARRAY(arena, Value, draft->values.count);
    for (size_t v = 0; v < draft->values.count; v++) {
        const ValueDraft *value = draft->values.items[v];
        values[v] = (Value){.name = value->name,
                            .dtype = value->dtype ? value->dtype : DTYPE(UNKNOWN),
                            .shape = value->shape,
                            .type = value->type,
                            .tensor = value->tensor ? value->tensor->index : NNL_NONE,
                            .producer = NNL_NONE,
                            .attributes = as_map(value->attributes)};
    }
    for (uint32_t n = 0; n < graph->node_count; n++) {
        for (uint32_t i = 0; i < graph->nodes[n].output_count; i++) {
            values[graph->nodes[n].outputs[i].value].producer = n;
        }
    }
    graph->value_count = (uint32_t)draft->values.count;
    graph->values = values;
    graph_link_consumers(arena, graph, values);
}

// ---- The model ----

// A reader may have changed the type or shape after it gave the values.
static void recheck_tensor(TensorDraft *draft) {
    Tensor *tensor = &draft->tensor;
    const Storage *storage = tensor->storage;
    int64_t count = shape_count(tensor->shape);
    uint64_t size = 0;
    if (storage && tensor->dtype == DTYPE(STRING)) {
        tensor_set_strings(draft, storage->strings, storage->strings ? tensor->count : 0);
    } else if (storage && (count < 0 || !dtype_byte_size(tensor->dtype, (uint64_t)count, &size) ||
                           size != storage->blob.size)) {
        tensor_set_data(draft, storage->blob);
    }
    tensor->count = count < 0 ? 0 : (uint64_t)count;
}

static void finish_warnings(Builder *builder, const GraphPlace *places) {
    for (size_t i = 0; i < builder->warnings.count; i++) {
        Warning *warning = &builder->warnings.items[i];
        warning->graph = warning->graph == NNL_NONE ? NNL_NONE : places[warning->graph].index;
    }
    for (size_t kind = 0; kind < COUNT_OF(builder->warning_counts); kind++) {
        if (builder->warning_counts[kind] > LIMIT_WARNINGS) {
            const char *message = text_format(builder->arena, "%zu more warnings are not shown",
                                              builder->warning_counts[kind] - LIMIT_WARNINGS);
            vec_push(builder->arena, &builder->warnings,
                     (Warning){(nnl_warning_kind)kind, message, NNL_NONE, NNL_NONE, NNL_NONE});
        }
    }
}

// Nodes are the largest drafts, so they go first and make room for the rest.
static void finish_graphs(Builder *builder, const GraphPlace *places, Model *model) {
    size_t count = builder->graphs.count;
    Finisher finisher = {builder->arena, places, out_to_memory(builder->drafts)};
    Graph *graphs = NEW_ARRAY(builder->arena, Graph, count);
    const GraphDraft **drafts = NEW_ARRAY(builder->drafts, const GraphDraft *, count);
    for (size_t g = 0; g < count; g++) {
        drafts[places[g].index] = builder->graphs.items[g];
        finish_graph(&finisher, builder->graphs.items[g], &graphs[places[g].index]);
    }
    model->graph_count = (uint32_t)count;
    model->graphs = graphs;
    cost_total_macs(builder->drafts, model, drafts);
    arena_free(builder->node_drafts);
    for (size_t g = 0; g < count; g++) {
        finish_values(builder->arena, drafts[g], &graphs[g]);
    }
}

static void finish_tensors(Builder *builder, Model *model) {
    Tensor *tensors = NEW_ARRAY(builder->arena, Tensor, builder->tensors.count);
    for (size_t t = 0; t < builder->tensors.count; t++) {
        recheck_tensor(builder->tensors.items[t]);
        tensors[t] = builder->tensors.items[t]->tensor;
    }
    model->tensor_count = (uint32_t)builder->tensors.count;
    model->tensors = tensors;
}

Model *builder_finish(Builder *builder) {
    Arena *arena = builder->arena;
    if (builder->graphs.count == 0) {
        builder_graph(builder, STR(""));
    }
    arena_free(builder->scratch);
    Model *model = NEW(arena, Model);
    *model = (Model){.path = "",
                     .format = builder->format ? builder->format : "",
                     .title = builder->title ? builder->title : "",
                     .version = builder->version ? builder->version : "",
                     .metadata = attr_map(arena, builder->metadata.items, builder->metadata.count)};
    const GraphPlace *places = place_graphs(builder);
    finish_graphs(builder, places, model);
    finish_tensors(builder, model);
    finish_warnings(builder, places);
    model->warning_count = (uint32_t)builder->warnings.count;
    model->warnings = builder->warnings.items;
    cost_total_parameters(builder->drafts, model);
    arena_free(builder->drafts);
    builder->scratch = builder->drafts = builder->node_drafts = nullptr;
    return model;
}
