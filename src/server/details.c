#include "server/details.h"

#include "analysis/describe.h"
#include "scene/flow.h"

typedef enum { LEFT_OUT, NAMED, WHOLE } Depth;

// What to write. A graph's arrays are null until something in it is chosen.
typedef struct {
    const Model *model;
    Arena *arena;
    struct GraphChoice {
        uint8_t *nodes; // a Depth
        bool *values;
        Flow flow;
    } *graphs;
    bool *tensors;
    bool with_model;
} Choice;

static Choice choice_new(const JsonWriter *json, const Model *model) {
    Arena *arena = json->out->arena;
    return (Choice){model, arena, NEW_ARRAY(arena, struct GraphChoice, model->graph_count),
                    NEW_ARRAY(arena, bool, model->tensor_count)};
}

static struct GraphChoice *choose_graph(Choice *choice, uint32_t graph) {
    struct GraphChoice *chosen = &choice->graphs[graph];
    if (!chosen->nodes) {
        chosen->nodes = NEW_ARRAY(choice->arena, uint8_t, choice->model->graphs[graph].node_count);
        chosen->values = NEW_ARRAY(choice->arena, bool, choice->model->graphs[graph].value_count);
        chosen->flow = flow_build(choice->arena, &choice->model->graphs[graph]);
    }
    return chosen;
}

static void name_node(struct GraphChoice *chosen, uint32_t node) {
    if (node != NNL_NONE && chosen->nodes[node] == LEFT_OUT) {
        chosen->nodes[node] = NAMED;
    }
}

static void choose_value(Choice *choice, uint32_t graph, uint32_t index, bool with_consumers) {
    struct GraphChoice *chosen = choose_graph(choice, graph);
    const Value *value = &choice->model->graphs[graph].values[index];
    chosen->values[index] = true;
    name_node(chosen, value->producer);
    for (uint32_t i = 0; with_consumers && i < value->consumer_count; i++) {
        name_node(chosen, value->consumers[i]);
    }
    uint32_t sources[FLOW_MAX_SOURCES];
    for (uint32_t i = flow_sources(&chosen->flow, index, sources); i-- > 0;) {
        choice->tensors[sources[i]] = true;
    }
}

static void begin_member(JsonWriter *json, uint32_t index) {
    char key[16];
    snprintf(key, sizeof key, "%u", index);
    jsonw_object(json, key);
}

static void write_nodes(JsonWriter *json, const Graph *graph, const uint8_t *depths) {
    jsonw_object(json, "nodes");
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const Node *node = &graph->nodes[i];
        if (depths[i] == LEFT_OUT) {
            continue;
        }
        begin_member(json, i);
        if (depths[i] == WHOLE) {
            describe_node(json, node);
            jsonw_text(json, "summary", node->summary);
        } else {
            jsonw_text(json, "name", node->name);
            jsonw_text(json, "type", node->caption);
            jsonw_text(json, "category", nnl_category_name(node->category));
        }
        jsonw_object_end(json);
    }
    jsonw_object_end(json);
}

static void write_values(JsonWriter *json, const Graph *graph, const struct GraphChoice *chosen) {
    jsonw_object(json, "values");
    for (uint32_t i = 0; i < graph->value_count; i++) {
        if (chosen->values[i]) {
            begin_member(json, i);
            const Value *value = &graph->values[i];
            describe_value(json, value);
            jsonw_index(json, "producer", value->producer);
            jsonw_indexes(json, "consumers", value->consumers, value->consumer_count);
            uint32_t sources[FLOW_MAX_SOURCES];
            jsonw_indexes(json, "sources", sources, flow_sources(&chosen->flow, i, sources));
            jsonw_object_end(json);
        }
    }
    jsonw_object_end(json);
}

static void write_choice(JsonWriter *json, const Choice *choice) {
    const Model *model = choice->model;
    jsonw_object(json, nullptr);
    if (choice->with_model) {
        jsonw_object(json, "model");
        describe_model(json, model);
        jsonw_object_end(json);
    }
    jsonw_object(json, "graphs");
    for (uint32_t i = 0; i < model->graph_count; i++) {
        if (choice->graphs[i].nodes) {
            begin_member(json, i);
            describe_graph(json, &model->graphs[i]);
            write_nodes(json, &model->graphs[i], choice->graphs[i].nodes);
            write_values(json, &model->graphs[i], &choice->graphs[i]);
            jsonw_object_end(json);
        }
    }
    jsonw_object_end(json);
    jsonw_object(json, "tensors");
    for (uint32_t i = 0; i < model->tensor_count; i++) {
        if (choice->tensors[i]) {
            begin_member(json, i);
            describe_tensor(json, &model->tensors[i]);
            jsonw_uint(json, "count", model->tensors[i].count);
            jsonw_object_end(json);
        }
    }
    jsonw_object_end(json);
    jsonw_object_end(json);
}

void details_node(JsonWriter *json, const Model *model, uint32_t graph, uint32_t node) {
    Choice choice = choice_new(json, model);
    const Node *subject = &model->graphs[graph].nodes[node];
    struct GraphChoice *chosen = choose_graph(&choice, graph);
    chosen->nodes[node] = WHOLE;
    name_node(chosen, subject->partner);
    for (uint32_t i = 0; i < subject->input_count; i++) {
        choose_value(&choice, graph, subject->inputs[i].value, false);
    }
    for (uint32_t i = 0; i < subject->output_count; i++) {
        choose_value(&choice, graph, subject->outputs[i].value, true);
    }
    write_choice(json, &choice);
}

void details_value(JsonWriter *json, const Model *model, uint32_t graph, uint32_t value) {
    Choice choice = choice_new(json, model);
    choose_value(&choice, graph, value, true);
    write_choice(json, &choice);
}

void details_graph(JsonWriter *json, const Model *model, uint32_t graph) {
    Choice choice = choice_new(json, model);
    const Graph *subject = &model->graphs[graph];
    choice.with_model = graph == 0;
    choose_graph(&choice, graph);
    for (uint32_t i = 0; i < subject->input_count; i++) {
        choose_value(&choice, graph, subject->inputs[i], false);
    }
    for (uint32_t i = 0; i < subject->output_count; i++) {
        choose_value(&choice, graph, subject->outputs[i], false);
    }
    write_choice(json, &choice);
}

void details_tensor(JsonWriter *json, const Model *model, uint32_t tensor) {
    Choice choice = choice_new(json, model);
    choice.tensors[tensor] = true;
    for (uint32_t graph = 0; graph < model->graph_count; graph++) {
        for (uint32_t value = 0; value < model->graphs[graph].value_count; value++) {
            if (model->graphs[graph].values[value].tensor == tensor) {
                choose_value(&choice, graph, value, true);
            }
        }
    }
    write_choice(json, &choice);
}

void details_everything(JsonWriter *json, const Model *model) {
    Choice choice = choice_new(json, model);
    choice.with_model = true;
    memset(choice.tensors, true, model->tensor_count);
    for (uint32_t graph = 0; graph < model->graph_count; graph++) {
        struct GraphChoice *chosen = choose_graph(&choice, graph);
        memset(chosen->nodes, WHOLE, model->graphs[graph].node_count);
        memset(chosen->values, true, model->graphs[graph].value_count);
    }
    write_choice(json, &choice);
}
