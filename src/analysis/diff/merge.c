// The second model's graphs, nodes, values and tensors keep their indexes; the first's come after.
#include "analysis/diff/merge.h"

typedef struct {
    Arena *arena;
    const Model *before;
    Graph *graphs; // with room for those of both models
    uint8_t **fates;
    uint32_t graph_count;
    VEC(Tensor) tensors;
    uint32_t *tensor_places; // for each tensor of the first model; NNL_NONE until it is needed
    IndexVec lone_graphs;    // bodies of removed nodes, in the order of their places
    uint32_t first_lone;
    Place **node_places; // by graph and node of the first model, for the graphs that are paired
    bool *tensor_is_gone;
} Merger;

static uint32_t take_tensor(Merger *merger, uint32_t tensor) {
    if (tensor != NNL_NONE && merger->tensor_places[tensor] == NNL_NONE) {
        merger->tensor_places[tensor] = (uint32_t)merger->tensors.count;
        vec_push(merger->arena, &merger->tensors, merger->before->tensors[tensor]);
    }
    return tensor == NNL_NONE ? NNL_NONE : merger->tensor_places[tensor];
}

// ---- One graph ----

typedef struct {
    Merger *merger;
    const Graph *before;
    VEC(Node) nodes;
    VEC(Value) values;
    uint32_t *node_places, *value_places;
} Grafting;

static uint32_t take_value(Grafting *grafting, uint32_t index) {
    if (grafting->value_places[index] == NNL_NONE) {
        Value value = grafting->before->values[index];
        value.tensor = take_tensor(grafting->merger, value.tensor);
        value.producer = NNL_NONE;
        grafting->value_places[index] = (uint32_t)grafting->values.count;
        vec_push(grafting->merger->arena, &grafting->values, value);
    }
    return grafting->value_places[index];
}

static const Operand *take_operands(Grafting *grafting, const Operand *operands, uint32_t count) {
    Operand *taken = NEW_ARRAY(grafting->merger->arena, Operand, count);
    for (uint32_t i = 0; i < count; i++) {
        taken[i] = (Operand){operands[i].name, take_value(grafting, operands[i].value)};
    }
    return taken;
}

static void take_node(Grafting *grafting, Node node) {
    Merger *merger = grafting->merger;
    node.inputs = take_operands(grafting, node.inputs, node.input_count);
    node.outputs = take_operands(grafting, node.outputs, node.output_count);
    for (uint32_t o = 0; o < node.output_count; o++) {
        grafting->values.items[node.outputs[o].value].producer = (uint32_t)grafting->nodes.count;
    }
    node.parent = node.parent == NNL_NONE ? NNL_NONE : grafting->node_places[node.parent];
    node.partner = NNL_NONE;
    uint32_t *bodies = NEW_ARRAY(merger->arena, uint32_t, node.graph_count);
    uint32_t count = 0;
    // Shared bodies are copied for each user, up to as many graphs as the model has.
    for (; count < node.graph_count && merger->lone_graphs.count < merger->before->graph_count;
         count++) {
        bodies[count] = merger->first_lone + (uint32_t)merger->lone_graphs.count;
        vec_push(merger->arena, &merger->lone_graphs, node.graphs[count]);
    }
    node.graphs = bodies;
    node.graph_count = count;
    vec_push(merger->arena, &grafting->nodes, node);
}

// Inputs that came from what is gone stay on the node, so that a removed branch hangs where it was.
static void keep_lost_inputs(Grafting *grafting, const GraphPair *pair, const Node *old,
                             Node *node) {
    Arena *arena = grafting->merger->arena;
    Operand *inputs = nullptr;
    for (uint32_t i = 0; i < old->input_count; i++) {
        uint32_t index = old->inputs[i].value;
        const Value *value = &grafting->before->values[index];
        if (value->tensor == NNL_NONE ? pair->values[index] != NNL_NONE
                                      : !grafting->merger->tensor_is_gone[value->tensor]) {
            continue;
        }
        if (!inputs) {
            inputs = NEW_ARRAY(arena, Operand, (size_t)node->input_count + old->input_count);
            node->inputs = memcpy(inputs, node->inputs, node->input_count * sizeof *inputs);
        }
        inputs[node->input_count++] = (Operand){
            text_format(arena, "%s (removed)", old->inputs[i].name), take_value(grafting, index)};
    }
}

