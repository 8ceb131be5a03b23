#include "analysis/diff/weights.h"

// ---- Graphs ----

typedef struct {
    Arena *arena;
    Diff *diff;
    Weights weights;
    Map queued; // pairs of graphs
} Comparer;

static void queue_graphs(Comparer *comparer, uint32_t before, uint32_t after) {
    void **seen = map_slot_int(comparer->arena, &comparer->queued, (uint64_t)before << 32 | after);
    if (!*seen) {
        *seen = comparer;
        vec_push(comparer->arena, &comparer->diff->graphs, (GraphPair){{before, after}});
    }
}

static const uint32_t *node_partners(Arena *arena, const Match *match, int side) {
    uint32_t count = match->sketch[side].graph->node_count;
    return arena_copy(arena, match->pairing.partner[side], count, sizeof(uint32_t));
}

static const uint32_t *value_partners(Arena *arena, const Match *match) {
    const Sketch *before = &match->sketch[BEFORE];
    uint32_t *partners = NEW_ARRAY(arena, uint32_t, before->graph->value_count);
    for (uint32_t v = 0; v < before->graph->value_count; v++) {
        Origin origin = before->origins[v];
        uint32_t partner =
            origin.vertex == NNL_NONE ? NNL_NONE : match->pairing.partner[BEFORE][origin.vertex];
        const Vertex *vertex =
            partner == NNL_NONE ? nullptr : &match->sketch[AFTER].vertices[partner];
        bool exists = vertex && origin.output < vertex->output_count;
        partners[v] = exists ? vertex->outputs[origin.output].value : NNL_NONE;
    }
    return partners;
}

static void compare_graphs(Comparer *comparer, size_t index) {
    Diff *diff = comparer->diff;
    Arena *arena = comparer->arena;
    GraphPair pair = diff->graphs.items[index];
    Sketch sketch[2];
    for (int side = 0; side < 2; side++) {
        sketch[side] = sketch_graph(arena, diff->model[side], pair.graph[side]);
    }
    Match match = match_graphs(arena, sketch);
    for (size_t i = 0; i < match.changes.count; i++) {
        vec_push(arena, &diff->changes, match.changes.items[i]);
    }
    diff->renumbered += match.renumbered;
    weights_of_match(&comparer->weights, &match);
    pair.nodes[BEFORE] = node_partners(arena, &match, BEFORE);
    pair.nodes[AFTER] = node_partners(arena, &match, AFTER);
    pair.values = value_partners(arena, &match);
    diff->graphs.items[index] = pair;

    for (uint32_t n = 0; n < sketch[AFTER].graph->node_count; n++) {
        const Node *after = &sketch[AFTER].graph->nodes[n];
        uint32_t partner = pair.nodes[AFTER][n];
        const Node *before = partner == NNL_NONE ? nullptr : &sketch[BEFORE].graph->nodes[partner];
        for (uint32_t b = 0; before && b < before->graph_count && b < after->graph_count; b++) {
            queue_graphs(comparer, before->graphs[b], after->graphs[b]);
        }
    }
}

// ---- Tensors ----

static bool values_line_up(const TensorPair *pair) {
    const Tensor *a = pair->tensor[BEFORE], *b = pair->tensor[AFTER];
    return a && b && shape_equal(a->shape, b->shape);
}

static Verdict judge(const TensorPair *pair, double tolerance) {
    const Tensor *a = pair->tensor[BEFORE], *b = pair->tensor[AFTER];
    const Comparison *comparison = &pair->comparison;
    if (!values_line_up(pair)) {
        return !a ? VERDICT_ADDED : !b ? VERDICT_REMOVED : VERDICT_RESHAPED;
    }
    if (comparison->unknown) {
        return VERDICT_UNKNOWN;
    }
    if (comparison->differing == 0 && a->dtype == b->dtype) {
        return VERDICT_IDENTICAL;
    }
    if (tolerance > 0 && comparison->non_finite == 0 && comparison->relative_l2 <= tolerance) {
        return VERDICT_CLOSE;
    }
    return comparison->differing == 0 ? VERDICT_RETYPED : VERDICT_DIFFERENT;
}

static bool compare_values(Arena *arena, Diff *diff, Progress *progress, Error *error) {
    size_t count = diff->tensors.count;
    const Tensor **sides[2];
    for (int side = 0; side < 2; side++) {
        sides[side] = NEW_ARRAY(arena, const Tensor *, count);
        for (size_t i = 0; i < count; i++) {
            const TensorPair *pair = &diff->tensors.items[i];
            sides[side][i] = values_line_up(pair) ? pair->tensor[side] : nullptr;
        }
    }
    const Comparison *results = compare_tensors(arena, sides[0], sides[1], count, progress, error);
    for (size_t i = 0; results && i < count; i++) {
        diff->tensors.items[i].comparison = results[i];
    }
    return results != nullptr;
}

// An architecture alone, as Keras's JSON is, has no values that could differ.
static bool is_meant_without_weights(const Model *model) {
    for (uint32_t i = 0; i < model->warning_count; i++) {
        if (model->warnings[i].kind == NNL_MISSING_DATA) {
            return false;
        }
    }
    return true;
}

bool diff_pair_differs(const TensorPair *pair) {
    return pair->verdict > VERDICT_CLOSE || pair->renamed;
}

static void give_verdicts(Diff *diff, DiffOptions options) {
    bool lacks_nothing = is_meant_without_weights(diff->model[BEFORE]) &&
                         is_meant_without_weights(diff->model[AFTER]);
    size_t kept = 0;
    for (size_t i = 0; i < diff->tensors.count; i++) {
        TensorPair pair = diff->tensors.items[i];
        if (options.no_weights && values_line_up(&pair)) {
            // Another element type shows without reading, unless a tolerance forgives it.
            if (pair.tensor[BEFORE]->dtype == pair.tensor[AFTER]->dtype || options.tolerance > 0) {
                continue;
            }
            pair.comparison.unknown = "the values were not read";
        }
        pair.verdict = judge(&pair, options.tolerance);
        bool is_moot = pair.verdict == VERDICT_UNKNOWN && lacks_nothing &&
                       pair.tensor[BEFORE]->absent && pair.tensor[AFTER]->absent &&
                       pair.tensor[BEFORE]->dtype == pair.tensor[AFTER]->dtype;
        diff->differs |= diff_pair_differs(&pair) && !is_moot;
        diff->verdicts[pair.verdict]++;
        diff->tensors.items[kept++] = pair;
    }
    diff->tensors.count = kept;
}

const Diff *diff_models(Arena *arena, const Model *before, const Model *after, DiffOptions options,
                        Progress *progress, Error *error) {
    Diff *diff = NEW(arena, Diff);
    *diff = (Diff){{before, after}};
    Comparer comparer = {arena, diff, weights_begin(arena, diff)};
    if (before->graphs->is_tree == after->graphs->is_tree) {
        queue_graphs(&comparer, 0, 0);
    }
    for (size_t i = 0; i < diff->graphs.count; i++) {
        compare_graphs(&comparer, i);
    }
    weights_finish(&comparer.weights, !options.no_weights);
    if (!options.no_weights && !compare_values(arena, diff, progress, error)) {
        return nullptr;
    }
    diff->differs = diff->changes.count > 0;
    give_verdicts(diff, options);
    return diff;
}
