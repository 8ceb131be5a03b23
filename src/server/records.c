#include "server/records.h"

#include "analysis/describe.h"
#include "base/map.h"
#include "scene/style.h"

static void write_options(JsonWriter *json, const SceneOptions *options) {
    static const char *const colorings[] = {"category", "parameters", "cost"};
    jsonw_object(json, "options");
    jsonw_uint(json, "graph", options->graph);
    jsonw_bool(json, "names", options->names);
    jsonw_bool(json, "attributes", options->attributes);
    jsonw_bool(json, "no-weights", options->no_weights);
    jsonw_bool(json, "no-shapes", options->no_shapes);
    jsonw_bool(json, "constants", options->constants);
    jsonw_bool(json, "horizontal", options->horizontal);
    jsonw_text(json, "color", colorings[options->coloring]);
    jsonw_object_end(json);
}

// For each graph, the first node that has it as a body.
static void write_graph_list(JsonWriter *json, const Model *model) {
    typedef struct {
        bool is_owned;
        uint32_t graph, node;
    } Owner;
    Owner *owners = NEW_ARRAY(json->out->arena, Owner, model->graph_count);
    jsonw_array(json, "graphs");
    for (uint32_t g = 0; g < model->graph_count; g++) {
        const Graph *graph = &model->graphs[g];
        for (uint32_t n = 0; n < graph->node_count; n++) {
            for (uint32_t i = 0; i < graph->nodes[n].graph_count; i++) {
                Owner *owner = &owners[graph->nodes[n].graphs[i]];
                *owner = owner->is_owned ? *owner : (Owner){true, g, n};
            }
        }
        jsonw_object(json, nullptr);
        jsonw_text(json, "name", graph->name);
        jsonw_bool(json, "isTree", graph->is_tree);
        jsonw_uint(json, "nodeCount", graph->node_count);
        jsonw_uint(json, "valueCount", graph->value_count);
        if (owners[g].is_owned) {
            jsonw_object(json, "owner");
            jsonw_uint(json, "graph", owners[g].graph);
            jsonw_uint(json, "node", owners[g].node);
            jsonw_text(json, "name", model->graphs[owners[g].graph].nodes[owners[g].node].name);
            jsonw_object_end(json);
        }
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
}

static void write_warnings(JsonWriter *json, const Model *model) {
    jsonw_array(json, "warnings");
    for (uint32_t i = 0; i < model->warning_count; i++) {
        jsonw_object(json, nullptr);
        describe_warning(json, &model->warnings[i]);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
}

// The scene's colours that a legend explains.
static void write_legend(JsonWriter *json) {
    jsonw_array(json, "heatColors");
    for (unsigned step = 0; step < HEAT_STEPS; step++) {
        jsonw_uint(json, nullptr, hue_color(HUE_HEAT + step, SHADE_FILL));
    }
    jsonw_array_end(json);
    jsonw_object(json, "tintColors");
    jsonw_uint(json, "added", hue_color(HUE_TINT + TINT_ADDED, SHADE_LINE));
    jsonw_uint(json, "removed", hue_color(HUE_TINT + TINT_REMOVED, SHADE_LINE));
    jsonw_uint(json, "changed", hue_color(HUE_TINT + TINT_CHANGED, SHADE_LINE));
    jsonw_object_end(json);
}

void records_summary(JsonWriter *json, const Model *model, const SceneOptions *options,
                     const char *theme) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < model->tensor_count; i++) {
        bytes += tensor_byte_size(&model->tensors[i]);
    }
    jsonw_object(json, nullptr);
    // An exported page should not tell where its author keeps files.
    jsonw_text(json, "name", text_copy(json->out->arena, path_base_name(str(model->path))));
    jsonw_uint(json, "tensorCount", model->tensor_count);
    jsonw_uint(json, "tensorBytes", bytes);
    jsonw_bool(json, "isComparison", options->tint != nullptr);
    jsonw_text(json, "theme", theme);
    write_options(json, options);
    write_graph_list(json, model);
    write_warnings(json, model);
    write_legend(json);
    jsonw_array(json, "categories");
    for (int category = 0; category < NNL_CATEGORY_COUNT; category++) {
        jsonw_text(json, nullptr, nnl_category_name(category));
    }
    jsonw_array_end(json);
    jsonw_object_end(json);
}

// ---- Layers ----

// Text that repeats is written once, and referred to by its place.
typedef struct {
    Map places;
    VEC(const char *) texts;
} Dictionary;

static void write_word(JsonWriter *json, Dictionary *words, Str text) {
    Arena *arena = json->out->arena;
    uint32_t *place = map_get(&words->places, text);
    if (!place) {
        const char *copy = text_copy(arena, text);
        place = NEW(arena, uint32_t);
        *place = (uint32_t)words->texts.count;
        vec_push(arena, &words->texts, copy);
        map_put(arena, &words->places, str(copy), place);
    }
    jsonw_uint(json, nullptr, *place);
}

// A sum of which nothing is known is null.
static void write_sum(JsonWriter *json, uint64_t sum, bool is_partial) {
    if (is_partial && sum == 0) {
        jsonw_null(json, nullptr);
    } else {
        jsonw_uint(json, nullptr, sum);
    }
}

static void print_output_shapes(Out *out, const Graph *graph, const Node *node) {
    enum { SHOWN = 4 };
    for (uint32_t i = 0; i < node->output_count && i < SHOWN; i++) {
        out_text(out, i > 0 ? ", " : "");
        shape_print(out, graph->values[node->outputs[i].value].shape);
    }
    out_text(out, node->output_count > SHOWN ? ", …" : "");
}

void records_layers(JsonWriter *json, const Model *model) {
    Dictionary words = {};
    Out shapes = out_to_memory(json->out->arena);
    jsonw_object(json, nullptr);
    jsonw_array(json, "cells");
    for (const Graph *graph = model->graphs; graph < model->graphs + model->graph_count; graph++) {
        for (const Node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
            shapes.size = 0;
            print_output_shapes(&shapes, graph, node);
            jsonw_text(json, nullptr, node->name);
            write_word(json, &words, str(node->caption));
            jsonw_uint(json, nullptr, node->category);
            write_word(json, &words, out_str(&shapes));
            write_sum(json, node->cost.parameters, node->cost.parameters_partial);
            write_sum(json, node->cost.macs, node->cost.macs_partial);
        }
    }
    jsonw_array_end(json);
    jsonw_array(json, "words");
    for (size_t i = 0; i < words.texts.count; i++) {
        jsonw_text(json, nullptr, words.texts.items[i]);
    }
    jsonw_array_end(json);
    jsonw_object_end(json);
}

// ---- Topology ----

static void write_operands(JsonWriter *json, const Operand *operands, uint32_t count) {
    jsonw_array(json, nullptr);
    for (uint32_t i = 0; i < count; i++) {
        jsonw_uint(json, nullptr, operands[i].value);
    }
    jsonw_array_end(json);
}

void records_topology(JsonWriter *json, const Model *model) {
    jsonw_array(json, nullptr);
    for (const Graph *graph = model->graphs; graph < model->graphs + model->graph_count; graph++) {
        jsonw_array(json, nullptr);
        for (const Node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
            write_operands(json, node->inputs, node->input_count);
            write_operands(json, node->outputs, node->output_count);
        }
        jsonw_array_end(json);
    }
    jsonw_array_end(json);
}
