// A Keras configuration of any generation, as layers and the calls that join them.
#pragma once

#include "model/builder.h"

typedef struct Layer Layer;
typedef struct Member Member;
typedef struct Network Network;
typedef struct Stored Stored;

// A variable that a layer's rule expects, or that only the file knows of.
typedef struct {
    const char *name;
    const char *holder; // the part of the layer that has it, such as "cell"; or null
    const DType *dtype;
    Shape shape;
    bool is_state;    // never trained, as a moving mean is
    bool is_unlisted; // only the file knows of it
    Stored *stored;
    TensorDraft *tensor;
} Weight;

typedef VEC(Layer *) LayerVec;

typedef struct {
    Builder *builder;
    OperatorIndex layer_types, functions;
    LayerVec layers;  // each once, outer before inner
    Map by_name;      // the first layer of each name
    Map shared;       // by shared_object_id
    Map built_shapes; // as in Contents
    size_t spare_outputs;
    size_t settings_shown; // over all calls
    bool is_keras3, is_quantized;
    bool is_channels_first; // is the order of layers that do not state theirs, as in early Keras
} Reader;

struct Layer {
    Reader *reader;
    const char *name, *type;
    const char *function; // what an operation applies; null for any other layer
    const Attr *entry, *config;
    Attr attributes; // `config` as it is shown
    const Operator *op;
    bool is_input, is_trainable;
    bool is_shared; // is listed more than once

    Layer *parent;    // the model or wrapper in which it was first met
    LayerVec inner;   // what it wraps
    const char *slot; // the attribute of its wrapper that holds it
    Network *network; // if it is a model with a graph

    VEC(Weight) weights;
    bool has_other_weights; // its rule does not list them all
    bool has_other_state;   // those that it does not list are never trained
    bool is_variant;        // it is a library's version of a built-in layer
    bool has_other_layout;  // its weights have the listed sizes, but perhaps other axes
    VEC(NodeDraft *) nodes;
    uint32_t visit; // marks it during one walk over the layers
};

// One output of one call.
typedef struct {
    Member *member; // null if the name is unknown
    const char *name;
    int64_t call, output;
    const Attr *recorded; // the shape and type that Keras 3 notes
} Link;

typedef struct {
    const char *keyword;  // null if it is passed by position
    const Attr *constant; // null if it is a link
    Link link;
} Argument;

typedef struct {
    VEC(Argument) arguments;
    AttrVec options; // the arguments that are not operands
} Call;

// A layer's place in one model.
struct Member {
    Layer *layer;
    const char *name;
    const Attr *inbound_nodes;
    VEC(Call) calls;
    size_t first_call; // among all of the network's
};

typedef VEC(Link) LinkVec;

struct Network {
    VEC(Member *) members;
    Map by_name;
    LinkVec inputs, outputs;
    size_t call_count;
    VEC(struct Instance *) instances;
};

// ---- layer.c ----

Reader *reader_new(Builder *builder);
// Reads `{class_name, config}`, or a flat Keras 0.x layer, and all the layers inside it.
Layer *layer_read(Reader *reader, const Attr *entry, Layer *parent);
// The layer whose nodes show this one's weights: itself, or its outermost wrapper.
Layer *layer_host(Layer *layer);

// Whether the module is Keras's own, or TensorFlow's.
bool module_is_keras(Str module);

// ---- libraries.c ----

// Sets the operator of a layer from QKeras, TensorFlow Addons or TensorFlow Model Optimization.
void library_identify(Layer *layer, const Attr *module);

// ---- network.c ----

// Sets `network`, unless the layer is not a model whose configuration lists layers.
bool network_read(Layer *model);

// ---- calls.c ----

// Reads every member's inbound_nodes, and the model's input_layers and output_layers.
void calls_read(Layer *model, Network *network);

// ---- attributes.c ----

// The contents of a tagged tuple, shape or array; anything else as it is.
const Attr *untagged(const Attr *value);
// Without tags, and with initializers and the like written as calls.
Attr attribute_shown(Arena *arena, const Attr *value);
Attr attributes_of_layer(const Layer *layer);

// ---- constant.c ----

// Whether it is a number or a rectangular array of numbers.
bool constant_is_numeric(const Attr *value);
TensorDraft *constant_tensor(Builder *builder, Str name, const Attr *value);

// ---- graph.c ----

// The graph of a model, with shapes. Calls with the same inputs share one.
GraphDraft *graph_of_model(Layer *model, ValueDraft *const *inputs, size_t count);

// ---- code.c ----

// Warns of everything in a configuration that makes Keras run code.
void warn_of_code(Reader *reader, const Attr *config);
