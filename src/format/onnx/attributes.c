// AttributeProto. The oldest files leave out its `type`, so the fields that are there decide.
#include "format/onnx/onnx.h"

enum { TYPE_FLOAT = 1, TYPE_INT, TYPE_STRING, TYPE_FLOATS = 6, TYPE_INTS, TYPE_STRINGS };

// Writers that follow proto3 leave out zeros, and nobody can write an empty list.
static Attr zero_of(const PbField *type) {
    static const PbEnum types[] = {{"FLOAT", TYPE_FLOAT},   {"INT", TYPE_INT},
                                   {"STRING", TYPE_STRING}, {"FLOATS", TYPE_FLOATS},
                                   {"INTS", TYPE_INTS},     {"STRINGS", TYPE_STRINGS}};
    switch (pb_enum(type, types, COUNT_OF(types))) {
    case TYPE_FLOAT:
        return attr_float(0);
    case TYPE_INT:
        return attr_int(0);
    case TYPE_STRING:
        return attr_text("");
    case TYPE_FLOATS:
    case TYPE_INTS:
    case TYPE_STRINGS:
        return (Attr){.kind = NNL_LIST};
    default:
        return attr_null();
    }
}

static void add_numbers(Onnx *onnx, const PbField *field, PbType type) {
    PbItems items = pb_items(field, type);
    for (PbField item; pb_next_item(&items, &item);) {
        vec_push(onnx->scratch, &onnx->items,
                 type == PB_INT ? attr_int(pb_int(&item)) : attr_float32((float)pb_real(&item)));
    }
}

Attr onnx_plain_attribute(Onnx *onnx, PbMessage message) {
    Arena *arena = onnx->builder->arena;
    Str name = STR("");
    Attr value = attr_null();
    Attr zero = attr_null();
    onnx->items.count = 0;
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "name")) {
            name = pb_bytes(&field);
        } else if (pb_is(&field, 20, "type")) {
            zero = zero_of(&field);
        } else if (pb_is(&field, 2, "f")) {
            value = attr_float32((float)pb_real(&field));
        } else if (pb_is(&field, 3, "i")) {
            value = attr_int(pb_int(&field));
        } else if (pb_is(&field, 4, "s")) {
            value = attr_string(arena, pb_bytes(&field));
        } else if (pb_is(&field, 14, "tp")) {
            value = attr_text(onnx_type_name(onnx, &field));
        } else if (pb_is(&field, 7, "floats")) {
            add_numbers(onnx, &field, PB_FLOAT);
        } else if (pb_is(&field, 8, "ints")) {
            add_numbers(onnx, &field, PB_INT);
        } else if (pb_is(&field, 9, "strings")) {
            vec_push(onnx->scratch, &onnx->items, attr_string(arena, pb_bytes(&field)));
        } else if (pb_is(&field, 15, "type_protos")) {
            vec_push(onnx->scratch, &onnx->items, attr_text(onnx_type_name(onnx, &field)));
        }
    }
    if (onnx->items.count > 0) {
        value = attr_list(arena, onnx->items.items, onnx->items.count);
    } else if (value.kind == NNL_NULL || (zero.kind != NNL_NULL && zero.kind != value.kind)) {
        value = zero;
    }
    return attr_named(builder_intern(onnx->builder, name), value);
}

static bool is_sparse(const PbField *field) {
    return pb_is(field, 22, "sparse_tensor") || pb_is(field, 23, "sparse_tensors");
}

static bool is_tensor(const PbField *field) {
    return pb_is(field, 5, "t") || pb_is(field, 10, "tensors") || is_sparse(field);
}

static TensorDraft *tensor_in(Onnx *onnx, const PbField *field, Str name) {
    return (is_sparse(field) ? onnx_sparse_tensor : onnx_tensor)(onnx, pb_message(field), name);
}

// A tensor becomes an input of the node, and the attribute gives its element type.
static Attr add_tensor(NodeDraft *node, const char *name, const PbField *field) {
    Onnx *onnx = node_info(node)->scope->onnx;
    const ValueDraft *output = output_value(node, 0);
    const char *owner = *node->name || !output ? node->name : output->name;
    TensorDraft *tensor =
        tensor_in(onnx, field, str(text_format(onnx->scratch, "%.1000s/%.1000s", owner, name)));
    node_input(node, name, graph_constant(node->graph, tensor));
    return attr_text(tensor->tensor.dtype->name);
}

void onnx_read_attribute(NodeDraft *node, PbMessage message) {
    NodeInfo *info = node_info(node);
    Onnx *onnx = info->scope->onnx;
    Attr value = onnx_plain_attribute(onnx, message);
    const char *name = value.name;
    bool is_body = false;
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 21, "ref_attr_name") && field.raw.size > 0) {
            const char *target = builder_intern(onnx->builder, pb_bytes(&field));
            vec_push(onnx->scratch, &info->references, attr_named(name, attr_text(target)));
            value = attr_text(text_format(onnx->builder->arena, "@%s", target));
        } else if (pb_is(&field, 6, "g") || pb_is(&field, 11, "graphs")) {
            node_read_body(node, name, pb_message(&field));
            is_body = true;
        } else if (is_tensor(&field)) {
            value = add_tensor(node, name, &field);
        }
    }
    if (!is_body) {
        node_attribute(node, str(name), value);
    }
}

static TensorDraft *constant_in(Onnx *onnx, PbMessage attribute, Str name) {
    PbMessage message = attribute;
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 21, "ref_attr_name") && field.raw.size > 0) {
            return nullptr;
        }
        if (is_tensor(&field)) {
            return tensor_in(onnx, &field, name);
        }
    }
    Attr literal = onnx_plain_attribute(onnx, attribute);
    Str kind = str(literal.name);
    const DType *dtype = str_starts(kind, STR("value_int"))      ? DTYPE(INT64)
                         : str_starts(kind, STR("value_float"))  ? DTYPE(FLOAT32)
                         : str_starts(kind, STR("value_string")) ? DTYPE(STRING)
                                                                 : nullptr;
    return dtype && literal.kind != NNL_NULL ? onnx_literal_tensor(onnx, &literal, dtype, name)
                                             : nullptr;
}

TensorDraft *onnx_constant(Onnx *onnx, PbMessage node, Str name) {
    TensorDraft *tensor = nullptr;
    for (PbField field; !tensor && pb_next(&node, &field);) {
        if (pb_is(&field, 5, "attribute")) {
            tensor = constant_in(onnx, pb_message(&field), name);
        }
    }
    return tensor;
}

void onnx_add_property(Onnx *onnx, AttrVec *map, const PbField *field) {
    PbEntry entry = pb_entry(field);
    vec_push(onnx->scratch, map,
             attr_named(builder_intern(onnx->builder, pb_bytes(&entry.key)),
                        attr_string(onnx->builder->arena, pb_bytes(&entry.value))));
}
