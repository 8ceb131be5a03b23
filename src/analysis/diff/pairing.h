// Pairs the items of two lists, one round of keys after another.
#pragma once

#include "tensor/shape.h"

typedef struct {
    Arena *arena;
    uint32_t count[2];
    uint32_t *partner[2]; // NNL_NONE while an item is free
    IndexVec made;        // the first item of each pair, in the order they were made
} Pairing;

Pairing pairing_new(Arena *arena, uint32_t first_count, uint32_t second_count);

static inline bool pairing_is_free(const Pairing *pairing, int side, uint32_t item) {
    return item != NNL_NONE && pairing->partner[side][item] == NNL_NONE;
}

// Does nothing unless both are free.
void pairing_join(Pairing *pairing, uint32_t first, uint32_t second);

typedef enum {
    PAIR_UNIQUE, // one item on each side has the key
    PAIR_EVEN,   // equally many have it: in order
    PAIR_ANY     // in order, while both sides have some
} PairRule;

// 0 leaves the item out.
typedef uint64_t (*PairKey)(const void *context, int side, uint32_t item);

// Pairs free items that have the same key.
void pairing_by_key(Pairing *pairing, PairRule rule, PairKey key, const void *context);
// The same, among some items only.
void pairing_among(Pairing *pairing, const IndexVec items[2], PairRule rule, PairKey key,
                   const void *context);

// A key of text; 0 if it is empty.
uint64_t name_key(const char *name);
// The same without the numbers that frameworks add to keep names apart, so "dense_3/kernel:0" and
// "dense/kernel" have one key.
uint64_t stem_key(const char *name);
uint64_t shape_key(Shape shape);
