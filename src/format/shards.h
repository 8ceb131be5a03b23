// What formats share whose files are a table of tensors and a block of their bytes, and that split
// a large model into NAME-00001-of-00003.EXT and so on.
#pragma once

#include "format/format.h"

typedef struct {
    Str stem, rest; // before and after the number
    int digits;
    uint32_t number, count; // from 1; both 0 if the file is not named as a shard
} ShardName;

ShardName shard_name(const File *file);
// The first shard stands for the model.
Score shard_score(const File *file);
// The name of the shard with this number, in the same set.
Str shard_sibling(Arena *arena, const ShardName *name, uint32_t number);

typedef struct {
    TensorDraft *tensor;
    uint64_t offset, size;
} Extent;
typedef VEC(Extent) ExtentVec;

// Gives each tensor its bytes in `data`, whose numbers are big-endian if it `needs_swap`. One that
// lies outside it, or overlaps another, gets a warning instead.
void extents_attach(ExtentVec *extents, Str data, bool needs_swap);
