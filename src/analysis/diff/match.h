// Which vertex of one graph stands for which of another.
#pragma once

#include "analysis/diff/diff.h"
#include "analysis/diff/pairing.h"
#include "analysis/diff/sketch.h"

typedef struct {
    const Sketch *sketch; // two
    Pairing pairing;
    ChangeVec changes;
    size_t renumbered;
} Match;

// By name and then by structure, or the other way round where that leaves fewer changes, as it does
// when renumbering has given a layer another's name.
Match match_graphs(Arena *arena, const Sketch sketch[2]);

// Fills in `changes` and `renumbered`.
void match_list_changes(Match *match);

// Pairs the inputs of two matched vertices.
Pairing match_inputs(Arena *arena, const Match *match, uint32_t before, uint32_t after);
