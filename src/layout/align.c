// Chooses the hops that are drawn straight. As in Brandes and Koepf's placement they join items
// into upright blocks that cross neither each other nor a lane. Where hops compete, the one on the
// longest path wins, so a model's main path is one line.
#include "layout/front.h"

#include <math.h>

typedef struct {
    uint32_t above; // boxes in its block, down to itself
    uint32_t inputs, outputs;
    uint32_t below;    // the item that it is aligned with below
    bool is_continued; // aligned with one above
} Reach;

typedef struct {
    Drawing *drawing;
    Front front;
    PositionSet taken; // upper ends of the straight hops of this gap
    Reach *reach;
    Keyed *keyed;
    uint32_t *seen;
} Aligner;

static bool can_be_straight(const Aligner *aligner, const Hop *hop) {
    const Drawing *drawing = aligner->drawing;
    if (hop->zone != ZONE_FLOW || drawing->items[hop->from].last != hop->gap) {
        return false;
    }
    return front_neighbour(&aligner->front, hop->from, true) ==
           front_neighbour(&aligner->front, hop->to, true);
}

// Lists the candidates of a gap, best first: by path length, then the middle one of a fan.
static uint32_t list_candidates(Aligner *aligner, uint32_t gap) {
    const Drawing *drawing = aligner->drawing;
    Reach *reach = aligner->reach;
    uint32_t count = 0;
    for (uint32_t i = drawing->gap_start[gap]; i < drawing->gap_start[gap + 1]; i++) {
        const Hop *hop = &drawing->hops[i];
        if (can_be_straight(aligner, hop)) {
            aligner->keyed[count++] =
                (Keyed){drawing->position[hop->from], drawing->position[hop->to], i};
            reach[hop->from].outputs++;
            reach[hop->to].inputs++;
        }
    }
    keyed_sort(aligner->keyed, count);
    for (uint32_t i = 0; i < count; i++) {
        const Hop *hop = &drawing->hops[aligner->keyed[i].index];
        const Reach *from = &reach[hop->from];
        const Reach *to = &reach[hop->to];
        double off_centre = fabs(2.0 * aligner->seen[2 * hop->from]++ + 1 - from->outputs) +
                            fabs(2.0 * aligner->seen[2 * hop->to + 1]++ + 1 - to->inputs);
        aligner->keyed[i].key =
            -(double)(from->above + drawing->items[hop->to].onward) - 1 / (2 + off_centre);
        aligner->keyed[i].key = hop->is_splice ? -INFINITY : aligner->keyed[i].key;
        aligner->keyed[i].tie = i;
    }
    keyed_sort(aligner->keyed, count);
    return count;
}

static bool crosses_taken(const Aligner *aligner, const Hop *hop, bool rightwards) {
    const uint32_t *position = aligner->drawing->position;
    uint32_t beside = positions_next(&aligner->taken, position[hop->from], rightwards);
    if (beside == NNL_NONE) {
        return false;
    }
    uint32_t below = aligner->reach[aligner->front.item_at[beside]].below;
    return (position[below] < position[hop->to]) == rightwards;
}

static void align_gap(Aligner *aligner, uint32_t gap) {
    Drawing *drawing = aligner->drawing;
    uint32_t count = list_candidates(aligner, gap);
    for (uint32_t i = 0; i < count; i++) {
        Hop *hop = &drawing->hops[aligner->keyed[i].index];
        Reach *from = &aligner->reach[hop->from];
        Reach *to = &aligner->reach[hop->to];
        if (from->below == NNL_NONE && !to->is_continued && !crosses_taken(aligner, hop, false) &&
            !crosses_taken(aligner, hop, true)) {
            hop->is_straight = to->is_continued = true;
            from->below = hop->to;
            to->above += from->above;
            positions_add(&aligner->taken, drawing->position[hop->from]);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        positions_remove(&aligner->taken,
                         drawing->position[drawing->hops[aligner->keyed[i].index].from]);
    }
}

void drawing_align(Drawing *drawing) {
    Arena *scratch = arena_new(drawing->arena);
    Aligner aligner = {
        .drawing = drawing,
        .front = front_new(scratch, drawing),
        .taken = positions_new(scratch, drawing->item_count),
        .reach = NEW_ARRAY(scratch, Reach, drawing->item_count),
        .keyed = NEW_ARRAY(scratch, Keyed, drawing->hop_count),
        .seen = NEW_ARRAY(scratch, uint32_t, 2 * (size_t)drawing->item_count),
    };
    for (uint32_t item = 0; item < drawing->item_count; item++) {
        aligner.reach[item] = (Reach){.above = item < drawing->box_count, .below = NNL_NONE};
    }
    for (uint32_t rank = 0; rank < drawing->rank_count; rank++) {
        front_enter(&aligner.front, rank);
        front_leave(&aligner.front, rank);
        align_gap(&aligner, rank);
    }
    arena_free(scratch);
}
