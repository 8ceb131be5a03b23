#include "analysis/describe.h"
#include "cli/progress_bar.h"
#include "tensor/element.h"

static void write_graph(JsonWriter *json, const Graph *graph) {
    jsonw_object(json, nullptr);
    describe_graph(json, graph);
    jsonw_array(json, "values");
    for (uint32_t v = 0; v < graph->value_count; v++) {
        jsonw_object(json, nullptr);
        describe_value(json, &graph->values[v]);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
    jsonw_array(json, "nodes");
    for (uint32_t n = 0; n < graph->node_count; n++) {
        jsonw_object(json, nullptr);
        describe_node(json, &graph->nodes[n]);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
    jsonw_object_end(json);
}

static int run(Call *call) {
    const Model *model = call_open(call, call->operands[0]);
    if (!model) {
        return EXIT_TROUBLE;
    }
    const Stats *stats = nullptr;
    if (call_option(call, "stats")) {
        const Tensor **all = tensor_pointers(call->arena, model->tensors, model->tensor_count);
        stats = progress_bar_stats(call, all, model->tensor_count);
        if (!stats) {
            return EXIT_TROUBLE;
        }
    }
    JsonWriter json = {call->out};
    jsonw_object(&json, nullptr);
    jsonw_int(&json, "schema", 1);
    describe_model(&json, model);
    jsonw_array(&json, "graphs");
    for (uint32_t g = 0; g < model->graph_count; g++) {
        write_graph(&json, &model->graphs[g]);
    }
    jsonw_array_end(&json);
    Out held = out_to_memory(call->arena);
    json.out = stats ? &held : call->out;
    jsonw_array(&json, "tensors");
    for (uint32_t t = 0; t < model->tensor_count; t++) {
        jsonw_object(&json, nullptr);
        describe_tensor(&json, &model->tensors[t]);
        if (stats) {
            stats_write_json(&json, &model->tensors[t], &stats[t]);
            element_write_head(&json, &model->tensors[t]);
        }
        jsonw_object_end(&json);
    }
    jsonw_array_end(&json);
    jsonw_object_end(&json);
    out_char(json.out, '\n');
    return call_print_values(call, &held) ? EXIT_DONE : EXIT_TROUBLE;
}

const Command dump_command = {
    .name = "dump",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "print the whole model as JSON",
    .description = "Prints the whole model as strict JSON: graphs, nodes, attributes, values and\n"
                   "tensors. The keys are the same for every format.",
    .examples = "nnlens dump model.h5 | jq '.graphs[0].nodes[].type'\n"
                "nnlens dump model.xml --stats > model.json",
    .options =
        (const Option[]){{"stats", 0, nullptr, "add each tensor's statistics and first values"},
                         {}},
    .run = run};
