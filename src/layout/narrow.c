// Upright blocks can form a staircase, each pushed aside by one that overlaps it further up, which
// makes a deep drawing ever wider. This cuts blocks until it fits a width near the least possible.
// The longest block, the spine, stays whole as far as it follows the main path.
#include "layout/spacing.h"

#define SPARE_SHARE 0.1 // of the least width, to spend on straight lines
#define SPARE_PIXELS 300
#define ROUNDING 0.01
#define JOINT_SEARCH 16 // items

typedef struct {
    Drawing *drawing;
    const Constraint *distances;
    Buckets rightwards; // each item's distances
    uint32_t *order;    // items from right to left: block by block, each from its top down
    uint32_t *block_of;
    uint32_t spine;
    uint32_t *hop_above; // the straight one into each item
    uint32_t *degree;
    double *left, *right; // the room that each item needs on either side
    double width;
} Narrower;

static double larger(double a, double b) {
    return a > b ? a : b;
}

static void sort_items(Arena *arena, Narrower *narrower, const Constraints *distances) {
    const Drawing *drawing = narrower->drawing;
    uint32_t block_count;
    uint32_t *block_of = narrower->block_of = drawing_blocks(arena, drawing, &block_count);
    Buckets leftwards =
        BUCKETS_BY(arena, distances->items, head, (uint32_t)distances->count, drawing->item_count);
    uint32_t *below = indexes_unset(arena, drawing->item_count);
    uint32_t *tops = NEW_ARRAY(arena, uint32_t, block_count);
    uint32_t *sizes = NEW_ARRAY(arena, uint32_t, block_count);
    uint32_t *waiting = NEW_ARRAY(arena, uint32_t, block_count);
    for (uint32_t item = 0; item < drawing->item_count; item++) {
        uint32_t block = block_of[item];
        uint32_t hop = narrower->hop_above[item];
        *(hop == NNL_NONE ? &tops[block] : &below[drawing->hops[hop].from]) = item;
        waiting[block] += bucket_size(narrower->rightwards, item);
        sizes[block] += item < drawing->box_count;
        narrower->spine = sizes[block] > sizes[narrower->spine] ? block : narrower->spine;
    }
    uint32_t *ready = NEW_ARRAY(arena, uint32_t, block_count);
    uint32_t ready_count = 0;
    for (uint32_t block = 0; block < block_count; block++) {
        if (waiting[block] == 0) {
            ready[ready_count++] = block;
        }
    }
    for (uint32_t count = 0; ready_count > 0;) {
        for (uint32_t item = tops[ready[--ready_count]]; item != NNL_NONE; item = below[item]) {
            narrower->order[count++] = item;
            for (uint32_t i = leftwards.start[item]; i < leftwards.start[item + 1]; i++) {
                uint32_t block = block_of[distances->items[leftwards.members[i]].tail];
                if (--waiting[block] == 0) {
                    ready[ready_count++] = block;
                }
            }
        }
    }
}

// Whether an item must stay in line with the one above it.
static bool is_rigid(const Narrower *narrower, uint32_t item) {
    uint32_t hop = narrower->hop_above[item];
    return hop != NNL_NONE && narrower->block_of[item] == narrower->spine &&
           narrower->drawing->hops[hop].is_main;
}

// Gives items the most room that any of them needs, and returns it.
static double share_room(double *room, const uint32_t *items, uint32_t count) {
    double most = 0;
    for (uint32_t i = 0; i < count; i++) {
        most = larger(most, room[items[i]]);
    }
    for (uint32_t i = 0; i < count; i++) {
        room[items[i]] = most;
    }
    return most;
}

// Finds the room needed on the right of each item, with all blocks whole or only the spine.
// Returns the most.
static double measure_right(const Narrower *narrower, double *room, bool whole) {
    const uint32_t *order = narrower->order;
    uint32_t count = narrower->drawing->item_count;
    double widest = 0;
    for (uint32_t at = 0, top = 0; at < count; at++) {
        uint32_t item = order[at];
        for (uint32_t i = narrower->rightwards.start[item];
             i < narrower->rightwards.start[item + 1]; i++) {
            const Constraint *distance = &narrower->distances[narrower->rightwards.members[i]];
            room[item] = larger(room[item], room[distance->head] + distance->length);
        }
        if (at + 1 == count || (whole ? narrower->hop_above[order[at + 1]] == NNL_NONE
                                      : !is_rigid(narrower, order[at + 1]))) {
            widest = larger(widest, share_room(room, order + top, at + 1 - top));
            top = at + 1;
        }
    }
    return widest;
}

