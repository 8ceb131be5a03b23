// Barycentre sweeps, and the count of crossings as Barth, Juenger and Mutzel make it.
#include "layout/weave.h"

#include <math.h>
#include <string.h>

typedef struct {
    double sum, weight; // of the places it is tied to; `sum` ends as its key
    double last_key;    // among a frame's members so far
} Centre;

// Where a strand is in the rows above and below a gap.
typedef struct {
    uint32_t index;
    uint32_t passed; // the weight of the strands on its left that pass the gap
} Place;

struct Rows {
    const Weave *weave;
    Buckets rows;
    uint32_t *cursor, *next, *row;
    Place *near, *far;
    Centre *centres;
    Slot *slots;
    Keyed *keyed;
    uint64_t *tree;
};

Rows *rows_new(Arena *arena, const Weave *weave) {
    uint32_t *start = NEW_ARRAY(arena, uint32_t, weave->row_count + 2);
    for (uint32_t i = 0; i < weave->strand_count; i++) {
        start[weave->strands[i].first + 1]++;
        start[weave->strands[i].last + 2]--;
    }
    uint32_t widest = 0;
    for (uint32_t row = 0, width = 0; row < weave->row_count; row++) {
        width += start[row + 1];
        start[row + 1] = start[row] + width;
        widest = max_u32(widest, max_u32(width, weave->gap_start[row + 1] - weave->gap_start[row]));
    }
    size_t count = weave->strand_count + 1;
    Rows rows = {
        .weave = weave,
        .rows = {start, NEW_ARRAY(arena, uint32_t, weave->cell_count)},
        .cursor = NEW_ARRAY(arena, uint32_t, weave->row_count),
        .next = NEW_ARRAY(arena, uint32_t, count),
        .row = NEW_ARRAY(arena, uint32_t, widest),
        .near = NEW_ARRAY(arena, Place, count),
        .far = NEW_ARRAY(arena, Place, count),
        .centres = NEW_ARRAY(arena, Centre, count),
        .slots = NEW_ARRAY(arena, Slot, count),
        .keyed = NEW_ARRAY(arena, Keyed, widest),
        .tree = NEW_ARRAY(arena, uint64_t, widest + 1),
    };
    return arena_copy(arena, &rows, 1, sizeof rows);
}

Buckets rows_members(const Rows *rows) {
    return rows->rows;
}

void rows_load(Rows *rows, const uint32_t *order) {
    const Weave *weave = rows->weave;
    memcpy(rows->cursor, rows->rows.start, weave->row_count * sizeof *rows->cursor);
    for (uint32_t i = 0; i < weave->strand_count; i++) {
        const Strand *strand = &weave->strands[order[i]];
        for (uint32_t row = strand->first; row <= strand->last; row++) {
            rows->rows.members[rows->cursor[row]++] = order[i];
        }
    }
}

static void note_places(const Rows *rows, uint32_t row, uint32_t gap, Place *places) {
    const uint32_t *members = bucket_members(rows->rows, row);
    uint32_t passed = 0;
    for (uint32_t i = 0; i < bucket_size(rows->rows, row); i++) {
        const Strand *strand = &rows->weave->strands[members[i]];
        places[members[i]] = (Place){i, passed};
        passed += strand_passes(strand, gap) ? strand->weight : 0;
    }
}

// The strand that ends above a new one and leads to it with no lane between, or NNL_NONE. Of
// several, the heaviest tie's. It lies at `least` or beyond in its row.
static uint32_t forerunner(const Rows *rows, uint32_t strand, uint32_t least) {
    const Weave *weave = rows->weave;
    uint32_t found = NNL_NONE;
    uint32_t heaviest = 0;
    for (uint32_t i = weave->above.start[strand]; i < weave->above.start[strand + 1]; i++) {
        const Tie *tie = &weave->ties[weave->above.members[i]];
        const Place *place = &rows->near[tie->upper];
        if (tie->gap + 1 == weave->strands[strand].first &&
            tie->gap == weave->strands[tie->upper].last &&
            place->passed == rows->far[strand].passed && place->index >= least &&
            tie->stiffness > heaviest) {
            found = tie->upper;
            heaviest = tie->stiffness;
        }
    }
    return found;
}

// Each strand joins a list where it begins: after the one that it continues, else after its left
// neighbour. A path then stays together in the list, and sifting can move a lane past all of it.
void rows_store(Rows *rows, uint32_t *order) {
    const Weave *weave = rows->weave;
    uint32_t head = weave->strand_count;
    for (uint32_t row = 0; row < weave->row_count; row++) {
        if (row > 0) {
            note_places(rows, row - 1, row - 1, rows->near);
            note_places(rows, row, row - 1, rows->far);
        }
        uint32_t left = head;
        uint32_t least = 0;
        for (uint32_t i = rows->rows.start[row]; i < rows->rows.start[row + 1]; i++) {
            uint32_t strand = rows->rows.members[i];
            if (weave->strands[strand].first == row) {
                uint32_t above = forerunner(rows, strand, least);
                if (above != NNL_NONE) {
                    left = above;
                    least = rows->near[above].index + 1;
                }
                rows->next[strand] = rows->next[left];
                rows->next[left] = strand;
            }
            left = strand;
        }
    }
    for (uint32_t i = 0, strand = head; i < weave->strand_count; i++) {
        order[i] = strand = rows->next[strand];
    }
}

