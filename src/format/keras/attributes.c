// A layer's configuration as people read it.
#include "format/keras/rules.h"

const Attr *untagged(const Attr *value) {
    const char *tag = attr_as_string(attr_get(value, "class_name"), nullptr);
    if (!tag || !str_is_one_of(str(tag), "__tuple__ TensorShape __numpy__ __tensor__ __bytes__")) {
        return value;
    }
    const Attr *contents = attr_get(value, "items");
    contents = contents ? contents : attr_get(attr_get(value, "config"), "value");
    return contents ? contents : value;
}

// "L2(l2=0.01)", or "Zeros" if no argument has a value.
static Attr as_call(Arena *arena, const char *type, const Attr *arguments) {
    Out text = out_to_memory(arena);
    attr_each(argument, attr_is(arguments, NNL_MAP) ? arguments : nullptr) {
        // TensorFlow 1 wrote the default type into every initializer.
        if (argument->kind != NNL_NULL && !attr_string_is(argument, "float32")) {
            out_text(&text, text.size == 0 ? type : ", ");
            out_text(&text, text.size == strlen(type) ? "(" : "");
            out_text(&text, argument->name);
            out_char(&text, '=');
            Attr shown = attribute_shown(arena, argument);
            attr_print(&text, &shown, SIZE_MAX);
        }
    }
    if (text.size == 0) {
        return attr_text(type);
    }
    out_char(&text, ')');
    return attr_text(out_terminated(&text));
}

static Attr shown_items(Arena *arena, const Attr *value) {
    Attr *items = nullptr;
    for (uint32_t i = 0; i < value->count; i++) {
        if (attr_count(&value->items[i]) > 0) {
            items = items ? items : arena_copy(arena, value->items, value->count, sizeof(Attr));
            items[i] = attr_named(items[i].name, attribute_shown(arena, &value->items[i]));
        }
    }
    return (Attr){
        .kind = value->kind, .count = value->count, .items = items ? items : value->items};
}

// An object is its class and then its configuration; a model's layers are shown in its graph.
static Attr shown_object(Arena *arena, const Attr *type, const Attr *config) {
    AttrVec items = {};
    if (type) {
        vec_push(arena, &items, *type);
    }
    bool is_model = attr_get(config, "input_layers") || attr_get(config, "node_config") ||
                    attr_string_is(type, "Sequential");
    attr_each(item, attr_is(config, NNL_MAP) ? config : nullptr) {
        if (!is_model || str_is_one_of(str(item->name), "name trainable dtype")) {
            vec_push(arena, &items, attr_named(item->name, attribute_shown(arena, item)));
        }
    }
    return attr_map_of(&items);
}

static bool is_helper(const char *name) {
    return str_is_one_of(str_after_last(str(name), '_'), "initializer regularizer constraint");
}

Attr attribute_shown(Arena *arena, const Attr *value) {
    const char *name = value->name;
    value = untagged(value);
    if (attr_count(value) == 0) {
        return *value;
    }
    const Attr *type = attr_get(value, "class_name");
    const Attr *config = attr_get(value, "config");
    if (!attr_is(type, NNL_STRING)) {
        return shown_items(arena, value);
    }
    if (strcmp(type->string, "__ellipsis__") == 0) {
        return attr_text("...");
    }
    if (str_ends(str(type->string), STR("Policy")) && attr_get(config, "name")) {
        return attribute_shown(arena, attr_get(config, "name"));
    }
    if (strcmp(type->string, "function") == 0 && attr_is(config, NNL_STRING)) {
        return *config;
    }
    if (is_helper(name)) {
        return as_call(arena, type->string, config);
    }
    return config ? shown_object(arena, type, config) : shown_items(arena, value);
}

// What is shown in another way. The `dtype` of Keras 2's operations is not that of their result.
static const char *hidden_settings(const Layer *layer) {
    if (layer->network) {
        return "name build_input_shape layers input_layers output_layers nodes node_config "
               "input_config output_"
               "config";
    }
    if (layer->function && layer->function != layer->type) {
        return "name dtype trainable constants";
    }
    return strcmp(layer->type, "Merge") == 0 ? "name custom_name layers" : "name custom_name";
}

Attr attributes_of_layer(const Layer *layer) {
    Arena *arena = layer->reader->builder->arena;
    const Attr *config = attr_is(layer->config, NNL_MAP) ? layer->config : nullptr;
    Attr *items = NEW_ARRAY(arena, Attr, attr_count(config));
    uint32_t count = 0;
    const char *hidden = hidden_settings(layer);
    attr_each(item, config) {
        if (!str_is_one_of(str(item->name), hidden)) {
            items[count++] = attr_named(item->name, attribute_shown(arena, item));
        }
    }
    return (Attr){.kind = NNL_MAP, .count = count, .items = items};
}
