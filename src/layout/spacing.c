#include "layout/spacing.h"

#include <math.h>

#include "layout/front.h"

#define FRAME_WEIGHT 3
#define CLEARED_TITLE 140 // a longer one would cost more room than it is worth

typedef struct {
    Arena *arena;
    const Drawing *drawing;
    Constraints distances;
} Spacer;

static void add_distance(Spacer *spacer, uint32_t left, uint32_t right, double length,
                         int32_t weight) {
    vec_push(spacer->arena, &spacer->distances,
             (Constraint){left, right, (int32_t)fmin(ceil(length), INT32_MAX), weight});
}

static float clearance(const Spacing *spacing, const Item *left, const Item *right) {
    if (left->kind == ITEM_LEFT_WALL) {
        return spacing->left;
    }
    if (right->kind == ITEM_RIGHT_WALL) {
        return spacing->padding;
    }
    return left->kind == ITEM_BOX && right->kind == ITEM_BOX ? spacing->box_gap : spacing->edge_gap;
}

static void keep_apart(Spacer *spacer, uint32_t left_item, uint32_t right_item) {
    const Item *left = &spacer->drawing->items[left_item];
    const Item *right = &spacer->drawing->items[right_item];
    double distance =
        (left->width + right->width) / 2.0 + clearance(&spacer->drawing->spacing, left, right);
    add_distance(spacer, left_item, right_item, fmax(distance, left->label_width), 0);
}

// Items that become neighbours when another ends between them are far enough apart already.
static void separate_neighbours(Spacer *spacer) {
    const Drawing *drawing = spacer->drawing;
    Arena *scratch = arena_new(spacer->arena);
    Front front = front_new(scratch, drawing);
    for (uint32_t rank = 0; rank < drawing->rank_count; rank++) {
        front_enter(&front, rank);
        for (uint32_t i = front.beginning.start[rank]; i < front.beginning.start[rank + 1]; i++) {
            uint32_t item = front.beginning.members[i];
            uint32_t left = front_neighbour(&front, item, false);
            uint32_t right = front_neighbour(&front, item, true);
            if (left != NNL_NONE) {
                keep_apart(spacer, left, item);
            }
            if (right != NNL_NONE && drawing->items[right].first < rank) {
                keep_apart(spacer, item, right);
            }
        }
        front_leave(&front, rank);
    }
    arena_free(scratch);
}

static void note_entry(const Drawing *drawing, uint32_t *leftmost, uint32_t group, uint32_t item) {
    if (drawing->items[item].first == drawing->frames[group].first &&
        (leftmost[group] == NNL_NONE ||
         drawing->position[item] < drawing->position[leftmost[group]])) {
        leftmost[group] = item;
    }
}

// A frame is as wide as its title, and edges that come in through its top pass to the right of it.
static void fit_titles(Spacer *spacer) {
    const Drawing *drawing = spacer->drawing;
    uint32_t *leftmost = indexes_unset(spacer->arena, drawing->group_count);
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        const Hop *hop = &drawing->hops[i];
        if (hop->zone == ZONE_FLOW) {
            note_entry(drawing, leftmost, drawing->items[hop->to].group, hop->to);
        }
    }
    for (uint32_t group = drawing->group_count; group-- > 1;) {
        uint32_t wall = left_wall(drawing, group);
        double title = drawing->frames[group].min_width;
        add_distance(spacer, wall, wall + 1, title, FRAME_WEIGHT);
        if (leftmost[group] == NNL_NONE) {
            continue;
        }
        note_entry(drawing, leftmost, drawing->nest[group].parent, leftmost[group]);
        if (title <= CLEARED_TITLE) {
            add_distance(spacer, wall, leftmost[group], title, 0);
        }
    }
}

Constraints drawing_distances(Arena *arena, const Drawing *drawing) {
    Spacer spacer = {arena, drawing};
    separate_neighbours(&spacer);
    fit_titles(&spacer);
    return spacer.distances;
}

uint32_t *drawing_blocks(Arena *arena, const Drawing *drawing, uint32_t *count) {
    uint32_t *block_of = indexes_unset(arena, drawing->item_count);
    *count = 0;
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        const Hop *hop = &drawing->hops[i];
        if (hop->is_straight) {
            if (block_of[hop->from] == NNL_NONE) {
                block_of[hop->from] = (*count)++;
            }
            block_of[hop->to] = block_of[hop->from];
        }
    }
    for (uint32_t item = 0; item < drawing->item_count; item++) {
        if (block_of[item] == NNL_NONE) {
            block_of[item] = (*count)++;
        }
    }
    return block_of;
}
