// The files in tests/fixtures, whole and with seeded damage.
#pragma once

#include "test.h"

#include <stdio.h>

static inline Str fixture(Arena *arena, const char *name) {
    FILE *file = fopen(text_format(arena, "tests/fixtures/%s", name), "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    char *bytes = arena_alloc(arena, size, 1);
    fseek(file, 0, SEEK_SET);
    assert_int_equal(fread(bytes, 1, size, file), size);
    fclose(file);
    return (Str){bytes, size};
}

// A copy with a few bytes changed, and now and then cut short.
static inline Str damaged(Arena *arena, Str whole, uint64_t *seed) {
    size_t size = test_random(seed) % 8 ? whole.size : 1 + test_random(seed) % whole.size;
    char *bytes = arena_copy(arena, whole.data, size, 1);
    for (uint64_t changes = 1 + test_random(seed) % 3; changes > 0; changes--) {
        uint64_t value = test_random(seed);
        bytes[test_random(seed) % size] = (char)(value & 256 ? value % 16 : value);
    }
    return (Str){bytes, size};
}
