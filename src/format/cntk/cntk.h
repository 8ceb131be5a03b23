// What the readers of both CNTK formats share. CNTK lists dimensions fastest first; the readers
// turn every shape, per-axis list and axis number row-major, so that one set of rules serves both.
#pragma once

#include "format/format.h"

// Axes that are no number.
#define AXIS_ALL "all axes"
#define AXIS_ALL_STATIC "all static axes"
#define AXIS_END "end"

#define CNTK_NO_GRAPH                                                                              \
    "this is a trainer's state; the model is the file of the same name without .ckp"

// Op codes that the v2 reader treats specially.
enum { OP_TRANSPOSE_AXES = 12, OP_RESHAPE = 16, OP_COMBINE = 44, OP_BLOCK = 57 };

// ---- The formats ----

Score cntk_v1_probe(Str bytes);
[[nodiscard]] bool cntk_v1_read(Str bytes, Builder *builder, Error *error);
Score cntk_v2_probe(Arena *arena, Str bytes);
[[nodiscard]] bool cntk_v2_read(Str bytes, Builder *builder, Error *error);

// ---- Operators (operators.c, operators_v1.c, blocks.c) ----

// Null for an unknown op code.
const Operator *cntk_primitive(int64_t code);
void cntk_add_primitives(Arena *arena, OperatorIndex *index);
// By type name, with the operands of that model version. `op->type` is the current name.
OperatorIndex cntk_v1_operators(Arena *arena, uint64_t version);
// A block's name is free text, so this never fails.
const Operator *cntk_block(Str name);

// ---- Conventions (conventions.c) ----

// By the number in CNTK's DataType.
const DType *cntk_dtype(int64_t code);
Attr cntk_reversed(Arena *arena, const Attr *list);
// A row-major list in which -1 and -3 are open sizes, and [-2] is an unknown rank.
Shape cntk_shape(Arena *arena, const Attr *list);
// A position between axes, counted as CNTK does, as the bound of a Python slice.
Attr cntk_bound(int64_t position);
nnl_role cntk_role(bool is_trained, Shape shape);
// Sets the caption and a custom node's unknown cost, and marks per-axis lists that only repeat
// their default.
void cntk_describe(NodeDraft *node);
