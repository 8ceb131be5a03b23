#include "analysis/describe.h"
#include "cli/layers.h"
#include "model/tree.h"

#define DATA_BYTES_SHOWN 60

// ---- The summary ----

typedef struct {
    uint64_t nodes, bytes, absent, optimizer;
} Totals;

static Totals total(const Model *model) {
    Totals totals = {};
    for (uint32_t g = 0; g < model->graph_count; g++) {
        totals.nodes += model->graphs[g].is_tree ? 0 : model->graphs[g].node_count;
    }
    for (const Tensor *tensor = model->tensors; tensor < model->tensors + model->tensor_count;
         tensor++) {
        totals.bytes += tensor_byte_size(tensor);
        totals.absent += tensor->absent != nullptr;
        totals.optimizer += tensor->role == NNL_OPTIMIZER ? tensor->count : 0;
    }
    return totals;
}

static void print_label(Out *out, const char *label) {
    out_format(out, "%-12s", label);
}

static void print_ends(Call *call, const char *label, const Graph *graph, const uint32_t *ends,
                       uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const Value *value = &graph->values[ends[i]];
        Out line = out_to_memory(call->arena);
        out_format(&line, "%s  ", value->name);
        if (value->type) {
            out_text(&line, value->type);
        } else {
            bool typed = value->dtype != DTYPE(UNKNOWN);
            out_format(&line, "%s%s", typed ? value->dtype->name : "", typed ? " " : "");
            out_text(&line, value->shape.rank == NNL_UNKNOWN ? "shape " : "");
            shape_print(&line, value->shape);
        }
        print_label(call->out, i == 0 ? label : "");
        out_printable(call->out, out_str(&line));
        out_char(call->out, '\n');
    }
}

static void print_parameters(Out *out, Cost cost, Totals totals) {
    print_label(out, "Parameters");
    layers_print_count(out, cost.parameters, cost.parameters_partial);
    if (cost.trainable < cost.parameters) {
        out_text(out, " (");
        out_grouped(out, cost.trainable);
        out_text(out, " trainable, ");
        out_grouped(out, cost.parameters - cost.trainable);
        out_text(out, " not)");
    }
    if (totals.optimizer > 0) {
        out_text(out, ", apart from ");
        out_grouped(out, totals.optimizer);
        out_text(out, " values of optimizer state");
    }
    out_char(out, '\n');
}

static void print_totals(Out *out, const Model *model) {
    Totals totals = total(model);
    if (!model->graphs[0].is_tree) {
        print_label(out, "Layers");
        out_grouped(out, totals.nodes);
        if (model->graph_count > 1) {
            out_format(out, " in %u graphs", model->graph_count);
        }
        out_char(out, '\n');
        print_label(out, "MACs");
        layers_print_count(out, model->cost.macs, model->cost.macs_partial);
        out_char(out, '\n');
    }
    print_parameters(out, model->cost, totals);
    print_label(out, "Tensors");
    out_grouped(out, model->tensor_count);
    out_text(out, " (");
    out_byte_size(out, totals.bytes);
    out_char(out, ')');
    if (totals.absent > 0) {
        out_text(out, ", ");
        out_grouped(out, totals.absent);
        out_text(out, " without values");
    }
    out_char(out, '\n');
}

static void print_line(Out *out, const char *label, const char *text) {
    if (*text) {
        print_label(out, label);
        out_printable(out, str(text));
        out_char(out, '\n');
    }
}

static void print_summary(Call *call, const Model *model) {
    const Graph *graph = &model->graphs[0];
    print_line(call->out, "Format", model->title);
    print_line(call->out, "Version", model->version);
    print_line(call->out, "Name", graph->name);
    print_ends(call, "Inputs", graph, graph->inputs, graph->input_count);
    print_ends(call, "Outputs", graph, graph->outputs, graph->output_count);
    print_totals(call->out, model);
}

// ---- The table ----

// A body is listed under the first node that has it. The builder has limited the depth.
static void add_graph(Table *table, const Model *model, uint32_t index, unsigned depth,
                      bool *listed) {
    const Graph *graph = &model->graphs[index];
    listed[index] = true;
    for (const Node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        layers_add(table, graph, node, depth, true);
        for (uint32_t b = 0; b < node->graph_count; b++) {
            if (!listed[node->graphs[b]]) {
                add_graph(table, model, node->graphs[b], depth + 1, listed);
            }
        }
    }
}

