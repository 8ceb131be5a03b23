// What crossing reduction works on. Strands are upright and never cross each other, so one
// left-to-right order of them all settles every row. Only ties cross.
#pragma once

#include "layout/drawing.h"

// A wall, or an unbranched run of boxes and lanes.
typedef struct {
    uint32_t first, last; // rows
    uint32_t parent;      // the left wall of the frame around it, or `strand_count`
    uint8_t kind;         // that of its first item
    uint8_t weight;       // a crossing costs the product of two weights
} Strand;

typedef struct {
    uint32_t upper, lower; // strands
    uint32_t gap;          // lies below the row of this number
    uint16_t weight;
    uint16_t stiffness; // its weight against a strand, which it must bend to cross
} Tie;

typedef struct {
    Strand *strands; // a frame's walls come before what it holds
    Tie *ties;       // by gap
    uint32_t strand_count, tie_count, row_count;
    uint32_t *gap_start;
    Buckets above, below; // each strand's ties
    uint32_t *strand_of;  // each item's
    uint64_t cell_count;  // strands summed over rows
} Weave;

static inline bool strand_is_wall(const Strand *strand) {
    return strand->kind == ITEM_LEFT_WALL || strand->kind == ITEM_RIGHT_WALL;
}

static inline bool strand_passes(const Strand *strand, uint32_t gap) {
    return strand->first <= gap && gap < strand->last;
}

Weave weave_make(Arena *arena, const Drawing *drawing);

// Writes strands out by key, each frame's members between its walls. In `members` left walls come
// before what they hold; `sorted` has the same strands but the right walls.
typedef struct {
    uint32_t size, offset, filled;
} Slot;
void weave_flatten(const Weave *weave, const uint32_t *members, uint32_t count, const Keyed *sorted,
                   uint32_t sorted_count, Slot *slots, uint32_t *out);

// The order of each row, spelled out. An `order` lists all strands from left to right.
typedef struct Rows Rows;
Rows *rows_new(Arena *arena, const Weave *weave);
void rows_load(Rows *rows, const uint32_t *order);
void rows_store(Rows *rows, uint32_t *order);
Buckets rows_members(const Rows *rows);
uint64_t rows_crossings(Rows *rows);
// Sorts each row by the barycentres in the row before it. `flip` reverses those that are level.
void rows_sweep(Rows *rows, bool down, bool flip);

// Moves each strand in turn to where it crosses least, until `work` is used up. With `drift` it
// also moves to places that are only as good.
typedef struct Sifter Sifter;
Sifter *sifter_new(Arena *arena, const Weave *weave, Buckets rows);
void sifter_run(Sifter *sifter, uint32_t *order, bool drift, int64_t *work);
