// JSON files: a configuration, the config.json of .keras, TensorFlow.js, and lists of shards.
#include "container/json.h"
#include "format/keras/containers.h"
#include "format/keras/rules.h"

#define HEAD_BYTES 4096

typedef enum {
    JSON_OTHER,
    JSON_BROKEN,
    JSON_MODEL,
    JSON_EMBEDDED,
    JSON_OBJECT, // any other serialized Keras object, such as a subclassed model
    JSON_TOKENIZER,
    JSON_SHARD_INDEX,
    JSON_TFJS_LAYERS,
    JSON_TFJS_GRAPH,
    JSON_TFJS_MANIFEST,
    JSON_TEACHABLE_MACHINE
} JsonKind;

static bool mentions(Str head, const char *keys) {
    for (Str rest = str(keys), key; str_split(&rest, ' ', &key);) {
        if (str_contains(head, key)) {
            return true;
        }
    }
    return false;
}

static bool lists_layers(const Attr *json) {
    const Attr *config = attr_get(json, "config");
    if (attr_get(json, "class_name")) {
        return attr_is(config, NNL_LIST) || attr_is(attr_get(config, "layers"), NNL_LIST);
    }
    const Attr *name = attr_get(json, "name"); // Keras 0.x, or what get_config() returns
    return (attr_is(attr_get(json, "layers"), NNL_LIST) &&
            (attr_string_is(name, "Sequential") || attr_get(json, "input_layers") ||
             attr_get(attr_at(attr_get(json, "layers"), 0), "class_name"))) ||
           (attr_string_is(name, "Graph") && attr_get(json, "node_config"));
}

static const Attr *model_in(Arena *arena, const Attr *value) {
    Error ignored;
    Str text = str(attr_as_string(value, ""));
    value = json_sniff(text) ? json_parse(arena, text, &ignored) : value;
    return attr_get(value, "class_name") && lists_layers(value) ? value : nullptr;
}

// json.dump(model.to_json(), file) writes one string, and programs keep that among their settings.
static const void *parse_embedded(File *file, Error *error) {
    Str text = str_trim(str_skip_bom(file->bytes));
    if (str_starts(text, STR("\"{"))) {
        return model_in(file->arena, json_parse(file->arena, text, error));
    }
    const Attr *json = json_of(file, error);
    const Attr *found = nullptr;
    attr_each(item, attr_is(json, NNL_MAP) && !attr_get(json, "class_name") ? json : nullptr) {
        const Attr *model = model_in(file->arena, item);
        if (model && found) {
            return nullptr;
        }
        found = model ? model : found;
    }
    return found;
}

// The one model that is inside other JSON, or null.
static const Attr *embedded_model(File *file) {
    return mentions(str_slice(file->bytes, 0, HEAD_BYTES), "\"class_name\" \"class_name\\\"")
               ? file_parsed(file, parse_embedded, nullptr)
               : nullptr;
}

static JsonKind plain_kind_of(File *file) {
    Str head = str_slice(file->bytes, 0, HEAD_BYTES);
    if (!json_sniff(file->bytes) ||
        !mentions(head,
                  "\"class_name\" \"modelTopology\" \"weightsManifest\" \"weights\" \"paths\" "
                  ".weights.h5\" \"tfjsVersion\" \"generatedBy\" \"layers\" \"nodes\" "
                  "\"input_config\" \"node_config\" \"output_config\" \"keras_version\"")) {
        return JSON_OTHER;
    }
    const Attr *json = json_of(file, nullptr);
    if (!json) {
        return mentions(head, "\"class_name\" \"modelTopology\" \"weightsManifest\"") ? JSON_BROKEN
                                                                                      : JSON_OTHER;
    }
    const Attr *topology = attr_get(json, "modelTopology");
    if (attr_get(topology, "node") || attr_string_is(attr_get(json, "format"), "graph-model")) {
        return JSON_TFJS_GRAPH;
    }
    if (attr_is(topology, NNL_MAP)) {
        return JSON_TFJS_LAYERS;
    }
    if (tfjs_is_manifest(json) || tfjs_is_manifest(attr_get(json, "weightsManifest"))) {
        return JSON_TFJS_MANIFEST;
    }
    if (attr_get(attr_get(json, "config"), "word_index")) {
        return JSON_TOKENIZER;
    }
    if (attr_get(json, "tfjsVersion") &&
        (attr_get(json, "labels") || attr_get(json, "wordLabels"))) {
        return JSON_TEACHABLE_MACHINE;
    }
    bool is_object = attr_is(attr_get(json, "class_name"), NNL_STRING) &&
                     attr_get(json, "config") &&
                     (attr_get(json, "module") || attr_get(json, "keras_version"));
    return lists_layers(json)            ? JSON_MODEL
           : is_object                   ? JSON_OBJECT
           : variables_are_indexed(json) ? JSON_SHARD_INDEX
                                         : JSON_OTHER;
}

static JsonKind kind_of(File *file) {
    JsonKind kind = plain_kind_of(file);
    return kind == JSON_OTHER && embedded_model(file) ? JSON_EMBEDDED : kind;
}

static bool is_bundle_config(const File *file) {
    return str_is_nocase(file_base_name(file), "config.json");
}

// The metadata.json that Keras writes beside a config.json, or null.
static const Attr *bundle_metadata(File *config) {
    Error ignored;
    File *file =
        is_bundle_config(config) ? file_sibling(config, STR("metadata.json"), &ignored) : nullptr;
    const Attr *json = file ? json_of(file, nullptr) : nullptr;
    return attr_get(json, "keras_version") ? json : nullptr;
}

