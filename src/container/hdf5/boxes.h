#pragma once

#include "container/hdf5/wire.h"

typedef struct {
    uint64_t start[WIRE_MAX_RANK], size[WIRE_MAX_RANK];
    uint64_t count; // of elements
} Box;

// The largest box of an array that starts at row-major position `first`, is one run of positions,
// and has at most `most` elements. A range is at most 2 * rank - 1 of them.
static inline Box box_at(const uint64_t *sizes, int rank, uint64_t first, uint64_t most) {
    Box box = {.count = 1};
    bool grows = true;
    for (int axis = rank - 1; axis >= 0; axis--) {
        box.start[axis] = first % sizes[axis];
        first /= sizes[axis];
        uint64_t room = sizes[axis] - box.start[axis];
        box.size[axis] = !grows ? 1 : room < most ? room : most;
        box.count *= box.size[axis];
        most /= sizes[axis];
        grows = grows && box.size[axis] == sizes[axis];
    }
    return box;
}
