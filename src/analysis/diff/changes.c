// What differs between matched vertices, and which have no match.
#include "analysis/diff/match.h"

typedef struct {
    Match *match;
    Arena *arena;
    uint32_t vertex[2];
    const Vertex *of[2];
} Couple;

static void add_change(const Couple *couple, ChangeKind kind, const char *what, Attr before,
                       Attr after) {
    const Vertex *shown = couple->of[AFTER] ? couple->of[AFTER] : couple->of[BEFORE];
    Change change = {kind, .name = shown->name, .type = shown->type, .what = what,
                     .value = {attr_named(nullptr, before), attr_named(nullptr, after)}};
    for (int side = 0; side < 2; side++) {
        const Vertex *vertex = couple->of[side];
        change.graph[side] = vertex ? couple->match->sketch[side].index : NNL_NONE;
        change.node[side] = vertex && vertex->node ? couple->vertex[side] : NNL_NONE;
    }
    vec_push(couple->arena, &couple->match->changes, change);
}

static void add_text_change(const Couple *couple, ChangeKind kind, const char *what,
                            const char *before, const char *after) {
    add_change(couple, kind, what, before ? attr_text(before) : attr_null(),
               after ? attr_text(after) : attr_null());
}

// ---- Attributes ----

static void compare_attributes(const Couple *couple, const char *path, const Attr *a,
                               const Attr *b);

static const char *path_to(Arena *arena, const char *path, const Attr *item) {
    return *path ? text_format(arena, "%s.%s", path, item->name) : item->name;
}

static uint64_t by_item_name(const void *context, int side, uint32_t item) {
    const Attr *const *maps = context;
    return name_key(maps[side]->items[item].name) | 1;
}

static void compare_maps(const Couple *couple, const char *path, const Attr *a, const Attr *b) {
    Pairing items = pairing_new(couple->arena, a->count, b->count);
    pairing_by_key(&items, PAIR_ANY, by_item_name, (const Attr *[]){a, b});
    for (uint32_t i = 0; i < b->count; i++) {
        compare_attributes(couple, path_to(couple->arena, path, &b->items[i]),
                           attr_at(a, items.partner[AFTER][i]), &b->items[i]);
    }
    for (uint32_t i = 0; i < a->count; i++) {
        if (pairing_is_free(&items, BEFORE, i)) {
            compare_attributes(couple, path_to(couple->arena, path, &a->items[i]), &a->items[i],
                               nullptr);
        }
    }
}

// The rank that an axis counts in, if the node's input and output agree on it.
static int64_t axis_rank(const Couple *couple, int side) {
    const Vertex *vertex = couple->of[side];
    const Value *values = couple->match->sketch[side].graph->values;
    if (vertex->input_count == 0 || vertex->output_count == 0) {
        return NNL_UNKNOWN;
    }
    int32_t rank = values[vertex->inputs[0].value].shape.rank;
    return rank == values[vertex->outputs[0].value].shape.rank ? rank : NNL_UNKNOWN;
}

// Keras 2 saves [3] where Keras 3 saves -1.
static bool same_axes(const Couple *couple, const Attr *a, const Attr *b) {
    int64_t rank = axis_rank(couple, BEFORE);
    bool is_list[] = {attr_is(a, NNL_LIST), attr_is(b, NNL_LIST)};
    uint32_t count = is_list[BEFORE] ? a->count : 1;
    bool same =
        rank > 0 && rank == axis_rank(couple, AFTER) && count == (is_list[AFTER] ? b->count : 1);
    for (uint32_t i = 0; same && i < count; i++) {
        const Attr *x = is_list[BEFORE] ? attr_at(a, i) : a,
                   *y = is_list[AFTER] ? attr_at(b, i) : b;
        same = attr_is(x, NNL_INT) && attr_is(y, NNL_INT) &&
               x->integer + (x->integer < 0 ? rank : 0) == y->integer + (y->integer < 0 ? rank : 0);
    }
    return same;
}

