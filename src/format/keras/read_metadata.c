// keras_metadata.pb, in which Keras 2 describes the layers of a SavedModel.
#include "container/json.h"
#include "container/protobuf.h"
#include "format/keras/containers.h"

typedef struct {
    Str path, identifier, json;
} SavedObject;

static bool next_object(PbMessage *message, SavedObject *object) {
    PbField field;
    if (!pb_next(message, &field) || field.number != 1 || field.wire != PB_LENGTH) {
        return false;
    }
    *object = (SavedObject){};
    PbMessage fields = pb_message(&field);
    for (int i = 0; i < 16 && pb_next(&fields, &field); i++) {
        Str *place = field.number == 3   ? &object->path
                     : field.number == 4 ? &object->identifier
                     : field.number == 5 ? &object->json
                                         : nullptr;
        if (place) {
            *place = pb_bytes(&field);
        }
    }
    return true;
}

// The model itself comes first.
static bool read_root(File *file, SavedObject *root) {
    PbMessage message = protobuf_binary(file->arena, file->bytes);
    return next_object(&message, root) && str_is(root->path, "root") &&
           str_starts(root->identifier, STR("_tf_keras"));
}

// Each layer's own record has the shape that it was built for. A name met twice tells nothing.
static Map built_shapes(File *file, Builder *builder) {
    static const Attr ambiguous = {.kind = NNL_NULL};
    Map shapes = {};
    PbMessage message = protobuf_binary(file->arena, file->bytes);
    for (SavedObject object; next_object(&message, &object);) {
        Error ignored;
        const Attr *json = str_ends(object.identifier, STR("_layer"))
                               ? json_parse(builder->scratch, object.json, &ignored)
                               : nullptr;
        const Attr *shape = attr_get(json, "build_input_shape");
        Str name = str(attr_as_string(attr_get(json, "name"), ""));
        if (json) {
            map_put(builder->scratch, &shapes, name,
                    shape && !map_get(&shapes, name) ? shape : &ambiguous);
        }
    }
    return shapes;
}

Score keras_metadata_probe(File *file) {
    SavedObject root;
    return read_root(file, &root) ? SCORE_MODEL : SCORE_NONE;
}

bool keras_metadata_read(File *file, Builder *builder, Error *error) {
    SavedObject root = {};
    read_root(file, &root);
    const Attr *json = json_parse(builder->arena, root.json, error);
    if (!json) {
        return fail(error, "the model's description cannot be read: %s", error->message);
    }
    const Attr *config = attr_get(json, "model_config");
    Contents contents = {attr_get(json, "config") || !config ? json : config,
                         attr_get(json, "training_config"),
                         {.absent = "its values are in the SavedModel's checkpoint"},
                         built_shapes(file, builder)};
    builder->title = "Keras SavedModel metadata";
    keras_note_writer(builder, json);
    model_build(builder, &contents);
    return true;
}
