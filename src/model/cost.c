#include "model/cost.h"

// Bodies that share bodies can make counting each weight once quadratic. Past this much work the
// remaining nodes' counts are marked partial; the model's own count does not depend on them.
#define WORK_BUDGET 200000000

static void add(uint64_t *sum, bool *partial, int64_t amount) {
    int64_t total = size_add((int64_t)*sum, amount);
    *partial |= total < 0;
    *sum = total < 0 ? *sum : (uint64_t)total;
}

void cost_add_tensor(Cost *cost, const Tensor *tensor) {
    if (tensor->role == NNL_TRAINABLE || tensor->role == NNL_FROZEN) {
        int64_t count = shape_count(tensor->shape);
        add(&cost->parameters, &cost->parameters_partial, count);
        add(&cost->trainable, &cost->parameters_partial, tensor->role == NNL_TRAINABLE ? count : 0);
    }
}

typedef struct {
    const Model *model;
    Cost *of_graph;
    uint32_t *tensor_seen, *graph_seen; // the last sum that had it
    uint32_t sum;
    uint64_t work;
} Counter;

static void count_value(Counter *counter, const Value *value, Cost *cost) {
    if (value->tensor != NNL_NONE && counter->tensor_seen[value->tensor] != counter->sum) {
        counter->tensor_seen[value->tensor] = counter->sum;
        cost_add_tensor(cost, &counter->model->tensors[value->tensor]);
    }
}

static void count_graph(Counter *counter, uint32_t index, Cost *cost) {
    const Graph *graph = &counter->model->graphs[index];
    counter->work++;
    if (counter->graph_seen[index] == counter->sum) {
        return;
    }
    counter->graph_seen[index] = counter->sum;
    if (counter->work > WORK_BUDGET) {
        cost->parameters_partial = true;
        return;
    }
    counter->work += graph->value_count + graph->node_count;
    for (uint32_t v = 0; v < graph->value_count; v++) {
        count_value(counter, &graph->values[v], cost);
    }
    for (uint32_t n = 0; n < graph->node_count; n++) {
        for (uint32_t b = 0; b < graph->nodes[n].graph_count; b++) {
            count_graph(counter, graph->nodes[n].graphs[b], cost);
        }
    }
}

static Cost node_cost(Counter *counter, const Graph *graph, const Node *node,
                      const NodeDraft *draft) {
    Cost cost = {.parameters_partial = draft->parameters_unknown};
    counter->sum++;
    for (uint32_t i = 0; i < node->input_count; i++) {
        count_value(counter, &graph->values[node->inputs[i].value], &cost);
    }
    add(&cost.macs, &cost.macs_partial, draft->macs);
    for (uint32_t b = 0; b < node->graph_count; b++) {
        const Cost *body = &counter->of_graph[node->graphs[b]];
        count_graph(counter, node->graphs[b], &cost);
        if (!draft->macs_cover_bodies) {
            add(&cost.macs, &cost.macs_partial,
                body->macs ? size_multiply((int64_t)body->macs, draft->body_runs) : 0);
            cost.macs_partial |= body->macs_partial;
        }
        cost.parameters_partial |= body->parameters_partial;
    }
    return cost;
}

void cost_total(Arena *scratch, Model *model, const GraphDraft *const *drafts) {
    Counter counter = {model, NEW_ARRAY(scratch, Cost, model->graph_count),
                       NEW_ARRAY(scratch, uint32_t, model->tensor_count),
                       NEW_ARRAY(scratch, uint32_t, model->graph_count)};
    for (uint32_t g = model->graph_count; g-- > 0;) {
        const Graph *graph = &model->graphs[g];
        Cost *total = &counter.of_graph[g];
        for (uint32_t n = 0; n < graph->node_count; n++) {
            Node *node = (Node *)&graph->nodes[n];
            const NodeDraft *draft = drafts[g]->nodes.items[n];
            node->cost = node_cost(&counter, graph, node, draft);
            add(&total->macs, &total->macs_partial, (int64_t)node->cost.macs);
            total->macs_partial |= node->cost.macs_partial;
            total->parameters_partial |= node->cost.parameters_partial;
            model->cost.parameters_partial |= draft->parameters_unknown;
        }
    }
    model->cost.macs = counter.of_graph[0].macs;
    model->cost.macs_partial = counter.of_graph[0].macs_partial || model->graphs[0].is_tree;
    for (uint32_t t = 0; t < model->tensor_count; t++) {
        cost_add_tensor(&model->cost, &model->tensors[t]);
    }
}
