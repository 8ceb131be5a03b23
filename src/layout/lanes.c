// Cuts edges into hops between neighbouring ranks. A value gets at most one lane down and one
// back up, so there are at most three hops for each edge, whatever its length.
#include "layout/drawing.h"

#define SPLICE_PERIOD 8 // lanes

typedef struct {
    Drawing *drawing;
    Hop *hops;
    const uint32_t *next_splice; // the gap that splices the lanes which begin in each rank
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

// A lane down runs as deep within the frames of its source, or of all its consumers, as it fits.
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

static void set_hops(Arc *arc, uint32_t first, uint32_t second, uint32_t third) {
    arc->hops[0] = first;
    arc->hops[1] = second == NNL_NONE ? third : second;
    arc->hops[2] = second == NNL_NONE ? NNL_NONE : third;
}

static bool takes_lane(const Drawing *drawing, const Arc *arc, bool back) {
    uint32_t from = rank_of(drawing, arc->from);
    uint32_t to = rank_of(drawing, arc->to);
    return back ? to <= from : to > from + 1;
}

// The lane for those of one value's arcs that run back, or else for those that skip a rank.
// False if there are none.
static bool plan_lane(const Drawing *drawing, const uint32_t *arcs, uint32_t count, bool back,
                      Item *lane) {
    const Item *source = &drawing->items[drawing->arcs[arcs[0]].from];
    *lane = (Item){
        .kind = ITEM_LANE, .first = source->first + 1, .last = source->first, .group = NNL_NONE};
    for (uint32_t i = 0; i < count; i++) {
        const Item *target = &drawing->items[drawing->arcs[arcs[i]].to];
        if (takes_lane(drawing, &drawing->arcs[arcs[i]], back)) {
            lane->first = min_u32(lane->first, target->first);
            lane->last = max_u32(lane->last, target->first - 1);
            lane->group = lane->group == NNL_NONE
                              ? target->group
                              : nest_common(drawing->nest, lane->group, target->group);
        }
    }
    if (lane->group == NNL_NONE) {
        return false;
    }
    lane->group = back ? nest_common(drawing->nest, lane->group, source->group)
                       : choose_group(drawing, lane, source->group);
    return true;
}

// Overlapping lanes that cannot bend may form an endless staircase. So every so often, a gap
// splices the lanes that began since the last such gap: each is two items that may part.
static uint32_t *plan_splices(Arena *arena, const Drawing *drawing, Buckets values) {
    uint32_t *beginning = NEW_ARRAY(arena, uint32_t, drawing->rank_count);
    uint32_t *ending = NEW_ARRAY(arena, uint32_t, drawing->rank_count);
    for (uint32_t value = 0; value < drawing->value_count; value++) {
        for (int back = 0; back < 2; back++) {
            Item lane;
            if (plan_lane(drawing, bucket_members(values, value), bucket_size(values, value), back,
                          &lane)) {
                beginning[lane.first]++;
                ending[lane.last]++;
            }
        }
    }
    uint32_t *next_splice = indexes_unset(arena, drawing->rank_count);
    for (uint32_t rank = 0, since = 0, passing = 0, begun = 0; rank < drawing->rank_count; rank++) {
        begun += beginning[rank];
        passing += beginning[rank] - ending[rank];
        if (begun >= SPLICE_PERIOD + 2 * passing) {
            for (begun = 0; since <= rank; since++) {
                next_splice[since] = rank;
            }
        }
    }
    return next_splice;
}

// Adds a lane as one item, or as two and the hop between them, which it returns.
static uint32_t add_halves(Cutter *cutter, Item lane, uint32_t value) {
    Drawing *drawing = cutter->drawing;
    uint32_t gap = cutter->next_splice[lane.first];
    uint32_t upper = drawing->item_count++;
    drawing->items[upper] = lane;
    if (gap >= lane.last) {
        return NNL_NONE;
    }
    drawing->items[upper].last = gap;
    lane.first = gap + 1;
    drawing->items[drawing->item_count++] = lane;
    return add_hop(cutter,
                   (Hop){upper, upper + 1, gap, value, .zone = ZONE_FLOW, .is_splice = true});
}

static void add_lane(Cutter *cutter, const uint32_t *arcs, uint32_t count, bool back) {
    Drawing *drawing = cutter->drawing;
    Item lane;
    if (!plan_lane(drawing, arcs, count, back, &lane)) {
        return;
    }
    uint32_t source = drawing->arcs[arcs[0]].from;
    uint32_t value = drawing->arcs[arcs[0]].value;
    uint32_t upper = drawing->item_count;
    uint32_t splice = add_halves(cutter, lane, value);
    uint32_t lower = drawing->item_count - 1;
    Hop in = {source, back ? lower : upper, rank_of(drawing, source), value,
              .zone = back ? ZONE_TURN_UP : ZONE_FLOW};
    uint32_t entry = add_hop(cutter, in);
    for (uint32_t i = 0; i < count; i++) {
        Arc *arc = &drawing->arcs[arcs[i]];
        if (takes_lane(drawing, arc, back)) {
            uint32_t gap = rank_of(drawing, arc->to) - 1;
            uint32_t half = gap + back > drawing->items[upper].last ? lower : upper;
            Hop out = {half, arc->to, gap, value, .zone = back ? ZONE_TURN_DOWN : ZONE_FLOW};
            set_hops(arc, entry, half == in.to ? NNL_NONE : splice, add_hop(cutter, out));
        }
    }
}

static void cut_value(Cutter *cutter, const uint32_t *arcs, uint32_t count) {
    Drawing *drawing = cutter->drawing;
    for (uint32_t i = 0; i < count; i++) {
        Arc *arc = &drawing->arcs[arcs[i]];
        uint32_t rank = rank_of(drawing, arc->from);
        if (rank_of(drawing, arc->to) == rank + 1) {
            Hop hop = {arc->from, arc->to, rank, arc->value, .zone = ZONE_FLOW};
            set_hops(arc, add_hop(cutter, hop), NNL_NONE, NNL_NONE);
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
        uint32_t *hops = drawing->arcs[i].hops;
        for (int at = 0; at < MAX_ARC_HOPS && hops[at] != NNL_NONE; at++) {
            hops[at] = moved_to[hops[at]];
        }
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
    Cutter cutter = {drawing, NEW_ARRAY(scratch, Hop, MAX_ARC_HOPS * (size_t)drawing->arc_count),
                     plan_splices(scratch, drawing, values)};
    drawing->item_count = drawing->box_count;
    add_walls(drawing);
    for (uint32_t value = 0; value < drawing->value_count; value++) {
        cut_value(&cutter, bucket_members(values, value), bucket_size(values, value));
    }
    sort_hops(scratch, &cutter);
    find_main_paths(scratch, drawing);
    arena_free(scratch);
}
