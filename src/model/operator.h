// What a format knows about its operators, as a table.
#pragma once

#include "base/attr.h"
#include "base/map.h"

typedef struct NodeDraft NodeDraft;

// Sets a node's output shapes and cost. See rule/rule.h.
typedef void (*Rule)(NodeDraft *node);

typedef struct {
    const char *type;
    nnl_category category;
    // "input,kernel,bias". A last name ending in "..." covers the rest. Null is "input...".
    const char *inputs;
    Rule rule; // null: outputs stay as the file records them
    const char *summary;
    // "strides=[1, 1];padding=valid", values as attr_print writes them.
    const char *defaults;
    // "layout=HWC|CHW;kind=none|max|average": integers from 0 that are shown by name.
    const char *enums;
    const char *outputs; // as `inputs`. Null is "output...".
    // More `defaults`, shared with other operators.
    const char *shared_defaults;
} Operator;

typedef struct {
    const Operator *items;
    size_t count;
} OperatorTable;

typedef struct {
    Map by_type;
} OperatorIndex;

// May be called for several tables; the first entry of a type wins.
void operators_add(Arena *arena, OperatorIndex *index, const Operator *table, size_t count);
// Null if the type is unknown.
const Operator *operators_find(const OperatorIndex *index, Str type);

// The name at a position of an operator's `inputs` or `outputs`; empty past their end.
Str operator_operand_name(const char *names, size_t position);
// Names the attribute's value if it is an enum, and marks it if it is the default.
void operator_explain(const Operator *op, Arena *arena, Out *scratch, Attr *attr);
