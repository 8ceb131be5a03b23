#include "scene/walls.h"

#include <stdlib.h>

#include "base/number.h"

#define LANE_WIDTH 2

static uint64_t lane_at(double across) {
    return across <= 0 ? 0 : (uint64_t)(across / LANE_WIDTH);
}

void walls_add(Arena *arena, Walls *walls, double across, double from, double to) {
    vec_push(arena, &walls->all,
             (Wall){lane_at(across), from < to ? from : to, from < to ? to : from});
}

static int compare_walls(const void *left, const void *right) {
    const Wall *a = left;
    const Wall *b = right;
    if (a->lane != b->lane) {
        return a->lane < b->lane ? -1 : 1;
    }
    return ORDER(a->start, b->start);
}

// Sorts the walls, and joins those that overlap in one lane.
void walls_seal(Walls *walls) {
    if (walls->all.count == 0) {
        return;
    }
    Wall *all = walls->all.items;
    qsort(all, walls->all.count, sizeof *all, compare_walls);
    Wall *last = all;
    for (const Wall *wall = all + 1; wall < all + walls->all.count; wall++) {
        if (wall->lane != last->lane || wall->start > last->end) {
            *++last = *wall;
        } else if (wall->end > last->end) {
            last->end = wall->end;
        }
    }
    walls->all.count = (size_t)(last - all) + 1;
}

// The first wall from `low` on that is in a later lane, or in this one and ends after `along`.
static size_t first_beyond(const Walls *walls, size_t low, uint64_t lane, double along) {
    for (size_t high = walls->all.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const Wall *wall = &walls->all.items[middle];
        if (wall->lane < lane || (wall->lane == lane && wall->end <= along)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool walls_touch(const Walls *walls, Rect area) {
    uint64_t last_lane = lane_at(area.x + area.width);
    size_t at = 0;
    for (uint64_t lane = lane_at(area.x); lane <= last_lane;) {
        at = first_beyond(walls, at, lane, area.y);
        if (at == walls->all.count) {
            return false;
        }
        const Wall *wall = &walls->all.items[at];
        if (wall->lane == lane && wall->start < area.y + area.height) {
            return true;
        }
        lane = wall->lane > lane ? wall->lane : lane + 1;
    }
    return false;
}
