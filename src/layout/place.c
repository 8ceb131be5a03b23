// Gives each block of aligned items its x: neighbours keep their distance, and hops and frames are
// as short and narrow as that allows.
#include "layout/front.h"
#include "layout/simplex.h"

#include <math.h>

#define HOP_WEIGHT 2
#define FRAME_WEIGHT 3
#define CLEARED_TITLE 200 // a longer one would cost more room than it is worth

typedef struct {
    Arena *arena;
    const Drawing *drawing;
    uint32_t *block_of;
    uint32_t variable_count;
    Constraints constraints;
    // For each block, its latest constraint with a left and with a right neighbour. Two blocks
    // often stay neighbours for many ranks.
    uint32_t *latest_left, *latest_right;
} Placer;

static void find_blocks(Placer *placer) {
    const Drawing *drawing = placer->drawing;
    uint32_t *block_of = placer->block_of;
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        const Hop *hop = &drawing->hops[i];
        if (hop->is_straight) {
            if (block_of[hop->from] == NNL_NONE) {
                block_of[hop->from] = placer->variable_count++;
            }
            block_of[hop->to] = block_of[hop->from];
        }
    }
    for (uint32_t item = 0; item < drawing->item_count; item++) {
        if (block_of[item] == NNL_NONE) {
            block_of[item] = placer->variable_count++;
        }
    }
}

static float clearance(const Spacing *spacing, const Item *left, const Item *right) {
    if (left->kind == ITEM_LEFT_WALL) {
        return spacing->left;
    }
    if (right->kind == ITEM_RIGHT_WALL) {
        return spacing->padding;
    }
    return left->kind == ITEM_LANE || right->kind == ITEM_LANE ? spacing->edge_gap
                                                               : spacing->box_gap;
}

static int32_t whole_pixels(double length) {
    return (int32_t)fmin(ceil(length), INT32_MAX);
}

static void keep_apart(Placer *placer, uint32_t left_item, uint32_t right_item) {
    if (left_item == NNL_NONE || right_item == NNL_NONE) {
        return;
    }
    const Item *left = &placer->drawing->items[left_item];
    const Item *right = &placer->drawing->items[right_item];
    double distance =
        (left->width + right->width) / 2.0 + clearance(&placer->drawing->spacing, left, right);
    Constraint apart = {placer->block_of[left_item], placer->block_of[right_item],
                        whole_pixels(fmax(distance, left->label_width))};
    uint32_t *latest[] = {&placer->latest_right[apart.tail], &placer->latest_left[apart.head]};
    for (size_t i = 0; i < COUNT_OF(latest); i++) {
        Constraint *known =
            *latest[i] < placer->constraints.count ? &placer->constraints.items[*latest[i]] : NULL;
        if (known && known->tail == apart.tail && known->head == apart.head) {
            known->length = apart.length > known->length ? apart.length : known->length;
            return;
        }
    }
    *latest[0] = *latest[1] = (uint32_t)placer->constraints.count;
    vec_push(placer->arena, &placer->constraints, apart);
}

// Items that become neighbours when another ends between them are far enough apart already.
static void separate_neighbours(Placer *placer) {
    const Drawing *drawing = placer->drawing;
    Front front = front_new(placer->arena, drawing);
    for (uint32_t rank = 0; rank < drawing->rank_count; rank++) {
        front_enter(&front, rank);
        for (uint32_t i = front.beginning.start[rank]; i < front.beginning.start[rank + 1]; i++) {
            uint32_t item = front.beginning.members[i];
            keep_apart(placer, front_neighbour(&front, item, false), item);
            keep_apart(placer, item, front_neighbour(&front, item, true));
        }
        front_leave(&front, rank);
    }
}

// The distance between two blocks is what both lie beyond a variable of their own.
static void attract_ends(Placer *placer) {
    const Drawing *drawing = placer->drawing;
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        uint32_t from = placer->block_of[drawing->hops[i].from];
        uint32_t to = placer->block_of[drawing->hops[i].to];
        if (from != to) {
            uint32_t least = placer->variable_count++;
            vec_push(placer->arena, &placer->constraints, (Constraint){least, from, 0, HOP_WEIGHT});
            vec_push(placer->arena, &placer->constraints, (Constraint){least, to, 0, HOP_WEIGHT});
        }
    }
}

static void tighten_frames(Placer *placer) {
    const Drawing *drawing = placer->drawing;
    for (uint32_t group = 1; group < drawing->group_count; group++) {
        const uint32_t *walls = &placer->block_of[left_wall(drawing, group)];
        int32_t width = whole_pixels(drawing->frames[group].min_width);
        vec_push(placer->arena, &placer->constraints,
                 (Constraint){walls[0], walls[1], width, FRAME_WEIGHT});
    }
}

static void note_entry(const Drawing *drawing, uint32_t *leftmost, uint32_t group, uint32_t item) {
    if (drawing->items[item].first == drawing->frames[group].first &&
        (leftmost[group] == NNL_NONE ||
         drawing->position[item] < drawing->position[leftmost[group]])) {
        leftmost[group] = item;
    }
}

// Edges that come in through the top of a frame pass to the right of its title.
static void clear_titles(Placer *placer) {
    const Drawing *drawing = placer->drawing;
    uint32_t *leftmost = indexes_unset(placer->arena, drawing->group_count);
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        const Hop *hop = &drawing->hops[i];
        if (hop->zone == ZONE_FLOW) {
            note_entry(drawing, leftmost, drawing->items[hop->to].group, hop->to);
        }
    }
    for (uint32_t group = drawing->group_count; group-- > 1;) {
        double title = drawing->frames[group].min_width;
        if (leftmost[group] == NNL_NONE) {
            continue;
        }
        note_entry(drawing, leftmost, drawing->nest[group].parent, leftmost[group]);
        if (title <= CLEARED_TITLE) {
            vec_push(placer->arena, &placer->constraints,
                     (Constraint){placer->block_of[left_wall(drawing, group)],
                                  placer->block_of[leftmost[group]], whole_pixels(title)});
        }
    }
}

void drawing_place(Drawing *drawing) {
    Arena *scratch = arena_new(drawing->arena);
    Placer placer = {scratch, drawing, indexes_unset(scratch, drawing->item_count)};
    find_blocks(&placer);
    placer.latest_left = indexes_unset(scratch, placer.variable_count);
    placer.latest_right = indexes_unset(scratch, placer.variable_count);
    separate_neighbours(&placer);
    attract_ends(&placer);
    tighten_frames(&placer);
    clear_titles(&placer);
    const int64_t *xs = simplex_solve(scratch, placer.variable_count, &placer.constraints);
    double left = INFINITY;
    for (uint32_t i = 0; i < drawing->item_count; i++) {
        left = fmin(left, floor((double)xs[placer.block_of[i]] - drawing->items[i].width / 2.0));
    }
    for (uint32_t i = 0; i < drawing->item_count; i++) {
        Item *item = &drawing->items[i];
        item->x = (double)xs[placer.block_of[i]] - left;
        drawing->width = fmax(drawing->width, item->x + fmax(item->width / 2.0, item->label_width));
    }
    arena_free(scratch);
}
