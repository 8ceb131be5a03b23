// The kinds of file that hold a Keras model. Each has a probe and a reader, as a Format has.
#pragma once

#include "format/format.h"
#include "format/keras/store.h"

// ---- read_hdf5.c: legacy models and weights, and .weights.h5 ----

Score keras_hdf5_probe(File *file);
bool keras_hdf5_read(File *file, Builder *builder, Error *error);

// ---- read_json.c: to_json, and all else that a JSON file leads to ----

Score keras_json_probe(File *file);
bool keras_json_read(File *file, Builder *builder, Error *error);
// Keeps the version and whatever else the map says of the writer.
void keras_note_writer(Builder *builder, const Attr *map);

// ---- read_variables.c: the weights of .keras ----

bool variables_are_in(const Hdf5Node *group);
void variables_of_hdf5(Builder *builder, Store *store, const Hdf5Node *root);
bool variables_are_indexed(const Attr *json);
void variables_of_shards(Builder *builder, Store *store, File *index);
// The file beside a config.json that holds or lists its weights, or null.
File *variables_beside(File *config);
void variables_of_file(Builder *builder, Store *store, File *weights);

// ---- read_tfjs.c ----

bool tfjs_is_manifest(const Attr *json);
void tfjs_read_manifest(Builder *builder, Store *store, File *file, const Attr *manifest);

// ---- read_pickle.c ----

Score keras_pickle_probe(File *file);
bool keras_pickle_read(File *file, Builder *builder, Error *error);
// Warns of each global that is neither plain data nor Keras's own way to rebuild a model.
void keras_warn_of_globals(Builder *builder, Store *store, const Pickle *pickle);
// The array that a value is, or that a pickled variable holds; or null.
const PickleValue *keras_pickled_array(Builder *builder, const PickleValue *variable);

// ---- read_metadata.c: the keras_metadata.pb of a SavedModel ----

Score keras_metadata_probe(File *file);
bool keras_metadata_read(File *file, Builder *builder, Error *error);
