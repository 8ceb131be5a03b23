// Decoded chunks of one file, shared by all threads, so that each is unpacked once in a pass.
#pragma once

#include "base/arena.h"

typedef struct ChunkCache ChunkCache;

typedef struct CachedChunk CachedChunk;

// Where the cache keeps one chunk. Zeroed is empty, and only the cache touches it.
typedef struct {
    CachedChunk *chunk;
} CacheSlot;

typedef struct {
    CacheSlot *slot;
    size_t size;
    size_t working_set; // how many bytes of chunks one reader of this dataset keeps coming back to
    bool (*decode)(const void *context, uint64_t index, char *out, Error *error);
    const void *context;
    uint64_t index;
} CacheRequest;

ChunkCache *cache_new(Arena *arena);

// Whether another thread is decoding the chunk now.
bool cache_is_busy(ChunkCache *cache, const CacheSlot *slot);
// The chunk's bytes, which stay until `cache_release`. Null on failure.
const char *cache_acquire(ChunkCache *cache, const CacheRequest *request, Error *error);
void cache_release(ChunkCache *cache, CacheSlot *slot);
