#include "base/arena.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// From this size on an allocation has a block of its own, and can grow in place. Sanitizers see
// overruns only between blocks, so there every allocation has one.
#ifdef NNLENS_SANITIZED
#define OWN_BLOCK_SIZE 0
#else
#define OWN_BLOCK_SIZE 8192
#endif
#define FIRST_CHUNK_SIZE ((size_t)16 << 10)
#define MAX_SMALL_CHUNK_SIZE ((size_t)512 << 10)
#define LARGE_CHUNK_SIZE ((size_t)16 << 20)
#define ALIGNMENT 8

// A member of a doubly linked list, so that it can leave from the middle.
typedef struct Link {
    alignas(max_align_t) struct Link *next;
    struct Link **from;
} Link;

typedef struct Deferred {
    void (*release)(void *);
    void *resource;
    struct Deferred *next;
} Deferred;

struct Arena {
    Link sibling;
    Link *children, *blocks, *large_chunks;
    Deferred *deferred;
    Deferred spare; // for the one release that there is no memory left to record
    char *room;
    size_t room_size, chunk_size;
    Arena *root;
    size_t held;      // by its own blocks
    size_t allowance; // what is left for a root and all below it, if it has a `refusal`
    const char *refusal;
};

static void link_repair(Link *link) {
    *link->from = link;
    if (link->next) {
        link->next->from = &link->next;
    }
}

static void link_insert(Link **list, Link *link) {
    *link = (Link){*list, list};
    link_repair(link);
}

static void link_remove(Link *link) {
    *link->from = link->next;
    if (link->next) {
        link->next->from = link->from;
    }
}

[[noreturn]] static void out_of_memory(void) {
    bail("out of memory");
}

static size_t total_size(size_t count, size_t item_size) {
    size_t size;
    if (ckd_mul(&size, count, item_size) || size > PTRDIFF_MAX / 2) {
        out_of_memory();
    }
    return size;
}

static bool needs_own_block(size_t size) {
    return size + 1 > OWN_BLOCK_SIZE;
}

void arena_restrict(Arena *root, const char *refusal) {
    root->refusal = refusal;
}

void arena_allow(Arena *arena, size_t size) {
    if (arena->root->refusal) {
        arena->root->allowance += size;
    }
}

void arena_require(const Arena *arena, size_t size) {
    if (arena->root->refusal && size > arena->root->allowance) {
        bail("%s", arena->root->refusal);
    }
}

static void hold(Arena *arena, size_t size) {
    arena_require(arena, size);
    if (arena->root->refusal) {
        arena->root->allowance -= size;
        arena->held += size;
    }
}

static void *new_block(Arena *arena, size_t size) {
    hold(arena, size);
    Link *block = calloc(1, sizeof(Link) + size);
    if (!block) {
        out_of_memory();
    }
    link_insert(&arena->blocks, block);
    return block + 1;
}

Arena *arena_new(Arena *parent) {
    Arena *arena = calloc(1, sizeof *arena);
    if (parent && !arena) {
        out_of_memory();
    }
    if (arena) {
        arena->root = parent ? parent->root : arena;
    }
    if (parent) {
        link_insert(&parent->children, &arena->sibling);
    }
    return arena;
}

void arena_free(Arena *arena) {
    if (!arena) {
        return;
    }
    for (Link *child = arena->children, *next; child; child = next) {
        next = child->next;
        arena_free((Arena *)child);
    }
    if (arena->spare.release) {
        arena->spare.release(arena->spare.resource);
    }
    for (const Deferred *deferred = arena->deferred; deferred; deferred = deferred->next) {
        deferred->release(deferred->resource);
    }
    for (Link *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    for (Link *chunk = arena->large_chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        munmap(chunk, LARGE_CHUNK_SIZE);
    }
    if (arena->sibling.from) {
        link_remove(&arena->sibling);
    }
    arena_allow(arena, arena->held);
    free(arena);
}

void arena_defer(Arena *arena, void (*release)(void *resource), void *resource) {
    arena->spare = (Deferred){release, resource, arena->deferred};
    arena->deferred = arena_copy(arena, &arena->spare, 1, sizeof(Deferred));
    arena->spare.release = nullptr;
}

// Once an arena has grown large, page faults are much of what filling it costs. malloc would also
// touch all of a chunk that it reuses, and keep it when it is freed.
static void new_large_chunk(Arena *arena) {
    hold(arena, LARGE_CHUNK_SIZE);
    Link *chunk =
        mmap(nullptr, LARGE_CHUNK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED) {
        out_of_memory();
    }
    madvise(chunk, LARGE_CHUNK_SIZE, MADV_HUGEPAGE);
    link_insert(&arena->large_chunks, chunk);
    arena->room = (char *)(chunk + 1);
    arena->room_size = LARGE_CHUNK_SIZE - sizeof *chunk;
}

static void new_chunk(Arena *arena) {
    size_t size = arena->chunk_size ? arena->chunk_size : FIRST_CHUNK_SIZE;
    if (size > MAX_SMALL_CHUNK_SIZE) {
        new_large_chunk(arena);
        return;
    }
    arena->chunk_size = size * 2;
    arena->room = new_block(arena, size);
    arena->room_size = size;
}

void *arena_alloc(Arena *arena, size_t count, size_t item_size) {
    size_t size = total_size(count, item_size);
    if (needs_own_block(size)) {
        return new_block(arena, size);
    }
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size + alignof(max_align_t) >= arena->room_size) {
        new_chunk(arena);
    }
    // Only a type of such a size can need more alignment, as one with a long double does.
    if (item_size % alignof(max_align_t) == 0) {
        size_t padding = -(uintptr_t)arena->room % alignof(max_align_t);
        arena->room += padding;
        arena->room_size -= padding;
    }
    arena->room += size;
    arena->room_size -= size;
    return arena->room - size;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_size) {
    void *copy = arena_alloc(arena, count, item_size);
    return count > 0 ? memcpy(copy, items, count * item_size) : copy;
}

void arena_release(void *items, size_t count, size_t item_size) {
    if (items && needs_own_block(count * item_size)) {
        link_remove((Link *)items - 1);
        free((Link *)items - 1);
    }
}

void *arena_grow(Arena *arena, void *items, size_t *capacity, size_t item_size) {
    size_t old_size = *capacity * item_size;
    size_t grown = *capacity ? *capacity * 2 : 2;
    void *moved;
    if (items && needs_own_block(old_size)) {
        hold(arena, old_size);
        Link *block = realloc((Link *)items - 1, sizeof(Link) + total_size(grown, item_size));
        if (!block) {
            out_of_memory();
        }
        link_repair(block);
        moved = block + 1;
    } else {
        moved = arena_alloc(arena, grown, item_size);
        if (items) {
            memcpy(moved, items, old_size);
        }
    }
    *capacity = grown;
    return moved;
}

uint32_t *indexes_unset(Arena *arena, size_t count) {
    return memset(NEW_ARRAY(arena, uint32_t, count), 0xFF, count * sizeof(uint32_t));
}
