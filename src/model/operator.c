#include "model/operator.h"

void operators_add(Arena *arena, OperatorIndex *index, const Operator *table, size_t count) {
    for (size_t i = 0; i < count; i++) {
        void **slot = map_slot(arena, &index->by_type, str(table[i].type));
        *slot = *slot ? *slot : (void *)&table[i];
    }
}

const Operator *operators_find(const OperatorIndex *index, Str type) {
    return map_get(&index->by_type, type);
}

Str operator_operand_name(const char *names, size_t position) {
    Str name = STR("");
    Str rest = str(names);
    size_t seen = 0;
    while (seen <= position && str_split(&rest, ',', &name)) {
        seen++;
    }
    if (str_ends(name, STR("..."))) {
        return str_slice(name, 0, name.size - 3);
    }
    return seen > position ? name : STR("");
}

// The value of `name` in "a=1;b=2".
static bool find_setting(const char *settings, Str name, Str *value) {
    for (Str rest = str(settings), item; str_split(&rest, ';', &item);) {
        if (item.size > name.size && item.data[name.size] == '=' && str_starts(item, name)) {
            *value = str_slice(item, name.size + 1, item.size);
            return true;
        }
    }
    return false;
}

static void name_enum(Arena *arena, Str names, Attr *attr) {
    int64_t number = 0;
    for (Str name; str_split(&names, '|', &name); number++) {
        if (number == attr->integer && name.size > 0) {
            *attr = attr_named(attr->name, attr_string(arena, name));
            return;
        }
    }
}

void operator_explain(const Operator *op, Arena *arena, Out *scratch, Attr *attr) {
    Str name = str(attr->name);
    Str setting;
    if (attr->kind == NNL_INT && find_setting(op->enums, name, &setting)) {
        name_enum(arena, setting, attr);
    }
    if (find_setting(op->defaults, name, &setting) ||
        find_setting(op->shared_defaults, name, &setting)) {
        scratch->size = 0;
        attr_print(scratch, attr, setting.size + 1);
        attr->is_default |= str_equal(out_str(scratch), setting);
    }
}

const char *nnl_category_name(nnl_category category) {
    static const char *const names[NNL_CATEGORY_COUNT] = {
        "other",        "convolution",   "dense",   "recurrent", "attention", "embedding",
        "activation",   "normalization", "pooling", "dropout",   "math",      "shape",
        "quantization", "data",          "loss",    "control",   "custom"};
    return names[(unsigned)category < NNL_CATEGORY_COUNT ? category : NNL_OTHER];
}
