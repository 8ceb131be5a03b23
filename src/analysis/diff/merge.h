// Two compared models as one, for a picture: the second, with what was removed from the first.
#pragma once

#include "analysis/diff/diff.h"

typedef enum { FATE_SAME, FATE_ADDED, FATE_REMOVED, FATE_CHANGED } Fate;

// In the merged model. Each may be NNL_NONE.
typedef struct {
    uint32_t graph, node, tensor;
} Place;

typedef struct {
    Model model;           // it borrows from both, and has no owner: never close it
    uint8_t *const *fates; // by graph and node
    const Place *changes;  // for each of the diff's changes
    const Place *tensors;  // for each of its pairs of tensors, with a node that takes it
} Merged;

const Merged *diff_merge(Arena *arena, const Diff *diff);
