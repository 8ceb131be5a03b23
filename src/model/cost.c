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
    bool *graph_is_partial;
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

static void count_node(Counter *counter, const Graph *graph, Node *node) {
    counter->sum++;
    for (uint32_t i = 0; i < node->input_count; i++) {
        count_value(counter, &graph->values[node->inputs[i].value], &node->cost);
    }
    for (uint32_t b = 0; b < node->graph_count; b++) {
        count_graph(counter, node->graphs[b], &node->cost);
        node->cost.parameters_partial |= counter->graph_is_partial[node->graphs[b]];
    }
}

void cost_total_parameters(Arena *scratch, Model *model) {
    Counter counter = {model, NEW_ARRAY(scratch, bool, model->graph_count),
                       NEW_ARRAY(scratch, uint32_t, model->tensor_count),
                       NEW_ARRAY(scratch, uint32_t, model->graph_count)};
    for (uint32_t g = model->graph_count; g-- > 0;) {
        const Graph *graph = &model->graphs[g];
        for (Node *node = (Node *)graph->nodes; node < graph->nodes + graph->node_count; node++) {
            model->cost.parameters_partial |= node->cost.parameters_partial;
            count_node(&counter, graph, node);
            counter.graph_is_partial[g] |= node->cost.parameters_partial;
        }
    }
    for (uint32_t t = 0; t < model->tensor_count; t++) {
        cost_add_tensor(&model->cost, &model->tensors[t]);
    }
}

void cost_total_macs(Arena *scratch, Model *model, const GraphDraft *const *drafts) {
    Cost *of_graph = NEW_ARRAY(scratch, Cost, model->graph_count);
    for (uint32_t g = model->graph_count; g-- > 0;) {
        for (uint32_t n = 0; n < model->graphs[g].node_count; n++) {
            Node *node = (Node *)&model->graphs[g].nodes[n];
            const NodeDraft *draft = drafts[g]->nodes.items[n];
            Cost *cost = &node->cost;
            add(&cost->macs, &cost->macs_partial, draft->macs);
            for (uint32_t b = 0; b < node->graph_count && !draft->macs_cover_bodies; b++) {
                const Cost *body = &of_graph[node->graphs[b]];
                add(&cost->macs, &cost->macs_partial,
                    body->macs ? size_multiply((int64_t)body->macs, draft->body_runs) : 0);
                cost->macs_partial |= body->macs_partial;
            }
            add(&of_graph[g].macs, &of_graph[g].macs_partial, (int64_t)cost->macs);
            of_graph[g].macs_partial |= cost->macs_partial;
        }
    }
    model->cost.macs = of_graph[0].macs;
    model->cost.macs_partial = of_graph[0].macs_partial || model->graphs[0].is_tree;
}
