#include "scene/flow.h"

// A source waits for its first user: some files list all of them at the start.
static bool waits_for_user(const Graph *graph, const Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (graph->values[node->inputs[i].value].producer != NNL_NONE) {
            return false;
        }
    }
    const Value *result = node->output_count > 0 ? &graph->values[node->outputs[0].value] : nullptr;
    return result && result->consumer_count > 0 &&
           result->producer == (uint32_t)(node - graph->nodes);
}

static void sort_nodes(Arena *scratch, const Graph *graph, uint32_t *order, uint32_t *position) {
    uint32_t *stack = NEW_ARRAY(scratch, uint32_t, graph->node_count);
    uint32_t *next_input = NEW_ARRAY(scratch, uint32_t, graph->node_count);
    bool *seen = NEW_ARRAY(scratch, bool, graph->node_count);
    uint32_t placed = 0;
    for (uint32_t start = 0; start < graph->node_count; start++) {
        if (seen[start] || waits_for_user(graph, &graph->nodes[start])) {
            continue;
        }
        size_t depth = 1;
        stack[0] = start;
        seen[start] = true;
        while (depth > 0) {
            uint32_t n = stack[depth - 1];
            const Node *node = &graph->nodes[n];
            if (next_input[n] == node->input_count) {
                position[n] = placed;
                order[placed++] = n;
                depth--;
                continue;
            }
            uint32_t producer = graph->values[node->inputs[next_input[n]++].value].producer;
            if (producer != NNL_NONE && !seen[producer]) {
                seen[producer] = true;
                stack[depth++] = producer;
            }
        }
    }
}

// State and random numbers start from constants without being any, and a result must stay in sight.
static bool prepares_constant(const Graph *graph, const Node *node, const bool *is_constant,
                              const bool *is_output) {
    if (node->input_count == 0 || node->graph_count > 0 || node->partner != NNL_NONE ||
        node->category == NNL_DATA) {
        return false;
    }
    for (uint32_t i = 0; i < node->input_count; i++) {
        const Value *value = &graph->values[node->inputs[i].value];
        if (value->producer == NNL_NONE ? value->tensor == NNL_NONE
                                        : !is_constant[value->producer]) {
            return false;
        }
    }
    bool is_used = false;
    for (uint32_t i = 0; i < node->output_count; i++) {
        const Value *value = &graph->values[node->outputs[i].value];
        if (is_output[node->outputs[i].value]) {
            return false;
        }
        is_used |= value->consumer_count > 0 && value->producer == (uint32_t)(node - graph->nodes);
    }
    return is_used;
}

Flow flow_build(Arena *arena, const Graph *graph) {
    Arena *scratch = arena_new(arena);
    uint32_t *order = NEW_ARRAY(arena, uint32_t, graph->node_count);
    uint32_t *position = NEW_ARRAY(arena, uint32_t, graph->node_count);
    uint32_t *host = NEW_ARRAY(arena, uint32_t, graph->node_count);
    Flow flow = {graph, order, position, host};
    sort_nodes(scratch, graph, order, position);

    bool *is_constant = NEW_ARRAY(scratch, bool, graph->node_count);
    bool *is_output = NEW_ARRAY(scratch, bool, graph->value_count);
    for (uint32_t i = 0; i < graph->output_count; i++) {
        is_output[graph->outputs[i]] = true;
    }
    for (uint32_t at = 0; at < graph->node_count; at++) {
        uint32_t n = order[at];
        is_constant[n] = prepares_constant(graph, &graph->nodes[n], is_constant, is_output);
        host[n] = is_constant[n] ? NNL_NONE : n;
        flow.host_count += !is_constant[n];
    }
    for (uint32_t at = graph->node_count; at-- > 0;) {
        const Node *node = &graph->nodes[order[at]];
        uint32_t user = host[order[at]];
        for (uint32_t i = 0; i < node->input_count; i++) {
            uint32_t producer = graph->values[node->inputs[i].value].producer;
            if (producer != NNL_NONE && is_constant[producer] &&
                (host[producer] == NNL_NONE || position[user] < position[host[producer]])) {
                host[producer] = user;
            }
        }
    }
    arena_free(scratch);
    return flow;
}

uint32_t flow_sources(const Flow *flow, uint32_t value, uint32_t tensors[FLOW_MAX_SOURCES]) {
    uint32_t queue[FLOW_MAX_SOURCES];
    uint32_t queued = 0;
    uint32_t count = 0;
    queue[queued++] = value;
    for (uint32_t at = 0; at < queued; at++) {
        const Value *source = &flow->graph->values[queue[at]];
        if (source->producer == NNL_NONE) {
            if (source->tensor != NNL_NONE) {
                tensors[count++] = source->tensor;
            }
        } else if (flow_is_constant(flow, source->producer)) {
            const Node *node = &flow->graph->nodes[source->producer];
            for (uint32_t i = 0; i < node->input_count && queued < FLOW_MAX_SOURCES; i++) {
                queue[queued++] = node->inputs[i].value;
            }
        }
    }
    return count;
}
