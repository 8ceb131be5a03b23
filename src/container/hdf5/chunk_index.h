// Where a dataset's chunks lie, from any of HDF5's six kinds of chunk index. libhdf5 1.10 can only
// search its whole index for each chunk, and cannot read those that HDF5 2.0 writes.
#pragma once

#include "container/hdf5/header.h"

typedef struct {
    int rank;
    const hsize_t *sizes, *max_sizes, *chunk_sizes;
    uint64_t chunk_bytes;
    bool is_filtered;
    WireChunk *places; // zeroed, for each chunk in row-major order
    uint64_t found;
} ChunkTable;

// Fills the table. False if the index is damaged or cut off.
bool chunk_index_read(Driver *driver, Str layout, ChunkTable *table);

static inline uint64_t chunks_in(uint64_t size, uint64_t chunk_size) {
    return size / chunk_size + (size % chunk_size != 0);
}
