// What in a configuration makes Keras run code that is not its own.
#include "format/keras/rules.h"

typedef struct {
    Reader *reader;
    Map modules; // that have been warned of
} Scan;

static void warn(const Scan *scan, const char *layer_name, const char *what) {
    Layer *layer = layer_name ? map_get(&scan->reader->by_name, str(layer_name)) : nullptr;
    layer = layer ? layer_host(layer) : nullptr;
    if (layer && layer->nodes.count > 0) {
        node_warn(layer->nodes.items[0], NNL_RUNS_CODE, "%s", what);
    } else {
        builder_warn(scan->reader->builder, NNL_RUNS_CODE, "the configuration: %s", what);
    }
}

// Keras 1 and 2 keep a function's kind beside it: "function" and "function_type".
static bool holds_bytecode(const Attr *object, Str type) {
    attr_each(item, object) {
        if (attr_string_is(item, "lambda") && str_ends(str(item->name), STR("_type"))) {
            return true;
        }
    }
    return str_is(type, "__lambda__");
}

// Python's own functions are found under the same module as those that a user registers.
static bool is_harmless(Str module, Str function) {
    if (str_is(module, "builtins")) {
        return !str_is_one_of(function, "eval exec compile open __import__ getattr setattr delattr "
                                        "globals locals vars breakpoint input exit quit help map");
    }
    if (module_is_keras(module)) {
        return !str_is_one_of(function,
                              "get_file enable_unsafe_deserialization load_model func_load "
                              "load load_library load_op_library read_file write_file "
                              "py_function numpy_function");
    }
    Str package = STR("");
    str_split(&module, '.', &package);
    return str_is_one_of(package, "keras_hub keras_cv keras_nlp keras_rs __main__");
}

static const char *import_of(Scan *scan, const Attr *object, Str type) {
    Arena *scratch = scan->reader->builder->scratch;
    const char *module = attr_as_string(attr_get(object, "module"), nullptr);
    const Attr *name = attr_get(object, str_is(type, "function") ? "config" : "class_name");
    if (attr_string_is(attr_get(object, "function_type"), "function")) {
        name = attr_get(object, "function");
    }
    if (!module || !attr_is(name, NNL_STRING) || is_harmless(str(module), str(name->string))) {
        return nullptr;
    }
    const char *what = text_format(scratch, "loading it imports '%.200s' and calls its '%.200s'",
                                   module, name->string);
    void **seen = map_slot(scratch, &scan->modules, str(what));
    bool is_new = !*seen;
    *seen = scan;
    return is_new ? what : nullptr;
}

static const char *danger_of(Scan *scan, const Attr *object, Str type) {
    const Attr *config = attr_get(object, "config");
    if (holds_bytecode(object, type)) {
        return "it holds Python bytecode, which Keras runs";
    }
    if (str_is(type, "TorchModuleWrapper")) {
        return "it holds a pickled PyTorch module, which Keras unpickles";
    }
    if (str_is(type, "TFSMLayer")) {
        return "Keras loads and runs the SavedModel that it names";
    }
    const Attr *function = str_is(type, "TFOpLambda")
                               ? attr_get(config, "function")
                               : attr_get(attr_get(config, "node_def"), "op");
    if (str_is_one_of(str_after_last(str(attr_as_string(function, "")), '.'),
                      "read_file write_file ReadFile WriteFile py_function numpy_function PyFunc "
                      "EagerPyFunc SaveV2 PrintV2")) {
        return "its function reaches outside the model, to files or to Python";
    }
    return import_of(scan, object, type);
}

static void scan_value(Scan *scan, const Attr *value, const char *layer) {
    if (value->kind == NNL_MAP) {
        Str type = str(attr_as_string(attr_get(value, "class_name"), ""));
        layer = attr_as_string(attr_get(attr_get(value, "config"), "name"), layer);
        const char *danger = danger_of(scan, value, type);
        if (danger) {
            warn(scan, layer, danger);
        }
    }
    attr_each(item, value) {
        if (attr_count(item) > 0) {
            scan_value(scan, item, layer);
        }
    }
}

void warn_of_code(Reader *reader, const Attr *config) {
    if (config) {
        scan_value(&(Scan){reader}, config, nullptr);
    }
}