// The weight of the passing strands that lie between the ends of a tie.
static uint32_t weight_between(const Rows *rows, const Tie *tie) {
    uint32_t upper = rows->near[tie->upper].passed;
    uint32_t lower = rows->far[tie->lower].passed;
    if (upper == lower) {
        return 0;
    }
    const Strand *left = &rows->weave->strands[upper < lower ? tie->upper : tie->lower];
    return max_u32(upper, lower) - min_u32(upper, lower) -
           (strand_passes(left, tie->gap) ? left->weight : 0);
}

static uint64_t gap_crossings(Rows *rows, uint32_t gap) {
    const Tie *ties = rows->weave->ties + rows->weave->gap_start[gap];
    uint32_t count = rows->weave->gap_start[gap + 1] - rows->weave->gap_start[gap];
    uint32_t width = bucket_size(rows->rows, gap + 1);
    uint64_t cost = 0;
    note_places(rows, gap, gap, rows->near);
    note_places(rows, gap + 1, gap, rows->far);
    for (uint32_t i = 0; i < count; i++) {
        cost += (uint64_t)ties[i].stiffness * weight_between(rows, &ties[i]);
        rows->keyed[i] =
            (Keyed){rows->near[ties[i].upper].index, rows->far[ties[i].lower].index, i};
    }
    keyed_sort(rows->keyed, count);
    memset(rows->tree, 0, (width + 1) * sizeof *rows->tree);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t from_right = width - rows->keyed[i].tie;
        uint32_t weight = ties[rows->keyed[i].index].weight;
        for (uint32_t at = from_right - 1; at > 0; at &= at - 1) {
            cost += weight * rows->tree[at];
        }
        for (uint32_t at = from_right; at <= width; at += at & -at) {
            rows->tree[at] += weight;
        }
    }
    return cost;
}

uint64_t rows_crossings(Rows *rows) {
    uint64_t cost = 0;
    for (uint32_t gap = 0; gap + 1 < rows->weave->row_count; gap++) {
        cost += gap_crossings(rows, gap);
    }
    return cost;
}

// Finds the key of each strand of a row that has a hold on the row across `gap`.
static void find_centres(Rows *rows, uint32_t row, uint32_t gap) {
    const Weave *weave = rows->weave;
    const uint32_t *members = bucket_members(rows->rows, row);
    uint32_t count = bucket_size(rows->rows, row);
    bool down = row > gap;
    rows->centres[weave->strand_count] = (Centre){.last_key = -INFINITY};
    for (uint32_t i = 0; i < count; i++) {
        rows->centres[members[i]] = (Centre){.last_key = -INFINITY};
    }
    for (uint32_t i = weave->gap_start[gap]; i < weave->gap_start[gap + 1]; i++) {
        const Tie *tie = &weave->ties[i];
        Centre *centre = &rows->centres[down ? tie->lower : tie->upper];
        centre->sum += (double)tie->weight * rows->near[down ? tie->upper : tie->lower].index;
        centre->weight += tie->weight;
    }
    for (uint32_t i = count; i-- > 0;) {
        const Strand *strand = &weave->strands[members[i]];
        Centre *centre = &rows->centres[members[i]];
        if (strand_passes(strand, gap)) {
            uint32_t right = members[i] + (strand->kind == ITEM_LEFT_WALL);
            centre->sum = (double)rows->near[members[i]].index + rows->near[right].index;
            centre->weight = 2;
        } else {
            rows->centres[strand->parent].sum += centre->sum;
            rows->centres[strand->parent].weight += centre->weight;
        }
    }
}

static void sort_row(Rows *rows, uint32_t row, bool flip) {
    const Weave *weave = rows->weave;
    uint32_t *members = bucket_members(rows->rows, row);
    uint32_t count = bucket_size(rows->rows, row);
    uint32_t sorted = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Strand *strand = &weave->strands[members[i]];
        const Centre *centre = &rows->centres[members[i]];
        if (strand->kind == ITEM_RIGHT_WALL) {
            continue;
        }
        // A strand with no hold stays beside its left neighbour.
        double *key = &rows->centres[strand->parent].last_key;
        if (centre->weight > 0) {
            *key = centre->sum / centre->weight;
        }
        rows->keyed[sorted++] = (Keyed){*key, flip ? count - i : i, members[i]};
    }
    keyed_sort(rows->keyed, sorted);
    weave_flatten(weave, members, count, rows->keyed, sorted, rows->slots, rows->row);
    memcpy(members, rows->row, count * sizeof *members);
}

void rows_sweep(Rows *rows, bool down, bool flip) {
    uint32_t gap_count = rows->weave->row_count - 1;
    for (uint32_t step = 0; step < gap_count; step++) {
        uint32_t gap = down ? step : gap_count - 1 - step;
        note_places(rows, gap + !down, gap, rows->near);
        find_centres(rows, gap + down, gap);
        sort_row(rows, gap + down, flip);
    }
}
