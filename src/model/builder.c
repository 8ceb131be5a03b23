// Making drafts. finish.c turns them into the model.
#include "model/builder.h"

#include <inttypes.h>

static uint32_t next_index(size_t count, size_t limit, const char *things) {
    if (count >= limit) {
        bail("the model has more than the limit of %zu %s", limit, things);
    }
    return (uint32_t)count;
}

static Attr empty_map(void) {
    return (Attr){.kind = NNL_MAP};
}

Builder *builder_new(Arena *arena) {
    Builder *builder = NEW(arena, Builder);
    *builder = (Builder){.arena = arena, .scratch = arena_new(arena), .drafts = arena_new(arena)};
    builder->node_drafts = arena_new(arena);
    builder->path = out_to_memory(builder->scratch);
    return builder;
}

const char *builder_intern(Builder *builder, Str text) {
    const char *shared = map_get(&builder->interned, text);
    if (!shared) {
        shared = text_copy(builder->arena, text);
        map_put(builder->scratch, &builder->interned, str(shared), shared);
    }
    return shared;
}

void builder_metadata(Builder *builder, const char *name, Attr value) {
    vec_push(builder->arena, &builder->metadata, attr_named(name, value));
}

// ---- Graphs ----

GraphDraft *builder_graph(Builder *builder, Str name) {
    GraphDraft *graph = NEW(builder->drafts, GraphDraft);
    *graph = (GraphDraft){.name = text_copy(builder->arena, name),
                          .attributes = empty_map(),
                          .builder = builder,
                          .index = next_index(builder->graphs.count, LIMIT_GRAPHS, "graphs")};
    vec_push(builder->drafts, &builder->graphs, graph);
    return graph;
}

void graph_input(GraphDraft *graph, ValueDraft *value) {
    vec_push(graph->builder->drafts, &graph->inputs, value);
}

void graph_output(GraphDraft *graph, ValueDraft *value) {
    vec_push(graph->builder->drafts, &graph->outputs, value);
}

static ValueDraft *new_value(GraphDraft *graph, const char *name, const DType *dtype, Shape shape) {
    Builder *builder = graph->builder;
    next_index(builder->value_count++, LIMIT_VALUES, "values");
    ValueDraft *value = NEW(builder->drafts, ValueDraft);
    *value = (ValueDraft){.name = name,
                          .dtype = dtype ? dtype : DTYPE(UNKNOWN),
                          .shape = shape,
                          .attributes = empty_map(),
                          .graph = graph,
                          .index = (uint32_t)graph->values.count};
    vec_push(builder->drafts, &graph->values, value);
    return value;
}

ValueDraft *graph_value(GraphDraft *graph, Str name, const DType *dtype, Shape shape) {
    return new_value(graph, text_copy(graph->builder->arena, name), dtype, shape);
}

ValueDraft *graph_constant(GraphDraft *graph, TensorDraft *tensor) {
    const Tensor *stored = &tensor->tensor;
    ValueDraft *value = new_value(graph, stored->name, stored->dtype, stored->shape);
    value->tensor = tensor;
    return value;
}

// ---- Nodes ----

NodeDraft *graph_node(GraphDraft *graph, Str name, Str type, const Operator *op) {
    Builder *builder = graph->builder;
    next_index(builder->node_count++, LIMIT_NODES, "nodes");
    NodeDraft *node = NEW(builder->node_drafts, NodeDraft);
    *node =
        (NodeDraft){.name = text_copy(builder->arena, name),
                    .type = op && str_is(type, op->type) ? op->type : builder_intern(builder, type),
                    .op = op,
                    .category = op ? op->category : NNL_CUSTOM,
                    .attributes = empty_map(),
                    .macs = op ? 0 : NNL_UNKNOWN,
                    .body_runs = 1,
                    .graph = graph,
                    .index = (uint32_t)graph->nodes.count};
    vec_push(builder->drafts, &graph->nodes, node);
    return node;
}

