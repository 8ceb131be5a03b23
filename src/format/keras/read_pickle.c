// Pickled models. Keras 2.2 and 2.3 pickle their HDF5 layout as dictionaries; later versions
// pickle the bytes of a .keras file or of a tarred SavedModel.
#include "container/archive.h"
#include "container/json.h"
#include "format/keras/containers.h"
#include "format/keras/rules.h"

static Str archive_in(const PickleValue *value) {
    Str bytes = pickle_is(value, PICKLE_BYTES) ? value->bytes : STR("");
    if (pickle_is(value, PICKLE_ARRAY) && value->array->dtype == DTYPE(UINT8) &&
        value->array->blob.data) {
        bytes = (Str){value->array->blob.data, value->array->blob.size};
    }
    return archive_sniff(bytes) ? bytes : STR("");
}

static bool is_model_state(const PickleValue *value) {
    return pickle_get(value, STR("model_config")) && pickle_get(value, STR("model_weights"));
}

typedef struct {
    bool (*is_wanted)(const PickleValue *value);
    Arena *arena;
    Map seen;
    const PickleValue *first;
    size_t count;
} Search;

static void search_in(Search *search, const PickleValue *value) {
    if (!value || (value->is_shared && map_get_int(&search->seen, (uintptr_t)value))) {
        return;
    }
    if (value->is_shared) {
        *map_slot_int(search->arena, &search->seen, (uintptr_t)value) = search;
    }
    if (search->is_wanted(value)) {
        search->first = search->count++ == 0 ? value : search->first;
        return;
    }
    if (value->kind == PICKLE_OBJECT) {
        search_in(search, value->callable);
        search_in(search, value->arguments);
        search_in(search, value->state);
    }
    for (size_t i = 0; i < value->count; i++) {
        search_in(search, value->items[i]);
    }
}

static Search find_all(Arena *arena, const PickleValue *top,
                       bool (*is_wanted)(const PickleValue *)) {
    Search search = {is_wanted, arena_new(arena)};
    search_in(&search, top);
    arena_free(search.arena);
    return search;
}

static bool is_model(const PickleValue *value) {
    return archive_in(value).size > 0 || is_model_state(value);
}

// A model may lie anywhere: in a dictionary, a scikit-learn wrapper or a pipeline.
static Search find_models(File *file, const Pickle *pickle) {
    return find_all(file->arena, pickle->root, is_model);
}

static bool is_array(const PickleValue *value) {
    return value->kind == PICKLE_ARRAY;
}

const PickleValue *keras_pickled_array(Builder *builder, const PickleValue *variable) {
    const PickleValue *value =
        pickle_is(variable, PICKLE_OBJECT) ? pickle_get(variable->state, STR("_value")) : nullptr;
    return find_all(builder->scratch, value ? value : variable, is_array).first;
}

Score keras_pickle_probe(File *file) {
    const Pickle *pickle = pickle_sniff(file->bytes) ? pickle_of(file, nullptr) : nullptr;
    const PickleValue *model = pickle ? find_models(file, pickle).first : nullptr;
    if (!model || is_model_state(model)) {
        return model ? SCORE_MODEL : SCORE_NONE;
    }
    Str bytes = archive_in(model);
    bool is_keras =
        zip_sniff(bytes) && str_contains(str_slice(bytes, 0, 512), STR("keras_version"));
    for (size_t i = 0; i < pickle->globals.count; i++) {
        is_keras |= module_is_keras(str(pickle->globals.items[i])) ||
                    str_starts(str(pickle->globals.items[i]), STR("scikeras."));
    }
    return is_keras ? SCORE_MODEL : SCORE_NONE;
}

static bool names_global(const Pickle *pickle, const char *name) {
    bool found = false;
    for (size_t i = 0; i < pickle->globals.count; i++) {
        found |= strcmp(pickle->globals.items[i], name) == 0;
    }
    return found;
}

// getattr can reach anything, so it is harmless only as Keras 3 uses it.
static bool is_other_getattr(const PickleValue *value) {
    return value->kind == PICKLE_OBJECT && pickle_is(value->callable, PICKLE_GLOBAL) &&
           str_is(value->callable->bytes, "builtins.getattr") &&
           !str_is(pickle_bytes(pickle_at(value->arguments, 1)), "_unpickle_model");
}

