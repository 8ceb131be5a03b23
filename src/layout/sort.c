#include "layout/sort.h"

#include <stdlib.h>
#include <string.h>

// Moves for each item, beyond which insertion loses to qsort.
#define INSERTION_MOVES 12

Buckets buckets_make(Arena *arena, const uint32_t *keys, size_t stride, uint32_t count,
                     uint32_t key_count) {
    size_t step = stride / sizeof *keys;
    uint32_t *start = NEW_ARRAY(arena, uint32_t, (size_t)key_count + 2);
    for (uint32_t i = 0; i < count; i++) {
        if (keys[i * step] != NNL_NONE) {
            start[keys[i * step] + 2]++;
        }
    }
    for (uint32_t key = 0; key < key_count; key++) {
        start[key + 2] += start[key + 1];
    }
    uint32_t *members = NEW_ARRAY(arena, uint32_t, start[key_count + 1]);
    for (uint32_t i = 0; i < count; i++) {
        if (keys[i * step] != NNL_NONE) {
            members[start[keys[i * step] + 1]++] = i;
        }
    }
    return (Buckets){start, members};
}

static bool precedes(const Keyed *a, const Keyed *b) {
    if (a->key != b->key) {
        return a->key < b->key;
    }
    return a->tie != b->tie ? a->tie < b->tie : a->index < b->index;
}

static int compare_keyed(const void *a, const void *b) {
    return precedes(b, a) - precedes(a, b);
}

void keyed_sort(Keyed *items, size_t count) {
    size_t moves = 0;
    for (size_t i = 1; i < count; i++) {
        Keyed item = items[i];
        size_t at = i;
        for (; at > 0 && precedes(&item, &items[at - 1]); at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
        moves += i - at;
        if (moves > INSERTION_MOVES * count) {
            qsort(items, count, sizeof *items, compare_keyed);
            return;
        }
    }
}