static void compare_attributes(const Couple *couple, const char *path, const Attr *a,
                               const Attr *b) {
    if (attr_equal(a, b) || (strcmp(path, "axis") == 0 && same_axes(couple, a, b)) ||
        (attribute_is_implied(a) && attribute_is_implied(b)) ||
        (a && b && attribute_is_name(a) && attribute_is_name(b) &&
         stem_key(a->string) == stem_key(b->string))) {
        return;
    }
    if (attr_is(a, NNL_MAP) && attr_is(b, NNL_MAP)) {
        compare_maps(couple, path, a, b);
    } else if (attr_is(a, NNL_LIST) && attr_is(b, NNL_LIST) && attr_count(a) == attr_count(b) &&
               attr_is(attr_at(a, 0), NNL_MAP)) {
        for (uint32_t i = 0; i < attr_count(a); i++) {
            compare_attributes(couple, text_format(couple->arena, "%s[%u]", path, i), attr_at(a, i),
                               attr_at(b, i));
        }
    } else {
        add_change(couple, CHANGE_ATTRIBUTE, path, a ? *a : attr_null(), b ? *b : attr_null());
    }
}

// ---- Wires ----

// Null for a weight, which is compared as a tensor, or for no input.
static const char *source_name(const Couple *couple, int side, uint32_t input) {
    const Sketch *sketch = &couple->match->sketch[side];
    uint32_t value = input == NNL_NONE ? NNL_NONE : couple->of[side]->inputs[input].value;
    if (value == NNL_NONE || sketch->origins[value].tensor != NNL_NONE) {
        return nullptr;
    }
    Origin origin = sketch->origins[value];
    if (origin.vertex == NNL_NONE) {
        return sketch->graph->values[value].name;
    }
    const Vertex *feeder = &sketch->vertices[origin.vertex];
    return feeder->output_count > 1
               ? text_format(couple->arena, "%s:%u", feeder->name, origin.output)
               : feeder->name;
}

static bool same_source(const Couple *couple, uint32_t before, uint32_t after) {
    const Match *match = couple->match;
    Origin a = match->sketch[BEFORE].origins[couple->of[BEFORE]->inputs[before].value];
    Origin b = match->sketch[AFTER].origins[couple->of[AFTER]->inputs[after].value];
    if (a.tensor != NNL_NONE || b.tensor != NNL_NONE) {
        return a.tensor != NNL_NONE && b.tensor != NNL_NONE;
    }
    if (a.vertex == NNL_NONE || b.vertex == NNL_NONE) {
        return a.vertex == b.vertex && stem_key(source_name(couple, BEFORE, before)) ==
                                           stem_key(source_name(couple, AFTER, after));
    }
    return match->pairing.partner[BEFORE][a.vertex] == b.vertex && a.output == b.output;
}

static void compare_wire(const Couple *couple, uint32_t before, uint32_t after) {
    if (before != NNL_NONE && after != NNL_NONE && same_source(couple, before, after)) {
        return;
    }
    const char *from = source_name(couple, BEFORE, before), *to = source_name(couple, AFTER, after);
    if (from || to) {
        const Operand *input = after != NNL_NONE ? &couple->of[AFTER]->inputs[after]
                                                 : &couple->of[BEFORE]->inputs[before];
        add_text_change(couple, CHANGE_REWIRED, input->name, from, to);
    }
}

static void compare_wires(const Couple *couple) {
    Pairing inputs =
        match_inputs(couple->arena, couple->match, couple->vertex[BEFORE], couple->vertex[AFTER]);
    for (uint32_t i = 0; i < inputs.count[AFTER]; i++) {
        compare_wire(couple, inputs.partner[AFTER][i], i);
    }
    for (uint32_t i = 0; i < inputs.count[BEFORE]; i++) {
        if (pairing_is_free(&inputs, BEFORE, i)) {
            compare_wire(couple, i, NNL_NONE);
        }
    }
}

// ---- Outputs ----

// What one file does not determine is no change.
static bool shapes_differ(Shape a, Shape b) {
    for (int32_t d = 0; a.rank == b.rank && d < a.rank; d++) {
        if (a.dims[d].name && b.dims[d].name &&
            stem_key(a.dims[d].name) != stem_key(b.dims[d].name)) {
            return true;
        }
    }
    return a.rank != NNL_UNKNOWN && b.rank != NNL_UNKNOWN && !shape_equal(a, b);
}

