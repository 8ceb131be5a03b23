// The weights that a container holds, before they are matched with layers.
#pragma once

#include "container/hdf5.h"
#include "container/pickle.h"
#include "format/keras/network.h"

struct Stored {
    const char *group; // a top-level layer's name, a path without "/vars", or empty
    const char *name;  // within the group
    const char *owner; // the layer's name, where the file notes it beside a path; or null
    const DType *dtype;
    Shape shape;
    Blob blob;
    const char *const *strings;
    const char *absent; // why it has no values, or null
    bool is_reported;   // a warning already tells why
    bool scaled;
    double scale, offset;
    bool is_training_state;
    bool is_claimed;
};

typedef VEC(Stored *) StoredVec;

typedef struct {
    enum {
        STORE_NONE,
        STORE_LISTED, // legacy HDF5: for each top-level layer, a list in Keras's order
        STORE_PATHS,  // .keras: numbered variables under a path of class names
        STORE_NAMED   // TensorFlow.js: names alone
    } layout;
    StoredVec items;
    NameVec layer_names; // of a legacy file's top-level layers, also those without weights
    const char *absent;  // why some or all weights are not there, if there is a known reason
    Map foreign_globals; // of its pickles, which have been warned of
} Store;

// What a container yields.
typedef struct {
    const Attr *config; // null if it holds only weights
    const Attr *training;
    Store store;
    Map built_shapes; // of layers' inputs, by name, where the configuration does not have them
} Contents;

// ---- store.c ----

Stored *store_add(Builder *builder, Store *store, const char *group, const char *name);
// A null dataset or array gives a weight without values, and a warning.
Stored *store_dataset(Builder *builder, Store *store, const char *group, const char *name,
                      const Hdf5Node *dataset);
Stored *store_array(Builder *builder, Store *store, const char *group, const char *name,
                    const PickleValue *value);
// Its name in the file, made unique by its group where it would not be.
const char *stored_name(Builder *builder, const Store *store, const Stored *stored);
TensorDraft *stored_tensor(Builder *builder, Stored *stored, const char *name, nnl_role role);
// A guess by name is all that there is for layers that are not known.
nnl_role stored_role(const Stored *stored);

// ---- match_names.c, match_paths.c: give each stored weight to its layer ----

// Before the graph is made: a custom layer's configuration often leaves out its name.
void match_unnamed(Layer *model, const Store *store);
void match_listed(Layer *model, const Store *store);
void match_named(Layer *model, const Store *store);
void match_paths(Layer *model, const Store *store);

// ---- weights.c ----

void weight_bind(Weight *weight, Stored *stored);
// For what no rule expects.
void weight_add_stored(Layer *layer, const char *name, Stored *stored);
bool weight_fits(const Layer *layer, const Weight *weight, const Stored *stored);
// Which projection of an attention layer has it, such as "query"; else empty.
Str weight_part(const Weight *weight);
// Makes the tensors, gives them to the nodes, and warns where the two sides disagree.
void weights_attach(Reader *reader, const Store *store);

// ---- model.c ----

// Builds the model: its graph, or a tree if there is none.
void model_build(Builder *builder, const Contents *contents);
