// An outline and view options, turned into placed boxes and edges. All text, geometry and colour
// is decided here, so that painters only paint. wire.h gives the order of painting.
#pragma once

#include "layout/layout.h"
#include "scene/options.h"
#include "scene/style.h"

typedef enum {
    MARK_RECT, // filled, then stroked 1 px wide
    MARK_LINE, // from (x, y) by (width, height), stroked 1.5 px wide with round caps
    MARK_TEXT  // filled, from x on the baseline y; `width` is what it measures
} MarkKind;

// One thing to paint, placed from its box's top left corner.
typedef struct {
    double x, y, width, height;
    float top_radius, bottom_radius; // of a rectangle's corners
    const char *text;                // cut to fit, and free of control characters; or null
    uint32_t input;                  // the input of the box's node that it stands for, or NNL_NONE
    uint8_t kind, font, fill, stroke;
} Mark;

// What a box looks like. Boxes that look the same share one.
typedef struct {
    double width, height;
    const Mark *marks;
    uint32_t mark_count;
    uint8_t color; // stands for it from far away
} Face;

typedef enum {
    BOX_FRAME,  // an open item, around its members
    BOX_FOLDED, // a closed item
    BOX_NODE,
    BOX_INPUT, // of the graph, or of a body
    BOX_OUTPUT,
    BOX_ROW // of a weights-only tree; it folds if its item does
} BoxKind;

typedef struct {
    Rect rect;
    uint32_t face;
    uint32_t frame; // the box around it, or NNL_NONE
    uint32_t item;  // NNL_NONE for an input or output
    uint32_t graph;
    uint32_t value; // of an input or output; else NNL_NONE
    uint8_t kind;
} Box;

typedef enum {
    STEP_MOVE,
    STEP_LINE,
    STEP_CURVE, // the control point of a quadratic curve, which ends at the next point
    STEP_ARROW  // one of three corners of a filled triangle; these come last
} Step;

// One branch of a link. Its steps paint only what no other edge of the link does.
typedef struct {
    uint32_t from, to; // boxes, never frames
    uint32_t link;
    uint32_t first_step, step_count;
    uint8_t pen;
    LayoutPath path; // all of it
} Edge;

// The edges that carry one value from one box.
typedef struct {
    uint32_t graph, value; // `value` is NNL_NONE between partners and in a tree
    uint32_t first_edge, edge_count;
    const char *label; // the shape, or null; in FONT_SMALL and COLOR_MUTED
    Point label_at;    // where its baseline starts
} Link;

typedef struct {
    const Outline *outline;
    double width, height; // with a margin
    uint32_t box_count, face_count, edge_count, link_count, step_count;
    uint32_t frame_count; // frames are the first boxes, each before those inside it
    const Box *boxes;
    const Face *faces;
    const Edge *edges;
    const Link *links;
    const uint8_t *steps;
    const Point *points; // one for each step
    // For each item, the box that shows it: its own, the folded one around it, or that of the node
    // which its constant branch is folded into. Once all ranges are open they have no frames, and
    // get the one around them. NNL_NONE if there is none.
    const uint32_t *item_boxes;
} Scene;

// `open` has one bool for each item; see scene_opening. Time and memory are linear.
const Scene *scene_build(Arena *arena, const Outline *outline, const bool *open,
                         const SceneOptions *options);

// The whole name of what a box shows: a node's or value's, or a scope's path.
const char *scene_box_name(Arena *arena, const Scene *scene, const Box *box);