static void compare_outputs(const Couple *couple) {
    const Vertex *before = couple->of[BEFORE], *after = couple->of[AFTER];
    for (uint32_t o = 0; o < before->output_count && o < after->output_count; o++) {
        const Value *a = &couple->match->sketch[BEFORE].graph->values[before->outputs[o].value];
        const Value *b = &couple->match->sketch[AFTER].graph->values[after->outputs[o].value];
        if (shapes_differ(a->shape, b->shape)) {
            add_text_change(couple, CHANGE_SHAPE, after->outputs[o].name,
                            shape_text(couple->arena, a->shape),
                            shape_text(couple->arena, b->shape));
        }
        if (a->dtype != b->dtype && a->dtype != DTYPE(UNKNOWN) && b->dtype != DTYPE(UNKNOWN)) {
            add_text_change(couple, CHANGE_DTYPE, after->outputs[o].name, a->dtype->name,
                            b->dtype->name);
        }
    }
    if (before->output_count != after->output_count) {
        add_change(couple, CHANGE_SHAPE, "number of outputs", attr_int(before->output_count),
                   attr_int(after->output_count));
    }
}

// ---- Vertices ----

static bool is_named_after_feeder(const Couple *couple, int side) {
    const Sketch *sketch = &couple->match->sketch[side];
    const Vertex *vertex = couple->of[side];
    uint32_t feeder =
        vertex->node || !vertex->input_count ? NNL_NONE : sketch_feeder(sketch, vertex, 0);
    return feeder != NNL_NONE && str_starts(str(vertex->name), str(sketch->vertices[feeder].name));
}

static void compare_names(const Couple *couple) {
    const Vertex *a = couple->of[BEFORE], *b = couple->of[AFTER];
    if (strcmp(a->name, b->name) == 0 ||
        (is_named_after_feeder(couple, BEFORE) && is_named_after_feeder(couple, AFTER))) {
        return;
    }
    if (stem_key(a->name) == stem_key(b->name)) {
        couple->match->renumbered++;
    } else {
        add_text_change(couple, CHANGE_RENAMED, "", a->name, b->name);
    }
}

static void compare_couple(const Couple *couple) {
    const Vertex *a = couple->of[BEFORE], *b = couple->of[AFTER];
    bool is_tree = couple->match->sketch->graph->is_tree;
    if (!a || !b) {
        // A group that holds only tensors comes and goes with them.
        const Vertex *lone = a ? a : b;
        if (!is_tree || (lone->node && lone->node->attributes.count > 0)) {
            add_text_change(couple, a ? CHANGE_REMOVED : CHANGE_ADDED, "", nullptr, nullptr);
        }
        return;
    }
    compare_names(couple);
    if (!is_tree && strcmp(a->type, b->type) != 0) {
        add_text_change(couple, CHANGE_OPERATOR, "", a->type, b->type);
    }
    compare_wires(couple);
    if (a->node && b->node) {
        compare_attributes(couple, "", &a->node->attributes, &b->node->attributes);
        if (a->node->graph_count != b->node->graph_count) {
            add_change(couple, CHANGE_ATTRIBUTE, "number of bodies", attr_int(a->node->graph_count),
                       attr_int(b->node->graph_count));
        }
    }
    compare_outputs(couple);
}

static void compare_vertices(Match *match, uint32_t before, uint32_t after) {
    Couple couple = {match, match->pairing.arena, {before, after}};
    for (int side = 0; side < 2; side++) {
        uint32_t vertex = couple.vertex[side];
        couple.of[side] = vertex == NNL_NONE ? nullptr : &match->sketch[side].vertices[vertex];
    }
    if (couple.of[BEFORE] || couple.of[AFTER]) {
        compare_couple(&couple);
    }
}

// In the order of the second graph, with what was removed where it used to be.
void match_list_changes(Match *match) {
    const Pairing *pairing = &match->pairing;
    uint32_t passed = 0;
    for (uint32_t after = 0; after <= pairing->count[AFTER]; after++) {
        bool is_end = after == pairing->count[AFTER];
        uint32_t before = is_end ? pairing->count[BEFORE] : pairing->partner[AFTER][after];
        for (; before != NNL_NONE && passed < before; passed++) {
            if (pairing_is_free(pairing, BEFORE, passed)) {
                compare_vertices(match, passed, NNL_NONE);
            }
        }
        if (!is_end) {
            compare_vertices(match, before, after);
        }
    }
}
