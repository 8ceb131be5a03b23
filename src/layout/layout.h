// Layered graph layout: boxes and edges in, coordinates out. It knows nothing of models.
// The same input gives the same result on every run.
#pragma once

#include "base/arena.h"

typedef struct {
    float width, height;
    uint32_t group;    // the innermost group around it, or NNL_NONE
    float label_width; // top down: room kept clear under it, rightwards from its middle
} LayoutBox;

// A frame around boxes and other groups. Nothing else lies inside it; edges may cross it.
typedef struct {
    uint32_t parent; // an earlier group, or NNL_NONE
    float min_width; // for its title, at the top left; top down, edges enter beside a short one
} LayoutGroup;

// Edges from one box with the same `source` carry one value: they are one trunk with branches.
// Cycles, self-loops and parallel edges are allowed.
typedef struct {
    uint32_t from, to; // boxes
    uint32_t source;   // which output of `from`
} LayoutEdge;

typedef struct {
    const LayoutBox *boxes;
    const LayoutGroup *groups;
    const LayoutEdge *edges;
    uint32_t box_count, group_count, edge_count;
    bool horizontal;     // left to right, not top down. Boxes and titles are not turned.
    float rank_gap;      // the least room between ranks, where the caller puts edge labels
    float box_gap;       // between neighbours in a rank
    float edge_gap;      // between an edge and its neighbour
    float group_padding; // between a frame and what is inside
    float group_header;  // more room at the top of a frame
    float label_height;  // of the room under a box that has a `label_width`
} LayoutInput;

// Doubles, because a large graph is millions of pixels long.
typedef struct {
    double x, y;
} Point;

typedef struct {
    double x, y, width, height;
} Rect;

// From the border of `from` to the border of `to`, with only the bends as points. Each piece is
// horizontal or vertical. Drawn straight, or with its corners rounded, it passes through no box.
typedef struct {
    const Point *points;
    uint32_t point_count;
    bool is_back; // runs against the flow, to close a cycle
} LayoutPath;

typedef struct {
    double width, height; // everything lies within (0, 0) and this
    Rect *boxes, *groups;
    LayoutPath *paths; // one for each edge
} Layout;

Layout layout_run(Arena *arena, const LayoutInput *input);
