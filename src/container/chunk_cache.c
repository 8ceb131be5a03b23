#include "container/chunk_cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "base/parallel.h"

#define MIN_BUDGET ((size_t)4 << 20)
#define MAX_BUDGET ((size_t)1 << 30)

struct CachedChunk {
    TAILQ_ENTRY(CachedChunk) idle; // while it has no users
    CacheSlot *slot;
    size_t size;
    unsigned users;
    bool is_ready;
    char bytes[];
};

struct ChunkCache {
    pthread_mutex_t lock;
    pthread_cond_t settled;
    TAILQ_HEAD(, CachedChunk) idle; // the least recently used first
    size_t size, readers;
};

static void discard(ChunkCache *cache, CachedChunk *chunk) {
    chunk->slot->chunk = nullptr;
    cache->size -= sizeof *chunk + chunk->size;
    free(chunk);
}

static void cache_free(void *resource) {
    ChunkCache *cache = resource;
    for (CachedChunk *chunk = TAILQ_FIRST(&cache->idle), *next; chunk; chunk = next) {
        next = TAILQ_NEXT(chunk, idle);
        free(chunk);
    }
    pthread_cond_destroy(&cache->settled);
    pthread_mutex_destroy(&cache->lock);
}

ChunkCache *cache_new(Arena *arena) {
    ChunkCache *cache = NEW(arena, ChunkCache);
    pthread_mutex_init(&cache->lock, nullptr);
    pthread_cond_init(&cache->settled, nullptr);
    TAILQ_INIT(&cache->idle);
    cache->readers = parallel_workers();
    arena_defer(arena, cache_free, cache);
    return cache;
}

bool cache_is_busy(ChunkCache *cache, const CacheSlot *slot) {
    pthread_mutex_lock(&cache->lock);
    bool is_busy = slot->chunk && !slot->chunk->is_ready;
    pthread_mutex_unlock(&cache->lock);
    return is_busy;
}

// Claims the slot for a chunk that this thread will decode, evicting others to make room.
static CachedChunk *claim(ChunkCache *cache, const CacheRequest *request) {
    size_t shares = cache->readers + 1;
    size_t budget = request->working_set < MAX_BUDGET / shares
                        ? MIN_BUDGET + request->working_set * shares
                        : MAX_BUDGET;
    for (CachedChunk *old = TAILQ_FIRST(&cache->idle), *next;
         old && cache->size + request->size > budget; old = next) {
        next = TAILQ_NEXT(old, idle);
        TAILQ_REMOVE(&cache->idle, old, idle);
        discard(cache, old);
    }
    CachedChunk *chunk = malloc(sizeof *chunk + request->size);
    if (chunk) {
        *chunk = (CachedChunk){.slot = request->slot, .size = request->size, .users = 1};
        cache->size += sizeof *chunk + chunk->size;
        request->slot->chunk = chunk;
    }
    return chunk;
}

const char *cache_acquire(ChunkCache *cache, const CacheRequest *request, Error *error) {
    pthread_mutex_lock(&cache->lock);
    while (request->slot->chunk && !request->slot->chunk->is_ready) {
        pthread_cond_wait(&cache->settled, &cache->lock);
    }
    CachedChunk *chunk = request->slot->chunk;
    if (chunk) {
        if (chunk->users++ == 0) {
            TAILQ_REMOVE(&cache->idle, chunk, idle);
        }
        pthread_mutex_unlock(&cache->lock);
        return chunk->bytes;
    }
    chunk = claim(cache, request);
    pthread_mutex_unlock(&cache->lock);
    if (!chunk) {
        error_set(error, "out of memory");
        return nullptr;
    }
    bool decoded = request->decode(request->context, request->index, chunk->bytes, error);
    pthread_mutex_lock(&cache->lock);
    chunk->is_ready = decoded;
    if (!decoded) {
        discard(cache, chunk);
    }
    pthread_cond_broadcast(&cache->settled);
    pthread_mutex_unlock(&cache->lock);
    return decoded ? chunk->bytes : nullptr;
}

void cache_release(ChunkCache *cache, CacheSlot *slot) {
    pthread_mutex_lock(&cache->lock);
    if (--slot->chunk->users == 0) {
        TAILQ_INSERT_TAIL(&cache->idle, slot->chunk, idle);
    }
    pthread_mutex_unlock(&cache->lock);
}
