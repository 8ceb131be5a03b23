// NVIDIA's UFF: a protobuf graph, binary or text, nearly always converted from TensorFlow.
#pragma once

#include "container/protobuf.h"
#include "format/format.h"

// ---- The values of fields (data.c) ----

typedef struct {
    Builder *builder;
    Map referenced; // to Data
} Uff;

// One value, converted when first asked for, since many nodes may refer to it.
typedef struct {
    PbField field; // the one that is set; zeroed if none is
    bool has_attr, has_bytes;
    Attr attr;
    Str bytes;
} Data;

// From the field that holds a Data message.
Data uff_data(const PbField *holder);
// What `data` refers to, or `data` itself. If it leads nowhere, null and the key that is missing.
Data *uff_resolve(const Uff *uff, Data *data, Str *missing);
// Element types and layouts come by name, and a blob as its size.
Attr uff_attr(const Uff *uff, Data *data);
// An entry of a map of fields, resolved and named. `owner` is for a warning.
Attr uff_field(const Uff *uff, const PbField *field, Str owner);
// False if it is no blob.
bool uff_blob(Data *data, Str *bytes);

// ---- Graphs (graph.c) and operators (operators.c) ----

void uff_read_graph(const Uff *uff, const OperatorIndex *operators, PbMessage message);
OperatorIndex uff_operators(Arena *arena);
