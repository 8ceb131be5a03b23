// What the parts of the OpenVINO IR reader share.
#pragma once

#include "container/xml.h"
#include "format/format.h"
#include "rule/rule.h"

typedef struct {
    Builder *builder;
    Arena *scratch;
    int64_t version;
    const char *precision; // of a legacy net as a whole
    Map operators;         // by their type in lower case
    Map shapes;            // equal shapes are kept once
    Map tensors;           // and so are equal ranges of the .bin
    const File *weights;
    const char *no_weights; // why there is no such file
    bool weights_were_missed;
    uint64_t string_bytes; // copied out of it so far
    // Room that is used again and again.
    AttrVec attributes, names;
    Out text;
} Ir;

// Up to version 7, weights lie in the layers that use them, and there is no Parameter or Result.
static inline bool ir_is_legacy(const Ir *ir) {
    return ir->version < 10;
}

typedef struct {
    int64_t id;
    ValueDraft *value; // of an input, once an edge has given it one
    bool is_used;      // an output that an edge leaves
    // What an input of a legacy layer says of itself.
    const DType *dtype;
    Shape shape;
} Port;

typedef struct {
    Port *items;
    size_t count;
    Map by_id; // made only if the ids do not count up
} Ports;

typedef struct Body Body;

typedef struct {
    int64_t id;
    const char *name;
    enum { LAYER_NODE, LAYER_PARAMETER, LAYER_CONST, LAYER_RESULT } kind;
    bool has_broken_edge; // which a warning has named
    NodeDraft *node;
    Ports inputs, outputs;
    Attr result; // what a Result says of its value
    VEC(OperandDraft) blobs;
    Body *bodies;
} Layer;

typedef struct {
    int64_t from_layer, from_port, to_layer, to_port;
} Edge;

// The main graph or a body: each has its own layer ids.
typedef struct {
    Ir *ir;
    GraphDraft *graph;
    int depth;
    VEC(Layer *) layers;
    Map layers_by_id; // only those whose id is not their position
    VEC(Edge) edges;
} Net;

// ---- text.c: what attribute values and dimensions mean ----

// From either spelling, "f16" or "FP16".
const DType *ir_dtype(Str name);
// A bool, number or list of numbers where the text is one, else the text.
Attr ir_value(Ir *ir, Str text);
// Appends the element's XML attributes, but for those named in `skipped`, such as "id name".
void ir_add_attributes(Ir *ir, AttrVec *map, const XmlElement *element, const char *skipped);
// A `names` or `output_names` list.
Attr ir_names(Ir *ir, Str text);
// "1..8,?,3"
Shape ir_shape(Ir *ir, Str text);
// With no <dim> it is unknown from version 10 on, since a scalar is written the same way.
Shape ir_port_shape(Ir *ir, const XmlElement *port);

// ---- metadata.c ----

// Appends the <rt_info> of a layer or port, if it has any.
void ir_add_runtime_info(Ir *ir, AttrVec *map, const char *name, const XmlElement *owner);
void ir_read_metadata(Ir *ir, const XmlElement *root);
// The release that packed the weights, as 202302 for 2023.2, or 0 if the metadata does not say.
int64_t ir_writer_release(const Ir *ir);

// ---- layer.c ----

void net_add_layer(Net *net, const XmlElement *element);
// Null if there is none.
Port *ports_find(Arena *scratch, Ports *ports, int64_t id);

// ---- net.c ----

Net *net_new(Ir *ir, Str name, int depth);
Edge edge_read(const XmlElement *element);
// Adds a child of <layers> or <edges> to the Net; false for any other element.
bool net_take(void *context, const XmlElement *element);
// Null if there is none.
Layer *net_layer(const Net *net, int64_t id);
void net_follow_edges(Net *net);
// Gives the nodes their inputs, and works out what depends on them.
void net_finish(Net *net);

// ---- body.c: TensorIterator, Loop and If ----

void layer_read_bodies(Net *net, Layer *layer, const XmlElement *element);
// Shows the port maps and back edges, once the layer has its inputs.
void layer_connect_bodies(Ir *ir, Layer *layer);
// Whether every body gives a scalar for this output of the node.
bool bodies_give_scalar(const NodeDraft *node, size_t output);

// ---- weights.c ----

// The tensor at the `offset` and `size` that `element` gives.
TensorDraft *ir_tensor(Ir *ir, Str name, const DType *dtype, Shape shape,
                       const XmlElement *element);
void ir_open_weights(Ir *ir, File *xml);
// Call it once the metadata has named the writer.
void ir_order_packed_weights(Ir *ir);

// ---- legacy.c ----

// The element that holds a layer's attributes, or null.
const XmlElement *legacy_data(const XmlElement *layer, Str type);
// The type of a layer's blob or port, which may come from the layer or the net.
const DType *legacy_dtype(const Ir *ir, const XmlElement *element, const XmlElement *layer);
TensorDraft *legacy_constant(Ir *ir, const XmlElement *layer, Shape shape);
void legacy_read_blobs(Ir *ir, Layer *layer, const XmlElement *element);
void legacy_read_means(Ir *ir, const XmlElement *pre_process);
void legacy_caption(Ir *ir, NodeDraft *node);

// ---- scalars.c ----

// Decides which outputs with no dimensions are scalars. Its inputs must be decided already.
void ir_find_scalars(NodeDraft *node);

// ---- operators.c ----

void ir_index_operators(Ir *ir);
// In any case of letters; null if it is unknown.
const Operator *ir_operator(const Ir *ir, Str type);
