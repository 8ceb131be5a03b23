// One connected drawing, as it passes through the phases. It always flows down: layout.c turns a
// left-to-right layout on the way in and out.
#pragma once

#include "layout/layout.h"
#include "layout/nest.h"
#include "layout/simplex.h"
#include "layout/sort.h"

typedef enum {
    ITEM_BOX,
    ITEM_LANE,      // the straight run of all long edges of one value, however many ranks it passes
    ITEM_LEFT_WALL, // of a frame; the next item is its right wall
    ITEM_RIGHT_WALL
} ItemKind;

// Something that has one x, in every rank from `first` to `last`.
typedef struct {
    double x; // of its middle
    float width, height, label_width;
    uint32_t first, last;
    uint32_t group;  // around it; for a wall, around its frame
    uint32_t onward; // boxes on the longest path from it
    uint8_t kind;
} Item;

typedef struct {
    uint32_t first, last; // ranks
    float min_width, min_height;
    double top, bottom;
} Frame;

// The parts of the gap between two ranks, from the top.
typedef enum {
    ZONE_TURN_UP,   // a back edge leaves the box above for its lane
    ZONE_FLOW,      // below the frames that end, above those that begin
    ZONE_TURN_DOWN, // a back edge leaves its lane for the box below
    ZONE_COUNT
} Zone;

// The part of an edge within one gap, between boxes or lanes.
typedef struct {
    uint32_t from, to; // items
    uint32_t gap;      // lies below the rank of this number
    uint32_t value;
    double from_x, to_x, y;
    uint8_t zone;
    bool is_splice;   // from the upper half of a lane to the lower, even if the lane runs back
    bool is_main;     // on a longest path
    bool is_straight; // its ends are aligned
} Hop;

#define MAX_ARC_HOPS 3 // into its lane, through a splice, and out

typedef struct {
    uint32_t from, to;           // boxes
    uint32_t value;              // the same for edges that share a trunk
    uint32_t hops[MAX_ARC_HOPS]; // in order, then NNL_NONE
} Arc;

typedef struct {
    float rank_gap, box_gap, edge_gap, label_height;
    float left, top, padding; // inside a frame; `padding` is for the other two sides
} Spacing;

// Rank 0 and the last rank are empty, so that back edges have a gap to turn in.
typedef struct {
    Arena *arena;
    Spacing spacing;
    Item *items; // boxes, then the walls of each group but the root, then lanes
    Nest *nest;
    Frame *frames;
    Arc *arcs;
    Hop *hops; // by gap, and within a gap by value
    uint32_t box_count, item_count, group_count, arc_count, value_count, hop_count, rank_count;
    uint32_t *gap_start; // the first hop of each gap
    uint32_t *position;  // of each item in one order that holds, left to right, in every rank
    double *rank_top;
    double width, height;
} Drawing;

static inline uint32_t left_wall(const Drawing *drawing, uint32_t group) {
    return drawing->box_count + 2 * (group - 1);
}

// Hops that leave one port in one gap share their horizontal run. They are listed together.
static inline bool hops_share_bus(const Hop *a, const Hop *b) {
    return a->value == b->value && a->from == b->from && a->gap == b->gap && a->zone == b->zone;
}

// The phases, in order.
void drawing_rank(Drawing *drawing);
void drawing_add_lanes(Drawing *drawing);
void drawing_order(Drawing *drawing);
void drawing_align(Drawing *drawing);
void drawing_place(Drawing *drawing);
void drawing_set_ports(Drawing *drawing);
void drawing_stack(Drawing *drawing);

// For each arc, whether ranking leaves it out. The rest form no cycle.
bool *drawing_find_back_arcs(Arena *arena, const Drawing *drawing);

// Adds to the constraints between the ranks of boxes, with one more variable for each group.
void drawing_constrain_starts(Arena *arena, const Drawing *drawing, Constraints *constraints);

// Gives each hop of one gap and zone its track, counted from 0 at the top, as `y`. Returns how
// many tracks there are.
typedef struct Tracks Tracks;
Tracks *tracks_new(Arena *arena, const Drawing *drawing);
uint32_t tracks_assign(Tracks *tracks, uint32_t gap, Zone zone);
