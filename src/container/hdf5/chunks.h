// The blobs of datasets that do not lie in the file as one run of bytes.
#pragma once

#include "container/chunk_cache.h"
#include "container/hdf5/filters.h"
#include "container/hdf5/image.h"
#include "tensor/blob.h"

#define CHUNKED_MAX_ITEM 256 // bytes of an element

// A dataset of at least one element, whose size in bytes does not overflow.
typedef struct {
    Hdf5Image image;
    ChunkCache *cache;
    uint64_t address; // of its object
    size_t item_size;
    uint64_t count;
    int rank;
    const uint64_t *sizes;
} StoredArray;

typedef struct {
    const uint64_t *sizes; // of one chunk
    Filters filters;
    Str fill;   // one element, or empty for zeros
    Str places; // a WireChunk for each chunk, in any alignment; or empty if none was written
} Chunking;

// Checks the chunks against the array and the file, and gives null or why they cannot be read.
// Takes their size from the `unclaimed` bytes of the file. Borrows what the arguments point to.
const char *chunked_blob(Arena *arena, const StoredArray *array, const Chunking *chunking,
                         uint64_t *unclaimed, Blob *blob);

// Has a confined child decode what is read.
Blob indirect_blob(Arena *arena, const StoredArray *array);
