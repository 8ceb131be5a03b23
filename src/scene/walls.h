// Parallel line segments, and whether any of them touches a rectangle.
#pragma once

#include "layout/layout.h"

typedef struct {
    uint64_t lane;     // where it is across its direction, roughly
    double start, end; // along it
} Wall;

// Zeroed is empty. Add all, seal, then ask.
typedef struct {
    VEC(Wall) all;
} Walls;

void walls_add(Arena *arena, Walls *walls, double across, double from, double to);
void walls_seal(Walls *walls);
// `area.x` is across the walls, and `area.y` along them.
bool walls_touch(const Walls *walls, Rect area);
