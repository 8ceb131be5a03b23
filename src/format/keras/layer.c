// What a layer is: its class, its operator and the layers that it wraps.
#include <ctype.h>

#include "format/keras/rules.h"

// Outputs past the first of each call: a single number in the file can ask for any amount.
#define MAX_SPARE_OUTPUTS 100000

// A table's `type` lists the names that a class has had, between spaces.
static void index_table(Arena *arena, OperatorIndex *index, const OperatorTable *table) {
    for (const Operator *op = table->items; op < table->items + table->count; op++) {
        for (Str rest = str(op->type), name; str_split(&rest, ' ', &name);) {
            map_put(arena, &index->by_type, name, op);
        }
    }
}

Reader *reader_new(Builder *builder) {
    static const OperatorTable *const tables[] = {
        &keras_core_layers,          &keras_window_layers,  &keras_recurrent_layers,
        &keras_attention_layers,     &keras_shaping_layers, &keras_merging_layers,
        &keras_preprocessing_layers, &keras_wrapper_layers};
    Reader *reader = NEW(builder->scratch, Reader);
    *reader = (Reader){.builder = builder, .spare_outputs = MAX_SPARE_OUTPUTS};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        index_table(builder->scratch, &reader->layer_types, tables[i]);
    }
    index_table(builder->scratch, &reader->functions, &keras_elementwise_functions);
    index_table(builder->scratch, &reader->functions, &keras_array_functions);
    return reader;
}

bool module_is_keras(Str module) {
    Str package = STR("");
    str_split(&module, '.', &package);
    return str_is_one_of(package, "keras tf_keras keras_core tensorflow");
}

Layer *layer_host(Layer *layer) {
    while (layer->parent && !layer->parent->network && !layer->network) {
        layer = layer->parent;
    }
    return layer;
}

// People gave their own classes these names long before Keras did, and older files name no module.
static bool is_namesake(const Layer *layer) {
    static const char *const required[][2] = {{"Attention", "use_scale"},
                                              {"AdditiveAttention", "use_scale"},
                                              {"MultiHeadAttention", "key_dim"},
                                              {"LayerNormalization", "axis"},
                                              {"Normalization", "axis"},
                                              {"GroupNormalization", "groups"},
                                              {"RMSNormalization", "axis"},
                                              {"LayerScale", "projection_dim"},
                                              {"CustomScaleLayer", "scale"},
                                              {"StochasticDepth", "drop_path_rate"},
                                              {"SpectralNormalization", "power_iterations"}};
    for (size_t i = 0; i < COUNT_OF(required); i++) {
        if (strcmp(layer->type, required[i][0]) == 0) {
            return !attr_get(layer->config, required[i][1]);
        }
    }
    return false;
}

// TensorFlow and keras.ops spell one function in several ways: "math.top_k", "TopK".
static const Operator *find_function(const Reader *reader, const char *function) {
    char key[64];
    size_t size = 0;
    Str name = str_after_last(str(function), '.');
    for (size_t i = 0; i < name.size && size < sizeof key; i++) {
        char letter = name.data[i];
        if (letter != '_') {
            key[size++] = (char)tolower((unsigned char)letter);
        }
    }
    return operators_find(&reader->functions, (Str){key, size});
}

static const char *function_of(const Layer *layer, const Attr *module) {
    const Attr *config = layer->config;
    Str type = str(layer->type);
    if (str_is_one_of(type, "TFOpLambda SlicingOpLambda")) {
        return attr_as_string(attr_get(config, "function"), layer->type);
    }
    if (str_is_one_of(type, "InstanceMethod InstanceProperty ClassMethod")) {
        const char *name = attr_as_string(attr_get(config, "attr_name"), layer->type);
        return attr_as_string(attr_get(config, "method_name"), name);
    }
    if (str_is(type, "TensorFlowOpLayer")) {
        return attr_as_string(attr_get(attr_get(config, "node_def"), "op"), layer->type);
    }
    if (module) {
        Str name = str(attr_as_string(module, ""));
        return module_is_keras(name) && str_contains(name, STR(".ops")) ? layer->type : nullptr;
    }
    // Keras 3 names no module in HDF5, but only its layers have the attribute "trainable".
    bool is_called_by_keras3 =
        attr_get(attr_at(attr_get(layer->entry, "inbound_nodes"), 0), "args");
    return is_called_by_keras3 && attr_get(config, "name") && !attr_get(config, "trainable") &&
                   !attr_get(config, "layers") && find_function(layer->reader, layer->type)
               ? layer->type
               : nullptr;
}

static void identify(Layer *layer) {
    const Attr *module = attr_get(layer->entry, "module");
    layer->function = function_of(layer, module);
    if (layer->function) {
        layer->op = find_function(layer->reader, layer->function);
    } else if ((!module || module_is_keras(str(attr_as_string(module, "")))) &&
               !is_namesake(layer)) {
        layer->op = operators_find(&layer->reader->layer_types, str(layer->type));
    }
    if (!layer->op && !layer->function) {
        library_identify(layer, module);
    }
    layer->is_input = strcmp(layer->type, "InputLayer") == 0;
    layer->reader->is_keras3 |= layer->is_input && attr_get(layer->config, "batch_shape");
    layer->reader->is_channels_first |=
        attr_string_is(attr_get(layer->config, "dim_ordering"), "th") ||
        (attr_get(layer->config, "nb_row") && !attr_get(layer->config, "dim_ordering"));
    layer->reader->is_quantized |=
        policy_of(attr_get(layer->config, "dtype")).quantization.size > 0;
    layer->has_other_weights = !layer->op && !layer->function;
}

