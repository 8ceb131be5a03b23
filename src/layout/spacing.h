// What placement must respect, and the blocks that it moves.
#pragma once

#include "layout/drawing.h"

// The least distances between the middles of items. Those with a weight are the widths of frames.
Constraints drawing_distances(Arena *arena, const Drawing *drawing);

// Numbers the runs of items that straight hops join, and returns each item's.
uint32_t *drawing_blocks(Arena *arena, const Drawing *drawing, uint32_t *count);

// Bends straight hops where they make the drawing much wider than it need be. Returns the distance
// that its outermost items then fit in, or 0 if it bent none.
int64_t drawing_narrow(Drawing *drawing, const Constraints *distances);
