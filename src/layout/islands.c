#include "layout/islands.h"

#include <math.h>

#define ASPECT 1.6 // of the screen that packed islands should fill

static uint32_t find_set(uint32_t *sets, uint32_t element) {
    while (sets[element] != element) {
        element = sets[element] = sets[sets[element]];
    }
    return element;
}

// A set is named by its first element.
static void unite(uint32_t *sets, uint32_t a, uint32_t b) {
    a = find_set(sets, a);
    b = find_set(sets, b);
    sets[max_u32(a, b)] = min_u32(a, b);
}

// The elements are the boxes and then the groups.
static uint32_t group_around(const LayoutInput *input, uint32_t element) {
    return group_number(element < input->box_count
                            ? input->boxes[element].group
                            : input->groups[element - input->box_count].parent);
}

static uint32_t *find_sets(Arena *arena, const LayoutInput *input, const Nest *nest) {
    uint32_t count = input->box_count + input->group_count;
    uint32_t *sets = NEW_ARRAY(arena, uint32_t, count);
    uint32_t *reach = indexes_unset(arena, count); // the least depth that its edges rise to
    for (uint32_t i = 0; i < count; i++) {
        sets[i] = i;
    }
    for (uint32_t i = 0; i < input->edge_count; i++) {
        const LayoutEdge *edge = &input->edges[i];
        uint32_t common =
            nest_common(nest, group_around(input, edge->from), group_around(input, edge->to));
        reach[edge->from] = min_u32(reach[edge->from], nest[common].depth);
        reach[edge->to] = min_u32(reach[edge->to], nest[common].depth);
        unite(sets, edge->from, edge->to);
    }
    for (uint32_t i = 0; i < count; i++) {
        // Boxes first, then groups from the inside out.
        uint32_t element = i < input->box_count ? i : count - 1 - (i - input->box_count);
        uint32_t group = group_around(input, element);
        if (reach[element] < nest[group].depth) {
            uint32_t frame = input->box_count + group - 1;
            reach[frame] = min_u32(reach[frame], reach[element]);
            unite(sets, element, frame);
        }
    }
    return sets;
}

// Numbers islands by the first box in or under them, so that they are packed in the file's order.
static uint32_t *number_islands(Arena *arena, const LayoutInput *input, uint32_t *sets,
                                uint32_t *island_count) {
    uint32_t count = input->box_count + input->group_count;
    uint32_t *islands = indexes_unset(arena, count);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t element = i; islands[element] == NNL_NONE;) {
            uint32_t *island = &islands[find_set(sets, element)];
            islands[element] = *island == NNL_NONE ? (*island_count)++ : *island;
            *island = islands[element];
            uint32_t group = group_around(input, element);
            element = group > 0 ? input->box_count + group - 1 : element;
        }
    }
    return islands;
}

Islands islands_find(Arena *arena, const LayoutInput *input) {
    Nest *nest = NEW_ARRAY(arena, Nest, input->group_count + 1);
    for (uint32_t i = 0; i < input->group_count; i++) {
        nest_add(nest, i + 1, group_number(input->groups[i].parent));
    }
    uint32_t count = 0;
    uint32_t *island_of = number_islands(arena, input, find_sets(arena, input, nest), &count);
    uint32_t *homes = indexes_unset(arena, count);
    for (uint32_t i = 0; i < input->box_count + input->group_count; i++) {
        homes[island_of[i]] = min_u32(homes[island_of[i]], group_around(input, i));
    }
    uint32_t *of_edge = NEW_ARRAY(arena, uint32_t, input->edge_count);
    for (uint32_t i = 0; i < input->edge_count; i++) {
        of_edge[i] = island_of[input->edges[i].from];
    }
    uint32_t *of_group = island_of + input->box_count;
    return (Islands){
        .count = count,
        .boxes = buckets_make(arena, island_of, sizeof *island_of, input->box_count, count),
        .groups = buckets_make(arena, of_group, sizeof *of_group, input->group_count, count),
        .edges = buckets_make(arena, of_edge, sizeof *of_edge, input->edge_count, count),
        .homes = buckets_make(arena, homes, sizeof *homes, count, input->group_count + 1),
        .of_box = island_of,
        .of_group = of_group,
    };
}

// Beside a tall island, small ones stack in columns instead of lengthening the row.
Rect islands_pack(Rect *rects, const uint32_t *members, uint32_t count, double gap) {
    double area = 0;
    double widest = 0;
    for (uint32_t i = 0; i < count; i++) {
        area += (rects[members[i]].width + gap) * (rects[members[i]].height + gap);
        widest = fmax(widest, rects[members[i]].width);
    }
    double limit = fmax(widest, sqrt(area * ASPECT));
    Rect bounds = {};
    Rect column = {.width = -gap};
    for (uint32_t i = 0; i < count; i++) {
        Rect *rect = &rects[members[i]];
        if (i == 0 || column.y + column.height + gap + rect->height > bounds.height) {
            bool wraps = i > 1 && column.x + column.width + gap + rect->width / 2 > limit;
            column = wraps ? (Rect){0, bounds.height + gap, 0, -gap}
                           : (Rect){column.x + column.width + gap, column.y, 0, -gap};
        }
        rect->x = column.x;
        rect->y = column.y + column.height + gap;
        column.width = fmax(column.width, ceil(rect->width));
        column.height += gap + ceil(rect->height);
        bounds.width = fmax(bounds.width, column.x + column.width);
        bounds.height = fmax(bounds.height, column.y + column.height);
    }
    return bounds;
}
