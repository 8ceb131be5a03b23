#pragma once

#include "container/hdf5/wire.h"

typedef struct {
    WireFilter items[WIRE_MAX_FILTERS]; // in the order that the writer applied them
    unsigned count;
} Filters;

// Whether any of them was applied to the chunk.
static inline bool filters_apply(const Filters *filters, WireChunk chunk) {
    return (~(uint64_t)chunk.skipped & (((uint64_t)1 << filters->count) - 1)) != 0;
}

// Turns a stored chunk into exactly `size` bytes at `out`.
[[nodiscard]] bool filters_undo(const Filters *filters, uint32_t skipped, Str stored, char *out,
                                size_t size, Error *error);
