// Global sifting (Bachmaier, Brandenburg, Brunner and Huebner). What a strand costs is a step
// function of its place, which changes only at the strands that share a row with it.
#include "layout/weave.h"

// More than any crossings: the cost of being on the wrong side of a wall.
#define FORBIDDEN ((int64_t)1 << 38)

struct Sifter {
    const Weave *weave;
    Buckets rows;
    double *at;
    int64_t *step; // what it costs the strand in hand to pass this one, rightwards
    bool *is_listed;
    Keyed *listed;
    uint32_t listed_count;
    int64_t work;
};

Sifter *sifter_new(Arena *arena, const Weave *weave, Buckets rows) {
    Sifter sifter = {
        .weave = weave,
        .rows = rows,
        .at = NEW_ARRAY(arena, double, weave->strand_count),
        .step = NEW_ARRAY(arena, int64_t, weave->strand_count),
        .is_listed = NEW_ARRAY(arena, bool, weave->strand_count),
        .listed = NEW_ARRAY(arena, Keyed, weave->strand_count),
    };
    return arena_copy(arena, &sifter, 1, sizeof sifter);
}

static void add_step(Sifter *sifter, uint32_t strand, int64_t cost) {
    if (!sifter->is_listed[strand]) {
        sifter->is_listed[strand] = true;
        sifter->step[strand] = 0;
        sifter->listed[sifter->listed_count++] = (Keyed){sifter->at[strand], 0, strand};
    }
    sifter->step[strand] += cost;
}

// What one of the strand's own ties crosses.
static void weigh_tie(Sifter *sifter, uint32_t strand, const Tie *tie) {
    const Weave *weave = sifter->weave;
    bool is_upper = tie->upper == strand;
    uint32_t end = is_upper ? tie->lower : tie->upper;
    double end_at = sifter->at[end];
    for (uint32_t i = sifter->rows.start[tie->gap]; i < sifter->rows.start[tie->gap + 1]; i++) {
        uint32_t other = sifter->rows.members[i];
        if (other != strand && other != end && weave->strands[other].last > tie->gap) {
            int64_t cost = (int64_t)tie->stiffness * weave->strands[other].weight;
            add_step(sifter, other, end_at < sifter->at[other] ? cost : -cost);
        }
    }
    for (uint32_t i = weave->gap_start[tie->gap]; i < weave->gap_start[tie->gap + 1]; i++) {
        const Tie *other = &weave->ties[i];
        uint32_t near = is_upper ? other->upper : other->lower;
        uint32_t far = is_upper ? other->lower : other->upper;
        if (near != strand && far != strand && far != end) {
            int64_t cost = (int64_t)tie->weight * other->weight;
            add_step(sifter, near, end_at < sifter->at[far] ? cost : -cost);
        }
    }
    sifter->work -= bucket_size(sifter->rows, tie->gap) + weave->gap_start[tie->gap + 1] -
                    weave->gap_start[tie->gap];
}

// The ties of others that cross the strand.
static void weigh_body(Sifter *sifter, uint32_t index) {
    const Weave *weave = sifter->weave;
    const Strand *strand = &weave->strands[index];
    for (uint32_t i = weave->gap_start[strand->first]; i < weave->gap_start[strand->last]; i++) {
        const Tie *tie = &weave->ties[i];
        if (tie->upper != index && tie->lower != index) {
            int64_t cost = (int64_t)tie->stiffness * strand->weight;
            cost = sifter->at[tie->upper] < sifter->at[tie->lower] ? cost : -cost;
            add_step(sifter, tie->upper, cost);
            add_step(sifter, tie->lower, -cost);
        }
        sifter->work--;
    }
}

// It stays within its own frame and out of those beside it.
static void weigh_walls(Sifter *sifter, const Strand *strand) {
    const Weave *weave = sifter->weave;
    if (strand->parent != weave->strand_count) {
        add_step(sifter, strand->parent, -FORBIDDEN);
        add_step(sifter, strand->parent + 1, FORBIDDEN);
    }
    for (uint32_t row = strand->first; row <= strand->last; row++) {
        for (uint32_t i = sifter->rows.start[row]; i < sifter->rows.start[row + 1]; i++) {
            uint32_t index = sifter->rows.members[i];
            const Strand *other = &weave->strands[index];
            if (other->kind == ITEM_LEFT_WALL && other->parent == strand->parent &&
                row == max_u32(other->first, strand->first)) {
                add_step(sifter, index, FORBIDDEN);
                add_step(sifter, index + 1, -FORBIDDEN);
            }
        }
        sifter->work -= bucket_size(sifter->rows, row);
    }
}

static void move_to_cheapest(Sifter *sifter, uint32_t strand, bool drift) {
    const Keyed *listed = sifter->listed;
    uint32_t count = sifter->listed_count;
    double at = sifter->at[strand];
    int64_t least = 0;
    for (uint32_t i = 0; i < count; i++) {
        least += listed[i].key < at ? sifter->step[listed[i].index] : 0;
        sifter->is_listed[listed[i].index] = false;
    }

    int64_t cost = 0;
    for (uint32_t i = 0; count > 0 && i <= count; i++) {
        double left = i > 0 ? listed[i - 1].key : listed[0].key - 1;
        double right = i < count ? listed[i].key : left + 1;
        double middle = (left + right) / 2;
        bool is_elsewhere = (i > 0 && at < left) || (i < count && at > right);
        if (left < middle && middle < right &&
            (cost < least || (drift && cost == least && is_elsewhere))) {
            least = cost;
            sifter->at[strand] = middle;
        }
        cost += i < count ? sifter->step[listed[i].index] : 0;
    }
}

static void sift(Sifter *sifter, uint32_t strand, bool drift) {
    const Weave *weave = sifter->weave;
    sifter->listed_count = 0;
    for (uint32_t i = weave->above.start[strand];
         i < weave->above.start[strand + 1] && sifter->work > 0; i++) {
        weigh_tie(sifter, strand, &weave->ties[weave->above.members[i]]);
    }
    for (uint32_t i = weave->below.start[strand];
         i < weave->below.start[strand + 1] && sifter->work > 0; i++) {
        weigh_tie(sifter, strand, &weave->ties[weave->below.members[i]]);
    }
    if (sifter->work <= 0) {
        return;
    }
    weigh_body(sifter, strand);
    weigh_walls(sifter, &weave->strands[strand]);
    keyed_sort(sifter->listed, sifter->listed_count);
    sifter->work -= 4 * (int64_t)sifter->listed_count;
    move_to_cheapest(sifter, strand, drift);
}

void sifter_run(Sifter *sifter, uint32_t *order, bool drift, int64_t *work) {
    const Weave *weave = sifter->weave;

    sifter->work = *work;
    for (uint32_t i = 0; i < weave->strand_count; i++) {
        sifter->at[order[i]] = i;
        sifter->is_listed[i] = false;
    }
    for (uint32_t strand = weave->strand_count; strand-- > 0 && sifter->work > 0;) {
        if (!strand_is_wall(&weave->strands[strand])) {
            sift(sifter, strand, drift);
        }
    }
    for (uint32_t i = 0; i < weave->strand_count; i++) {
        sifter->listed[i] = (Keyed){sifter->at[order[i]], i, order[i]};
    }
    keyed_sort(sifter->listed, weave->strand_count);
    for (uint32_t i = 0; i < weave->strand_count; i++) {
        order[i] = sifter->listed[i].index;
    }
    *work = sifter->work;
}
