// Memory that is released all at once. An arena belongs to one thread at a time.
#pragma once

#include "base/error.h"

typedef struct Arena Arena;

// A child is freed with its parent at the latest, so a `bail` leaks nothing. With a null parent
// the result is a root, or null if there is no memory.
Arena *arena_new(Arena *parent);
void arena_free(Arena *arena);

// Calls `release(resource)` when the arena is freed, latest first, before its memory goes.
void arena_defer(Arena *arena, void (*release)(void *resource), void *resource);

// From now on a root and all below it, which one thread uses, hold only as much memory as they are
// allowed, and bail with `refusal` past that. Null lifts the restriction.
void arena_restrict(Arena *root, const char *refusal);
void arena_allow(Arena *arena, size_t size);
// Bails unless this much more is allowed. For memory that a library is about to take.
void arena_require(const Arena *arena, size_t size);

// Zeroed memory for `count` items. Bails if there is none.
__attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t count, size_t item_size);
__attribute__((returns_nonnull)) void *arena_copy(Arena *arena, const void *items, size_t count,
                                                  size_t item_size);

// Gives back one allocation of this size early, if it is large.
void arena_release(void *items, size_t count, size_t item_size);

#define NEW(arena, Type) ((Type *)arena_alloc(arena, 1, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

// `count` times NNL_NONE.
uint32_t *indexes_unset(Arena *arena, size_t count);

// A growable array; zeroed is empty. Always push with the same arena. Pushing may move the items.
#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define vec_push(arena, vec, ...)                                                                  \
    do {                                                                                           \
        typeof(*(vec)->items) pushed_ = __VA_ARGS__;                                               \
        if ((vec)->count == (vec)->capacity) {                                                     \
            (vec)->items = arena_grow(arena, (vec)->items, &(vec)->capacity, sizeof pushed_);      \
        }                                                                                          \
        (vec)->items[(vec)->count++] = pushed_;                                                    \
    } while (0)

// Doubles an array that came from this function or is null. The new room is not zeroed.
__attribute__((returns_nonnull)) void *arena_grow(Arena *arena, void *items, size_t *capacity,
                                                  size_t item_size);

typedef VEC(uint32_t) IndexVec;
typedef VEC(int64_t) IntVec;
