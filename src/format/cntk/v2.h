// Version 2: one protobuf dictionary, which holds a function or a trainer's state.
#pragma once

#include "format/cntk/cntk.h"

// The dictionary as a tree of attributes. An array is a map of its "dtype" and "shape" there.
typedef struct {
    Builder *builder;
    Attr top;
    Map arrays; // by the items of such a map
} Dictionary;

// ---- v2_dictionary.c ----

bool v2_is_array(const Dictionary *dictionary, const Attr *value);
// A tensor with the array's values; null if `value` is no array.
TensorDraft *v2_tensor(const Dictionary *dictionary, const Attr *value, Str name);

// ---- v2_variables.c ----

typedef enum {
    KIND_INPUT,
    KIND_OUTPUT,
    KIND_PARAMETER,
    KIND_CONSTANT,
    KIND_PLACEHOLDER
} VariableKind;

typedef struct {
    const char *uid;
    const char *name; // empty if it has none
    const DType *dtype;
    Shape shape;
    Attr attributes;
    TensorDraft *tensor;
} Variable;

// Variables by uid. Makes a tensor of each parameter and constant.
Map v2_read_variables(const Dictionary *dictionary);

// ---- v2_graph.c and v2_state.c ----

void v2_read_function(const Dictionary *dictionary);
void v2_read_state(const Dictionary *dictionary);
