#include "layout/weave.h"

#define WALL_WEIGHT 1
#define EDGE_WEIGHT 3
#define MAIN_STIFFNESS 24
#define SMALL_BUS 2
#define LARGE_BUS 6

typedef struct {
    uint32_t inputs, outputs;
    uint32_t next; // the item that continues its strand
    bool is_continuation;
} Joint;

static Joint *find_runs(Arena *arena, const Drawing *drawing) {
    Joint *joints = NEW_ARRAY(arena, Joint, drawing->item_count);
    for (uint32_t i = 0; i < drawing->item_count; i++) {
        joints[i].next = NNL_NONE;
    }
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        joints[drawing->hops[i].from].outputs++;
        joints[drawing->hops[i].to].inputs++;
    }
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        const Hop *hop = &drawing->hops[i];
        if (hop->is_splice || (hop->zone == ZONE_FLOW && joints[hop->from].outputs == 1 &&
                               joints[hop->to].inputs == 1 &&
                               drawing->items[hop->from].group == drawing->items[hop->to].group)) {
            joints[hop->from].next = hop->to;
            joints[hop->to].is_continuation = true;
        }
    }
    return joints;
}

static void add_strand(Weave *weave, const Drawing *drawing, const Joint *joints, uint32_t head) {
    const Item *item = &drawing->items[head];
    Strand *strand = &weave->strands[weave->strand_count];
    *strand = (Strand){item->first, item->last, item->group, item->kind};
    strand->weight = strand_is_wall(strand) ? WALL_WEIGHT : EDGE_WEIGHT;
    for (uint32_t i = head; i != NNL_NONE; i = joints[i].next) {
        weave->strand_of[i] = weave->strand_count;
        strand->last = drawing->items[i].last;
    }
    weave->strand_count++;
}

static void add_strands(Weave *weave, const Drawing *drawing, const Joint *joints) {
    uint32_t first_lane = left_wall(drawing, drawing->group_count);
    for (uint32_t i = drawing->box_count; i < first_lane; i++) {
        add_strand(weave, drawing, joints, i);
    }
    for (uint32_t i = 0; i < drawing->item_count; i++) {
        if ((i < drawing->box_count || i >= first_lane) && !joints[i].is_continuation) {
            add_strand(weave, drawing, joints, i);
        }
    }
    for (uint32_t i = 0; i < weave->strand_count; i++) {
        uint32_t group = weave->strands[i].parent;
        weave->strands[i].parent = group == 0 ? weave->strand_count : 2 * (group - 1);
    }
}

static void extend_strand(Strand *strand, uint32_t first, uint32_t last) {
    strand->first = min_u32(strand->first, first);
    strand->last = max_u32(strand->last, last);
}

// The hops of a bus are one line for most of the way, so each counts for less.
static uint16_t hop_weight(const Drawing *drawing, uint32_t first, uint32_t *end) {
    while (*end < drawing->hop_count &&
           hops_share_bus(&drawing->hops[first], &drawing->hops[*end])) {
        ++*end;
    }
    return EDGE_WEIGHT - (*end - first > SMALL_BUS) - (*end - first > LARGE_BUS);
}

// A lane that runs back reaches one rank further at each end, so that its turns are ties like any
// other. The frames around it grow with it.
static void add_ties(Weave *weave, const Drawing *drawing) {
    uint16_t weight = 0;
    for (uint32_t i = 0, bus_end = 0; i < drawing->hop_count; i++) {
        const Hop *hop = &drawing->hops[i];
        weight = i == bus_end ? hop_weight(drawing, i, &bus_end) : weight;
        Tie tie = {weave->strand_of[hop->from], weave->strand_of[hop->to], hop->gap, weight,
                   hop->is_main ? MAIN_STIFFNESS : weight};
        if (tie.upper != tie.lower) {
            extend_strand(&weave->strands[tie.upper], tie.gap, tie.gap);
            extend_strand(&weave->strands[tie.lower], tie.gap + 1, tie.gap + 1);
            weave->ties[weave->tie_count++] = tie;
        }
    }
    for (uint32_t i = weave->strand_count; i-- > 0;) {
        const Strand *strand = &weave->strands[i];
        if (strand->parent != weave->strand_count) {
            extend_strand(&weave->strands[strand->parent], strand->first, strand->last);
            extend_strand(&weave->strands[strand->parent + 1], strand->first, strand->last);
        }
    }
}

// Ranks between which nothing happens are one row.
static void merge_ranks(Arena *arena, Weave *weave, uint32_t rank_count) {
    uint32_t *row_of = NEW_ARRAY(arena, uint32_t, rank_count + 1);
    for (uint32_t i = 0; i < weave->strand_count; i++) {
        row_of[weave->strands[i].first] = row_of[weave->strands[i].last + 1] = 1;
    }
    for (uint32_t i = 0; i < weave->tie_count; i++) {
        row_of[weave->ties[i].gap + 1] = 1;
    }
    row_of[0] = 0;
    for (uint32_t rank = 1; rank < rank_count; rank++) {
        row_of[rank] += row_of[rank - 1];
    }
    weave->row_count = row_of[rank_count - 1] + 1;
    for (uint32_t i = 0; i < weave->strand_count; i++) {
        Strand *strand = &weave->strands[i];
        strand->first = row_of[strand->first];
        strand->last = row_of[strand->last];
        weave->cell_count += strand->last - strand->first + 1;
    }
    for (uint32_t i = 0; i < weave->tie_count; i++) {
        weave->ties[i].gap = row_of[weave->ties[i].gap];
    }
}

Weave weave_make(Arena *arena, const Drawing *drawing) {
    Weave weave = {
        .strands = NEW_ARRAY(arena, Strand, drawing->item_count),
        .ties = NEW_ARRAY(arena, Tie, drawing->hop_count),
        .strand_of = NEW_ARRAY(arena, uint32_t, drawing->item_count),
    };
    add_strands(&weave, drawing, find_runs(arena, drawing));
    add_ties(&weave, drawing);
    merge_ranks(arena, &weave, drawing->rank_count);
    weave.gap_start = BUCKETS_BY(arena, weave.ties, gap, weave.tie_count, weave.row_count).start;
    weave.above = BUCKETS_BY(arena, weave.ties, lower, weave.tie_count, weave.strand_count);
    weave.below = BUCKETS_BY(arena, weave.ties, upper, weave.tie_count, weave.strand_count);
    return weave;
}

void weave_flatten(const Weave *weave, const uint32_t *members, uint32_t count, const Keyed *sorted,
                   uint32_t sorted_count, Slot *slots, uint32_t *out) {
    const Strand *strands = weave->strands;
    slots[weave->strand_count] = (Slot){};
    for (uint32_t i = 0; i < count; i++) {
        uint8_t kind = strands[members[i]].kind;
        slots[members[i]] = (Slot){kind == ITEM_LEFT_WALL ? 2 : kind != ITEM_RIGHT_WALL, 0, 1};
    }
    for (uint32_t i = count; i-- > 0;) {
        slots[strands[members[i]].parent].size += slots[members[i]].size;
    }
    for (uint32_t i = 0; i < sorted_count; i++) {
        Slot *slot = &slots[sorted[i].index];
        Slot *parent = &slots[strands[sorted[i].index].parent];
        slot->offset = parent->filled;
        parent->filled += slot->size;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t strand = members[i];
        Slot *slot = &slots[strand];
        if (slot->size > 0) {
            slot->offset += slots[strands[strand].parent].offset;
            out[slot->offset] = strand;
        }
        if (slot->size > 1) {
            out[slot->offset + slot->size - 1] = strand + 1;
        }
    }
}
