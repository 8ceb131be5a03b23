// Keras's HDF5 files: legacy models and weights from 0.x on, and .weights.h5.
#include "container/json.h"
#include "format/hdf5/datasets.h"
#include "format/keras/containers.h"

// Other programs put a whole model in a group of their own file, such as "model/kerasmodel".
#define MAX_MODEL_DEPTH 3

static const Attr *attribute(const Hdf5Node *node, const char *name) {
    return node ? attr_get(&node->attributes, name) : nullptr;
}

static const Hdf5Node *find_model(const Hdf5Node *group, int depth) {
    if (attr_is(attribute(group, "model_config"), NNL_STRING)) {
        return group;
    }
    for (uint32_t i = 0; depth < MAX_MODEL_DEPTH && i < group->child_count; i++) {
        const Hdf5Node *found = find_model(&group->children[i], depth + 1);
        if (found) {
            return found;
        }
    }
    return nullptr;
}

static bool lists_layers(const Hdf5Node *group) {
    return attribute(group, "layer_names") || attribute(group, "layer_names0");
}

static bool is_earliest(const Hdf5Node *root) {
    return attribute(root, "nb_layers") || attribute(hdf5_child(root, STR("graph")), "nb_params");
}

static const Hdf5Node *weights_group(const Hdf5Node *model) {
    const Hdf5Node *group = hdf5_child(model, STR("model_weights"));
    return group ? group : model;
}

Score keras_hdf5_probe(File *file) {
    const Hdf5Node *root = hdf5_sniff(file->bytes) ? hdf5_of(file, nullptr) : nullptr;
    if (!root) {
        return SCORE_NONE;
    }
    if (find_model(root, 0)) {
        return SCORE_MODEL;
    }
    return lists_layers(weights_group(root)) || is_earliest(root) || variables_are_in(root)
               ? SCORE_WEIGHTS
               : SCORE_NONE;
}

static void add_names(Arena *arena, NameVec *names, const Attr *list) {
    if (attr_is(list, NNL_STRING)) {
        vec_push(arena, names, list->string);
    }
    attr_each(item, list) {
        if (item->kind == NNL_STRING) {
            vec_push(arena, names, item->string);
        }
    }
}

// A list that outgrows an attribute is split into NAME0, NAME1 and so on.
static NameVec listed_names(Arena *arena, const Hdf5Node *group, const char *name) {
    NameVec names = {};
    const Attr *list = attribute(group, name);
    add_names(arena, &names, list);
    for (int part = 0; !list && part < LIMIT_PATH; part++) {
        const Attr *chunk = attribute(group, text_format(arena, "%s%d", name, part));
        if (!chunk) {
            break;
        }
        add_names(arena, &names, chunk);
    }
    return names;
}

// Every dataset below a group, for files that do not list them.
static void add_all(Builder *builder, Store *store, const Hdf5Node *top, const Hdf5Node *group) {
    for (uint32_t i = 0; i < group->child_count; i++) {
        const Hdf5Node *node = &group->children[i];
        if (node->is_group) {
            add_all(builder, store, top, node);
        } else {
            Str name = str_slice(str(node->path), strlen(top->path) + 1, SIZE_MAX);
            store_dataset(builder, store, top->name, name.data, node);
        }
    }
}

// Keras on Theano gave some weights names such as "/iterations", which HDF5 puts at the root.
static const Hdf5Node *find_weight(const Hdf5Node *group, const char *name) {
    while (*name == '/' && group->parent) {
        group = group->parent;
    }
    return hdf5_find(group, str(name));
}

static void add_group(Builder *builder, Store *store, const char *name, const Hdf5Node *group) {
    NameVec names = listed_names(builder->scratch, group, "weight_names");
    for (size_t i = 0; i < names.count; i++) {
        store_dataset(builder, store, name, names.items[i], find_weight(group, names.items[i]));
    }
    if (group && names.count == 0 && !attribute(group, "weight_names")) {
        add_all(builder, store, group, group);
    }
}

