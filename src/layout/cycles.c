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
        if (arc->is_feedback || search->marks[arc->from] == OPEN) {
            search->is_back[index] = true;
        } else if (search->marks[arc->from] == UNSEEN) {
            search->marks[arc->from] = OPEN;
            search->stack[depth++] = arc->from;
        }
    }
}

// The search goes upstream from the outputs. It meets a recurrence at the value that the loop
// gives out, so the edge that it cuts is the one that feeds this value back.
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
    bool *is_used = NEW_ARRAY(arena, bool, count);
    for (uint32_t i = 0; i < drawing->arc_count; i++) {
        const Arc *arc = &drawing->arcs[i];
        is_used[arc->from] |= !arc->is_feedback && arc->from != arc->to;
    }
    for (uint32_t box = 0; box < count; box++) {
        if (!is_used[box]) {
            search_upstream(&search, box);
        }
    }
    for (uint32_t box = count; box-- > 0;) {
        if (search.marks[box] == UNSEEN) {
            search_upstream(&search, box);
        }
    }
    return search.is_back;
}
