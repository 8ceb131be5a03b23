#include "format/cntk/cntk.h"
#include "rule/rule.h"

#define UNKNOWN_RANK (-2)

const DType *cntk_dtype(int64_t code) {
    static const DTypeId ids[] = {DTYPE_UNKNOWN, DTYPE_FLOAT32, DTYPE_FLOAT64, DTYPE_UINT8,
                                  DTYPE_FLOAT16, DTYPE_INT8,    DTYPE_INT16};
    return &dtype_table[(uint64_t)code < COUNT_OF(ids) ? ids[code] : DTYPE_UNKNOWN];
}

Attr cntk_reversed(Arena *arena, const Attr *list) {
    if (!attr_is(list, NNL_LIST)) {
        return *list;
    }
    Attr *items = NEW_ARRAY(arena, Attr, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        items[i] = list->items[list->count - 1 - i];
    }
    Attr reversed = *list;
    reversed.items = items;
    return reversed;
}

Shape cntk_shape(Arena *arena, const Attr *list) {
    return attr_as_int(attr_at(list, 0), 0) == UNKNOWN_RANK ? SHAPE_UNKNOWN
                                                            : shape_of_attr(arena, list);
}

Attr cntk_bound(int64_t position) {
    return position == 0 ? attr_text(AXIS_END) : attr_int(-position);
}

// Moving statistics and frozen layers are stored as literals are; only their size sets them apart.
nnl_role cntk_role(bool is_trained, Shape shape) {
    return is_trained ? NNL_TRAINABLE : shape_count(shape) == 1 ? NNL_CONSTANT : NNL_FROZEN;
}

static const char *caption_of(const NodeDraft *node) {
    const char *type = node->op->type;
    const char *reduction = attr_as_string(node_attr(node, "reductionOpName"), nullptr);
    if (reduction) {
        return text_format(node_arena(node), "%s%.40s",
                           str_starts(str(reduction), STR("Arg")) ? "" : "Reduce", reduction);
    }
    if (str_is(str(type), "Pooling")) {
        int64_t kind = node_int(node, "poolKind", 0) - 1;
        kind = node_int(node, "poolingType", kind);
        return kind == 0 ? "MaxPooling" : kind == 1 ? "AveragePooling" : nullptr;
    }
    if (str_is(str(type), "Convolution") && node_flag(node, "transpose", false)) {
        return "ConvolutionTranspose";
    }
    return attr_as_string(node_attr(node, "customOp"), nullptr);
}

static bool only_repeats(const Attr *list, int64_t value) {
    attr_each(item, list) {
        if (attr_as_int(item, -1) != value) {
            return false;
        }
    }
    return attr_is(list, NNL_LIST);
}

void cntk_describe(NodeDraft *node) {
    static const struct {
        const char *name;
        int64_t value;
    } defaults[] = {{"lowerPad", 0}, {"upperPad", 0}, {"outputShape", 0},
                    {"strides", 1},  {"dilation", 1}, {"sharing", 1}};
    if (node->category == NNL_CUSTOM) {
        node->macs = NNL_UNKNOWN;
    }
    if (!node->op || node->attributes.count == 0) {
        return;
    }
    node->caption = caption_of(node);
    AttrVec *attributes = node_own_attributes(node);
    for (size_t a = 0; a < attributes->count; a++) {
        Attr *attr = &attributes->items[a];
        for (size_t i = 0; attr->kind == NNL_LIST && i < COUNT_OF(defaults); i++) {
            attr->is_default |=
                strcmp(attr->name, defaults[i].name) == 0 && only_repeats(attr, defaults[i].value);
        }
    }
}
