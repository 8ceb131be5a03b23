// Hash maps from strings or integers to pointers. Zeroed is empty; always use the same arena.
#pragma once

#include "base/str.h"

typedef struct {
    struct MapEntry *entries;
    size_t count, capacity;
} Map;

// Null if the key is absent.
void *map_get(const Map *map, Str key);
// Where the key's value is kept, null at first; valid until the next insertion.
// The key's bytes are borrowed.
void **map_slot(Arena *arena, Map *map, Str key);

static inline void map_put(Arena *arena, Map *map, Str key, const void *value) {
    *map_slot(arena, map, key) = (void *)value;
}

// The same with integer keys. One map holds one kind of key.
void *map_get_int(const Map *map, uint64_t key);
void **map_slot_int(Arena *arena, Map *map, uint64_t key);

// An index as a map's value.
static inline uint32_t *index_copy(Arena *arena, size_t index) {
    return arena_copy(arena, &(uint32_t){(uint32_t)index}, 1, sizeof(uint32_t));
}

uint64_t hash_bytes(Str bytes, uint64_t seed);
uint64_t hash_mix(uint64_t a, uint64_t b);
