// A tree of groups, in which any climb takes logarithmic time.
#pragma once

#include "base/error.h"

// Group 0 is the root, and zeroed. Every other comes after its parent.
typedef struct {
    uint32_t parent, depth;
    uint32_t jump; // a far ancestor, spaced as in a skew-binary list
} Nest;

void nest_add(Nest *nest, uint32_t group, uint32_t parent);

// The group itself, or its ancestor, that is at most `depth` deep.
uint32_t nest_climb(const Nest *nest, uint32_t group, uint32_t depth);

// The innermost group that is or holds both.
uint32_t nest_common(const Nest *nest, uint32_t a, uint32_t b);
