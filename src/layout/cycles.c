// Chooses the edges that run against the flow.
#include "layout/drawing.h"

typedef enum { UNSEEN, OPEN, DONE } Mark;

typedef struct {
    const Drawing *drawing;
    Buckets inputs;
    uint32_t *stack, *cursor;
    uint8_t *marks;
    bool *is_back;
} Search;

static void search_upstream(Search *search, uint32_t start) {
    uint32_t depth = 0;
    search->stack[depth++] = start;
    search->marks[start] = OPEN;
    while (depth > 0) {
        uint32_t box = search->stack[depth - 1];
        if (search->cursor[box] == bucket_size(search->inputs, box)) {
            search->marks[box] = DONE;
            depth--;
            continue;
        }
        uint32_t index = bucket_members(search->inputs, box)[search->cursor[box]++];
        const Arc *arc = &search->drawing->arcs[index];
        if (search->marks[arc->from] == OPEN) {
            search->is_back[index] = true;
        } else if (search->marks[arc->from] == UNSEEN) {
            search->marks[arc->from] = OPEN;
            search->stack[depth++] = arc->from;
        }
    }
}

// Whether a box has no arcs on one side but loops to itself.
static bool is_end(const Drawing *drawing, Buckets side, uint32_t box) {
    for (uint32_t i = side.start[box]; i < side.start[box + 1]; i++) {
        const Arc *arc = &drawing->arcs[side.members[i]];
        if (arc->from != arc->to) {
            return false;
        }
    }
    return true;
}

// The boxes by their distance from the inputs. A loop that no input reaches is its own input.
static uint32_t *by_distance(Arena *arena, const Drawing *drawing, Buckets inputs,
                             Buckets outputs) {
    uint32_t *order = NEW_ARRAY(arena, uint32_t, drawing->box_count);
    bool *is_listed = NEW_ARRAY(arena, bool, drawing->box_count);
    uint32_t count = 0;
    for (uint32_t box = 0; box < drawing->box_count; box++) {
        is_listed[box] = is_end(drawing, inputs, box);
        if (is_listed[box]) {
            order[count++] = box;
        }
    }
    for (uint32_t at = 0, unreached = 0; at < drawing->box_count; at++) {
        for (; at == count; unreached++) {
            if (!is_listed[unreached]) {
                is_listed[order[count++] = unreached] = true;
            }
        }
        for (uint32_t i = outputs.start[order[at]]; i < outputs.start[order[at] + 1]; i++) {
            uint32_t next = drawing->arcs[outputs.members[i]].to;
            if (!is_listed[next]) {
                is_listed[order[count++] = next] = true;
            }
        }
    }
    return order;
}

// The search goes upstream from the outputs, the farthest first. It meets a recurrence at the value
// that the loop gives out, so the edge that it cuts is the one that feeds this value back.
bool *drawing_find_back_arcs(Arena *arena, const Drawing *drawing) {
    uint32_t count = drawing->box_count;
    Search search = {
        .drawing = drawing,
        .inputs = BUCKETS_BY(arena, drawing->arcs, to, drawing->arc_count, count),
        .stack = NEW_ARRAY(arena, uint32_t, count),
        .cursor = NEW_ARRAY(arena, uint32_t, count),
        .marks = NEW_ARRAY(arena, uint8_t, count),
        .is_back = NEW_ARRAY(arena, bool, drawing->arc_count),
    };
    Buckets outputs = BUCKETS_BY(arena, drawing->arcs, from, drawing->arc_count, count);
    const uint32_t *order = by_distance(arena, drawing, search.inputs, outputs);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = count; i-- > 0;) {
            if (search.marks[order[i]] == UNSEEN &&
                (pass > 0 || is_end(drawing, outputs, order[i]))) {
                search_upstream(&search, order[i]);
            }
        }
    }
    return search.is_back;
}
