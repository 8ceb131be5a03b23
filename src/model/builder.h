// How a reader makes a model. Drafts never move, and a reader sets their plain fields directly.
// Str arguments are copied. Any `const char *`, Shape, Attr, Blob or Operator is borrowed: it must
// be static or live in `builder->arena`. Passing a limit on counts bails.
#pragma once

#include "base/out.h"
#include "model/operator.h"
#include "tensor/tensor.h"

typedef nnl_model Model;
typedef nnl_graph Graph;
typedef nnl_node Node;
typedef nnl_value Value;
typedef nnl_operand Operand;
typedef nnl_warning Warning;
typedef nnl_cost Cost;

typedef struct Builder Builder;
typedef struct GraphDraft GraphDraft;

typedef struct {
    Tensor tensor; // set its role and scale directly, its values with tensor_set_*
    uint32_t index;
    Builder *builder;
} TensorDraft;

typedef struct {
    const char *name;
    const DType *dtype;
    Shape shape;
    const char *type;
    Attr attributes;
    TensorDraft *tensor;
    NodeDraft *producer; // set by node_output
    // The elements of a small integer value that rules have worked out, as Shape's result is.
    const Dim *contents;
    GraphDraft *graph;
    uint32_t index;
} ValueDraft;

typedef struct {
    const char *name;
    ValueDraft *value; // null holds the place of an omitted operand, and is dropped in the end
} OperandDraft;
typedef VEC(OperandDraft) OperandVec;

struct NodeDraft {
    const char *name, *type;
    const char *caption; // null: the type
    const Operator *op;  // null if unknown
    nnl_category category;
    Attr attributes; // a map, set whole or through node_attribute
    OperandVec inputs, outputs;
    VEC(GraphDraft *) bodies;
    VEC(nnl_part) parts;
    NodeDraft *parent, *partner;
    int64_t macs; // without bodies. 0 at first, or NNL_UNKNOWN if the operator is
    // How often the bodies run: 1 at first; NNL_UNKNOWN for a loop or branch that data decides.
    int64_t body_runs;
    bool macs_cover_bodies;  // `macs` is the whole cost, as for a body whose calls differ in shape
    bool parameters_unknown; // it may have weights that neither the file nor a rule describes
    void *context;           // the reader's own
    GraphDraft *graph;
    uint32_t index;
    AttrVec own_attributes; // what `attributes` points to, once the builder has changed them
};

struct GraphDraft {
    const char *name;
    bool is_tree;
    Attr attributes;
    VEC(NodeDraft *) nodes;
    VEC(ValueDraft *) values, inputs, outputs;
    Builder *builder;
    uint32_t index; // in order of creation; the finished model may number graphs differently
    Map groups;     // see tree.h
};

struct Builder {
    Arena *arena;                // lives as long as the model
    Arena *scratch;              // the reader's; is freed once it has read
    Arena *drafts, *node_drafts; // the builder's; each is freed once the model has its content
    const char *format, *title, *version;
    AttrVec metadata;
    VEC(GraphDraft *) graphs;
    VEC(TensorDraft *) tensors;
    VEC(Warning) warnings;
    size_t warning_counts[NNL_RUNS_CODE + 1];
    size_t node_count, value_count, operand_count;
    Out path; // tree.c's, for one name at a time
    Map interned, unknown_types;
};

Builder *builder_new(Arena *arena);
// Validates, totals the costs, and frees the scratch arena and all drafts.
Model *builder_finish(Builder *builder);
// Its last step for each graph: fills in the consumers of the graph's `values`.
void graph_link_consumers(Arena *arena, const Graph *graph, Value *values);

// One shared copy, for text that repeats: types, attribute names.
const char *builder_intern(Builder *builder, Str text);
void builder_metadata(Builder *builder, const char *name, Attr value);

// The first graph is the main one. A body may belong to several nodes, but not to itself.
GraphDraft *builder_graph(Builder *builder, Str name);
void graph_input(GraphDraft *graph, ValueDraft *value);
void graph_output(GraphDraft *graph, ValueDraft *value);
ValueDraft *graph_value(GraphDraft *graph, Str name, const DType *dtype, Shape shape);
// A value with the tensor's name, type and shape. One tensor may have many.
ValueDraft *graph_constant(GraphDraft *graph, TensorDraft *tensor);

// Nodes may come in any order. Without `op` it is NNL_CUSTOM, of unknown cost.
NodeDraft *graph_node(GraphDraft *graph, Str name, Str type, const Operator *op);
// A null name takes the operator's name for this position. The value is of the node's own graph.
void node_input(NodeDraft *node, const char *name, ValueDraft *value);
// A value that already has a producer is a warning.
void node_output(NodeDraft *node, const char *name, ValueDraft *value);
void node_attribute(NodeDraft *node, Str name, Attr value);
// The attributes as a copy that may be changed in place.
AttrVec *node_own_attributes(NodeDraft *node);
void node_body(NodeDraft *node, GraphDraft *body);
void node_part(NodeDraft *node, const char *caption, nnl_category category);

// NNL_TRAINABLE, and without values until they are set.
TensorDraft *builder_tensor(Builder *builder, Str name, const DType *dtype, Shape shape);
// Extra bytes are ignored. Too few, or an unusable shape or type, leaves the tensor absent, with a
// warning that names it, and gives false.
bool tensor_set_data(TensorDraft *tensor, Blob blob);
bool tensor_set_strings(TensorDraft *tensor, const char *const *strings, size_t count);
// With no warning: `why` is what a user sees in place of values, such as "model.bin is missing".
void tensor_set_absent(TensorDraft *tensor, const char *why);
// With a warning that says the same.
void tensor_refuse(TensorDraft *tensor, nnl_warning_kind kind, const char *pattern, ...)
    PRINTF_LIKE(3);

// The last two put `node 'NAME': ` or `tensor 'NAME': ` before the message.
void builder_warn(Builder *builder, nnl_warning_kind kind, const char *pattern, ...) PRINTF_LIKE(3);
void node_warn(NodeDraft *node, nnl_warning_kind kind, const char *pattern, ...) PRINTF_LIKE(3);
void tensor_warn(TensorDraft *tensor, nnl_warning_kind kind, const char *pattern, ...)
    PRINTF_LIKE(3);
// Notes, once for each type, that the node's operator is not in the format's table.
void node_warn_unknown(NodeDraft *node);
