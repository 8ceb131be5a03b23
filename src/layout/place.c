// Gives each block of aligned items its x: neighbours keep their distance, and hops and frames are
// as short and narrow as that allows.
#include <math.h>

#include "layout/spacing.h"

#define HOP_WEIGHT 2

typedef struct {
    Arena *arena;
    const Drawing *drawing;
    uint32_t *block_of;
    uint32_t block_count, variable_count;
    Constraints constraints;
} Placer;

// Two blocks often stay neighbours for many ranks, and then need only one constraint.
static void separate_blocks(Placer *placer, const Constraints *distances) {
    uint32_t *latest = indexes_unset(placer->arena, 2 * (size_t)placer->block_count);
    for (size_t i = 0; i < distances->count; i++) {
        Constraint apart = distances->items[i];
        apart.tail = placer->block_of[apart.tail];
        apart.head = placer->block_of[apart.head];
        uint32_t *sides[] = {&latest[2 * apart.tail], &latest[2 * apart.head + 1]};
        Constraint *known = nullptr;
        for (size_t side = 0; side < COUNT_OF(sides); side++) {
            Constraint *last = *sides[side] < placer->constraints.count
                                   ? &placer->constraints.items[*sides[side]]
                                   : nullptr;
            known = last && last->tail == apart.tail && last->head == apart.head ? last : known;
        }
        if (known) {
            known->length = apart.length > known->length ? apart.length : known->length;
            known->weight += apart.weight;
        } else {
            *sides[0] = *sides[1] = (uint32_t)placer->constraints.count;
            vec_push(placer->arena, &placer->constraints, apart);
        }
    }
}

// Puts the outermost blocks between two variables that no hops can pull further apart than `width`.
static void confine(Placer *placer, int64_t width) {
    bool *has_neighbour = NEW_ARRAY(placer->arena, bool, 2 * (size_t)placer->block_count);
    for (size_t i = 0; i < placer->constraints.count; i++) {
        has_neighbour[2 * placer->constraints.items[i].head] = true;
        has_neighbour[2 * placer->constraints.items[i].tail + 1] = true;
    }
    uint32_t left = placer->variable_count++;
    uint32_t right = placer->variable_count++;
    for (uint32_t block = 0; block < placer->block_count; block++) {
        if (!has_neighbour[2 * block]) {
            vec_push(placer->arena, &placer->constraints, (Constraint){left, block});
        }
        if (!has_neighbour[2 * block + 1]) {
            vec_push(placer->arena, &placer->constraints, (Constraint){block, right});
        }
    }
    vec_push(placer->arena, &placer->constraints,
             (Constraint){left, right, (int32_t)fmin((double)width, INT32_MAX), INT32_MAX});
}

// The distance between two blocks is what both lie beyond a variable of their own.
static void attract_ends(Placer *placer) {
    const Drawing *drawing = placer->drawing;
    for (uint32_t i = 0; i < drawing->hop_count; i++) {
        uint32_t from = placer->block_of[drawing->hops[i].from];
        uint32_t to = placer->block_of[drawing->hops[i].to];
        if (from != to) {
            uint32_t least = placer->variable_count++;
            vec_push(placer->arena, &placer->constraints, (Constraint){least, from, 0, HOP_WEIGHT});
            vec_push(placer->arena, &placer->constraints, (Constraint){least, to, 0, HOP_WEIGHT});
        }
    }
}

void drawing_place(Drawing *drawing) {
    Arena *scratch = arena_new(drawing->arena);
    Constraints distances = drawing_distances(scratch, drawing);
    int64_t width = drawing_narrow(drawing, &distances);
    Placer placer = {scratch, drawing};
    placer.block_of = drawing_blocks(scratch, drawing, &placer.block_count);
    placer.variable_count = placer.block_count;
    separate_blocks(&placer, &distances);
    if (width > 0) {
        confine(&placer, width);
    }
    attract_ends(&placer);
    const int64_t *xs = simplex_solve(scratch, placer.variable_count, &placer.constraints);
    double left = INFINITY;
    for (uint32_t i = 0; i < drawing->item_count; i++) {
        left = fmin(left, floor((double)xs[placer.block_of[i]] - drawing->items[i].width / 2.0));
    }
    for (uint32_t i = 0; i < drawing->item_count; i++) {
        Item *item = &drawing->items[i];
        item->x = (double)xs[placer.block_of[i]] - left;
        drawing->width = fmax(drawing->width, item->x + fmax(item->width / 2.0, item->label_width));
    }
    arena_free(scratch);
}
