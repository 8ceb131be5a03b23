// The files in tests/fixtures, whole and with seeded damage.
#pragma once

#include "test.h"

#include <stdlib.h>

#include "container/disk.h"

static inline Str read_file(Arena *arena, const char *path) {
    Error error;
    const File *file = disk_file(file_set_new(arena), path, &error);
    if (!file) {
        print_error("%s: %s\n", path, error.message);
        abort();
    }
    return (Str){arena_copy(arena, file->bytes.data, file->bytes.size, 1), file->bytes.size};
}

static inline Str fixture(Arena *arena, const char *name) {
    return read_file(arena, text_format(arena, "tests/fixtures/%s", name));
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
