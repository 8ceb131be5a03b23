// A function's inputs, placeholders, parameters and constants.
#include "format/cntk/v2.h"

static bool is_stored(const Attr *entry) {
    int64_t kind = attr_as_int(attr_get(entry, "kind"), -1);
    return kind == KIND_PARAMETER || kind == KIND_CONSTANT || attr_get(entry, "value");
}

static const char *name_of(const Attr *entry) {
    return attr_as_string(attr_get(entry, "name"), "");
}

// Every layer calls its weights "W", so the uid goes before a name that repeats.
static Str tensor_name(Builder *builder, const Variable *variable, const Map *repeated) {
    if (*variable->name && map_get(repeated, str(variable->name))) {
        return str(text_format(builder->scratch, "%s/%s", variable->uid, variable->name));
    }
    return str(*variable->name ? variable->name : variable->uid);
}

static TensorDraft *make_tensor(const Dictionary *dictionary, const Attr *entry,
                                const Variable *variable, Str name) {
    TensorDraft *tensor = v2_tensor(dictionary, attr_get(entry, "value"), name);
    if (!tensor) {
        tensor = builder_tensor(dictionary->builder, name, variable->dtype, variable->shape);
        tensor_warn(tensor, NNL_MISSING_DATA, "its values are not in the file");
    }
    bool is_parameter = attr_as_int(attr_get(entry, "kind"), -1) == KIND_PARAMETER;
    bool frozen = is_parameter && !attr_as_bool(attr_get(entry, "needs_gradient"), true);
    tensor->tensor.role = frozen ? NNL_FROZEN : cntk_role(is_parameter, tensor->tensor.shape);
    return tensor;
}

static Attr attributes_of(Arena *arena, const Attr *entry, const char *uid) {
    Attr items[3] = {attr_named("uid", attr_text(uid))};
    size_t count = 1;
    const Attr *axes = attr_get(entry, "dynamic_axis");
    if (attr_count(axes) > 0) {
        items[count++] = attr_named("dynamicAxes", cntk_reversed(arena, axes));
    }
    if (attr_as_bool(attr_get(entry, "is_sparse"), false)) {
        items[count++] = attr_named("isSparse", attr_bool(true));
    }
    return attr_map(arena, items, count);
}

Map v2_read_variables(const Dictionary *dictionary) {
    Builder *builder = dictionary->builder;
    const Attr *entries = attr_get(&dictionary->top, "inputs");
    Map variables = {}, seen = {}, repeated = {};
    attr_each(entry, entries) {
        if (is_stored(entry)) {
            Str name = str(name_of(entry));
            map_put(builder->scratch, map_get(&seen, name) ? &repeated : &seen, name, entry);
        }
    }
    attr_each(entry, entries) {
        const char *uid = attr_as_string(attr_get(entry, "uid"), nullptr);
        if (!uid) {
            builder_warn(builder, NNL_MISSING_DATA, "variable %td has no uid",
                         entry - entries->items);
            uid = text_format(builder->arena, "variable %td", entry - entries->items);
        }
        Variable *variable = NEW(builder->scratch, Variable);
        *variable = (Variable){uid, name_of(entry),
                               cntk_dtype(attr_as_int(attr_get(entry, "data_type"), 0)),
                               cntk_shape(builder->arena, attr_get(entry, "shape")),
                               attributes_of(builder->arena, entry, uid)};
        if (is_stored(entry)) {
            variable->tensor =
                make_tensor(dictionary, entry, variable, tensor_name(builder, variable, &repeated));
        }
        map_put(builder->scratch, &variables, str(uid), variable);
    }
    return variables;
}
