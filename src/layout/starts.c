// A branch that starts from nothing inside a frame, such as the unpacking of a weight, would reach
// up past the frame's inputs and stand the frame beside the one before it. These constraints keep
// such starts below the deepest box that feeds the frame, unless that box depends on them.
#include "layout/drawing.h"

// Vertices are the boxes, and then the top of each frame.
typedef struct {
    Constraints links;
    Buckets leaving;
    uint32_t *waiting, *depth;
    uint32_t *feeder; // the deepest box so far that leads into each frame
    uint32_t *ready;
    uint32_t ready_count;
} Walk;

// The outermost frame that an edge goes into, or 0.
static uint32_t frame_entered(const Drawing *drawing, uint32_t from, uint32_t to) {
    uint32_t group = drawing->items[to].group;
    uint32_t common = nest_common(drawing->nest, drawing->items[from].group, group);
    return group == common ? 0 : nest_climb(drawing->nest, group, drawing->nest[common].depth + 1);
}

// Hangs each start from the top of its frame, and that from the tops around it. The boxes where
// edges enter these frames hang there too.
static void hang_starts(Arena *arena, const Drawing *drawing, Constraints *constraints) {
    uint32_t tops = drawing->box_count;
    size_t edge_count = constraints->count;
    bool *holds_start = NEW_ARRAY(arena, bool, drawing->group_count);
    bool *is_hung = NEW_ARRAY(arena, bool, tops + drawing->group_count);
    bool *has_input = NEW_ARRAY(arena, bool, tops);
    for (size_t i = 0; i < edge_count; i++) {
        has_input[constraints->items[i].head] = true;
    }
    for (size_t i = 0; i < edge_count; i++) {
        uint32_t vertex = constraints->items[i].tail;
        uint32_t group = has_input[vertex] ? 0 : drawing->items[vertex].group;
        for (; group != 0 && !is_hung[vertex];
             vertex = tops + group, group = drawing->nest[group].parent) {
            is_hung[vertex] = holds_start[group] = true;
            vec_push(arena, constraints, (Constraint){tops + group, vertex});
        }
    }
    for (size_t i = 0; i < edge_count && constraints->count > edge_count; i++) {
        Constraint edge = constraints->items[i];
        uint32_t entered = frame_entered(drawing, edge.tail, edge.head);
        if (holds_start[entered]) {
            vec_push(arena, constraints, (Constraint){tops + entered, edge.head});
        }
    }
}

static void pass_on(Walk *walk, uint32_t box_count) {
    while (walk->ready_count > 0) {
        uint32_t vertex = walk->ready[--walk->ready_count];
        for (uint32_t i = walk->leaving.start[vertex]; i < walk->leaving.start[vertex + 1]; i++) {
            const Constraint *link = &walk->links.items[walk->leaving.members[i]];
            uint32_t depth = walk->depth[vertex] + (uint32_t)link->length;
            if (walk->waiting[link->head] == 0) {
                continue;
            }
            if (depth > walk->depth[link->head] && link->head >= box_count && vertex < box_count) {
                walk->feeder[link->head - box_count] = vertex;
            }
            walk->depth[link->head] = max_u32(walk->depth[link->head], depth);
            if (--walk->waiting[link->head] == 0) {
                walk->ready[walk->ready_count++] = link->head;
            }
        }
    }
}

// A walk in topological order. Where it is stuck, the outermost waiting frame stops waiting.
static uint32_t *find_feeders(Arena *arena, const Drawing *drawing, const Constraints *constraints,
                              size_t edge_count) {
    uint32_t count = drawing->box_count + drawing->group_count;
    Walk walk = {
        .waiting = NEW_ARRAY(arena, uint32_t, count),
        .depth = NEW_ARRAY(arena, uint32_t, count),
        .feeder = indexes_unset(arena, drawing->group_count),
        .ready = NEW_ARRAY(arena, uint32_t, count),
    };
    for (size_t i = 0; i < constraints->count; i++) {
        Constraint link = constraints->items[i];
        vec_push(arena, &walk.links, link);
        uint32_t entered = i < edge_count ? frame_entered(drawing, link.tail, link.head) : 0;
        if (entered != 0) {
            vec_push(arena, &walk.links, (Constraint){link.tail, drawing->box_count + entered, 1});
        }
    }
    walk.leaving = BUCKETS_BY(arena, walk.links.items, tail, (uint32_t)walk.links.count, count);
    for (size_t i = 0; i < walk.links.count; i++) {
        walk.waiting[walk.links.items[i].head]++;
    }
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        if (walk.waiting[vertex] == 0) {
            walk.ready[walk.ready_count++] = vertex;
        }
    }
    for (uint32_t top = drawing->box_count; top < count; top++) {
        if (walk.waiting[top] > 0) {
            walk.waiting[top] = 0;
            walk.ready[walk.ready_count++] = top;
        }
        pass_on(&walk, drawing->box_count);
    }
    return walk.feeder;
}

void drawing_constrain_starts(Arena *arena, const Drawing *drawing, Constraints *constraints) {
    size_t edge_count = constraints->count;
    hang_starts(arena, drawing, constraints);
    if (constraints->count == edge_count) {
        return;
    }
    const uint32_t *feeders = find_feeders(arena, drawing, constraints, edge_count);
    for (uint32_t group = 1; group < drawing->group_count; group++) {
        if (feeders[group] != NNL_NONE) {
            vec_push(arena, constraints,
                     (Constraint){feeders[group], drawing->box_count + group, 1});
        }
    }
}
