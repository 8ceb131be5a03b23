// Matches the weights of .keras files, whose paths are made of attribute and class names.
#include <ctype.h>

#include "format/keras/rules.h"
#include "format/keras/store.h"

typedef struct {
    Arena *arena;
    Map variables;    // "PATH/N"
    Map layers;       // by path
    Map groups;       // each path that has variables at or below it
    const char *list; // the attribute under which a model keeps its layers
    bool counts_twice, skips_repeats;
} Matcher;

// As Keras's to_snake_case: "Conv2DTranspose" gives "conv2d_transpose", "PReLU" "p_re_lu".
static const char *key_of_class(Arena *arena, const char *type) {
    type = str_after_last(str(type), '>').data;
    type =
        strcmp(type, "GroupQueryAttention") == 0 ? "GroupedQueryAttention" : type; // its real name
    Out key = out_to_memory(arena);
    for (size_t i = 0; type[i] && i < LIMIT_PATH; i++) {
        if (isupper((unsigned char)type[i]) && i > 0 &&
            (islower((unsigned char)type[i + 1]) || islower((unsigned char)type[i - 1]))) {
            out_char(&key, '_');
        }
        out_char(&key, (char)tolower((unsigned char)type[i]));
    }
    return out_terminated(&key);
}

static const char *join(const Matcher *matcher, const char *path, const char *name) {
    return *path ? text_format(matcher->arena, "%s/%s", path, name) : name;
}

// Keras 2 has an underscore before the parts of an attention layer.
static Stored *variable_at(const Matcher *matcher, const char *path, const char *holder,
                           size_t number) {
    if (!holder) {
        return map_get(&matcher->variables,
                       str(text_format(matcher->arena, "%s/%zu", path, number)));
    }
    Stored *stored = variable_at(matcher, join(matcher, path, holder), nullptr, number);
    return stored ? stored
                  : variable_at(matcher, text_format(matcher->arena, "%s/_%s", path, holder),
                                nullptr, number);
}

static void bind_own(Matcher *matcher, Layer *layer, const char *path) {
    size_t number = 0;
    const char *holder = nullptr;
    Stored *copy = variable_at(matcher, path, nullptr, 0);
    if (copy && strcmp(layer->type, "SpectralNormalization") == 0 &&
        variable_at(matcher, path, nullptr, 1)) {
        copy->is_claimed = true; // of the wrapped layer's kernel
        number++;
    }
    for (size_t w = 0; w < layer->weights.count; w++) {
        Weight *weight = &layer->weights.items[w];
        number = str_is(str(holder), weight->holder) ? number : 0;
        holder = weight->holder;
        Stored *stored = variable_at(matcher, path, holder, number++);
        if (stored) {
            weight_bind(weight, stored);
        }
    }
}

static bool has_weights(const Matcher *matcher, const char *path) {
    return map_get(&matcher->groups, str(path));
}

static void bind_layer(Matcher *matcher, Layer *layer, const char *path);

// Each item of a list is stored under its class, with a number for every repeat of that.
static void bind_item(Matcher *matcher, Map *counts, Layer *layer, const char *list_path) {
    if (layer->function == layer->type || (layer->visit && matcher->skips_repeats)) {
        return;
    }
    const char *key = key_of_class(matcher->arena, layer->type);
    void **slot = map_slot(matcher->arena, counts, str(key));
    size_t *count = *slot = *slot ? *slot : NEW(matcher->arena, size_t);
    const char *path = *count ? text_format(matcher->arena, "%s/%s_%zu", list_path, key, *count)
                              : join(matcher, list_path, key);
    *count += matcher->counts_twice && (has_weights(matcher, path) || layer->weights.count) ? 2 : 1;
    bind_layer(matcher, layer, path);
}

static void bind_layer(Matcher *matcher, Layer *layer, const char *path) {
    if (layer->visit || strlen(path) > LIMIT_PATH) {
        return;
    }
    layer->visit = 1;
    map_put(matcher->arena, &matcher->layers, str(path), layer);
    bind_own(matcher, layer, path);
    Map counts = {};
    for (size_t i = 0; i < layer->inner.count; i++) {
        Layer *inner = layer->inner.items[i];
        if (inner->parent != layer) {
            continue; // stored where it was first met
        }
        const char *place = join(matcher, path, inner->slot);
        if (str_is_one_of(str(inner->slot), "cells layers")) {
            bind_item(matcher, &counts, inner, place);
        } else {
            bind_layer(matcher, inner, place);
        }
    }
    const char *list_path = layer->network ? join(matcher, path, matcher->list) : nullptr;
    for (size_t i = 0; layer->network && i < layer->network->members.count; i++) {
        bind_item(matcher, &counts, layer->network->members.items[i]->layer, list_path);
    }
}

static Str parent_path(Str path) {
    size_t leaf = str_after_last(path, '/').size;
    return str_slice(path, 0, path.size > leaf ? path.size - leaf - 1 : 0);
}

// What no rule lists goes to the nearest layer on its path, named by the rest of that.
static void bind_unlisted(Matcher *matcher, Stored *stored) {
    Str group = str(stored->group);
    Str path = group;
    Layer *layer = map_get(&matcher->layers, path);
    while (!layer) {
        path = parent_path(str_slice(path, 0, LIMIT_PATH));
        layer = map_get(&matcher->layers, path);
    }
    Str rest = str_slice(group, path.size + (path.size > 0), group.size);
    Str first = STR("");
    str_split(&(Str){rest.data, rest.size}, '/', &first);
    if (!layer->network || !str_is(first, matcher->list)) {
        weight_add_stored(layer,
                          text_format(layer->reader->builder->scratch, "%.*s%s%s", (int)rest.size,
                                      rest.data, rest.size ? "/" : "", stored->name),
                          stored);
    }
}

void match_paths(Layer *model, const Store *store) {
    Builder *builder = model->reader->builder;
    Matcher matcher = {arena_new(builder->scratch), .list = "layers"};
    for (size_t i = 0; i < store->items.count; i++) {
        Stored *stored = store->items.items[i];
        Str group = str(stored->group);
        const char *name = text_format(matcher.arena, "%s/%s", stored->group, stored->name);
        map_put(matcher.arena, &matcher.variables, str(name), stored);
        matcher.counts_twice |= str_starts(group, STR("_layer_checkpoint_dependencies/"));
        for (group = str_slice(group, 0, LIMIT_PATH);
             group.size > 0 && !map_get(&matcher.groups, group); group = parent_path(group)) {
            map_put(matcher.arena, &matcher.groups, group, stored);
        }
    }
    if (matcher.counts_twice) { // Keras 2.13 lists each layer with weights under two names
        matcher.list = "_layer_checkpoint_dependencies";
    }
    matcher.skips_repeats = !matcher.counts_twice && str_starts(str(builder->version), STR("2."));
    bind_layer(&matcher, model, "");
    for (size_t i = 0; i < store->items.count; i++) {
        Stored *stored = store->items.items[i];
        // One without a name stands for a lost shard, whose weights the rules list.
        stored->is_claimed |= !*stored->name;
        if (!stored->is_claimed && !stored->is_training_state) {
            bind_unlisted(&matcher, stored);
        }
    }
    arena_free(matcher.arena);
}
