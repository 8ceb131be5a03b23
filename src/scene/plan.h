// One graph's part of an outline, without its bodies. A body that many nodes share is planned once.
#pragma once

#include "scene/flow.h"
#include "scene/outline.h"

typedef struct {
    const char *label;
    uint32_t end;  // as in Item
    uint32_t node; // or NNL_NONE
    ItemKind kind;
} PlanEntry;

typedef struct {
    Flow flow;
    VEC(PlanEntry) entries; // depth first, in the order of the flow
} Plan;

const Plan *plan_build(Arena *arena, const Graph *graph);