// A graph's inputs or outputs, with those of the first that are gone.
static const uint32_t *merge_ends(Grafting *grafting, const uint32_t *ends, uint32_t *count,
                                  const uint32_t *old, uint32_t old_count, uint32_t first_new) {
    uint32_t *merged = NEW_ARRAY(grafting->merger->arena, uint32_t, (size_t)*count + old_count);
    for (uint32_t i = 0; i < *count; i++) {
        merged[i] = ends[i];
    }
    for (uint32_t i = 0; i < old_count; i++) {
        uint32_t value = take_value(grafting, old[i]);
        if (value >= first_new) {
            merged[(*count)++] = value;
        }
    }
    return merged;
}

// Without a pair, all of the graph was removed.
static void graft(Merger *merger, uint32_t place, uint32_t old_index, const GraphPair *pair) {
    Arena *arena = merger->arena;
    const Graph *old = &merger->before->graphs[old_index];
    Graph graph = merger->graphs[place];
    Grafting grafting = {merger, old, .node_places = NEW_ARRAY(arena, uint32_t, old->node_count)};
    grafting.value_places =
        pair ? arena_copy(arena, pair->values, old->value_count, sizeof(uint32_t))
             : indexes_unset(arena, old->value_count);
    uint8_t *fates = NEW_ARRAY(arena, uint8_t, (size_t)graph.node_count + old->node_count);
    for (uint32_t v = 0; v < graph.value_count; v++) {
        vec_push(arena, &grafting.values, graph.values[v]);
    }
    for (uint32_t n = 0; pair && n < graph.node_count; n++) {
        Node node = graph.nodes[n];
        uint32_t partner = pair->nodes[AFTER][n];
        if (partner != NNL_NONE) {
            keep_lost_inputs(&grafting, pair, &old->nodes[partner], &node);
        }
        fates[n] = partner == NNL_NONE ? FATE_ADDED : FATE_SAME;
        vec_push(arena, &grafting.nodes, node);
    }
    merger->node_places[old_index] = NEW_ARRAY(arena, Place, old->node_count);
    for (uint32_t n = 0; n < old->node_count; n++) {
        uint32_t partner = pair ? pair->nodes[BEFORE][n] : NNL_NONE;
        grafting.node_places[n] = partner == NNL_NONE ? (uint32_t)grafting.nodes.count : partner;
        merger->node_places[old_index][n] = (Place){place, grafting.node_places[n], NNL_NONE};
        if (partner == NNL_NONE) {
            fates[grafting.nodes.count] = FATE_REMOVED;
            take_node(&grafting, old->nodes[n]);
        }
    }
    graph.inputs = merge_ends(&grafting, graph.inputs, &graph.input_count, old->inputs,
                              old->input_count, graph.value_count);
    graph.outputs = merge_ends(&grafting, graph.outputs, &graph.output_count, old->outputs,
                               old->output_count, graph.value_count);
    graph.nodes = arena_copy(arena, grafting.nodes.items, grafting.nodes.count, sizeof(Node));
    graph.node_count = (uint32_t)grafting.nodes.count;
    Value *values = arena_copy(arena, grafting.values.items, grafting.values.count, sizeof(Value));
    graph.values = values;
    graph.value_count = (uint32_t)grafting.values.count;
    graph_link_consumers(arena, &graph, values);
    merger->graphs[place] = graph;
    merger->fates[place] = fates;
}

// ---- The model ----

static void merge_graphs(Merger *merger, const Diff *diff) {
    const Model *after = diff->model[AFTER];
    for (uint32_t g = 0; g < after->graph_count; g++) {
        // A graph that stays without a pair is the body of an added node.
        uint8_t *fates = NEW_ARRAY(merger->arena, uint8_t, after->graphs[g].node_count);
        memset(fates, diff->graphs.count > 0 ? FATE_ADDED : FATE_SAME, after->graphs[g].node_count);
        merger->graphs[g] = after->graphs[g];
        merger->fates[g] = fates;
    }
    bool *grafted = NEW_ARRAY(merger->arena, bool, after->graph_count);
    for (size_t i = 0; i < diff->graphs.count; i++) {
        const GraphPair *pair = &diff->graphs.items[i];
        if (!grafted[pair->graph[AFTER]]) {
            grafted[pair->graph[AFTER]] = true;
            graft(merger, pair->graph[AFTER], pair->graph[BEFORE], pair);
        }
    }
    for (size_t i = 0; i < merger->lone_graphs.count; i++) {
        const Graph *old = &merger->before->graphs[merger->lone_graphs.items[i]];
        merger->graphs[merger->graph_count] = (Graph){old->name, .attributes = old->attributes};
        graft(merger, merger->graph_count++, merger->lone_graphs.items[i], nullptr);
    }
}

