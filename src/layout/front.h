// The items of one rank, kept while walking down a drawing. A lane is touched only where it begins
// and ends, so the walk is linear however many run side by side.
#pragma once

#include "layout/drawing.h"

#define FRONT_LEVELS 6 // 64 to this power is above any count

// A set of positions: a tree of bit masks, with the leaves in level 0.
typedef struct {
    uint64_t *levels[FRONT_LEVELS];
} PositionSet;

PositionSet positions_new(Arena *arena, uint32_t count);
void positions_add(PositionSet *set, uint32_t position);
void positions_remove(PositionSet *set, uint32_t position);
// The nearest member on one side, or NNL_NONE.
uint32_t positions_next(const PositionSet *set, uint32_t position, bool rightwards);

typedef struct {
    const Drawing *drawing;
    PositionSet present;
    uint32_t *item_at;
    Buckets beginning, ending; // items by rank
} Front;

Front front_new(Arena *arena, const Drawing *drawing);
void front_enter(Front *front, uint32_t rank);
// Leaves the items that pass the gap below `rank`.
void front_leave(Front *front, uint32_t rank);
// The nearest item on one side, or NNL_NONE.
uint32_t front_neighbour(const Front *front, uint32_t item, bool rightwards);
