// Chooses where edges meet boxes: one port below for each value, and one above for each edge.
#include "layout/drawing.h"

#include <math.h>

#define CORNER 6.0 // of a box, which ports keep clear of
#define MAX_PITCH 28.0

typedef struct {
    double wish; // the x of the other end
    double x;
    uint32_t box;
    uint32_t hop_count;
    bool is_straight;
} Port;

// Spaces ports evenly about the middle, which belongs to the straight one.
static void spread(const Item *box, Port *ports, const Keyed *sorted, uint32_t count) {
    double middle = (count - 1) / 2.0;
    for (uint32_t i = 0; i < count; i++) {
        middle = ports[sorted[i].index].is_straight ? i : middle;
    }
    double half = box->width / 2.0;
    for (uint32_t i = 0; i < count; i++) {
        double steps = i < middle ? middle + 1 : count - middle;
        ports[sorted[i].index].x = box->x + (i - middle) * fmin(MAX_PITCH, half / steps);
    }
}

// Moves a port right under the other end of its edge where there is room, which saves two bends.
static void straighten(const Drawing *drawing, const Item *box, Port *ports, const Keyed *sorted,
                       uint32_t count) {
    double room = drawing->spacing.edge_gap / 2;
    double reach = box->width / 2.0 - CORNER;
    for (uint32_t i = 0; i < count; i++) {
        Port *port = &ports[sorted[i].index];
        double least = i > 0 ? ports[sorted[i - 1].index].x + room : box->x - reach;
        double most = i + 1 < count ? ports[sorted[i + 1].index].x - room : box->x + reach;
        if (!port->is_straight && least <= port->wish && port->wish <= most) {
            port->x = port->wish;
        }
    }
}

static void place_ports(Arena *arena, const Drawing *drawing, Port *ports, uint32_t count,
                        bool are_inputs) {
    Buckets boxes = BUCKETS_BY(arena, ports, box, count, drawing->box_count);
    Keyed *sorted = NEW_ARRAY(arena, Keyed, count);
    for (uint32_t box = 0; box < drawing->box_count; box++) {
        const uint32_t *members = bucket_members(boxes, box);
        uint32_t size = bucket_size(boxes, box);
        for (uint32_t i = 0; i < size; i++) {
            sorted[i] = (Keyed){ports[members[i]].wish, i, members[i]};
        }
        keyed_sort(sorted, size);
        spread(&drawing->items[box], ports, sorted, size);
        if (are_inputs || size > 1) {
            straighten(drawing, &drawing->items[box], ports, sorted, size);
        }
    }
}

static void set_outputs(Arena *arena, Drawing *drawing) {
    Port *ports = NEW_ARRAY(arena, Port, drawing->value_count);
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        const Hop *hop = &drawing->hops[i];
        Port *port = &ports[hop->value];
        if (hop->from < drawing->box_count && !port->is_straight) {
            port->hop_count = hop->is_straight ? 1 : port->hop_count + 1;
            port->wish += (drawing->items[hop->to].x - port->wish) / port->hop_count;
            port->box = hop->from;
            port->is_straight = hop->is_straight;
        }
    }
    place_ports(arena, drawing, ports, drawing->value_count, false);
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        Hop *hop = &drawing->hops[i];
        hop->from_x =
            hop->from < drawing->box_count ? ports[hop->value].x : drawing->items[hop->from].x;
    }
}

static void set_inputs(Arena *arena, Drawing *drawing) {
    Port *ports = NEW_ARRAY(arena, Port, drawing->hop_count);
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        const Hop *hop = &drawing->hops[i];
        ports[i] = (Port){.wish = hop->from_x,
                          .x = drawing->items[hop->to].x,
                          .box = hop->to < drawing->box_count ? hop->to : NNL_NONE,
                          .is_straight = hop->is_straight};
    }
    place_ports(arena, drawing, ports, drawing->hop_count, true);
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        drawing->hops[i].to_x = ports[i].x;
    }
}

void drawing_set_ports(Drawing *drawing) {
    Arena *scratch = arena_new(drawing->arena);
    set_outputs(scratch, drawing);
    set_inputs(scratch, drawing);
    arena_free(scratch);
}
