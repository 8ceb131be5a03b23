// Orders items from left to right so that few edges cross: from several starts, sweeps and then
// sifting, for as long as a linear allowance of work lasts.
#include "layout/weave.h"

#include <string.h>

#define WORK_PER_ELEMENT 100
#define FREE_WORK 500000
#define FREE_WORK_PER_ELEMENT 4000
#define SWEEP_COST 4 // for each cell and tie, with the count
#define MAX_STARTS 12
#define SWEEPS 4
#define MAX_SIFTS 8

typedef struct {
    const Weave *weave;
    Rows *rows;
    Sifter *sifter;
    uint32_t *identity, *stack, *trial;
    Keyed *keyed;
    Slot *slots;
    int64_t work, sweep_work;
} Orderer;

// Numbers the strands that a depth-first search reaches from `start`, in `keyed`.
static void number_from(Orderer *orderer, uint32_t start, bool down, uint32_t salt,
                        uint32_t *number) {
    const Weave *weave = orderer->weave;
    Buckets onward = down ? weave->below : weave->above;
    uint32_t depth = 0;
    orderer->stack[depth++] = start;
    while (depth > 0) {
        uint32_t strand = orderer->stack[--depth];
        if (orderer->keyed[strand].tie) {
            continue;
        }
        orderer->keyed[strand] = (Keyed){(*number)++, 1, strand};
        uint32_t count = bucket_size(onward, strand);
        uint32_t turn = (uint32_t)(((uint64_t)salt * (strand + 1) * 0x9E3779B97F4A7C15U) >> 40);
        for (uint32_t i = count; i-- > 0;) {
            const Tie *tie = &weave->ties[bucket_members(onward, strand)[(i + turn) % count]];
            orderer->stack[depth++] = down ? tie->lower : tie->upper;
        }
    }
}

// Depth-first order, from the inputs or from the outputs. Later attempts take branches in turn.
static void start_order(Orderer *orderer, uint32_t attempt, uint32_t *order) {
    const Weave *weave = orderer->weave;
    uint32_t count = weave->strand_count;
    bool down = attempt % 2 == 0;
    uint32_t number = 0;
    for (uint32_t i = 0; i < count; i++) {
        orderer->keyed[i] = (Keyed){count, 0, i};
    }
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count; i++) {
            bool is_end = bucket_size(down ? weave->above : weave->below, i) == 0;
            if (!strand_is_wall(&weave->strands[i]) && (is_end || pass > 0)) {
                number_from(orderer, i, down, attempt / 2, &number);
            }
        }
    }
    for (uint32_t i = count; i-- > 0;) {
        uint32_t parent = weave->strands[i].parent;
        if (parent != count && orderer->keyed[i].key < orderer->keyed[parent].key) {
            orderer->keyed[parent].key = orderer->keyed[i].key;
        }
    }
    uint32_t sorted = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (weave->strands[i].kind != ITEM_RIGHT_WALL) {
            orderer->keyed[sorted++] = orderer->keyed[i];
        }
    }
    keyed_sort(orderer->keyed, sorted);
    weave_flatten(weave, orderer->identity, count, orderer->keyed, sorted, orderer->slots, order);
}

// Moves that gain nothing are kept only if they lead to a gain, so like blocks stay alike.
static uint64_t sift_order(Orderer *orderer, uint32_t *order, uint64_t least) {
    size_t size = orderer->weave->strand_count * sizeof *order;
    memcpy(orderer->trial, order, size);
    for (uint32_t round = 0, idle = 0;
         round < MAX_SIFTS && idle < 2 && least > 0 && orderer->work > 0; round++) {
        sifter_run(orderer->sifter, orderer->trial, idle > 0, &orderer->work);
        rows_load(orderer->rows, orderer->trial);
        rows_store(orderer->rows, orderer->trial);
        uint64_t cost = rows_crossings(orderer->rows);
        idle = cost < least ? 0 : idle + 1;
        if (cost < least) {
            least = cost;
            memcpy(order, orderer->trial, size);
        }
        orderer->work -= orderer->sweep_work;
    }
    return least;
}

static uint64_t improve_order(Orderer *orderer, uint32_t attempt, uint32_t *order) {
    rows_load(orderer->rows, order);
    rows_store(orderer->rows, order);
    uint64_t least = rows_crossings(orderer->rows);
    for (uint32_t sweep = 0; sweep < SWEEPS && least > 0 && orderer->work > 0; sweep++) {
        rows_sweep(orderer->rows, (sweep + attempt) % 2 == 1, sweep == 2);
        uint64_t cost = rows_crossings(orderer->rows);
        if (cost < least) {
            least = cost;
            rows_store(orderer->rows, order);
        }
        orderer->work -= orderer->sweep_work;
    }
    return sift_order(orderer, order, least);
}

static uint32_t *find_order(Arena *arena, const Weave *weave, int64_t elements) {
    uint32_t count = weave->strand_count;
    int64_t free_work = FREE_WORK_PER_ELEMENT * elements;
    Orderer orderer = {
        .weave = weave,
        .identity = NEW_ARRAY(arena, uint32_t, count),
        .trial = NEW_ARRAY(arena, uint32_t, count),
        .stack = NEW_ARRAY(arena, uint32_t, weave->tie_count + 1),
        .keyed = NEW_ARRAY(arena, Keyed, count),
        .slots = NEW_ARRAY(arena, Slot, count + 1),
        .work = WORK_PER_ELEMENT * elements + (free_work < FREE_WORK ? free_work : FREE_WORK),
        .sweep_work = SWEEP_COST * (int64_t)(weave->cell_count + weave->tie_count),
    };
    for (uint32_t i = 0; i < count; i++) {
        orderer.identity[i] = i;
    }
    uint32_t *best = NEW_ARRAY(arena, uint32_t, count);
    start_order(&orderer, 0, best);
    // With thousands of lanes side by side, even spelling out the rows would be quadratic.
    if (weave->tie_count == 0 || orderer.sweep_work > orderer.work ||
        weave->cell_count > INT32_MAX) {
        return best;
    }
    orderer.rows = rows_new(arena, weave);
    orderer.sifter = sifter_new(arena, weave, rows_members(orderer.rows));
    uint32_t *order = NEW_ARRAY(arena, uint32_t, count);
    uint64_t least = improve_order(&orderer, 0, best);
    for (uint32_t attempt = 1;
         attempt < MAX_STARTS && least > 0 && orderer.work > SWEEPS * orderer.sweep_work;
         attempt++) {
        start_order(&orderer, attempt, order);
        uint64_t cost = improve_order(&orderer, attempt, order);
        if (cost < least) {
            least = cost;
            memcpy(best, order, count * sizeof *best);
        }
    }
    return best;
}

void drawing_order(Drawing *drawing) {
    Arena *scratch = arena_new(drawing->arena);
    Weave weave = weave_make(scratch, drawing);
    const uint32_t *order =
        find_order(scratch, &weave, (int64_t)weave.strand_count + weave.tie_count);
    Buckets items = buckets_make(scratch, weave.strand_of, sizeof *weave.strand_of,
                                 drawing->item_count, weave.strand_count);
    drawing->position = NEW_ARRAY(drawing->arena, uint32_t, drawing->item_count);
    for (uint32_t i = 0, position = 0; i < weave.strand_count; i++) {
        for (uint32_t at = items.start[order[i]]; at < items.start[order[i] + 1]; at++) {
            drawing->position[items.members[at]] = position++;
        }
    }
    arena_free(scratch);
}
