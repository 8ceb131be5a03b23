// What the parts of the ONNX reader share. Field numbers and names are those of onnx.proto.
#pragma once

#include "container/protobuf.h"
#include "format/format.h"
#include "rule/rule.h"

typedef struct Scope Scope;
typedef struct Function Function;

typedef struct {
    Builder *builder;
    Arena *scratch;
    File *file;
    const Protobuf *source;
    size_t released_at; // where it was being read when its pages were last released
    OperatorIndex standard, classical, training, runtime; // by domain
    Map functions;                                        // by function_key
    VEC(Function *) function_list;
    VEC(Scope *) scopes;
    Map side_files; // by their location
    VEC(struct SideFile *) side_file_list;
    Out text; // room that is used again and again
    AttrVec items;
    // While shapes are inferred:
    const NodeDraft *caller; // of the function that is being followed, or null
    int depth;
    uint64_t call_work;
    bool gave_up_on_calls;
} Onnx;

// A value of an enclosing graph, and the input that stands for it in a body.
typedef struct {
    ValueDraft *outer, *inner;
} Capture;

// A graph, a body or a function, and the names in it.
struct Scope {
    Onnx *onnx;
    GraphDraft *graph;
    Scope *outer;       // null for the main graph and for functions
    NodeDraft *owner;   // in `outer`
    Function *function; // that it is, or is inside
    int64_t opset;      // of the standard domain; 0 if the file does not say
    int depth;
    Map values;
    size_t formal_inputs; // captures follow them
    VEC(Capture) captures;
    NodeVec order;
};

// A node's `context`.
typedef struct {
    Scope *scope;
    PbMessage message;
    size_t listed_inputs; // captures and tensor attributes follow them
    VEC(Scope *) bodies;
    Function *callee;
    AttrVec references; // attributes that are the caller's, each with the name it has there
    Map captured;
} NodeInfo;

struct Function {
    PbMessage message;
    Operator op;
    Scope *scope;
    NameVec inputs, outputs;
    AttrVec defaults;
    VEC(Scope *) scopes; // its own and those inside it
    bool is_running;
    struct Snapshot *declared, *common; // see calls.c
};

static inline NodeInfo *node_info(const NodeDraft *node) {
    return node->context;
}

// ---- types.c ----

// By the number of a TensorProto.DataType.
const DType *onnx_dtype(int64_t number);

typedef struct {
    const DType *dtype;
    Shape shape;
    const char *name; // of what is no tensor, such as "sequence<float32>"
} OnnxType;

OnnxType onnx_read_type(Onnx *onnx, PbMessage message);
// Of the type in a field, such as "float32" or "sequence<float32>".
const char *onnx_type_name(Onnx *onnx, const PbField *field);

// ---- tensors.c ----

// With an empty `name` it has its own.
TensorDraft *onnx_tensor(Onnx *onnx, PbMessage message, Str name);
TensorDraft *onnx_sparse_tensor(Onnx *onnx, PbMessage message, Str name);
// Of a number or string, or a list of them.
TensorDraft *onnx_literal_tensor(Onnx *onnx, const Attr *literal, const DType *dtype, Str name);

// ---- external.c ----

// As the file writes it.
typedef struct {
    Str location, offset, length;
} ExternalPlace;

// If there are none it says why on `tensor`.
bool onnx_external_bytes(Onnx *onnx, const ExternalPlace *place, TensorDraft *tensor, Blob *out);
// The tensor gets its values from onnx_attach_external, once overlaps can be seen.
void onnx_add_external(Onnx *onnx, const ExternalPlace *place, TensorDraft *tensor);
void onnx_attach_external(Onnx *onnx);

// ---- varints.c ----

// `count` packed varints as elements of `width` bytes, decoded when they are first read.
Blob onnx_varint_blob(Arena *arena, Str varints, uint64_t count, size_t width);

// ---- attributes.c ----

// A number, string or type, or a list of them, with its name. Anything else is null.
Attr onnx_plain_attribute(Onnx *onnx, PbMessage message);
void onnx_read_attribute(NodeDraft *node, PbMessage message);
// The tensor of a Constant node, or null if it has none of its own.
TensorDraft *onnx_constant(Onnx *onnx, PbMessage node, Str name);
// Appends a StringStringEntryProto.
void onnx_add_property(Onnx *onnx, AttrVec *map, const PbField *field);

// ---- graph.c ----

Scope *scope_new(Onnx *onnx, Str name, int64_t opset);
void scope_read_graph(Scope *scope, PbMessage message);
void function_read_body(Function *function);
void node_read_body(NodeDraft *node, const char *name, PbMessage graph);

// ---- functions.c ----

typedef struct {
    Str domain;
    int64_t version;
} Opset;

Opset onnx_read_opset(PbMessage message);
void onnx_declare_function(Onnx *onnx, PbMessage message, int64_t model_opset);
// Null if the model defines none.
Function *onnx_function(Onnx *onnx, Str domain, Str name, Str overload);

// ---- operators.c ----

void onnx_index_operators(Onnx *onnx);
bool onnx_is_standard(Str domain);
// Null if it is unknown.
const Operator *onnx_operator(const Onnx *onnx, Str domain, Str type);

// ---- calls.c: running the rules ----

// Applies the rules of its nodes. A node's rule sees to its bodies.
void scope_infer(Scope *scope);
// Gives `to` what is known of `from`, unless the file says otherwise.
void value_learn(ValueDraft *to, const ValueDraft *from);
void onnx_infer_call(NodeDraft *node);
// For the whole model, and then tells weights from literals.
void onnx_infer(Onnx *onnx);
