// Splits the input into parts that can be drawn apart. Two things are on one island if an edge
// joins them, or if one is a frame that an edge of the other leaves.
#pragma once

#include "layout/layout.h"
#include "layout/nest.h"
#include "layout/sort.h"

// Groups are numbered from 1 here, with 0 for the whole picture.
static inline uint32_t group_number(uint32_t group) {
    return group == NNL_NONE ? 0 : group + 1;
}

typedef struct {
    uint32_t count;
    Buckets boxes, groups, edges; // of each island; groups by their index in the input
    Buckets homes;                // the islands that lie directly in each group
    uint32_t *of_box, *of_group;
} Islands;

Islands islands_find(Arena *arena, const LayoutInput *input);

// Sets x and y of rectangles so that they fill rows in order, and returns their bounds.
Rect islands_pack(Rect *rects, const uint32_t *members, uint32_t count, double gap);