static void wrap(Layer *wrapper, const Attr *entry, const char *slot) {
    if (attr_is(entry, NNL_MAP)) {
        Reader *reader = wrapper->reader;
        Layer *inner = layer_read(reader, entry, wrapper);
        inner->slot = inner->parent == wrapper ? slot : inner->slot;
        wrapper->has_other_weights |= inner->has_other_weights;
        vec_push(reader->builder->scratch, &wrapper->inner, inner);
    }
}

static void read_wrapped(Layer *layer) {
    const Attr *config = layer->config;
    if (strcmp(layer->type, "Bidirectional") == 0) {
        const Attr *forward = attr_get(config, "layer");
        const Attr *backward = attr_get(config, "backward_layer");
        wrap(layer, forward, "forward_layer");
        wrap(layer, attr_is(backward, NNL_MAP) ? backward : forward, "backward_layer");
        return;
    }
    wrap(layer, attr_get(config, "layer"), "layer");
    wrap(layer, attr_get(config, "cell"), "cell");
    attr_each(cell, attr_get(config, "cells")) {
        wrap(layer, cell, "cells");
    }
    if (strcmp(layer->type, "Pipeline") == 0) {
        attr_each(step, attr_get(config, "layers")) {
            wrap(layer, step, "layers");
        }
    }
}

// A Bidirectional works with copies of its layer.
static bool is_copy(const Layer *layer) {
    const Layer *outer = layer->parent;
    while (outer && !outer->network && strcmp(outer->type, "Bidirectional") != 0) {
        outer = outer->parent;
    }
    return outer && !outer->network;
}

// The layer that this one repeats, or null. Keras marks a repeat with a shared_object_id, but
// often forgets to mark the first mention.
static Layer *original_of(const Layer *layer) {
    const Attr *id = attr_get(layer->entry, "shared_object_id");
    if (!attr_is(id, NNL_INT) || is_copy(layer)) {
        return nullptr;
    }
    Layer *original = map_get_int(&layer->reader->shared, (uint64_t)id->integer);
    if (!original) {
        original = map_get(&layer->reader->by_name, str(layer->name));
        original = original && !attr_get(original->entry, "shared_object_id") ? original : nullptr;
    }
    // Only a finished layer counts, so that no model contains itself.
    bool is_same = original && original->attributes.kind == NNL_MAP && !is_copy(original) &&
                   strcmp(original->name, layer->name) == 0 &&
                   strcmp(original->type, layer->type) == 0;
    return is_same && (layer->parent->network || original->inner.count == 0) ? original : nullptr;
}

// A Bidirectional without a backward layer reads its forward one twice, so nesting could double.
static void check_nesting(const Layer *layer) {
    int depth = 0;
    int doublings = 0;
    for (const Layer *outer = layer->parent; outer; outer = outer->parent) {
        depth++;
        doublings += strcmp(outer->type, "Bidirectional") == 0;
    }
    if (depth > LIMIT_GRAPH_DEPTH || doublings > 2) {
        bail("layer '%.200s' is nested deeper than the limit of %d layers, or of 2 Bidirectional "
             "ones",
             layer->name, LIMIT_GRAPH_DEPTH);
    }
}

Layer *layer_read(Reader *reader, const Attr *entry, Layer *parent) {
    Arena *scratch = reader->builder->scratch;
    Layer draft = {.reader = reader, .entry = entry, .parent = parent};
    const char *entry_name = attr_as_string(attr_get(entry, "name"), "");
    draft.type = attr_as_string(attr_get(entry, "class_name"), nullptr);
    if (draft.type) {
        draft.config = attr_get(entry, "config");
        draft.name = *entry_name ? entry_name : attr_as_string(attr_get(draft.config, "name"), "");
    } else {
        draft.type = entry_name;
        draft.config = entry;
        draft.name = attr_as_string(attr_get(entry, "custom_name"), "");
    }
    draft.is_trainable = attr_as_bool(attr_get(draft.config, "trainable"), true);

    Layer *original = original_of(&draft);
    if (original) {
        original->is_shared = true;
        return original;
    }
    Layer *layer = arena_copy(scratch, &draft, 1, sizeof draft);
    check_nesting(layer);
    vec_push(scratch, &reader->layers, layer);
    void **named = map_slot(scratch, &reader->by_name, str(layer->name));
    *named = *named ? *named : layer;

    identify(layer);
    if (network_read(layer)) {
        layer->op = &keras_model_operator;
        layer->has_other_weights = false;
    } else if (layer->op && !layer->function) {
        read_wrapped(layer);
    }
    layer->attributes = attributes_of_layer(layer);
    const Attr *id = attr_get(entry, "shared_object_id");
    if (attr_is(id, NNL_INT)) {
        *map_slot_int(scratch, &reader->shared, (uint64_t)id->integer) = layer;
    }
    return layer;
}
