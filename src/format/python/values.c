#include "format/python/values.h"

#include "tensor/scalar.h"

#define MAX_LABEL 200
#define MAX_SHOWN_BYTES 4096

TensorDraft *python_tensor(Builder *builder, const NpyArray *array, Str name) {
    TensorDraft *tensor = builder_tensor(builder, name, array->dtype, array->shape);
    tensor->tensor.role = array->dtype->block_bytes == 0 ? NNL_CONSTANT : NNL_TRAINABLE;
    if (array->absent) {
        tensor_refuse(tensor, array->dtype == DTYPE(STRING) ? NNL_MISSING_DATA : NNL_NOTE, "%s",
                      array->absent);
    } else if (array->strings) {
        tensor_set_strings(tensor, array->strings, (size_t)shape_count(array->shape));
    } else {
        tensor_set_data(tensor, array->blob);
    }
    return tensor;
}

// ---- Code ----

void python_check(PythonTree *python, const Pickle *pickle, const char *where) {
    Builder *builder = python->tree->builder;
    for (size_t i = 0; i < pickle->globals.count; i++) {
        Str name = str(pickle->globals.items[i]);
        void **reported = map_slot(builder->scratch, &python->reported, name);
        if (!*reported && !pickle_global_is_data(name) &&
            !(python->is_expected && python->is_expected(name))) {
            builder_warn(builder, NNL_RUNS_CODE,
                         "'%.200s' holds a pickle: loading it in Python would run %.*s", where,
                         STR_ARG(name));
        }
        *reported = python;
    }
}

const Pickle *python_unpickle(PythonTree *python, Str bytes, const char *where) {
    Error error;
    const Pickle *pickle = pickle_parse(python->tree->builder->arena, bytes, &error);
    if (pickle) {
        python_check(python, pickle, where);
    } else {
        builder_warn(python->tree->builder, NNL_RUNS_CODE,
                     "'%.200s' cannot be checked for code that loading it would run: %s", where,
                     error.message);
    }
    return pickle;
}

// ---- Plain data ----

static bool is_scalar(const PickleValue *value) {
    if (value->kind == PICKLE_ARRAY) {
        const NpyArray *array = value->array;
        return array->shape.rank == 0 && !array->absent &&
               array->blob.size >= array->dtype->block_bytes;
    }
    return value->kind <= PICKLE_BYTES || value->kind == PICKLE_GLOBAL ||
           value->kind == PICKLE_OPAQUE;
}

static Attr text_of(Arena *arena, Str bytes, size_t most) {
    return bytes.size <= most
               ? attr_string(arena, bytes)
               : attr_text(text_format(arena, "%s… (%zu bytes)",
                                       text_copy(arena, str_slice(bytes, 0, most)), bytes.size));
}

static Attr scalar_of(Arena *arena, const PickleValue *value, size_t most_bytes) {
    Attr element = attr_null();
    switch (value->kind) {
    case PICKLE_NONE:
        return element;
    case PICKLE_BOOL:
        return attr_bool(value->integer);
    case PICKLE_INT:
        return attr_int(value->integer);
    case PICKLE_FLOAT:
        return attr_float(value->real);
    case PICKLE_ARRAY:
        if (value->array->strings) {
            const char *text = value->array->strings[0];
            return attr_string(arena, (Str){text, strnlen(text, most_bytes)});
        }
        return scalar_of_blob(arena, value->array->dtype, &value->array->blob, 0, &element)
                   ? element
                   : attr_null();
    default:
        return text_of(arena, value->bytes, most_bytes);
    }
}

static bool is_flat_sequence(const PickleValue *value) {
    bool is_flat = value->kind >= PICKLE_LIST && value->kind <= PICKLE_SET;
    for (size_t i = 0; is_flat && i < value->count; i++) {
        is_flat = is_scalar(value->items[i]);
    }
    return is_flat;
}

// Of a scalar, or of a sequence's first items that are scalars.
static Attr data_of(Arena *arena, const PickleValue *value, size_t most_items) {
    if (is_scalar(value)) {
        // A value that is stored once may be listed any number of times.
        bool is_text = value->kind == PICKLE_STRING && !value->is_shared;
        return scalar_of(arena, value, is_text ? SIZE_MAX : MAX_SHOWN_BYTES);
    }
    size_t count = value->count < most_items ? value->count : most_items;
    Attr *items = NEW_ARRAY(arena, Attr, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = is_scalar(value->items[i]) ? scalar_of(arena, value->items[i], MAX_LABEL)
                                              : attr_text("…");
    }
    return (Attr){.kind = NNL_LIST, .count = (uint32_t)count, .items = items};
}

