// The walk over a scene that all picture formats share.
#pragma once

#include "scene/scene.h"

typedef struct {
    void *context;
    // A frame comes twice: its ground, and later its title.
    void (*box)(void *context, const Box *box, const Mark *marks, uint32_t count);
    // Its last steps may be the three of an arrow.
    void (*edge)(void *context, const Pen *pen, const uint8_t *steps, const Point *points,
                 uint32_t count);
    void (*label)(void *context, const Mark *text);
} Painter;

// Paints what may reach into `view`, in order. The background is the caller's.
void scene_paint(const Scene *scene, Rect view, const Painter *painter);
