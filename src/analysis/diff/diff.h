// What differs between two models, of any formats. Arrays of two are indexed by BEFORE and AFTER.
#pragma once

#include "model/builder.h"
#include "tensor/compare.h"

enum { BEFORE, AFTER };

typedef enum {
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_RENAMED,
    CHANGE_OPERATOR,
    CHANGE_REWIRED,
    CHANGE_ATTRIBUTE,
    CHANGE_SHAPE,
    CHANGE_DTYPE
} ChangeKind;

// Of a node, or of a graph's input or output.
typedef struct {
    ChangeKind kind;
    uint32_t graph[2], node[2]; // NNL_NONE where it is not, and the node for an input or output
    const char *name, *type;    // as they are afterwards, unless it was removed
    const char *what;           // the attribute, input or output; may be empty
    Attr value[2];              // null where there is none
} Change;
typedef VEC(Change) ChangeVec;

typedef enum {
    VERDICT_IDENTICAL,
    VERDICT_CLOSE,     // within the tolerance
    VERDICT_RETYPED,   // the same values in another element type
    VERDICT_DIFFERENT, // other values
    VERDICT_RESHAPED,
    VERDICT_ADDED,
    VERDICT_REMOVED,
    VERDICT_UNKNOWN, // the values could not be compared
    VERDICT_COUNT
} Verdict;

typedef struct {
    const Tensor *tensor[2]; // one is null for a tensor that was added or removed
    Verdict verdict;
    bool renamed; // beyond renumbering, where no node says that they are the same
    Comparison comparison;
} TensorPair;
typedef VEC(TensorPair) TensorPairVec;

// Two graphs that stand for each other. An entry is an index in the other graph, or NNL_NONE.
typedef struct {
    uint32_t graph[2];
    const uint32_t *nodes[2];
    const uint32_t *values; // for each value BEFORE
} GraphPair;

typedef struct {
    const Model *model[2];
    VEC(GraphPair) graphs; // none if only one of the models has a graph
    ChangeVec changes;
    size_t renumbered; // nodes whose names differ only as "dense_3" and "dense_7" do
    TensorPairVec tensors;
    size_t verdicts[VERDICT_COUNT];
    bool has_optimizer[2]; // unless both have, optimizer state is left out
    bool differs;          // or cannot be shown to be the same
} Diff;

typedef struct {
    bool no_weights;
    double tolerance; // of the relative L2 distance; above 0 it forgives element types too
} DiffOptions;

// Null if the work is stopped.
const Diff *diff_models(Arena *arena, const Model *before, const Model *after, DiffOptions options,
                        Progress *progress, Error *error);

const char *diff_change_name(ChangeKind kind);
const char *diff_verdict_name(Verdict verdict);
// Whether the pair is worth showing when only differences are wanted.
bool diff_pair_differs(const TensorPair *pair);

// Members of an open object. docs/diff.md has the keys.
void diff_write_json(JsonWriter *json, const Diff *diff);
void diff_write_change(JsonWriter *json, const Change *change);
void diff_write_pair(JsonWriter *json, const TensorPair *pair);