static Str label_of(Arena *arena, const PickleValue *key) {
    if (key->kind == PICKLE_STRING || key->kind == PICKLE_BYTES) {
        return str_slice(key->bytes, 0, LIMIT_PATH);
    }
    Out label = out_to_memory(arena);
    Attr data = data_of(arena, key, 8);
    attr_print(&label, &data, MAX_LABEL);
    return out_str(&label);
}

// ---- The tree ----

static Str type_of(const PickleValue *value) {
    static const char *const names[] = {
        [PICKLE_NONE] = "None",     [PICKLE_BOOL] = "bool",     [PICKLE_INT] = "int",
        [PICKLE_FLOAT] = "float",   [PICKLE_STRING] = "str",    [PICKLE_BYTES] = "bytes",
        [PICKLE_LIST] = "list",     [PICKLE_TUPLE] = "tuple",   [PICKLE_SET] = "set",
        [PICKLE_DICT] = "dict",     [PICKLE_GLOBAL] = "global", [PICKLE_OBJECT] = "object",
        [PICKLE_ARRAY] = "ndarray", [PICKLE_OPAQUE] = "unknown"};
    Str class = value->kind == PICKLE_OBJECT ? pickle_class(value) : STR("");
    return class.size > 0 ? str_slice(class, 0, MAX_LABEL) : str(names[value->kind]);
}

// np.save wraps what is no array in an array of one object.
static const PickleValue *unwrapped(const PickleValue *value) {
    while (value->kind == PICKLE_ARRAY && value->array->shape.rank == 0 && value->count == 1 &&
           !value->is_shared) {
        value = value->items[0];
    }
    return value;
}

static bool has_members(const PickleValue *value) {
    return value->kind == PICKLE_ARRAY ? value->count > 0
                                       : !is_scalar(value) && !is_flat_sequence(value);
}

static void add_items(PythonTree *python, NodeDraft *node, const PickleValue *value) {
    Arena *scratch = python->tree->builder->scratch;
    bool has_keys = value->kind == PICKLE_DICT;
    for (size_t i = 0; i < value->count; i += 1 + has_keys) {
        Str label =
            has_keys ? label_of(scratch, value->items[i]) : str(text_format(scratch, "%zu", i));
        python_add(python, node, label, value->items[i + has_keys]);
    }
}

static void add_members(PythonTree *python, NodeDraft *node, const PickleValue *value) {
    if (value->kind == PICKLE_OBJECT) {
        if (value->callable->kind != PICKLE_GLOBAL) {
            python_add(python, node, STR("callable"), value->callable);
        }
        if (value->arguments->count > 0) {
            python_add(python, node, STR("arguments"), value->arguments);
        }
        if (pickle_is(value->state, PICKLE_DICT) && !value->state->is_shared) {
            add_items(python, node, value->state);
        } else if (value->state) {
            python_add(python, node, STR("state"), value->state);
        }
    }
    add_items(python, node, value);
}

NodeDraft *python_add(PythonTree *python, NodeDraft *parent, Str label, const PickleValue *value) {
    GraphDraft *tree = python->tree;
    Builder *builder = tree->builder;
    value = unwrapped(value);
    const NodeDraft *first =
        value->is_shared ? map_get_int(&python->shown, (uintptr_t)value) : nullptr;
    if (first) {
        return tree_repeat(tree, parent, label, first);
    }
    NodeDraft *node = tree_node(tree, parent, label, type_of(value));
    if (value->is_shared) {
        *map_slot_int(builder->scratch, &python->shown, (uintptr_t)value) = node;
    }
    if (has_members(value)) {
        add_members(python, node, value);
    } else if (value->kind == PICKLE_ARRAY && !is_scalar(value)) {
        tree_tensor(node, STR(""), python_tensor(builder, value->array, str(node->name)));
    } else {
        node_attribute(node, STR("value"), data_of(builder->arena, value, UINT32_MAX));
    }
    return node;
}

void python_add_top(PythonTree *python, Str label, const PickleValue *value) {
    value = unwrapped(value);
    if (value->kind != PICKLE_OBJECT && has_members(value)) {
        add_members(python, nullptr, value);
    } else {
        python_add(python, nullptr, label, value);
    }
}