static void add_layers(Builder *builder, Store *store, const Hdf5Node *top) {
    NameVec names = listed_names(builder->scratch, top, "layer_names");
    for (uint32_t i = 0; !lists_layers(top) && i < top->child_count; i++) {
        if (strcmp(top->children[i].name, "optimizer_weights") != 0) {
            vec_push(builder->scratch, &names, top->children[i].name);
        }
    }
    vec_push(builder->scratch, &names, "top_level_model_weights");
    store->layer_names = (NameVec){names.items, names.count - 1};
    Map seen = {};
    for (size_t i = 0; i < names.count; i++) {
        Str name = str(names.items[i]);
        if (!map_get(&seen, name)) {
            map_put(builder->scratch, &seen, name, top);
            add_group(builder, store, names.items[i], hdf5_find(top, name));
        }
    }
}

static void read_legacy_weights(Builder *builder, Store *store, const Hdf5Node *model) {
    add_layers(builder, store, weights_group(model));
    store->layout =
        store->items.count > 0 || lists_layers(weights_group(model)) ? STORE_LISTED : STORE_NONE;
    size_t first = store->items.count;
    add_group(builder, store, "optimizer_weights", hdf5_child(model, STR("optimizer_weights")));
    for (size_t i = first; i < store->items.count; i++) {
        store->items.items[i]->is_training_state = true;
    }
}

static const Attr *parse_attribute(Builder *builder, const Hdf5Node *model, const char *name) {
    const char *text = attr_as_string(attribute(model, name), nullptr);
    Error error;
    const Attr *json = text ? json_parse(builder->arena, str(text), &error) : nullptr;
    if (text && !json) {
        builder_warn(builder, NNL_MISSING_DATA, "its %s cannot be read: %s", name, error.message);
    }
    return json;
}

static void add_extra_datasets(Builder *builder, const Hdf5Node *node) {
    if (!node->is_group && !node->is_null) {
        hdf5_tensor(builder, node, str(node->path))->tensor.role = NNL_CONSTANT;
    }
    for (uint32_t i = 0; i < node->child_count; i++) {
        add_extra_datasets(builder, &node->children[i]);
    }
}

// People add class labels, scaling factors and the like to the files that Keras wrote.
static void add_extras(Builder *builder, const Hdf5Node *model, const Store *store) {
    attr_each(item, &model->attributes) {
        if (!str_is_one_of(str(item->name), "model_config training_config keras_version backend") &&
            !str_starts(str(item->name), STR("layer_names"))) {
            builder_metadata(builder, item->name, *item);
        }
    }
    Map listed = {};
    for (size_t i = 0; i < store->items.count; i++) {
        Str name = str(store->items.items[i]->name);
        Str top = STR("");
        if (str_split(&name, '/', &top) && top.size == 0 && str_split(&name, '/', &top)) {
            map_put(builder->scratch, &listed, top, store);
        }
    }
    for (uint32_t i = 0; weights_group(model) != model && i < model->child_count; i++) {
        Str name = str(model->children[i].name);
        if (!str_is_one_of(name, "model_weights optimizer_weights") && !map_get(&listed, name)) {
            add_extra_datasets(builder, &model->children[i]);
        }
    }
}

bool keras_hdf5_read(File *file, Builder *builder, Error *error) {
    const Hdf5Node *root = hdf5_of(file, error);
    if (!root) {
        return false;
    }
    const Hdf5Node *model = find_model(root, 0);
    Contents contents = {parse_attribute(builder, model, "model_config"),
                         parse_attribute(builder, model, "training_config")};
    builder->title = model ? "Keras HDF5 model" : "Keras weights";
    model = model ? model : root;
    keras_note_writer(
        builder, &(attribute(model, "keras_version") ? model : weights_group(model))->attributes);
    if (model == root && !contents.config && variables_are_in(root) && !lists_layers(root)) {
        variables_of_hdf5(builder, &contents.store, root);
    } else {
        read_legacy_weights(builder, &contents.store, model);
        hdf5_warn_faults(builder, root);
    }
    model_build(builder, &contents);
    if (contents.config) {
        add_extras(builder, model, &contents.store);
    }
    return true;
}
