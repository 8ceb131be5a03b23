// Exporters write `x.view(x.size(0), -1)` as Shape, Gather, Unsqueeze, Concat and Reshape. Shapes
// get past that only if the small integers in between are worked out.
#include <stdckdint.h>

#include "format/onnx/rules.h"

static bool holds_items(const ValueDraft *value) {
    return value && (value->dtype == DTYPE(INT64) || value->dtype == DTYPE(INT32) ||
                     value->dtype == DTYPE(BOOL));
}

Items value_items(const ValueDraft *value) {
    Items items;
    int64_t count = value ? shape_count(value->shape) : NNL_UNKNOWN;
    items.count = count <= LIMIT_RANK ? (int)count : -1;
    int64_t numbers[LIMIT_RANK];
    bool is_stored = items.count > 0 && holds_items(value) && value->tensor &&
                     value_ints(value, numbers, LIMIT_RANK) == items.count;
    for (int i = 0; i < items.count; i++) {
        items.at[i] = is_stored         ? item_of(numbers[i])
                      : value->contents ? value->contents[i]
                                        : dim_of(NNL_UNKNOWN);
    }
    return items;
}

// `contents` has as many items as the shape says, and a shape that is fully known never changes.
static void value_set_items(ValueDraft *value, const Items *items) {
    if (!holds_items(value) || value->tensor || items->count <= 0 ||
        shape_count(value->shape) != items->count) {
        return;
    }
    Dim *contents =
        arena_copy(value->graph->builder->scratch, items->at, (size_t)items->count, sizeof(Dim));
    for (Dim *item = contents; item < contents + items->count; item++) {
        if (value->dtype == DTYPE(BOOL)) {
            *item = item_is_known(*item) ? item_of(item->size != 0) : dim_of(NNL_UNKNOWN);
        } else if (value->dtype == DTYPE(INT32) && item->size != (int32_t)item->size) {
            *item = dim_of(NNL_UNKNOWN);
        }
    }
    value->contents = contents;
}

void output_set_items(NodeDraft *node, const Items *items) {
    value_set_items(output_value(node, 0), items);
}

static void pass_items(ValueDraft *to, const ValueDraft *from) {
    if (holds_items(to) && holds_items(from) && (from->tensor || from->contents)) {
        Items items = value_items(from);
        value_set_items(to, &items);
    }
}

void output_pass_items(NodeDraft *node) {
    pass_items(output_value(node, 0), input_value(node, 0));
}

void value_copy(ValueDraft *to, const ValueDraft *from) {
    value_learn(to, from);
    pass_items(to, from);
}

Shape shape_of_items(Arena *arena, const Items *items) {
    Dim dims[LIMIT_RANK];
    for (int i = 0; i < items->count; i++) {
        dims[i] = item_is_known(items->at[i]) ? dim_of(items->at[i].size) : items->at[i];
    }
    return shape_of_dims(arena, dims, items->count);
}

Ints node_ints(const NodeDraft *node, const char *attribute, size_t input) {
    Ints ints = {};
    const Attr *list = attribute ? node_attr(node, attribute) : nullptr;
    ints.is_given = list || (input < node_info(node)->listed_inputs && input_value(node, input));
    if (ints.is_given) {
        ints.count = list ? attr_as_ints(list, ints.at, COUNT_OF(ints.at))
                          : input_ints(node, input, ints.at, COUNT_OF(ints.at));
    }
    return ints;
}

// ---- Arithmetic ----

static bool compute(Str type, int64_t a, int64_t b, int64_t *out) {
    if (str_is(type, "Add")) {
        return !ckd_add(out, a, b);
    }
    if (str_is(type, "Sub") || str_is(type, "Neg")) {
        return !ckd_sub(out, str_is(type, "Neg") ? 0 : a, b);
    }
    if (str_is(type, "Mul")) {
        return !ckd_mul(out, a, b);
    }
    if (str_is(type, "Div") || str_is(type, "Mod")) { // signs are where implementations differ
        bool is_plain = a >= 0 && b > 0;
        *out = !is_plain ? 0 : str_is(type, "Div") ? a / b : a % b;
        return is_plain;
    }
    const struct {
        const char *type;
        int64_t result;
    } results[] = {{"Equal", a == b},      {"Less", a < b},        {"Greater", a > b},
                   {"Max", a > b ? a : b}, {"Min", a < b ? a : b}, {"Not", !a},
                   {"And", a && b},        {"Or", a || b}};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        if (str_is(type, results[i].type)) {
            *out = results[i].result;
            return true;
        }
    }
    return false;
}

static Dim combine(Str type, Dim a, Dim b) {
    int64_t result = 0;
    if (item_is_known(a) && item_is_known(b)) {
        return compute(type, a.size, b.size, &result) ? item_of(result) : dim_of(NNL_UNKNOWN);
    }
    // What has a name is a size, and so is not negative.
    if (str_is(type, "Equal") && a.name && b.name &&
        (a.name == negative_item) != (b.name == negative_item)) {
        return item_of(0);
    }
    bool keeps_a = str_is(type, "Mul") || str_is(type, "Div")
                       ? b.size == 1
                       : (str_is(type, "Add") || str_is(type, "Sub")) && b.size == 0;
    return keeps_a ? a : dim_of(NNL_UNKNOWN);
}

void output_compute_items(NodeDraft *node) {
    const ValueDraft *output = output_value(node, 0);
    int64_t count = holds_items(output) ? shape_count(output->shape) : NNL_UNKNOWN;
    size_t arity = node->inputs.count;
    Str type = str(node->type);
    bool is_where = str_is(type, "Where");
    size_t wanted = is_where ? 3 : str_is(type, "Neg") || str_is(type, "Not") ? 1 : 2;
    if (count < 1 || count > LIMIT_RANK || arity != wanted) {
        return;
    }
    Items operands[3];
    for (size_t k = 0; k < arity; k++) {
        operands[k] = value_items(input_value(node, k));
        if (operands[k].count != 1 && operands[k].count != count) {
            return;
        }
    }
    Items result = {(int)count};
    for (int i = 0; i < count; i++) {
        Dim at[3];
        for (size_t k = 0; k < arity; k++) {
            at[k] = operands[k].at[operands[k].count == 1 ? 0 : i];
        }
        result.at[i] = !is_where              ? combine(type, at[0], at[arity - 1])
                       : item_is_known(at[0]) ? at[at[0].size ? 1 : 2]
                                              : dim_of(NNL_UNKNOWN);
    }
    output_set_items(node, &result);
}
