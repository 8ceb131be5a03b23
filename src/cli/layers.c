#include "cli/layers.h"

#include "analysis/describe.h"

#define ITEMS_IN_A_CELL 3

Table *layers_table(Arena *arena) {
    static const Column columns[] = {{"Layer"},      {"Type"},  {"Output"}, {"Parameters", true},
                                     {"MACs", true}, {"Inputs"}};
    return table_new(arena, columns, COUNT_OF(columns));
}

void layers_indent(Out *out, unsigned depth) {
    for (unsigned i = 0; i < depth; i++) {
        out_text(out, "  ");
    }
}

void layers_print_count(Out *out, uint64_t count, bool partial) {
    if (count > 0 || !partial) {
        out_grouped(out, count);
    }
    out_text(out, !partial ? "" : count > 0 ? " + ?" : "?");
}

static void print_cost(Out *out, uint64_t count, bool partial) {
    if (count > 0 || partial) {
        layers_print_count(out, count, partial);
    }
}

// Writes the comma before an item. False, after saying that there are more, once the cell is full.
static bool begin_item(Out *out, uint32_t index) {
    out_text(out, index == 0 ? "" : index < ITEMS_IN_A_CELL ? ", " : ", …");
    return index < ITEMS_IN_A_CELL;
}

static void print_outputs(Out *out, const Graph *graph, const Node *node) {
    for (uint32_t i = 0; i < node->output_count && begin_item(out, i); i++) {
        const Value *value = &graph->values[node->outputs[i].value];
        if (value->type) {
            out_text(out, value->type);
        } else {
            shape_print(out, value->shape);
        }
    }
}

static bool follows_previous(const Graph *graph, const Node *node) {
    uint32_t flowing = 0, last_producer = NNL_NONE;
    for (uint32_t i = 0; i < node->input_count; i++) {
        const Value *value = &graph->values[node->inputs[i].value];
        if (value->tensor == NNL_NONE) {
            flowing++;
            last_producer = value->producer;
        }
    }
    return flowing == 1 && last_producer != NNL_NONE && &graph->nodes[last_producer + 1] == node;
}

static void print_inputs(Out *out, const Graph *graph, const Node *node) {
    for (uint32_t i = 0, shown = 0; i < node->input_count; i++) {
        const Value *value = &graph->values[node->inputs[i].value];
        if (value->tensor != NNL_NONE) {
            continue;
        }
        if (!begin_item(out, shown++)) {
            break;
        }
        const char *from = value->producer == NNL_NONE ? "" : graph->nodes[value->producer].name;
        out_text(out, *from ? from : value->name);
    }
}

void layers_add(Table *table, const Graph *graph, const Node *node, unsigned depth,
                bool in_sequence) {
    Out *name = table_cell(table);
    layers_indent(name, depth);
    bool goes_by_output = !*node->name && node->output_count > 0;
    out_text(name, goes_by_output ? graph->values[node->outputs[0].value].name : node->name);
    Out *type = table_cell(table);
    out_text(type, node->type);
    if (!graph->is_tree && strcmp(node->caption, node->type) != 0) {
        out_format(type, " (%s)", node->caption);
    }
    print_outputs(table_cell(table), graph, node);
    print_cost(table_cell(table), node->cost.parameters, node->cost.parameters_partial);
    print_cost(table_cell(table), node->cost.macs, node->cost.macs_partial);
    Out *inputs = table_cell(table);
    if (!in_sequence || !follows_previous(graph, node)) {
        print_inputs(inputs, graph, node);
    }
}

void layers_write_json(JsonWriter *json, const Model *model, uint32_t graph, uint32_t index) {
    const Value *values = model->graphs[graph].values;
    const Node *node = &model->graphs[graph].nodes[index];
    jsonw_object(json, nullptr);
    jsonw_uint(json, "graph", graph);
    jsonw_uint(json, "node", index);
    jsonw_text(json, "name", node->name);
    jsonw_text(json, "type", node->type);
    jsonw_array(json, "outputs");
    for (uint32_t i = 0; i < node->output_count; i++) {
        jsonw_object(json, nullptr);
        describe_value(json, &values[node->outputs[i].value]);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
    describe_cost(json, node->cost);
    jsonw_object_end(json);
}
