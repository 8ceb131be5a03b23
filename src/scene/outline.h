// A graph as a tree that folds: scopes from names and from nesting, with the nodes as leaves.
// It depends on no view option and never changes, so build it once and keep it. An item's index is
// its id: the same for the same model and graph on every run.
#pragma once

#include "model/builder.h"

typedef enum {
    ITEM_NODE,  // holds items if its bodies can be shown in place
    ITEM_SCOPE, // nodes whose names start alike
    ITEM_RANGE, // a run of neighbours, where one scope holds too many to read
    ITEM_BODY,  // one of a node's several bodies
    ITEM_ROW    // a line of a weights-only tree
} ItemKind;

typedef struct {
    const char *label; // its name within its parent; the model's text, not escaped
    uint32_t parent;   // or NNL_NONE at the top
    uint32_t end;      // the items after this one and before `end` are inside it
    uint32_t graph;    // where its node is, or the nodes directly inside it
    uint32_t node;     // for ITEM_NODE and ITEM_ROW; else NNL_NONE
    uint32_t tensor;   // of an ITEM_ROW that is one; else NNL_NONE
    uint32_t count;    // of the nodes inside it, or in a tree of the tensors
    uint8_t kind;      // an ItemKind
    uint8_t category;  // a node's own, or the one that marks what is inside
    bool warned;       // a warning is about it, or about something inside it
    // Of all that is inside it. A shared weight counts once, and a constant that reaches a node
    // through a branch of constants counts for that node. In a tree, `parameters` are elements.
    uint64_t parameters, macs;
    bool parameters_partial, macs_partial; // there are more, of unknown number
} Item;

typedef struct {
    const Model *model;
    uint32_t graph; // the one at the top
    uint32_t item_count;
    const Item *items;                  // depth first
    const struct OutlineDetail *detail; // private
} Outline;

// `graph` is 0 for the main graph, or a body to show on its own.
const Outline *outline_build(Arena *arena, const Model *model, uint32_t graph);

static inline bool outline_folds(const Outline *outline, uint32_t item) {
    return outline->items[item].end > item + 1;
}

// The first item that is this node. NNL_NONE if the node is not under the outline's graph, or in a
// body past the limit on expansion: build the outline of the node's own graph then.
uint32_t outline_find(const Outline *outline, uint32_t graph, uint32_t node);

// The labels from the top down, joined by '/', without ranges above it. It names the same item in
// the outline of a changed file, where ids may differ.
const char *outline_path(Arena *arena, const Outline *outline, uint32_t item);

// Which items are open is a plain array, one bool an item, that the caller owns and may change.
// This is the one to start with: a small graph flat, a large one as an overview.
bool *outline_overview(Arena *arena, const Outline *outline);