static bool is_known_global(Builder *builder, const Pickle *pickle, Str name) {
    if (str_is(name, "builtins.getattr")) {
        return find_all(builder->scratch, pickle->root, is_other_getattr).count == 0 &&
               !names_global(pickle, "functools.partial");
    }
    return pickle_global_is_data(name) || str_is_one_of(name, "_io.BytesIO functools.partial") ||
           (module_is_keras(name) &&
            str_is_one_of(
                str_after_last(name, '.'),
                "Model Sequential Functional _unpickle_model deserialize_model_from_bytecode "
                "Variable ResourceVariable as_dtype"));
}

void keras_warn_of_globals(Builder *builder, Store *store, const Pickle *pickle) {
    for (size_t i = 0; i < pickle->globals.count; i++) {
        Str name = str(pickle->globals.items[i]);
        if (!map_get(&store->foreign_globals, name) && !is_known_global(builder, pickle, name)) {
            map_put(builder->scratch, &store->foreign_globals, name, store);
            builder_warn(builder, NNL_RUNS_CODE, "unpickling it imports and may call '%.*s'",
                         STR_ARG(name));
        }
    }
}

// ---- Keras 2.2 and 2.3 ----

static Map index_of(Arena *arena, const PickleValue *dict) {
    Map index = {};
    for (size_t i = 0; pickle_is(dict, PICKLE_DICT) && i + 1 < dict->count; i += 2) {
        map_put(arena, &index, pickle_bytes(dict->items[i]), dict->items[i + 1]);
    }
    return index;
}

// An array is kept as the bytes of a pickle of its own.
static const PickleValue *array_of(Builder *builder, Store *store, const PickleValue *value) {
    Error error;
    const Pickle *inner = pickle_is(value, PICKLE_BYTES)
                              ? pickle_parse(builder->arena, value->bytes, &error)
                              : nullptr;
    if (inner) {
        keras_warn_of_globals(builder, store, inner);
    } else if (pickle_is(value, PICKLE_BYTES)) {
        builder_warn(builder, NNL_RUNS_CODE, "a weight's pickle cannot be checked for code: %s",
                     error.message);
    }
    return inner ? inner->root : value;
}

static void add_group(Builder *builder, Store *store, const char *group, const PickleValue *dict,
                      bool is_training_state) {
    Map index = index_of(builder->scratch, dict);
    const PickleValue *names = map_get(&index, STR("weight_names"));
    for (size_t i = 0; names && i < names->count; i++) {
        Str name = pickle_bytes(names->items[i]);
        void **value = map_slot(builder->scratch, &index, name);
        *value = (void *)array_of(builder, store, *value);
        store_array(builder, store, group, text_copy(builder->scratch, name), *value)
            ->is_training_state = is_training_state;
    }
}

static bool read_state(Builder *builder, const PickleValue *state, Error *error) {
    Error ignored;
    Str training = pickle_bytes(pickle_get(state, STR("training_config")));
    Contents contents = {
        json_parse(builder->arena, pickle_bytes(pickle_get(state, STR("model_config"))), error),
        json_parse(builder->arena, training, &ignored),
        {STORE_LISTED}};
    if (!contents.config) {
        return fail(error, "its model_config cannot be read: %s", error->message);
    }
    builder->version =
        text_copy(builder->arena, pickle_bytes(pickle_get(state, STR("keras_version"))));
    Map layers = index_of(builder->scratch, pickle_get(state, STR("model_weights")));
    const PickleValue *names = map_get(&layers, STR("layer_names"));
    Map seen = {};
    for (size_t i = 0; names && i < names->count; i++) {
        Str name = pickle_bytes(names->items[i]);
        const PickleValue *group = map_get(&layers, name);
        void **slot = map_slot_int(builder->scratch, &seen, (uintptr_t)group);
        if (group && !*slot) {
            *slot = &seen;
            add_group(builder, &contents.store, text_copy(builder->scratch, name), group, false);
        }
    }
    add_group(builder, &contents.store, "optimizer_weights",
              pickle_get(state, STR("optimizer_weights")), true);
    model_build(builder, &contents);
    return true;
}

bool keras_pickle_read(File *file, Builder *builder, Error *error) {
    const Pickle *pickle = pickle_of(file, error);
    if (!pickle) {
        return false;
    }
    Search models = find_models(file, pickle);
    Str archive = archive_in(models.first);
    if (!(archive.size > 0 ? format_read_file(file_inside(file, archive), builder, error)
                           : read_state(builder, models.first, error))) {
        return false;
    }
    builder->title = "Pickled Keras model";
    keras_warn_of_globals(builder, &(Store){}, pickle);
    if (models.count > 1) {
        builder_warn(builder, NNL_NOTE, "the pickle holds %zu models; this is the first",
                     models.count);
    }
    return true;
}
