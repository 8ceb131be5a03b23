// Cuts edges into hops between neighbouring ranks. A value gets at most one lane down and one
// back up, so there are at most two hops for each edge, whatever its length.
#include "layout/drawing.h"

typedef struct {
    Drawing *drawing;
    Hop *hops;
    uint32_t hop_count;
} Cutter;

static uint32_t rank_of(const Drawing *drawing, uint32_t box) {
    return drawing->items[box].first;
}

static bool covers(const Drawing *drawing, uint32_t group, const Item *lane) {
    return drawing->frames[group].first <= lane->first && lane->last <= drawing->frames[group].last;
}

static uint32_t innermost_covering(const Drawing *drawing, uint32_t group, const Item *lane) {
    while (!covers(drawing, group, lane)) {
        const Nest *nest = &drawing->nest[group];
        group = covers(drawing, nest->jump, lane) ? nest->parent : nest->jump;
    }
    return group;
}

// A lane runs as deep within the frames of its source, or of all its consumers, as it fits.
static uint32_t choose_group(const Drawing *drawing, const Item *lane, uint32_t source_group) {
    uint32_t at_source = innermost_covering(drawing, source_group, lane);
    uint32_t at_consumers = innermost_covering(drawing, lane->group, lane);
    return drawing->nest[at_source].depth > drawing->nest[at_consumers].depth ? at_source
                                                                              : at_consumers;
}

static uint32_t add_hop(Cutter *cutter, Hop hop) {
    cutter->hops[cutter->hop_count] = hop;
    return cutter->hop_count++;
}

// Leads those of one value's arcs through a lane that run back, or else those that skip a rank.
static void add_lane(Cutter *cutter, const uint32_t *arcs, uint32_t count, bool back) {
    Drawing *drawing = cutter->drawing;
    uint32_t source = drawing->arcs[arcs[0]].from;
    uint32_t rank = rank_of(drawing, source);
    uint32_t index = drawing->item_count;
    uint32_t entry = NNL_NONE;
    Item lane = {.kind = ITEM_LANE, .first = back ? rank : rank + 1, .last = rank};
    for (uint32_t i = 0; i < count; i++) {
        Arc *arc = &drawing->arcs[arcs[i]];
        const Item *target = &drawing->items[arc->to];
        if (back ? target->first > rank : target->first <= rank + 1) {
            continue;
        }
        if (entry == NNL_NONE) {
            entry = add_hop(cutter, (Hop){source, index, rank, arc->value,
                                          .zone = back ? ZONE_TURN_UP : ZONE_FLOW});
            lane.group = target->group;
        }
        lane.first = min_u32(lane.first, target->first);
        lane.last = max_u32(lane.last, target->first - 1);
        lane.group = nest_common(drawing->nest, lane.group, target->group);
        arc->first_hop = entry;
        arc->last_hop = add_hop(cutter, (Hop){index, arc->to, target->first - 1, arc->value,
                                              .zone = back ? ZONE_TURN_DOWN : ZONE_FLOW});
    }
    if (entry != NNL_NONE) {
        lane.group = choose_group(drawing, &lane, drawing->items[source].group);
        drawing->items[drawing->item_count++] = lane;
    }
}

static void cut_value(Cutter *cutter, const uint32_t *arcs, uint32_t count) {
    Drawing *drawing = cutter->drawing;
    for (uint32_t i = 0; i < count; i++) {
        Arc *arc = &drawing->arcs[arcs[i]];
        uint32_t rank = rank_of(drawing, arc->from);
        if (rank_of(drawing, arc->to) == rank + 1) {
            Hop hop = {arc->from, arc->to, rank, arc->value, .zone = ZONE_FLOW};
            arc->first_hop = arc->last_hop = add_hop(cutter, hop);
        }
    }
    add_lane(cutter, arcs, count, false);
    add_lane(cutter, arcs, count, true);
}

static void add_walls(Drawing *drawing) {
    for (uint32_t group = 1; group < drawing->group_count; group++) {
        const Frame *frame = &drawing->frames[group];
        Item wall = {
            .first = frame->first, .last = frame->last, .group = drawing->nest[group].parent};
        wall.kind = ITEM_LEFT_WALL;
        drawing->items[drawing->item_count++] = wall;
        wall.kind = ITEM_RIGHT_WALL;
        drawing->items[drawing->item_count++] = wall;
    }
}

static void sort_hops(Arena *scratch, const Cutter *cutter) {
    Drawing *drawing = cutter->drawing;
    Buckets gaps = BUCKETS_BY(scratch, cutter->hops, gap, cutter->hop_count, drawing->rank_count);
    uint32_t *moved_to = NEW_ARRAY(scratch, uint32_t, cutter->hop_count);
    drawing->hop_count = cutter->hop_count;
    drawing->hops = NEW_ARRAY(drawing->arena, Hop, cutter->hop_count);
    drawing->gap_start =
        arena_copy(drawing->arena, gaps.start, drawing->rank_count + 1, sizeof *gaps.start);
    for (uint32_t i = 0; i < cutter->hop_count; i++) {
        drawing->hops[i] = cutter->hops[gaps.members[i]];
        moved_to[gaps.members[i]] = i;
    }
    for (uint32_t i = 0; i < drawing->arc_count; i++) {
        drawing->arcs[i].first_hop = moved_to[drawing->arcs[i].first_hop];
        drawing->arcs[i].last_hop = moved_to[drawing->arcs[i].last_hop];
    }
}

static void find_main_paths(Arena *scratch, Drawing *drawing) {
    Item *items = drawing->items;
    uint32_t longest = 0;
    for (uint32_t box = 0; box < drawing->box_count; box++) {
        items[box].onward = 1;
    }
    for (uint32_t i = drawing->hop_count; i-- > 0;) {
        const Hop *hop = &drawing->hops[i];
        if (hop->zone == ZONE_FLOW) {
            uint32_t length = items[hop->to].onward + (hop->from < drawing->box_count);
            items[hop->from].onward = max_u32(items[hop->from].onward, length);
            longest = max_u32(longest, length);
        }
    }
    uint32_t *before = NEW_ARRAY(scratch, uint32_t, drawing->item_count);
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        Hop *hop = &drawing->hops[i];
        if (hop->zone == ZONE_FLOW) {
            uint32_t length = before[hop->from] + (hop->from < drawing->box_count);
            before[hop->to] = max_u32(before[hop->to], length);
            hop->is_main = length + items[hop->to].onward == longest;
        }
    }
}

void drawing_add_lanes(Drawing *drawing) {
    Arena *scratch = arena_new(drawing->arena);
    Buckets values =
        BUCKETS_BY(scratch, drawing->arcs, value, drawing->arc_count, drawing->value_count);
    Cutter cutter = {drawing, NEW_ARRAY(scratch, Hop, 2 * (size_t)drawing->arc_count)};
    drawing->item_count = drawing->box_count;
    add_walls(drawing);
    for (uint32_t value = 0; value < drawing->value_count; value++) {
        cut_value(&cutter, bucket_members(values, value), bucket_size(values, value));
    }
    sort_hops(scratch, &cutter);
    find_main_paths(scratch, drawing);
    arena_free(scratch);
}