Score keras_json_probe(File *file) {
    switch (kind_of(file)) {
    case JSON_MODEL:
    case JSON_TFJS_LAYERS:
    case JSON_TFJS_GRAPH:
        return SCORE_MODEL;
    case JSON_OBJECT:
    case JSON_BROKEN:
        return bundle_metadata(file) || (is_bundle_config(file) && variables_beside(file))
                   ? SCORE_MODEL
                   : SCORE_PART;
    case JSON_SHARD_INDEX:
    case JSON_TFJS_MANIFEST:
        return SCORE_INDEX;
    case JSON_EMBEDDED:
    case JSON_TEACHABLE_MACHINE:
        return SCORE_PART;
    case JSON_TOKENIZER:
        return SCORE_GUESS;
    default:
        return SCORE_NONE;
    }
}

void keras_note_writer(Builder *builder, const Attr *map) {
    builder->version = attr_as_string(attr_get(map, "keras_version"), builder->version);
    attr_each(item, attr_is(map, NNL_MAP) ? map : nullptr) {
        if (item->kind != NNL_NULL &&
            str_is_one_of(str(item->name), "backend date_saved generatedBy convertedBy "
                                           "userDefinedMetadata keras_hub_version")) {
            builder_metadata(builder, item->name, *item);
        }
    }
}

// get_config() leaves out the class around the configuration.
static const Attr *with_class(Builder *builder, const Attr *json) {
    if (attr_get(json, "class_name") ||
        !attr_get(attr_at(attr_get(json, "layers"), 0), "class_name")) {
        return json;
    }
    Attr parts[] = {
        attr_named("class_name",
                   attr_text(attr_get(json, "input_layers") ? "Functional" : "Sequential")),
        attr_named("config", *json)};
    Attr entry = attr_map(builder->arena, parts, COUNT_OF(parts));
    return arena_copy(builder->arena, &entry, 1, sizeof entry);
}

static void read_configuration(File *file, Builder *builder, const Attr *json, Contents *contents) {
    const Attr *metadata = bundle_metadata(file);
    File *weights = is_bundle_config(file) ? variables_beside(file) : nullptr;
    contents->config = with_class(builder, json);
    keras_note_writer(builder, metadata ? metadata : json);
    builder->title = metadata || weights ? "Keras model" : "Keras JSON model";
    if (metadata || weights) {
        variables_of_file(builder, &contents->store, weights);
    }
}

// Teachable Machine keeps the names of the classes in a file of its own.
static void note_labels(File *model, Builder *builder) {
    Error ignored;
    File *file = file_sibling(model, STR("metadata.json"), &ignored);
    attr_each(item,
              file && kind_of(file) == JSON_TEACHABLE_MACHINE ? json_of(file, nullptr) : nullptr) {
        if (str_is_one_of(str(item->name), "labels wordLabels modelName packageName timeStamp")) {
            builder_metadata(builder, item->name, *item);
        }
    }
}

static void read_tfjs(File *file, Builder *builder, const Attr *json, Contents *contents) {
    const Attr *topology = attr_get(json, "modelTopology");
    const Attr *wrapped = attr_get(topology, "model_config");
    builder->title = "TensorFlow.js layers model";
    contents->config = wrapped ? wrapped : topology;
    contents->training = attr_get(topology, "training_config");
    contents->training = contents->training ? contents->training : attr_get(json, "trainingConfig");
    keras_note_writer(builder, topology);
    keras_note_writer(builder, json);
    note_labels(file, builder);
    if (attr_count(attr_get(json, "weightsManifest")) > 0) {
        tfjs_read_manifest(builder, &contents->store, file, attr_get(json, "weightsManifest"));
    }
}

static bool read_teachable_machine(File *file, Builder *builder, Error *error) {
    File *model = file_sibling(file, STR("model.json"), error);
    if (model && kind_of(model) == JSON_TEACHABLE_MACHINE) {
        return fail(error, "this is Teachable Machine's metadata, and no model");
    }
    return model ? keras_json_read(model, builder, error) ||
                       fail(error, "model.json: %s", error->message)
                 : fail(error, "this is Teachable Machine's metadata, and %s", error->message);
}

bool keras_json_read(File *file, Builder *builder, Error *error) {
    JsonKind kind = kind_of(file);
    const Attr *json = kind == JSON_EMBEDDED ? embedded_model(file) : json_of(file, error);
    if (!json) {
        return false;
    }
    Contents contents = {};
    switch (kind) {
    case JSON_MODEL:
    case JSON_EMBEDDED:
    case JSON_OBJECT:
        read_configuration(file, builder, json, &contents);
        break;
    case JSON_TFJS_LAYERS:
        read_tfjs(file, builder, json, &contents);
        break;
    case JSON_TFJS_MANIFEST:
        builder->title = "TensorFlow.js weights";
        tfjs_read_manifest(builder, &contents.store, file,
                           json->kind == NNL_LIST ? json : attr_get(json, "weightsManifest"));
        break;
    case JSON_SHARD_INDEX:
        builder->title = "Keras weights";
        variables_of_shards(builder, &contents.store, file);
        break;
    case JSON_TEACHABLE_MACHINE:
        return read_teachable_machine(file, builder, error);
    case JSON_TFJS_GRAPH:
        return fail(error, "this is a TensorFlow.js graph model, which nnlens does not read: it "
                           "reads layers models");
    case JSON_TOKENIZER:
        return fail(error, "this is a Keras tokenizer, which holds a vocabulary and no model");
    default:
        return fail(error, "this is JSON, but no Keras model");
    }
    model_build(builder, &contents);
    return true;
}
