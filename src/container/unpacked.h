// Memory for what compressed data unpacks to, and the limit on it.
#pragma once

#include "container/file.h"

// It has a limit of its own, and so does not count as memory for reading.
typedef struct {
    char *data;
    size_t size, capacity;
} Unpacked;

// Empty. It is freed with the arena.
Unpacked *unpacked_new(Arena *arena);
// Makes room for `more` bytes, which may move the data. The first gives false, and the second
// bails, if there is no memory.
[[nodiscard]] bool unpacked_try_reserve(Unpacked *bytes, size_t more);
void unpacked_reserve(Unpacked *bytes, size_t more);

// Whether a model's files may unpack to this much more.
bool unpack_is_allowed(const FileSet *set, uint64_t size);
// Accounts for bytes that are about to be unpacked, and bails past the limit.
void unpack_spend(FileSet *set, uint64_t size);
// The same limit on one stream, so that a bomb is stopped by its start and not by its whole size.
void unpack_check(uint64_t unpacked, uint64_t packed);