static Table *graph_table(Arena *arena, const Model *model) {
    Table *table = layers_table(arena);
    add_graph(table, model, 0, 0, NEW_ARRAY(arena, bool, model->graph_count));
    return table;
}

static Table *tree_table(Arena *arena, const Model *model) {
    static const Column columns[] = {{"Name"},           {"Type"},       {"Shape"},
                                     {"Elements", true}, {"Size", true}, {"Value"}};
    Table *table = table_new(arena, columns, COUNT_OF(columns));
    TreeRows rows = tree_rows(arena, model, &model->graphs[0]);
    for (size_t r = 0; r < rows.count; r++) {
        const TreeRow *row = &rows.items[r];
        const Tensor *tensor = row->tensor == NNL_NONE ? nullptr : &model->tensors[row->tensor];
        Out *cell = table_cell(table);
        layers_indent(cell, row->depth);
        out_text(cell, row->label);
        const char *group_type = row->data ? "" : model->graphs[0].nodes[row->node].type;
        out_text(table_cell(table), tensor ? tensor->dtype->name : group_type);
        out_text(table_cell(table), tensor ? shape_text(arena, tensor->shape) : "");
        cell = table_cell(table);
        if (row->tensor_count > 0) {
            out_grouped(cell, row->elements);
        }
        cell = table_cell(table);
        if (row->bytes > 0) {
            out_byte_size(cell, row->bytes);
        }
        cell = table_cell(table);
        if (row->data) {
            attr_print(cell, row->data, DATA_BYTES_SHOWN);
        }
    }
    return table;
}

// ---- JSON ----

static void write_ends(JsonWriter *json, const char *key, const Graph *graph, const uint32_t *ends,
                       uint32_t count) {
    jsonw_array(json, key);
    for (uint32_t i = 0; i < count; i++) {
        jsonw_object(json, nullptr);
        describe_value(json, &graph->values[ends[i]]);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
}

static void write_json(Out *out, const Model *model, bool brief) {
    const Graph *graph = &model->graphs[0];
    JsonWriter json = {out};
    jsonw_object(&json, nullptr);
    describe_model(&json, model);
    jsonw_text(&json, "name", graph->name);
    write_ends(&json, "inputs", graph, graph->inputs, graph->input_count);
    write_ends(&json, "outputs", graph, graph->outputs, graph->output_count);
    jsonw_uint(&json, "tensors", model->tensor_count);
    jsonw_uint(&json, "bytes", total(model).bytes);
    if (!brief) {
        jsonw_array(&json, "layers");
        for (uint32_t g = 0; g < model->graph_count; g++) {
            for (uint32_t n = 0; n < model->graphs[g].node_count; n++) {
                layers_write_json(&json, model, g, n);
            }
        }
        jsonw_array_end(&json);
    }
    jsonw_object_end(&json);
    out_char(out, '\n');
}

static int run(Call *call) {
    const Model *model = call_open(call, call->operands[0]);
    if (!model) {
        return EXIT_TROUBLE;
    }
    bool brief = call_option(call, "brief");
    if (call_option(call, "json")) {
        write_json(call->out, model, brief);
        return EXIT_DONE;
    }
    print_summary(call, model);
    if (!brief && model->graphs[0].node_count > 0) {
        out_char(call->out, '\n');
        table_print((model->graphs[0].is_tree ? tree_table : graph_table)(call->arena, model),
                    call->out);
    }
    return EXIT_DONE;
}

const Command info_command = {
    .name = "info",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "print the format, inputs, outputs, totals and layers",
    .description =
        "Prints the model's format, inputs, outputs and totals, and a table of its layers\n"
        "with their output shapes, parameters and multiply-accumulates (MACs). A layer's\n"
        "inputs are named unless it simply follows the layer before it. \"?\" marks what\n"
        "the file does not determine. A file of weights alone prints as a tree.",
    .examples = "nnlens info model.keras\n"
                "nnlens info model.xml --brief\n"
                "nnlens info model.h5 --json | jq .parameters",
    .options = (const Option[]){{"brief", 0, nullptr, "leave out the table"},
                                {"json", 0, nullptr, "print JSON"},
                                {}},
    .run = run};