static void add_operand(NodeDraft *node, OperandVec *operands, const char *names, const char *other,
                        OperandDraft operand) {
    Builder *builder = node->graph->builder;
    next_index(builder->operand_count++, LIMIT_OPERANDS, "inputs and outputs of nodes");
    if (!operand.name) {
        Str name = operator_operand_name(names, operands->count);
        operand.name = name.size > 0 ? builder_intern(builder, name) : other;
    }
    if (operand.value && operand.value->graph != node->graph) {
        node_warn(node, NNL_DANGLING, "'%.200s' belongs to another graph", operand.value->name);
        operand.value = nullptr;
    }
    vec_push(builder->node_drafts, operands, operand);
}

void node_input(NodeDraft *node, const char *name, ValueDraft *value) {
    add_operand(node, &node->inputs, node->op ? node->op->inputs : nullptr, "input",
                (OperandDraft){name, value});
}

void node_output(NodeDraft *node, const char *name, ValueDraft *value) {
    if (value && value->producer) {
        node_warn(node, NNL_MISMATCH, "its output '%.200s' is already made by '%.200s'",
                  value->name, value->producer->name);
        value = graph_value(node->graph, str(value->name), value->dtype, value->shape);
    }
    if (value && value->graph == node->graph) {
        value->producer = node;
    }
    add_operand(node, &node->outputs, node->op ? node->op->outputs : nullptr, "output",
                (OperandDraft){name, value});
}

AttrVec *node_own_attributes(NodeDraft *node) {
    AttrVec *own = &node->own_attributes;
    size_t count = attr_is(&node->attributes, NNL_MAP) ? node->attributes.count : 0;
    if (own->items != node->attributes.items || own->count != count) {
        Arena *arena = node->graph->builder->arena;
        *own =
            (AttrVec){arena_copy(arena, node->attributes.items, count, sizeof(Attr)), count, count};
        node->attributes = (Attr){.kind = NNL_MAP, .count = (uint32_t)count, .items = own->items};
    }
    return own;
}

void node_attribute(NodeDraft *node, Str name, Attr value) {
    Builder *builder = node->graph->builder;
    AttrVec *own = node_own_attributes(node);
    vec_push(builder->arena, own, attr_named(builder_intern(builder, name), value));
    node->attributes = (Attr){.kind = NNL_MAP, .count = (uint32_t)own->count, .items = own->items};
}

void node_body(NodeDraft *node, GraphDraft *body) {
    vec_push(node->graph->builder->node_drafts, &node->bodies, body);
}

void node_part(NodeDraft *node, const char *caption, nnl_category category) {
    vec_push(node->graph->builder->arena, &node->parts, (nnl_part){caption, category});
}

// ---- Tensors ----

TensorDraft *builder_tensor(Builder *builder, Str name, const DType *dtype, Shape shape) {
    TensorDraft *draft = NEW(builder->drafts, TensorDraft);
    int64_t count = shape_count(shape);
    *draft = (TensorDraft){.tensor = {.name = text_copy(builder->arena, name),
                                      .dtype = dtype ? dtype : DTYPE(UNKNOWN),
                                      .shape = shape,
                                      .count = count < 0 ? 0 : (uint64_t)count,
                                      .absent = "values not in the file"},
                           .index = next_index(builder->tensors.count, LIMIT_TENSORS, "tensors"),
                           .builder = builder};
    vec_push(builder->drafts, &builder->tensors, draft);
    return draft;
}

void tensor_set_absent(TensorDraft *tensor, const char *why) {
    tensor->tensor.absent = why;
    tensor->tensor.storage = nullptr;
}

void tensor_refuse(TensorDraft *tensor, nnl_warning_kind kind, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *why = text_vformat(tensor->builder->arena, pattern, arguments);
    va_end(arguments);
    tensor_set_absent(tensor, why);
    tensor_warn(tensor, kind, "%s", why);
}

static bool refuse_values(TensorDraft *tensor, nnl_warning_kind kind, const char *why) {
    tensor_refuse(tensor, kind, "%s", why);
    return false;
}