// Puts items in line, as far left as they go.
static void settle(Narrower *narrower, const uint32_t *items, uint32_t count) {
    double x = share_room(narrower->left, items, count);
    for (uint32_t at = 0; at < count; at++) {
        for (uint32_t i = narrower->rightwards.start[items[at]];
             i < narrower->rightwards.start[items[at] + 1]; i++) {
            const Constraint *distance = &narrower->distances[narrower->rightwards.members[i]];
            narrower->left[distance->head] =
                larger(narrower->left[distance->head], x + distance->length);
        }
    }
}

typedef struct {
    double left, right;
} Needs;

static bool fits_in(const Narrower *narrower, Needs *needs, uint32_t item) {
    *needs = (Needs){larger(needs->left, narrower->left[item]),
                     larger(needs->right, narrower->right[item])};
    return needs->left + needs->right <= narrower->width + ROUNDING;
}

// A bend looks natural at a fork, a join, a lane or a frame's border.
static bool is_joint(const Narrower *narrower, uint32_t item) {
    const Drawing *drawing = narrower->drawing;
    uint32_t above = drawing->hops[narrower->hop_above[item]].from;
    return narrower->degree[2 * above] > 1 || narrower->degree[2 * item + 1] > 1 ||
           above >= drawing->box_count || item >= drawing->box_count ||
           drawing->items[above].group != drawing->items[item].group;
}

// How many of a block's first items stay in line.
static uint32_t straight_count(const Narrower *narrower, const uint32_t *items, uint32_t count) {
    Needs needs = {narrower->left[items[0]], narrower->right[items[0]]};
    uint32_t end = 1;
    while (end < count && fits_in(narrower, &needs, items[end])) {
        end++;
    }
    needs = (Needs){};
    for (uint32_t at = end;
         end < count && at > 0 && end - at < JOINT_SEARCH && fits_in(narrower, &needs, items[at]);
         at--) {
        if (is_joint(narrower, items[at]) && !is_rigid(narrower, items[at])) {
            return at;
        }
    }
    return end;
}

// From left to right, each block takes the place that leaves enough for all on its right.
static void cut_blocks(Narrower *narrower) {
    for (uint32_t end = narrower->drawing->item_count, top = end; end > 0; end = top) {
        // Rigid runs need the same room throughout, so no cut falls inside one.
        uint32_t run_end = end;
        do {
            if (!is_rigid(narrower, narrower->order[--top])) {
                share_room(narrower->left, narrower->order + top, run_end - top);
                run_end = top;
            }
        } while (narrower->hop_above[narrower->order[top]] != NNL_NONE);
        for (uint32_t at = top, count; at < end; at += count) {
            const uint32_t *items = narrower->order + at;
            count = straight_count(narrower, items, end - at);
            settle(narrower, items, count);
            if (at > top) {
                narrower->drawing->hops[narrower->hop_above[items[0]]].is_straight = false;
            }
        }
    }
}

int64_t drawing_narrow(Drawing *drawing, const Constraints *distances) {
    Arena *arena = arena_new(drawing->arena);
    uint32_t count = drawing->item_count;
    Narrower narrower = {
        .drawing = drawing,
        .distances = distances->items,
        .rightwards = BUCKETS_BY(arena, distances->items, tail, (uint32_t)distances->count, count),
        .order = NEW_ARRAY(arena, uint32_t, count),
        .hop_above = indexes_unset(arena, count),
        .degree = NEW_ARRAY(arena, uint32_t, 2 * (size_t)count),
        .left = NEW_ARRAY(arena, double, count),
        .right = NEW_ARRAY(arena, double, count),
    };
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        const Hop *hop = &drawing->hops[i];
        narrower.hop_above[hop->to] = hop->is_straight ? i : narrower.hop_above[hop->to];
        narrower.degree[2 * hop->from]++;
        narrower.degree[2 * hop->to + 1]++;
    }
    sort_items(arena, &narrower, distances);
    double *whole = NEW_ARRAY(arena, double, count);
    double most = measure_right(&narrower, whole, true);
    double least = measure_right(&narrower, narrower.right, false);
    double spare = larger(SPARE_PIXELS, SPARE_SHARE * least);
    if (most > least + spare) {
        // Half of the spare room is held back for the right, or the first blocks would take it all.
        for (uint32_t item = 0; item < count; item++) {
            narrower.right[item] +=
                (whole[item] - narrower.right[item]) * spare / 2 / (most - least);
        }
        narrower.width = least + spare;
        cut_blocks(&narrower);
    }
    arena_free(arena);
    return (int64_t)narrower.width;
}
