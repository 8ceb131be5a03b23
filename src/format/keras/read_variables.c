// The weights of .keras and .weights.h5 files: in HDF5, in shards of it, or in an npz.
#include "container/archive.h"
#include "container/json.h"
#include "format/hdf5/datasets.h"
#include "format/keras/containers.h"
#include "format/keras/rules.h"

// Keras on Windows joined paths with backslashes.
static const char *group_of(Builder *builder, Str path) {
    char *group = (char *)text_copy(builder->scratch, path);
    for (char *at = group; (at = strchr(at, '\\'));) {
        *at = '/';
    }
    group += *group == '/';
    size_t size = strlen(group);
    if (str_is(str_after_last(str(group), '/'), "vars")) {
        group[size > 4 ? size - 5 : 0] = '\0';
    }
    return group;
}

// Beside its layers, a compiled model keeps its optimizer, its metrics and its losses.
static void mark_training_state(Stored *stored) {
    Str part;
    for (Str rest = str(stored->group); str_split(&rest, '/', &part);) {
        stored->is_training_state |=
            str_is_one_of(part,
                          "optimizer _optimizer metrics _metrics compiled_metrics compiled_loss "
                          "_compile_metrics _compile_loss _loss_tracker") ||
            str_ends(part, STR("_optimizer"));
    }
}

// A group "vars" that is empty or holds numbered datasets.
bool variables_are_in(const Hdf5Node *group) {
    uint64_t number;
    bool found = str_is(str_after_last(str(group->name), '\\'), "vars") &&
                 (group->child_count == 0 || str_to_uint(str(group->children[0].name), &number));
    for (uint32_t i = 0; !found && i < group->child_count; i++) {
        found = group->children[i].is_group && variables_are_in(&group->children[i]);
    }
    return found;
}

static void add_below(Builder *builder, Store *store, const Hdf5Node *parent) {
    const char *group = nullptr;
    for (uint32_t i = 0; i < parent->child_count; i++) {
        const Hdf5Node *node = &parent->children[i];
        if (node->is_group) {
            add_below(builder, store, node);
            continue;
        }
        group = group ? group : group_of(builder, str(parent->path));
        Stored *stored = store_dataset(builder, store, group, node->name, node);
        stored->owner = attr_as_string(attr_get(&parent->attributes, "name"), nullptr);
        mark_training_state(stored);
    }
}

void variables_of_hdf5(Builder *builder, Store *store, const Hdf5Node *root) {
    store->layout = STORE_PATHS;
    add_below(builder, store, root);
    hdf5_warn_faults(builder, root);
}

static void lose(Builder *builder, Store *store, const char *why) {
    store->absent = text_copy(builder->arena, str(why));
    builder_warn(builder, NNL_MISSING_DATA, "%s", why);
}

// ---- Shards ----

static const Attr *shard_names(const Attr *item, uint32_t *count) {
    *count = item->kind == NNL_LIST ? item->count : 1;
    return item->kind == NNL_LIST ? item->items : item;
}

bool variables_are_indexed(const Attr *json) {
    const Attr *map = attr_get(json, "weight_map");
    uint32_t count = 0;
    const Attr *names =
        attr_is(map, NNL_MAP) && map->count > 0 ? shard_names(map->items, &count) : nullptr;
    return count > 0 && str_ends(str(attr_as_string(names, "")), STR(".h5"));
}

// Returns why it cannot be read, or an empty string.
static const char *add_shard(Builder *builder, Store *store, File *index, Str name) {
    Error error;
    File *shard = file_sibling(index, name, &error);
    const Hdf5Node *root = shard ? hdf5_of(shard, &error) : nullptr;
    if (root) {
        variables_of_hdf5(builder, store, root);
        return "";
    }
    if (shard) {
        error_set(&error, "%.*s: %s", STR_ARG(name), error.message);
    }
    lose(builder, store, error.message);
    return store->absent;
}

void variables_of_shards(Builder *builder, Store *store, File *index) {
    Map shards = {};
    store->layout = STORE_PATHS;
    const Attr *map = attr_get(json_of(index, nullptr), "weight_map");
    attr_each(item, attr_is(map, NNL_MAP) ? map : nullptr) {
        uint32_t count;
        const Attr *names = shard_names(item, &count);
        for (uint32_t i = 0; i < count; i++) {
            Str name = str(attr_as_string(&names[i], ""));
            const char *trouble = map_get(&shards, name);
            if (!trouble) {
                trouble = add_shard(builder, store, index, name);
                map_put(builder->scratch, &shards, name, trouble);
            }
            if (*trouble) {
                Stored *stored = store_add(builder, store, group_of(builder, str(item->name)), "");
                stored->absent = trouble;
                stored->is_reported = true;
                mark_training_state(stored);
            }
        }
    }
}

// ---- npz: each member is an array of one object, a dictionary of the variables ----

static bool add_member(Builder *builder, Store *store, Folder *members, Str name, Error *error) {
    File *file = folder_file(members, name, error);
    NpyArray array;
    if (!file || !npy_parse(builder->arena, file->bytes, &array, error)) {
        return false;
    }
    const Pickle *pickle = pickle_parse(builder->arena, array.pickled, error);
    if (!pickle) {
        return false;
    }
    keras_warn_of_globals(builder, store, pickle);
    name = str_ends(name, STR(".npy")) ? str_slice(name, 0, name.size - 4) : name;
    const char *group = str_is(name, "__root__") ? "" : group_of(builder, name);
    const PickleValue *variables = pickle_at(pickle->root, 0);
    for (size_t i = 0; pickle_is(variables, PICKLE_DICT) && i + 1 < variables->count; i += 2) {
        const char *key = text_copy(builder->scratch, pickle_bytes(variables->items[i]));
        mark_training_state(store_array(builder, store, group, key,
                                        keras_pickled_array(builder, variables->items[i + 1])));
    }
    return true;
}

static void add_members(Builder *builder, Store *store, Folder *members) {
    NameVec names = folder_list(members);
    for (size_t i = 0; i < names.count; i++) {
        Error error;
        if (!add_member(builder, store, members, str(names.items[i]), &error)) {
            lose(builder, store,
                 text_format(builder->scratch, "%.200s: %s", names.items[i], error.message));
        }
    }
}

File *variables_beside(File *config) {
    File *found = nullptr;
    for (Str rest = STR("model.weights.h5 model.weights.npz model.weights.json variables.h5"), name;
         !found && str_split(&rest, ' ', &name);) {
        Error ignored;
        found = file_sibling(config, name, &ignored);
    }
    return found;
}

void variables_of_file(Builder *builder, Store *store, File *weights) {
    Error error;
    store->layout = STORE_PATHS;
    if (!weights) {
        lose(builder, store, "model.weights.h5 is missing");
        return;
    }
    bool is_zip = zip_sniff(weights->bytes);
    Folder *members = is_zip ? archive_of(weights, &error) : nullptr;
    bool is_index = json_sniff(weights->bytes);
    const Hdf5Node *root = is_zip || is_index ? nullptr : hdf5_of(weights, &error);
    if (members) {
        add_members(builder, store, members);
    } else if (root) {
        variables_of_hdf5(builder, store, root);
    } else if (is_index && json_of(weights, &error)) {
        variables_of_shards(builder, store, weights);
    } else {
        lose(builder, store,
             text_format(builder->scratch, "%.*s: %s", STR_ARG(file_base_name(weights)),
                         error.message));
    }
}
