// What nnlens.h promises of every model, however damaged its file.
#include "fuzz.h"
#include "tensor/tensor.h"

__attribute__((no_sanitize("address", "undefined"))) static size_t ascii_length(Str text) {
    size_t length = 0;
    while (length < text.size && (uint8_t)text.data[length] < 0x80) {
        length++;
    }
    return length;
}

void expect_utf8(Str text) {
    while ((text = str_slice(text, ascii_length(text), text.size)).size > 0) {
        bool is_replacement = str_starts(text, STR("\xef\xbf\xbd"));
        EXPECT(utf8_next(&text) != 0xFFFD || is_replacement);
    }
}

static bool refers(uint32_t index, uint32_t count) {
    return index < count || index == NNL_NONE;
}

static void expect_shape(Shape shape) {
    EXPECT(shape.rank >= NNL_UNKNOWN);
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        EXPECT(shape.dims[axis].size >= NNL_UNKNOWN);
    }
}

static void expect_node(const Model *model, uint32_t g, uint32_t n) {
    const Graph *graph = &model->graphs[g];
    const Node *node = &graph->nodes[n];
    EXPECT(node->name && node->type && node->caption && node->attributes.kind == NNL_MAP);
    EXPECT(node->category < NNL_CATEGORY_COUNT);
    EXPECT(refers(node->parent, n) && refers(node->partner, graph->node_count));
    for (uint32_t i = 0; i < node->input_count; i++) {
        EXPECT(node->inputs[i].name && node->inputs[i].value < graph->value_count);
    }
    for (uint32_t i = 0; i < node->output_count; i++) {
        EXPECT(node->outputs[i].name && node->outputs[i].value < graph->value_count);
    }
    for (uint32_t i = 0; i < node->graph_count; i++) {
        EXPECT(node->graphs[i] > g && node->graphs[i] < model->graph_count);
    }
}

static void expect_value(const Model *model, const Graph *graph, const Value *value) {
    EXPECT(value->name && value->dtype && value->attributes.kind == NNL_MAP);
    EXPECT(refers(value->tensor, model->tensor_count));
    EXPECT(refers(value->producer, graph->node_count));
    expect_shape(value->shape);
    for (uint32_t i = 0; i < value->consumer_count; i++) {
        EXPECT(value->consumers[i] < graph->node_count);
        EXPECT(i == 0 || value->consumers[i - 1] < value->consumers[i]);
    }
}

static void expect_graph(const Model *model, uint32_t g) {
    const Graph *graph = &model->graphs[g];
    EXPECT(graph->name && graph->attributes.kind == NNL_MAP);
    for (uint32_t n = 0; n < graph->node_count; n++) {
        expect_node(model, g, n);
    }
    for (uint32_t v = 0; v < graph->value_count; v++) {
        expect_value(model, graph, &graph->values[v]);
    }
    for (uint32_t i = 0; i < graph->input_count; i++) {
        EXPECT(graph->inputs[i] < graph->value_count);
    }
    for (uint32_t i = 0; i < graph->output_count; i++) {
        EXPECT(graph->outputs[i] < graph->value_count);
    }
}

static void expect_tensor(const Tensor *tensor) {
    EXPECT(tensor->name && tensor->dtype);
    expect_shape(tensor->shape);
    if (!tensor->absent && tensor->dtype != DTYPE(STRING)) {
        EXPECT(tensor->storage->blob.size == tensor_byte_size(tensor));
    }
}

static void expect_warning(const Model *model, const Warning *warning) {
    EXPECT(warning->message && refers(warning->graph, model->graph_count));
    EXPECT(refers(warning->tensor, model->tensor_count));
    EXPECT(refers(warning->node,
                  warning->graph == NNL_NONE ? 0 : model->graphs[warning->graph].node_count));
}

void expect_sound_model(const Model *model) {
    EXPECT(model->format && model->title && model->version && model->metadata.kind == NNL_MAP);
    EXPECT(model->graph_count > 0);
    for (uint32_t g = 0; g < model->graph_count; g++) {
        expect_graph(model, g);
    }
    for (uint32_t t = 0; t < model->tensor_count; t++) {
        expect_tensor(&model->tensors[t]);
    }
    for (uint32_t w = 0; w < model->warning_count; w++) {
        expect_warning(model, &model->warnings[w]);
    }
}
