#include "analysis/diff/weights.h"

#include "tensor/select.h"

#define VALUES_IN_A_FINGERPRINT 256

Weights weights_begin(Arena *arena, Diff *diff) {
    for (int side = 0; side < 2; side++) {
        for (uint32_t t = 0; t < diff->model[side]->tensor_count; t++) {
            diff->has_optimizer[side] |= diff->model[side]->tensors[t].role == NNL_OPTIMIZER;
        }
    }
    return (Weights){diff, pairing_new(arena, diff->model[BEFORE]->tensor_count,
                                       diff->model[AFTER]->tensor_count)};
}

static void join(Weights *weights, uint32_t before, uint32_t after) {
    Pairing *pairing = &weights->pairing;
    pairing_join(pairing, before, after);
    if (pairing->partner[BEFORE][before] == after) {
        return;
    }
    void **seen = map_slot_int(pairing->arena, &weights->joined, (uint64_t)before << 32 | after);
    if (!*seen) {
        *seen = weights;
        vec_push(pairing->arena, &weights->further, (TensorIndexes){{before, after}});
    }
}

void weights_of_match(Weights *weights, const Match *match) {
    const Sketch *a = &match->sketch[BEFORE], *b = &match->sketch[AFTER];
    for (uint32_t v = 0; v < b->vertex_count; v++) {
        uint32_t partner = match->pairing.partner[AFTER][v];
        Pairing inputs = partner == NNL_NONE
                             ? (Pairing){}
                             : match_inputs(match->pairing.arena, match, partner, v);
        for (size_t k = 0; k < inputs.made.count; k++) {
            uint32_t i = inputs.made.items[k], j = inputs.partner[BEFORE][i];
            uint32_t before = a->origins[a->vertices[partner].inputs[i].value].tensor;
            uint32_t after = b->origins[b->vertices[v].inputs[j].value].tensor;
            if (before != NNL_NONE && after != NNL_NONE) {
                join(weights, before, after);
            }
        }
    }
}

// ---- The rest ----

typedef struct {
    const Diff *diff;
    const char **keys[2];
    bool *taken[2]; // by a further pair
} Rest;

static const Tensor *tensor_at(const Rest *rest, int side, uint32_t item) {
    return &rest->diff->model[side]->tensors[item];
}

static uint64_t by_key(const void *context, int side, uint32_t item) {
    const Rest *rest = context;
    return rest->taken[side][item] ? 0 : name_key(rest->keys[side][item]);
}

static uint64_t by_shape(const void *context, int side, uint32_t item) {
    const Rest *rest = context;
    const Tensor *tensor = tensor_at(rest, side, item);
    bool is_state = tensor->role == NNL_OPTIMIZER;
    return rest->taken[side][item] ? 0 : hash_mix(shape_key(tensor->shape), is_state) | 1;
}

static uint64_t by_stem(const void *context, int side, uint32_t item) {
    uint64_t shape = by_shape(context, side, item);
    return shape ? hash_mix(shape, stem_key(tensor_at(context, side, item)->name)) | 1 : 0;
}

static uint64_t by_content(const void *context, int side, uint32_t item) {
    const Tensor *tensor = tensor_at(context, side, item);
    double values[VALUES_IN_A_FINGERPRINT];
    size_t count = tensor->count < COUNT_OF(values) ? tensor->count : COUNT_OF(values);
    uint64_t shape = by_shape(context, side, item);
    Error error;
    return shape && nnl_decode(tensor, 0, count, values, &error)
               ? hash_bytes((Str){(const char *)values, count * sizeof *values}, shape) | 1
               : 0;
}

static void pair_the_rest(Weights *weights, const Rest *rest, bool may_read_values) {
    const Diff *diff = weights->diff;
    Pairing *pairing = &weights->pairing;
    pairing_by_key(pairing, PAIR_UNIQUE, by_key, rest);
    pairing_by_key(pairing, PAIR_EVEN, by_stem, rest);
    if (diff->model[BEFORE]->graphs->is_tree || diff->model[AFTER]->graphs->is_tree) {
        bool names_are_foreign = pairing->made.count == 0;
        if (may_read_values) {
            pairing_by_key(pairing, PAIR_EVEN, by_content, rest);
        }
        if (names_are_foreign && diff->graphs.count == 0) {
            pairing_by_key(pairing, PAIR_UNIQUE, by_shape, rest);
        }
    }
}

static void add_pair(Weights *weights, uint32_t before, uint32_t after) {
    Diff *diff = weights->diff;
    TensorPair pair = {{before == NNL_NONE ? nullptr : &diff->model[BEFORE]->tensors[before],
                        after == NNL_NONE ? nullptr : &diff->model[AFTER]->tensors[after]}};
    const Tensor *a = pair.tensor[BEFORE], *b = pair.tensor[AFTER];
    if (a && b) {
        bool are_trees = diff->graphs.count > 0 && diff->model[AFTER]->graphs->is_tree;
        pair.renamed = are_trees && stem_key(a->name) != stem_key(b->name);
    }
    for (int side = 0; side < 2; side++) {
        const Tensor *lone = pair.tensor[!side] ? nullptr : pair.tensor[side];
        if (lone && lone->role == NNL_OPTIMIZER && !diff->has_optimizer[!side]) {
            return;
        }
    }
    vec_push(weights->pairing.arena, &diff->tensors, pair);
}

void weights_finish(Weights *weights, bool may_read_values) {
    Pairing *pairing = &weights->pairing;
    Rest rest = {weights->diff};
    for (int side = 0; side < 2; side++) {
        const Model *model = weights->diff->model[side];
        rest.keys[side] = tensor_keys(pairing->arena, model->tensors, model->tensor_count);
        rest.taken[side] = NEW_ARRAY(pairing->arena, bool, model->tensor_count);
        for (size_t i = 0; i < weights->further.count; i++) {
            rest.taken[side][weights->further.items[i].of[side]] = true;
        }
    }
    pair_the_rest(weights, &rest, may_read_values);
    for (uint32_t t = 0; t < pairing->count[AFTER]; t++) {
        if (!pairing_is_free(pairing, AFTER, t) || !rest.taken[AFTER][t]) {
            add_pair(weights, pairing->partner[AFTER][t], t);
        }
    }
    for (size_t i = 0; i < weights->further.count; i++) {
        add_pair(weights, weights->further.items[i].of[BEFORE],
                 weights->further.items[i].of[AFTER]);
    }
    for (uint32_t t = 0; t < pairing->count[BEFORE]; t++) {
        if (pairing_is_free(pairing, BEFORE, t) && !rest.taken[BEFORE][t]) {
            add_pair(weights, t, NNL_NONE);
        }
    }
}