static bool keep_values(TensorDraft *tensor, Storage storage) {
    tensor->tensor.count = (uint64_t)shape_count(tensor->tensor.shape);
    tensor->tensor.absent = nullptr;
    tensor->tensor.storage = arena_copy(tensor->builder->arena, &storage, 1, sizeof storage);
    return true;
}

bool tensor_set_data(TensorDraft *tensor, Blob blob) {
    Arena *arena = tensor->builder->arena;
    const DType *dtype = tensor->tensor.dtype;
    int64_t count = shape_count(tensor->tensor.shape);
    uint64_t size = 0;
    if (dtype->block_bytes == 0) {
        return refuse_values(tensor, NNL_NOTE, "its element type is not decoded");
    }
    if (count < 0 || !dtype_byte_size(dtype, (uint64_t)count, &size)) {
        return refuse_values(tensor, NNL_MISMATCH, "its shape is unknown or overflows");
    }
    if (blob.size < size) {
        return refuse_values(
            tensor, NNL_MISSING_DATA,
            text_format(arena, "only %" PRIu64 " of its %" PRIu64 " bytes are in the file",
                        blob.size, size));
    }
    return keep_values(tensor,
                       (Storage){size < blob.size ? blob_slice(arena, blob, 0, size) : blob});
}

bool tensor_set_strings(TensorDraft *tensor, const char *const *strings, size_t count) {
    int64_t wanted = shape_count(tensor->tensor.shape);
    if (wanted < 0 || count < (uint64_t)wanted) {
        return refuse_values(tensor, NNL_MISSING_DATA, "it has fewer strings than its shape needs");
    }
    tensor->tensor.dtype = DTYPE(STRING);
    return keep_values(tensor, (Storage){.strings = strings});
}

// ---- Warnings ----

typedef struct {
    const char *noun, *name; // null if it is about the whole model
    uint32_t graph, node, tensor;
} Subject;

__attribute__((format(printf, 4, 0))) static void warn(Builder *builder, nnl_warning_kind kind,
                                                       Subject subject, const char *pattern,
                                                       va_list arguments) {
    if (builder->warning_counts[kind]++ >= LIMIT_WARNINGS) {
        return;
    }
    const char *message = text_vformat(builder->arena, pattern, arguments);
    if (subject.noun) {
        message =
            text_format(builder->arena, "%s '%.200s': %s", subject.noun, subject.name, message);
    }
    vec_push(builder->arena, &builder->warnings,
             (Warning){kind, message, subject.graph, subject.node, subject.tensor});
}

#define WARN_ABOUT(builder, ...)                                                                   \
    va_list arguments;                                                                             \
    va_start(arguments, pattern);                                                                  \
    warn(builder, kind, (Subject){__VA_ARGS__}, pattern, arguments);                               \
    va_end(arguments)

void builder_warn(Builder *builder, nnl_warning_kind kind, const char *pattern, ...) {
    WARN_ABOUT(builder, nullptr, nullptr, NNL_NONE, NNL_NONE, NNL_NONE);
}

void node_warn(NodeDraft *node, nnl_warning_kind kind, const char *pattern, ...) {
    WARN_ABOUT(node->graph->builder, *node->name ? "node" : "unnamed node of type",
               *node->name ? node->name : node->type, node->graph->index, node->index, NNL_NONE);
}

void tensor_warn(TensorDraft *tensor, nnl_warning_kind kind, const char *pattern, ...) {
    WARN_ABOUT(tensor->builder, "tensor", tensor->tensor.name, NNL_NONE, NNL_NONE, tensor->index);
}

void node_warn_unknown(NodeDraft *node) {
    Builder *builder = node->graph->builder;
    void **seen = map_slot(builder->scratch, &builder->unknown_types, str(node->type));
    if (!*seen) {
        *seen = node;
        node_warn(node, NNL_NOTE, "%.200s is not an operator that nnlens knows", node->type);
    }
}
