#include "base/map.h"

typedef struct MapEntry {
    uint64_t hash; // 0 in a free entry
    Str key;       // an integer key is a size with no data
    void *value;
} MapEntry;

static uint64_t fold_product(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_mix(uint64_t a, uint64_t b) {
    return fold_product(fold_product(a ^ 0x2D358DCCAA6C78A5U, 0x9E3779B97F4A7C15U) ^ b,
                        0x8BB84B93962EACC9U);
}

uint64_t hash_bytes(Str bytes, uint64_t seed) {
    uint64_t hash = seed ^ 0x4B33A62ED433D4A3U;
    uint64_t word;
    size_t at = 0;
    for (; at + sizeof word <= bytes.size; at += sizeof word) {
        memcpy(&word, bytes.data + at, sizeof word);
        hash = fold_product(hash ^ word, 0x9E3779B97F4A7C15U);
    }
    for (word = 0; at < bytes.size; at++) {
        word = word << 8 | (uint8_t)bytes.data[at];
    }
    return hash_mix(hash ^ word, bytes.size);
}

// The seed moves with the program's address, so a file cannot be made of keys that collide.
static uint64_t hash_key(Str key) {
    uint64_t seed = (uintptr_t)&hash_mix;
    return (key.data ? hash_bytes(key, seed) : hash_mix(seed, key.size)) | 1ULL << 63;
}

static MapEntry *find_entry(const Map *map, Str key, uint64_t hash) {
    for (size_t at = hash;; at++) {
        MapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->hash == 0 || (entry->hash == hash && entry->key.size == key.size &&
                                 (!key.data || str_equal(entry->key, key)))) {
            return entry;
        }
    }
}

static void grow(Arena *arena, Map *map) {
    Map old = *map;
    size_t capacity = old.capacity ? old.capacity * 2 : 8;
    map->entries = NEW_ARRAY(arena, MapEntry, capacity);
    map->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].hash != 0) {
            *find_entry(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
        }
    }
    arena_release(old.entries, old.capacity, sizeof(MapEntry));
}

static void *get(const Map *map, Str key) {
    return map->count ? find_entry(map, key, hash_key(key))->value : nullptr;
}

static void **slot(Arena *arena, Map *map, Str key) {
    if (map->count * 4 >= map->capacity * 3) {
        grow(arena, map);
    }
    uint64_t hash = hash_key(key);
    MapEntry *entry = find_entry(map, key, hash);
    if (entry->hash == 0) {
        *entry = (MapEntry){hash, key, nullptr};
        map->count++;
    }
    return &entry->value;
}

void *map_get(const Map *map, Str key) {
    return get(map, key.data ? key : STR(""));
}

void **map_slot(Arena *arena, Map *map, Str key) {
    return slot(arena, map, key.data ? key : STR(""));
}

void *map_get_int(const Map *map, uint64_t key) {
    return get(map, (Str){nullptr, key});
}

void **map_slot_int(Arena *arena, Map *map, uint64_t key) {
    return slot(arena, map, (Str){nullptr, key});
}
