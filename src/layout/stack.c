// Gives ranks, tracks and frames their y, from the top down.
#include "layout/drawing.h"

#include <math.h>

#define ARROW_ROOM 14.0 // between the last track and a box
#define TURN_ROOM 10.0  // between a box or frame and a track below it
#define TRACK_PITCH 6.0
#define ROOMY_TRACKS 32 // more than these move closer together

typedef struct {
    Drawing *drawing;
    Tracks *tracks;
    Buckets boxes, opening, closing; // by rank
    double *headroom;                // from each frame's top to its first rank
} Stacker;

// Puts the tracks of a zone at `top` and below, and returns the y of the last, or NAN.
static double lay_tracks(const Stacker *stacker, uint32_t gap, Zone zone, double top) {
    const Drawing *drawing = stacker->drawing;
    uint32_t count = tracks_assign(stacker->tracks, gap, zone);
    if (count == 0) {
        return NAN;
    }
    double pitch = TRACK_PITCH * fmin(1, sqrt((double)ROOMY_TRACKS / count));
    for (uint32_t i = drawing->gap_start[gap]; i < drawing->gap_start[gap + 1]; i++) {
        Hop *hop = &drawing->hops[i];
        if (hop->zone == zone) {
            hop->y = top + hop->y * pitch;
        }
    }
    return ceil(top + (count - 1) * pitch);
}

static void measure_headroom(Stacker *stacker) {
    const Drawing *drawing = stacker->drawing;
    for (uint32_t group = drawing->group_count; group-- > 1;) {
        uint32_t parent = drawing->nest[group].parent;
        stacker->headroom[group] += drawing->spacing.top;
        if (drawing->frames[parent].first == drawing->frames[group].first) {
            stacker->headroom[parent] = fmax(stacker->headroom[parent], stacker->headroom[group]);
        }
    }
}

// Each of these steps takes the y where the one before it ended, and returns its own end.
static double open_frames(const Stacker *stacker, uint32_t rank, double y) {
    const uint32_t *groups = bucket_members(stacker->opening, rank);
    uint32_t count = bucket_size(stacker->opening, rank);
    double room = 0;
    for (uint32_t i = 0; i < count; i++) {
        room = fmax(room, stacker->headroom[groups[i] + 1]);
    }
    for (uint32_t i = 0; i < count; i++) {
        stacker->drawing->frames[groups[i] + 1].top = y + room - stacker->headroom[groups[i] + 1];
    }
    return y + room;
}

static double lay_boxes(const Stacker *stacker, uint32_t rank, double y) {
    Drawing *drawing = stacker->drawing;
    double bottom = y;
    drawing->rank_top[rank] = y;
    for (uint32_t i = stacker->boxes.start[rank]; i < stacker->boxes.start[rank + 1]; i++) {
        const Item *box = &drawing->items[stacker->boxes.members[i]];
        Frame *frame = &drawing->frames[box->group];
        double label = box->label_width > 0 ? drawing->spacing.label_height : 0;
        frame->bottom =
            fmax(frame->bottom, y + box->height + fmax(0, label - drawing->spacing.padding));
        bottom = fmax(bottom, y + box->height);
    }
    return ceil(bottom);
}

// A frame holds the turns of back edges, down to `turns`, which may be NAN.
static double close_frames(const Stacker *stacker, uint32_t rank, double y, double turns) {
    Drawing *drawing = stacker->drawing;
    for (uint32_t i = stacker->closing.start[rank + 1]; i-- > stacker->closing.start[rank];) {
        uint32_t group = stacker->closing.members[i] + 1;
        Frame *frame = &drawing->frames[group];
        Frame *parent = &drawing->frames[drawing->nest[group].parent];
        frame->bottom = fmax(fmax(frame->bottom, turns) + drawing->spacing.padding,
                             frame->top + frame->min_height);
        parent->bottom = fmax(parent->bottom, frame->bottom);
        y = fmax(y, frame->bottom);
    }
    return ceil(fmax(y, turns));
}

// Tracks lie low in the gap, which leaves its top to the labels. Frames take their padding from
// the gap, as far as that leaves room for the tracks.
static double lay_flow(const Stacker *stacker, uint32_t gap, double y, double boxes_bottom) {
    const Spacing *spacing = &stacker->drawing->spacing;
    double arrow_room = fmin(ARROW_ROOM, floor(spacing->rank_gap / 2.0));
    double first = fmax(boxes_bottom + spacing->rank_gap - arrow_room, y + TURN_ROOM);
    double last = lay_tracks(stacker, gap, ZONE_FLOW, first);
    return fmax(fmax(boxes_bottom + spacing->rank_gap, y + arrow_room), last + arrow_room);
}

void drawing_stack(Drawing *drawing) {
    Arena *scratch = arena_new(drawing->arena);
    uint32_t rank_count = drawing->rank_count;
    Stacker stacker = {
        .drawing = drawing,
        .tracks = tracks_new(scratch, drawing),
        .boxes = BUCKETS_BY(scratch, drawing->items, first, drawing->box_count, rank_count),
        .opening =
            BUCKETS_BY(scratch, drawing->frames + 1, first, drawing->group_count - 1, rank_count),
        .closing =
            BUCKETS_BY(scratch, drawing->frames + 1, last, drawing->group_count - 1, rank_count),
        .headroom = NEW_ARRAY(scratch, double, drawing->group_count),
    };
    measure_headroom(&stacker);
    drawing->rank_top = NEW_ARRAY(drawing->arena, double, rank_count);
    double y = 0;
    double boxes_bottom = 0;
    for (uint32_t rank = 1; rank + 1 < rank_count; rank++) {
        y = rank > 1 ? lay_flow(&stacker, rank - 1, y, boxes_bottom) : y;
        y = open_frames(&stacker, rank, y);
        y = fmax(y, lay_tracks(&stacker, rank - 1, ZONE_TURN_DOWN, y) + ARROW_ROOM);
        y = boxes_bottom = lay_boxes(&stacker, rank, y);
        y = close_frames(&stacker, rank, y,
                         lay_tracks(&stacker, rank, ZONE_TURN_UP, y + TURN_ROOM));
    }
    drawing->height = y;
    arena_free(scratch);
}
