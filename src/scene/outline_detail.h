// What scenes need of an outline, and its users do not.
#pragma once

#include "model/tree.h"
#include "scene/plan.h"

// One place where a graph is shown. A shared body has several.
typedef struct {
    const Flow *flow;
    uint32_t graph;
    uint32_t holder;            // the item around it, or NNL_NONE at the top
    const uint32_t *node_items; // the item of each node
} Instance;

typedef struct OutlineDetail {
    VEC(Instance) instances;  // each before those inside it
    uint32_t *first_instance; // of each graph, or NNL_NONE
    IndexVec item_instances;  // the one that each item is a member of
    const TreeRow *rows;      // for each item of a weights-only tree; else null
} OutlineDetail;

static inline const Instance *outline_instance(const Outline *outline, uint32_t item) {
    return &outline->detail->instances.items[outline->detail->item_instances.items[item]];
}

// Null unless the item is a node.
static inline const Node *outline_node(const Outline *outline, uint32_t index) {
    const Item *item = &outline->items[index];
    return item->kind == ITEM_NODE ? &outline->model->graphs[item->graph].nodes[item->node]
                                   : nullptr;
}

static inline bool outline_is_constant(const Outline *outline, uint32_t item) {
    return outline->items[item].kind == ITEM_NODE &&
           flow_is_constant(outline_instance(outline, item)->flow, outline->items[item].node);
}

// The item of the node whose body this is.
static inline uint32_t outline_owner(const Outline *outline, const Instance *body) {
    const Item *holder = &outline->items[body->holder];
    return holder->kind == ITEM_BODY ? holder->parent : body->holder;
}

// A node such as a dense block reads best as that layer, even if it has a body.
static inline bool outline_is_layer(const Item *item) {
    return item->kind == ITEM_NODE && item->category != NNL_CONTROL;
}

// A row for one of the tensors or attributes of a group, which has the group's node.
static inline bool outline_is_part_of_group(const Outline *outline, uint32_t index) {
    const Item *item = &outline->items[index];
    return item->kind == ITEM_ROW && outline_find(outline, item->graph, item->node) != index;
}
