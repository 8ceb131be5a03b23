#include "analysis/diff/match.h"

static const Vertex *vertex_at(const void *context, int side, uint32_t item) {
    return &((const Match *)context)->sketch[side].vertices[item];
}

// An output has the name of the node that makes it, so the two are kept apart.
static uint64_t by_name(const void *context, int side, uint32_t item) {
    const Vertex *vertex = vertex_at(context, side, item);
    uint64_t key = name_key(vertex->name);
    return key && !vertex->node ? hash_mix(key, vertex->kind) | 1 : key;
}

static uint64_t by_name_and_kind(const void *context, int side, uint32_t item) {
    const Vertex *vertex = vertex_at(context, side, item);
    return *vertex->name ? hash_mix(name_key(vertex->name), vertex->kind) | 1 : 0;
}

static uint64_t by_stem_and_kind(const void *context, int side, uint32_t item) {
    const Vertex *vertex = vertex_at(context, side, item);
    return *vertex->name ? hash_mix(stem_key(vertex->name), vertex->kind) | 1 : 0;
}

static uint64_t by_stem_and_label(const void *context, int side, uint32_t item) {
    const Vertex *vertex = vertex_at(context, side, item);
    return hash_mix(stem_key(vertex->name), vertex->label) | 1;
}

static uint64_t by_surroundings(const void *context, int side, uint32_t item) {
    const Vertex *vertex = vertex_at(context, side, item);
    return hash_mix(vertex->above, vertex->below) | 1;
}

static uint64_t by_stem_and_surroundings(const void *context, int side, uint32_t item) {
    const Vertex *vertex = vertex_at(context, side, item);
    return hash_mix(stem_key(vertex->name), by_surroundings(context, side, item)) | 1;
}

static uint64_t by_above(const void *context, int side, uint32_t item) {
    return vertex_at(context, side, item)->above;
}

static uint64_t by_below(const void *context, int side, uint32_t item) {
    return vertex_at(context, side, item)->below;
}

static uint64_t by_label(const void *context, int side, uint32_t item) {
    return vertex_at(context, side, item)->label;
}

static uint64_t by_kind(const void *context, int side, uint32_t item) {
    return vertex_at(context, side, item)->kind;
}

// Pairs the free neighbours of every pair, and theirs in turn.
static void spread(Match *match, PairKey key) {
    Pairing *pairing = &match->pairing;
    for (size_t next = 0; next < pairing->made.count; next++) {
        uint32_t first = pairing->made.items[next];
        const Vertex *a = vertex_at(match, BEFORE, first);
        const Vertex *b = vertex_at(match, AFTER, pairing->partner[BEFORE][first]);
        for (uint32_t i = 0; i < a->input_count && i < b->input_count; i++) {
            uint32_t x = sketch_feeder(&match->sketch[BEFORE], a, i);
            uint32_t y = sketch_feeder(&match->sketch[AFTER], b, i);
            if (pairing_is_free(pairing, BEFORE, x) && pairing_is_free(pairing, AFTER, y) &&
                key(match, BEFORE, x) == key(match, AFTER, y)) {
                pairing_join(pairing, x, y);
            }
        }
        if (a->readers.count > 0 && b->readers.count > 0) {
            pairing_among(pairing, (IndexVec[]){a->readers, b->readers}, PAIR_EVEN, key, match);
        }
    }
}

static void pair_by_names(Match *match) {
    pairing_by_key(&match->pairing, PAIR_EVEN, by_name_and_kind, match);
}

// From the surest evidence to the weakest.
static void pair_by_structure(Match *match) {
    Pairing *pairing = &match->pairing;
    pairing_by_key(pairing, PAIR_UNIQUE, by_stem_and_surroundings, match);
    spread(match, by_stem_and_surroundings);
    pairing_by_key(pairing, PAIR_EVEN, by_stem_and_surroundings, match);
    pairing_by_key(pairing, PAIR_UNIQUE, by_surroundings, match);
    pairing_by_key(pairing, PAIR_UNIQUE, by_above, match);
    pairing_by_key(pairing, PAIR_UNIQUE, by_below, match);
    spread(match, by_label);
    pairing_by_key(pairing, PAIR_UNIQUE, by_stem_and_label, match);
    spread(match, by_label);
    spread(match, by_kind);
    pairing_by_key(pairing, PAIR_EVEN, by_stem_and_label, match);
    spread(match, by_kind);
}

static Match try_order(Arena *arena, const Sketch sketch[2], bool names_first) {
    Match match = {sketch,
                   pairing_new(arena, sketch[BEFORE].vertex_count, sketch[AFTER].vertex_count)};
    if (names_first) {
        pair_by_names(&match);
        pairing_by_key(&match.pairing, PAIR_UNIQUE, by_name, &match);
    }
    if (match.pairing.made.count < match.pairing.count[BEFORE]) {
        pair_by_structure(&match);
        pair_by_names(&match);
        pairing_by_key(&match.pairing, PAIR_UNIQUE, by_name, &match);
    }
    if (sketch[BEFORE].graph->is_tree) {
        pairing_by_key(&match.pairing, PAIR_EVEN, by_stem_and_kind, &match);
    }
    match_list_changes(&match);
    return match;
}

static size_t loose_ends(const Match *match) {
    const Pairing *pairing = &match->pairing;
    return (size_t)pairing->count[BEFORE] + pairing->count[AFTER] - 2 * pairing->made.count;
}

Match match_graphs(Arena *arena, const Sketch sketch[2]) {
    Match named = try_order(arena, sketch, true);
    // Without a name that only one side has, nothing was renumbered.
    if (named.renumbered == 0 && loose_ends(&named) == 0) {
        return named;
    }
    Match structural = try_order(arena, sketch, false);
    bool is_simpler = structural.changes.count < named.changes.count;
    // Names that slid along pair a tree's groups without a change, but out of order.
    bool slid = sketch[BEFORE].graph->is_tree && loose_ends(&structural) == 0 &&
                structural.changes.count == named.changes.count;
    return is_simpler || slid ? structural : named;
}

// ---- Inputs ----

static uint64_t by_input_name(const void *context, int side, uint32_t item) {
    const Vertex *const *vertices = context;
    return name_key(vertices[side]->inputs[item].name) | 1;
}

static uint64_t by_input_stem(const void *context, int side, uint32_t item) {
    const Vertex *const *vertices = context;
    return stem_key(vertices[side]->inputs[item].name);
}

Pairing match_inputs(Arena *arena, const Match *match, uint32_t before, uint32_t after) {
    const Vertex *vertices[] = {vertex_at(match, BEFORE, before), vertex_at(match, AFTER, after)};
    uint32_t count = vertices[BEFORE]->input_count;
    Pairing inputs = pairing_new(arena, count, vertices[AFTER]->input_count);
    pairing_by_key(&inputs, PAIR_ANY, by_input_name, vertices);
    pairing_by_key(&inputs, PAIR_EVEN, by_input_stem, vertices);
    // In a graph, other operators and formats have other names for the same position.
    for (uint32_t i = 0;
         !match->sketch->graph->is_tree && count == inputs.count[AFTER] && i < count; i++) {
        pairing_join(&inputs, i, i);
    }
    return inputs;
}
