#include "format/keras/containers.h"

// Keras wrote YAML until 2.5, with its keys in alphabetical order.
static Score yaml_probe(File *file) {
    Str head = str_skip_bom(str_slice(file->bytes, 0, 256));
    bool has_class = str_contains(head, STR("class_name: Sequential")) ||
                     str_contains(head, STR("class_name: Model")) ||
                     str_contains(head, STR("class_name: Functional"));
    bool starts_so = str_starts(head, STR("backend: ")) || str_starts(head, STR("class_name: "));
    bool is_earliest =
        (str_starts(head, STR("layers:")) || str_starts(head, STR("class_mode: "))) &&
        str_contains(str_slice(file->bytes, 0, 1 << 20), STR("\nname: Sequential"));
    return (has_class && starts_so) || is_earliest ? SCORE_GUESS : SCORE_NONE;
}

static bool yaml_read(File *file, Builder *builder, Error *error) {
    (void)file;
    (void)builder;
    return fail(error, "this is a Keras model in YAML, which nnlens does not read: save it with "
                       "to_json() instead");
}

static const Format containers[] = {
    {.probe = keras_hdf5_probe, .read = keras_hdf5_read},
    {.probe = keras_json_probe, .read = keras_json_read},
    {.probe = keras_pickle_probe, .read = keras_pickle_read},
    {.probe = keras_metadata_probe, .read = keras_metadata_read},
    {.probe = yaml_probe, .read = yaml_read},
};

// No file is of two of these kinds.
static const Format *container_of(File *file, Score *score) {
    for (size_t i = 0; i < COUNT_OF(containers); i++) {
        *score = containers[i].probe(file);
        if (*score != SCORE_NONE) {
            return &containers[i];
        }
    }
    return nullptr;
}

static Score probe(File *file) {
    Score score;
    container_of(file, &score);
    return score;
}

static bool read(File *file, Builder *builder, Error *error) {
    Score score;
    const Format *container = container_of(file, &score);
    return container ? container->read(file, builder, error)
                     : fail(error, "this is no Keras model");
}

const Format keras_format = {"keras", "Keras model", probe, read};
