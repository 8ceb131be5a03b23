// The two jobs of the confined child. Only they call libhdf5.
#pragma once

#include "container/hdf5/image.h"
#include "container/hdf5/sandbox.h"

typedef struct {
    Hdf5Image image;
    IndexVec fatal_steps; // ascending: those that earlier children died in, which are left out
} ScanJob;

// Writes the index that wire.h describes.
void child_scan(Sandbox *sandbox, Arena *arena, const void *scan_job);

typedef struct {
    Hdf5Image image;
    uint64_t address;      // of a dataset
    uint64_t first, count; // elements, in row-major order
} DecodeJob;

// Writes the elements in canonical form, or nothing.
void child_decode(Sandbox *sandbox, Arena *arena, const void *decode_job);
