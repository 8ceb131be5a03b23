#include "analysis/describe.h"

#include "analysis/check.h"

// ---- Parts ----

static void write_attributes(JsonWriter *json, const Attr *attributes) {
    if (attributes->count > 0) {
        jsonw_attr(json, "attributes", attributes);
    }
}

static void write_ports(JsonWriter *json, const char *key, const Operand *operands,
                        uint32_t count) {
    jsonw_array(json, key);
    for (uint32_t i = 0; i < count;) {
        const char *name = operands[i].name;
        jsonw_object(json, nullptr);
        jsonw_text(json, "name", name);
        jsonw_array(json, "values");
        for (; i < count && strcmp(operands[i].name, name) == 0; i++) {
            jsonw_uint(json, nullptr, operands[i].value);
        }
        jsonw_array_end(json);
        jsonw_object_end(json);
    }
    jsonw_array_end(json);
}

static void write_optional_index(JsonWriter *json, const char *key, uint32_t index) {
    if (index != NNL_NONE) {
        jsonw_uint(json, key, index);
    }
}

void describe_cost(JsonWriter *json, Cost cost) {
    jsonw_uint(json, "parameters", cost.parameters);
    jsonw_uint(json, "trainable", cost.trainable);
    jsonw_uint(json, "macs", cost.macs);
    if (cost.parameters_partial) {
        jsonw_bool(json, "parameters_partial", true);
    }
    if (cost.macs_partial) {
        jsonw_bool(json, "macs_partial", true);
    }
}

static const char *role_name(nnl_role role) {
    static const char *const names[] = {"trainable", "frozen", "constant", "optimizer"};
    return names[role];
}

// ---- Objects ----

void describe_model(JsonWriter *json, const Model *model) {
    jsonw_text(json, "format", model->format);
    jsonw_text(json, "title", model->title);
    jsonw_text(json, "version", model->version);
    describe_cost(json, model->cost);
    jsonw_attr(json, "metadata", &model->metadata);
    jsonw_array(json, "warnings");
    for (uint32_t i = 0; i < model->warning_count; i++) {
        jsonw_text(json, nullptr, model->warnings[i].message);
    }
    jsonw_array_end(json);
}

void describe_graph(JsonWriter *json, const Graph *graph) {
    jsonw_text(json, "name", graph->name);
    if (graph->is_tree) {
        jsonw_bool(json, "tree", true);
    }
    jsonw_indexes(json, "inputs", graph->inputs, graph->input_count);
    jsonw_indexes(json, "outputs", graph->outputs, graph->output_count);
    write_attributes(json, &graph->attributes);
}

static void write_defaults(JsonWriter *json, const Node *node) {
    jsonw_array(json, "defaults");
    attr_each(attribute, &node->attributes) {
        if (attribute->is_default) {
            jsonw_text(json, nullptr, attribute->name);
        }
    }
    jsonw_array_end(json);
}

void describe_node(JsonWriter *json, const Node *node) {
    jsonw_text(json, "name", node->name);
    jsonw_text(json, "type", node->type);
    if (strcmp(node->caption, node->type) != 0) {
        jsonw_text(json, "caption", node->caption);
    }
    jsonw_text(json, "category", nnl_category_name(node->category));
    jsonw_attr(json, "attributes", &node->attributes);
    write_defaults(json, node);
    jsonw_indexes(json, "graphs", node->graphs, node->graph_count);
    write_ports(json, "inputs", node->inputs, node->input_count);
    write_ports(json, "outputs", node->outputs, node->output_count);
    if (node->part_count > 0) {
        jsonw_array(json, "parts");
        for (uint32_t i = 0; i < node->part_count; i++) {
            jsonw_text(json, nullptr, node->parts[i].caption);
        }
        jsonw_array_end(json);
    }
    write_optional_index(json, "parent", node->parent);
    write_optional_index(json, "partner", node->partner);
    describe_cost(json, node->cost);
}

void describe_value(JsonWriter *json, const Value *value) {
    jsonw_text(json, "name", value->name);
    jsonw_text(json, "dtype", value->dtype->name);
    shape_write_json(json, "shape", value->shape);
    if (value->type) {
        jsonw_text(json, "type", value->type);
    }
    write_optional_index(json, "tensor", value->tensor);
    write_attributes(json, &value->attributes);
}

void describe_tensor(JsonWriter *json, const Tensor *tensor) {
    jsonw_text(json, "name", tensor->name);
    jsonw_text(json, "dtype", tensor->dtype->name);
    shape_write_json(json, "shape", tensor->shape);
    jsonw_text(json, "role", role_name(tensor->role));
    jsonw_uint(json, "bytes", tensor_byte_size(tensor));
    if (tensor->scaled) {
        jsonw_double(json, "scale", tensor->scale);
        jsonw_double(json, "offset", tensor->offset);
    }
    if (tensor->absent) {
        jsonw_text(json, "absent", tensor->absent);
    }
}

void describe_warning(JsonWriter *json, const Warning *warning) {
    jsonw_text(json, "kind", finding_kind_name(finding_kind_of(warning)));
    jsonw_text(json, "message", warning->message);
    write_optional_index(json, "graph", warning->graph);
    write_optional_index(json, "node", warning->node);
    write_optional_index(json, "tensor", warning->tensor);
}
