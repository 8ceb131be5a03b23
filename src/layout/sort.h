// The two sorts that the layout is made of.
#pragma once

#include "base/arena.h"
#include "base/number.h"

// Indexes by key: those of key k are members[start[k]] up to members[start[k + 1]].
typedef struct {
    uint32_t *start, *members;
} Buckets;

// Sorts the indexes below `count` by keys that lie `stride` bytes apart, keeping their order
// within a key. Those whose key is NNL_NONE are left out.
Buckets buckets_make(Arena *arena, const uint32_t *keys, size_t stride, uint32_t count,
                     uint32_t key_count);

#define BUCKETS_BY(arena, items, field, count, key_count)                                          \
    buckets_make(arena, (count) ? &(items)->field : nullptr, sizeof *(items), count, key_count)

static inline uint32_t bucket_size(Buckets buckets, uint32_t key) {
    return buckets.start[key + 1] - buckets.start[key];
}

static inline uint32_t *bucket_members(Buckets buckets, uint32_t key) {
    return buckets.members + buckets.start[key];
}

typedef struct {
    double key;
    uint32_t tie, index;
} Keyed;

// By `key`, then by `tie`. Fastest when they are nearly in order.
void keyed_sort(Keyed *items, size_t count);
