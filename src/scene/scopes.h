// The scopes that one graph's names imply.
#pragma once

#include "scene/flow.h"

typedef struct {
    Str path;        // what its nodes' names start with
    uint32_t parent; // an earlier scope
    uint32_t depth;
} Scope;

typedef struct {
    VEC(Scope) all;    // the first is the graph itself; some may be empty
    uint32_t *of_node; // not set for a branch of constants, which stays with its host
} Scopes;

// Every scope that is not empty has at least two members.
Scopes scopes_find(Arena *arena, const Flow *flow);
