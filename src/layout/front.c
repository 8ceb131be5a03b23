#include "layout/front.h"

PositionSet positions_new(Arena *arena, uint32_t count) {
    PositionSet set;
    for (int level = 0; level < FRONT_LEVELS; level++) {
        count /= 64;
        set.levels[level] = NEW_ARRAY(arena, uint64_t, count + 1);
    }
    return set;
}

void positions_add(PositionSet *set, uint32_t position) {
    uint64_t before = 0;
    for (int level = 0; level < FRONT_LEVELS && before == 0; level++, position /= 64) {
        before = set->levels[level][position / 64];
        set->levels[level][position / 64] |= (uint64_t)1 << (position % 64);
    }
}

void positions_remove(PositionSet *set, uint32_t position) {
    uint64_t after = 0;
    for (int level = 0; level < FRONT_LEVELS && after == 0; level++, position /= 64) {
        after = set->levels[level][position / 64] &= ~((uint64_t)1 << (position % 64));
    }
}

static uint32_t nearest_bit(uint64_t bits, bool rightwards) {
    return (uint32_t)(rightwards ? __builtin_ctzll(bits) : 63 - __builtin_clzll(bits));
}

uint32_t positions_next(const PositionSet *set, uint32_t position, bool rightwards) {
    for (int level = 0; level < FRONT_LEVELS; level++, position /= 64) {
        uint64_t below = ((uint64_t)1 << (position % 64)) - 1;
        uint64_t bits = set->levels[level][position / 64] & (rightwards ? ~below << 1 : below);
        if (bits != 0) {
            position = position / 64 * 64 + nearest_bit(bits, rightwards);
            while (level-- > 0) {
                position = position * 64 + nearest_bit(set->levels[level][position], rightwards);
            }
            return position;
        }
    }
    return NNL_NONE;
}

Front front_new(Arena *arena, const Drawing *drawing) {
    uint32_t count = drawing->item_count;
    Front front = {
        .drawing = drawing,
        .present = positions_new(arena, count),
        .item_at = NEW_ARRAY(arena, uint32_t, count),
        .beginning = BUCKETS_BY(arena, drawing->items, first, count, drawing->rank_count),
        .ending = BUCKETS_BY(arena, drawing->items, last, count, drawing->rank_count),
    };
    for (uint32_t item = 0; item < count; item++) {
        front.item_at[drawing->position[item]] = item;
    }
    return front;
}

void front_enter(Front *front, uint32_t rank) {
    for (uint32_t i = front->beginning.start[rank]; i < front->beginning.start[rank + 1]; i++) {
        positions_add(&front->present, front->drawing->position[front->beginning.members[i]]);
    }
}

void front_leave(Front *front, uint32_t rank) {
    for (uint32_t i = front->ending.start[rank]; i < front->ending.start[rank + 1]; i++) {
        positions_remove(&front->present, front->drawing->position[front->ending.members[i]]);
    }
}

uint32_t front_neighbour(const Front *front, uint32_t item, bool rightwards) {
    uint32_t position = positions_next(&front->present, front->drawing->position[item], rightwards);
    return position == NNL_NONE ? NNL_NONE : front->item_at[position];
}
