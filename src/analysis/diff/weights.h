// Which tensor of one model stands for which of another.
#pragma once

#include "analysis/diff/match.h"

typedef struct {
    uint32_t of[2];
} TensorIndexes;

typedef struct {
    Diff *diff;
    Pairing pairing;
    // A tensor that several nodes share may stand for several that are not shared.
    Map joined;
    VEC(TensorIndexes) further;
} Weights;

Weights weights_begin(Arena *arena, Diff *diff);
// Pairs the weights of matched nodes.
void weights_of_match(Weights *weights, const Match *match);
// Pairs the rest by name and by content, and fills in the diff's `tensors`, without verdicts.
void weights_finish(Weights *weights, bool may_read_values);