static void mark_changed(Merger *merger, Place place) {
    if (place.node != NNL_NONE && merger->fates[place.graph][place.node] == FATE_SAME) {
        merger->fates[place.graph][place.node] = FATE_CHANGED;
    }
}

static const Place *place_changes(Merger *merger, const Diff *diff) {
    Place *places = NEW_ARRAY(merger->arena, Place, diff->changes.count);
    for (size_t i = 0; i < diff->changes.count; i++) {
        const Change *change = &diff->changes.items[i];
        places[i] = (Place){change->graph[AFTER], change->node[AFTER], NNL_NONE};
        if (change->kind == CHANGE_REMOVED && change->node[BEFORE] != NNL_NONE &&
            merger->node_places[change->graph[BEFORE]]) {
            places[i] = merger->node_places[change->graph[BEFORE]][change->node[BEFORE]];
        }
        mark_changed(merger, places[i]);
    }
    return places;
}

static const Place *place_tensors(Merger *merger, const Diff *diff) {
    Place *places = NEW_ARRAY(merger->arena, Place, diff->tensors.count);
    for (size_t i = 0; i < diff->tensors.count; i++) {
        const Tensor *const *pair = diff->tensors.items[i].tensor;
        places[i].tensor =
            pair[AFTER] ? (uint32_t)(pair[AFTER] - diff->model[AFTER]->tensors)
                        : take_tensor(merger, (uint32_t)(pair[BEFORE] - merger->before->tensors));
    }
    Place *users = memset(NEW_ARRAY(merger->arena, Place, merger->tensors.count), 0xFF,
                          merger->tensors.count * sizeof(Place));
    bool *differs = NEW_ARRAY(merger->arena, bool, merger->tensors.count);
    for (size_t i = 0; i < diff->tensors.count; i++) {
        const TensorPair *pair = &diff->tensors.items[i];
        differs[places[i].tensor] |= diff_pair_differs(pair) && pair->verdict != VERDICT_UNKNOWN;
    }
    for (uint32_t g = merger->graph_count; g-- > 0;) {
        const Graph *graph = &merger->graphs[g];
        for (const Value *value = graph->values; value < graph->values + graph->value_count;
             value++) {
            for (uint32_t c = value->consumer_count; value->tensor != NNL_NONE && c-- > 0;) {
                users[value->tensor] = (Place){g, value->consumers[c]};
                if (differs[value->tensor]) {
                    mark_changed(merger, users[value->tensor]);
                }
            }
        }
    }
    for (size_t i = 0; i < diff->tensors.count; i++) {
        places[i].graph = users[places[i].tensor].graph;
        places[i].node = users[places[i].tensor].node;
    }
    return places;
}

const Merged *diff_merge(Arena *arena, const Diff *diff) {
    const Model *before = diff->model[BEFORE], *after = diff->model[AFTER];
    size_t most = (size_t)before->graph_count + after->graph_count;
    Merger merger = {arena,
                     before,
                     NEW_ARRAY(arena, Graph, most),
                     NEW_ARRAY(arena, uint8_t *, most),
                     after->graph_count,
                     .tensor_places = indexes_unset(arena, before->tensor_count),
                     .first_lone = after->graph_count,
                     .node_places = NEW_ARRAY(arena, Place *, before->graph_count),
                     .tensor_is_gone = NEW_ARRAY(arena, bool, before->tensor_count)};
    for (uint32_t t = 0; t < after->tensor_count; t++) {
        vec_push(arena, &merger.tensors, after->tensors[t]);
    }
    for (size_t i = 0; i < diff->tensors.count; i++) {
        const TensorPair *pair = &diff->tensors.items[i];
        if (pair->verdict == VERDICT_REMOVED) {
            merger.tensor_is_gone[pair->tensor[BEFORE] - before->tensors] = true;
        }
    }
    merge_graphs(&merger, diff);
    Merged *merged = NEW(arena, Merged);
    merged->changes = place_changes(&merger, diff);
    merged->tensors = place_tensors(&merger, diff);
    merged->fates = merger.fates;
    merged->model = *after;
    merged->model.path =
        text_format(arena, "%.*s → %.*s", STR_ARG(path_base_name(str(before->path))),
                    STR_ARG(path_base_name(str(after->path))));
    merged->model.graphs = merger.graphs;
    merged->model.graph_count = merger.graph_count;
    merged->model.tensors = merger.tensors.items;
    merged->model.tensor_count = (uint32_t)merger.tensors.count;
    merged->model.owner = nullptr;
    return merged;
}
