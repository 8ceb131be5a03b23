// Stacks the horizontal runs of one gap so that none overlap and few cross. The hops of one value
// share a run, a bus.
#include "layout/drawing.h"

#include <math.h>
#include <string.h>

// More buses than this that overlap in a chain are not compared in pairs, but get a track each.
#define PAIRWISE_LIMIT 128
#define TOUCHING 2.0    // uprights closer than this look like one
#define OVERLAP_COST 16 // of that, in crossings

typedef struct {
    double left, right;
    double source; // the x that feeds it
    uint32_t first_hop, end_hop;
    uint32_t track;
    bool source_passes; // a lane that goes on, and so crosses the same whatever the order
} Bus;

struct Tracks {
    const Drawing *drawing;
    Zone zone;
    Bus *buses;
    Keyed *sorted;
};

Tracks *tracks_new(Arena *arena, const Drawing *drawing) {
    uint32_t most = 0;
    for (uint32_t gap = 0; gap < drawing->rank_count; gap++) {
        most = max_u32(most, drawing->gap_start[gap + 1] - drawing->gap_start[gap]);
    }
    Tracks tracks = {drawing, ZONE_FLOW, NEW_ARRAY(arena, Bus, most),
                     NEW_ARRAY(arena, Keyed, most)};
    return arena_copy(arena, &tracks, 1, sizeof tracks);
}

static uint32_t list_buses(Tracks *tracks, uint32_t gap) {
    const Drawing *drawing = tracks->drawing;
    uint32_t count = 0;
    for (uint32_t i = drawing->gap_start[gap], end = drawing->gap_start[gap + 1]; i < end;) {
        const Hop *first = &drawing->hops[i];
        const Item *source = &drawing->items[first->from];
        Bus bus = {first->from_x, first->from_x, first->from_x, i};
        bus.source_passes = source->first <= gap && gap < source->last;
        for (; i < end && hops_share_bus(first, &drawing->hops[i]); i++) {
            bus.left = fmin(bus.left, drawing->hops[i].to_x);
            bus.right = fmax(bus.right, drawing->hops[i].to_x);
        }
        bus.end_hop = i;
        if (first->zone == tracks->zone && bus.left < bus.right) {
            tracks->buses[count++] = bus;
        }
    }
    return count;
}

static bool overlap(const Tracks *tracks, const Bus *a, const Bus *b) {
    double room = tracks->drawing->spacing.edge_gap / 2;
    return a->left < b->right + room && b->left < a->right + room;
}

static int spans(const Bus *bus, double x) {
    return bus->left <= x && x <= bus->right;
}

// What the uprights of `bus` cost if it lies above `other`, less what they cost if it lies below.
static int upright_cost(const Tracks *tracks, const Bus *bus, const Bus *other) {
    int cost = 0;
    if (!bus->source_passes) {
        cost += (tracks->zone == ZONE_TURN_DOWN ? 1 : -1) * spans(other, bus->source);
    }
    for (uint32_t i = bus->first_hop; i < bus->end_hop; i++) {
        double x = tracks->drawing->hops[i].to_x;
        cost += (tracks->zone == ZONE_TURN_UP ? -1 : 1) * spans(other, x);
        cost += tracks->zone == ZONE_FLOW && fabs(x - other->source) < TOUCHING ? OVERLAP_COST : 0;
    }
    return cost;
}

// Inserts each bus where it crosses least of those before it.
static void refine_order(const Tracks *tracks, Keyed *cluster, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        Keyed moved = cluster[i];
        const Bus *bus = &tracks->buses[moved.index];
        uint32_t best = i;
        int64_t cost = 0;
        int64_t least = 0;
        for (uint32_t at = i; at-- > 0;) {
            const Bus *other = &tracks->buses[cluster[at].index];
            if (overlap(tracks, bus, other)) {
                cost += upright_cost(tracks, bus, other) - upright_cost(tracks, other, bus);
            }
            if (cost < least) {
                least = cost;
                best = at;
            }
        }
        memmove(cluster + best + 1, cluster + best, (i - best) * sizeof *cluster);
        cluster[best] = moved;
    }
}

// Two buses that swap places run into each other whichever is on top, unless a port gives way.
static void dodge_source(const Tracks *tracks, const Bus *bus, const Bus *below) {
    for (uint32_t i = bus->first_hop; i < bus->end_hop && tracks->zone == ZONE_FLOW; i++) {
        Hop *hop = &tracks->drawing->hops[i];
        if (fabs(hop->to_x - below->source) < TOUCHING) {
            const Item *target = &tracks->drawing->items[hop->to];
            double x = below->source + copysign(2 * TOUCHING, bus->source - below->source);
            hop->to_x = fabs(x - target->x) < target->width / 2.0 ? x : hop->to_x;
        }
    }
}

// Buses that overlap in a chain. Their tracks count from the bottom; returns how many there are.
static uint32_t stack_cluster(Tracks *tracks, Keyed *cluster, uint32_t count) {
    // Of two that run the same way, the one that starts further along goes on top.
    for (uint32_t i = 0; i < count; i++) {
        const Bus *bus = &tracks->buses[cluster[i].index];
        bool rightwards = bus->right - bus->source > bus->source - bus->left;
        cluster[i].key = rightwards ? -1 - bus->source : bus->source;
    }
    keyed_sort(cluster, count);
    if (count > PAIRWISE_LIMIT) {
        for (uint32_t i = 0; i < count; i++) {
            tracks->buses[cluster[i].index].track = count - 1 - i;
        }
        return count;
    }
    refine_order(tracks, cluster, count);
    uint32_t used = 0;
    for (uint32_t i = count; i-- > 0;) {
        Bus *bus = &tracks->buses[cluster[i].index];
        for (uint32_t below = i + 1; below < count; below++) {
            const Bus *other = &tracks->buses[cluster[below].index];
            if (overlap(tracks, bus, other)) {
                bus->track = max_u32(bus->track, other->track + 1);
                dodge_source(tracks, bus, other);
            }
        }
        used = max_u32(used, bus->track + 1);
    }
    return used;
}

uint32_t tracks_assign(Tracks *tracks, uint32_t gap, Zone zone) {
    tracks->zone = zone;
    uint32_t count = list_buses(tracks, gap);
    for (uint32_t i = 0; i < count; i++) {
        tracks->sorted[i] = (Keyed){tracks->buses[i].left, 0, i};
    }
    keyed_sort(tracks->sorted, count);
    uint32_t used = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        Bus hull = tracks->buses[tracks->sorted[end++].index];
        for (; end < count && overlap(tracks, &hull, &tracks->buses[tracks->sorted[end].index]);
             end++) {
            hull.right = fmax(hull.right, tracks->buses[tracks->sorted[end].index].right);
        }
        used = max_u32(used, stack_cluster(tracks, tracks->sorted + first, end - first));
    }
    for (uint32_t i = 0; i < count; i++) {
        const Bus *bus = &tracks->buses[i];
        for (uint32_t hop = bus->first_hop; hop < bus->end_hop; hop++) {
            tracks->drawing->hops[hop].y = used - 1 - bus->track;
        }
    }
    return used;
}
