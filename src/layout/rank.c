// Gives each box a rank and each frame its range of ranks, so that edges are short.
#include "layout/drawing.h"

#define EDGE_WEIGHT 16
// With more consumers a value's trunk is there anyway, and a late branch costs next to nothing.
#define FEW_CONSUMERS 6
#define WEIGHED_DEPTH 16

static Constraints constrain(Arena *arena, const Drawing *drawing) {
    const bool *is_back = drawing_find_back_arcs(arena, drawing);
    uint32_t *consumers = NEW_ARRAY(arena, uint32_t, drawing->value_count);
    for (uint32_t i = 0; i < drawing->arc_count; i++) {
        consumers[drawing->arcs[i].value]++;
    }
    Constraints constraints = {};
    for (uint32_t i = 0; i < drawing->arc_count; i++) {
        const Arc *arc = &drawing->arcs[i];
        if (is_back[i]) {
            continue;
        }
        // Edges weigh more the deeper they lie, which keeps frames short.
        uint32_t group = nest_common(drawing->nest, drawing->items[arc->from].group,
                                     drawing->items[arc->to].group);
        uint32_t weight = EDGE_WEIGHT * (1 + min_u32(drawing->nest[group].depth, WEIGHED_DEPTH));
        if (consumers[arc->value] > FEW_CONSUMERS) {
            weight = max_u32(1, weight / consumers[arc->value]);
        }
        vec_push(arena, &constraints, (Constraint){arc->from, arc->to, 1, (int32_t)weight});
    }
    return constraints;
}

// Numbers the ranks that hold a box, from 1.
static void number_ranks(Arena *arena, Drawing *drawing, const int64_t *levels) {
    int64_t deepest = 0;
    for (uint32_t box = 0; box < drawing->box_count; box++) {
        deepest = levels[box] > deepest ? levels[box] : deepest;
    }
    uint32_t *ranks = NEW_ARRAY(arena, uint32_t, (size_t)deepest + 1);
    for (uint32_t box = 0; box < drawing->box_count; box++) {
        ranks[levels[box]] = 1;
    }
    for (int64_t level = 1; level <= deepest; level++) {
        ranks[level] += ranks[level - 1];
    }
    for (uint32_t box = 0; box < drawing->box_count; box++) {
        drawing->items[box].first = drawing->items[box].last = ranks[levels[box]];
    }
    drawing->rank_count = ranks[deepest] + 2;
}

static void extend_frame(Frame *frame, uint32_t first, uint32_t last) {
    frame->first = min_u32(frame->first, first);
    frame->last = max_u32(frame->last, last);
}

// A box without edges has no say in the range of its frame, and joins it at the top.
static void span_frames(Arena *arena, Drawing *drawing) {
    bool *has_edge = NEW_ARRAY(arena, bool, drawing->box_count);
    for (uint32_t i = 0; i < drawing->arc_count; i++) {
        has_edge[drawing->arcs[i].from] = has_edge[drawing->arcs[i].to] = true;
    }
    for (uint32_t group = 0; group < drawing->group_count; group++) {
        drawing->frames[group].first = NNL_NONE;
    }
    for (uint32_t box = 0; box < drawing->box_count; box++) {
        const Item *item = &drawing->items[box];
        if (has_edge[box] || drawing->arc_count == 0) {
            extend_frame(&drawing->frames[item->group], item->first, item->last);
        }
    }
    for (uint32_t group = drawing->group_count; group-- > 1;) {
        const Frame *frame = &drawing->frames[group];
        extend_frame(&drawing->frames[drawing->nest[group].parent], frame->first, frame->last);
    }
    for (uint32_t box = 0; box < drawing->box_count; box++) {
        Item *item = &drawing->items[box];
        if (!has_edge[box]) {
            item->first = item->last = drawing->frames[item->group].first;
        }
    }
}

void drawing_rank(Drawing *drawing) {
    Arena *scratch = arena_new(drawing->arena);
    Constraints constraints = constrain(scratch, drawing);
    drawing_constrain_starts(scratch, drawing, &constraints);
    number_ranks(scratch, drawing,
                 simplex_solve(scratch, drawing->box_count + drawing->group_count, &constraints));
    span_frames(scratch, drawing);
    arena_free(scratch);
}
