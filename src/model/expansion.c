#include "model/expansion.h"

#define ITEM_BYTES 16 // about what a number or a dimension costs to print

static bool take(uint64_t *left, uint64_t bytes) {
    bool is_there = bytes <= *left;
    *left -= is_there ? bytes : 0;
    return is_there;
}

// ---- Tensors ----

// What was counted of a refused tensor stays spent, so that counting is within the limit too.
static bool take_values(uint64_t *left, const Tensor *tensor) {
    const Storage *storage = tensor->storage;
    for (uint64_t i = 0; storage->strings && i < tensor->count; i++) {
        if (!take(left, strnlen(storage->strings[i], *left) + 1)) {
            *left = 0;
            return false;
        }
    }
    return take(left, storage->blob.size);
}

static void limit_tensors(Builder *builder, uint64_t left) {
    for (size_t i = 0; i < builder->tensors.count; i++) {
        TensorDraft *draft = builder->tensors.items[i];
        if (draft->tensor.storage && !take_values(&left, &draft->tensor)) {
            tensor_refuse(draft, NNL_MISSING_DATA, "with it the tensors pass " LIMIT_UNPACK_WORDS);
        }
    }
}

// ---- Text ----

static void spend(uint64_t *left, const char *text) {
    if (!take(left, ITEM_BYTES + (text ? strlen(text) : 0))) {
        bail("the model repeats names and attributes past " LIMIT_UNPACK_WORDS);
    }
}

static void spend_attribute(uint64_t *left, const Attr *attribute) {
    spend(left, attribute->name);
    if (attribute->kind == NNL_STRING) {
        spend(left, attribute->string);
    }
    attr_each(item, attribute) {
        spend_attribute(left, item);
    }
}

static void spend_shape(uint64_t *left, Shape shape) {
    for (int axis = 0; axis < shape.rank; axis++) {
        spend(left, shape.dims[axis].name);
    }
}

static void spend_operands(uint64_t *left, const OperandVec *operands) {
    for (const OperandDraft *operand = operands->items;
         operand && operand < operands->items + operands->count; operand++) {
        spend(left, operand->name);
        spend(left, operand->value ? operand->value->name : nullptr);
    }
}

static void spend_node(uint64_t *left, const NodeDraft *node) {
    spend(left, node->name);
    spend(left, node->type);
    spend(left, node->caption);
    spend_attribute(left, &node->attributes);
    spend_operands(left, &node->inputs);
    spend_operands(left, &node->outputs);
    for (size_t i = 0; i < node->parts.count; i++) {
        spend(left, node->parts.items[i].caption);
    }
}

static void spend_value(uint64_t *left, const ValueDraft *value) {
    spend(left, value->name);
    spend(left, value->type);
    spend_shape(left, value->shape);
    spend_attribute(left, &value->attributes);
}

static void spend_values(uint64_t *left, ValueDraft *const *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (values[i]) {
            spend_value(left, values[i]);
        }
    }
}

static void spend_graph(uint64_t *left, const GraphDraft *graph) {
    spend_attribute(left, &graph->attributes);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        spend_node(left, graph->nodes.items[i]);
    }
    spend_values(left, graph->values.items, graph->values.count);
    spend_values(left, graph->inputs.items, graph->inputs.count);
    spend_values(left, graph->outputs.items, graph->outputs.count);
}

void builder_limit_expansion(Builder *builder, uint64_t file_bytes) {
    uint64_t left = limit_unpacked(file_bytes);
    limit_tensors(builder, left);
    for (size_t i = 0; i < builder->graphs.count; i++) {
        spend_graph(&left, builder->graphs.items[i]);
    }
    for (size_t i = 0; i < builder->metadata.count; i++) {
        spend_attribute(&left, &builder->metadata.items[i]);
    }
}
