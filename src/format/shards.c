#include "format/shards.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/number.h"

// Takes a number from the end of the text.
static Str take_digits(Str *text, uint32_t *number) {
    size_t start = text->size;
    while (start > 0 && isdigit((unsigned char)text->data[start - 1])) {
        start--;
    }
    Str digits = str_slice(*text, start, text->size);
    uint64_t value = 0;
    *number = str_to_uint(digits, &value) && value <= LIMIT_SHARDS ? (uint32_t)value : 0;
    text->size = start;
    return digits;
}

ShardName shard_name(const File *file) {
    ShardName name = {file_stem(file)};
    take_digits(&name.stem, &name.count);
    if (!str_ends(name.stem, STR("-of-"))) {
        return (ShardName){};
    }
    name.stem.size -= STR("-of-").size;
    name.rest = str_slice(file_base_name(file), name.stem.size, SIZE_MAX);
    name.digits = (int)take_digits(&name.stem, &name.number).size;
    return name.number > 0 && name.number <= name.count ? name : (ShardName){};
}

Score shard_score(const File *file) {
    return shard_name(file).number > 1 ? SCORE_PART : SCORE_WEIGHTS;
}

Str shard_sibling(Arena *arena, const ShardName *name, uint32_t number) {
    Out text = out_to_memory(arena);
    out_bytes(&text, name->stem);
    out_format(&text, "%0*" PRIu32, name->digits, number);
    out_bytes(&text, name->rest);
    return out_str(&text);
}

static int compare_offsets(const void *left, const void *right) {
    const Extent *a = left;
    const Extent *b = right;
    return a->offset != b->offset ? ORDER(a->offset, b->offset)
                                  : ORDER(a->tensor->index, b->tensor->index);
}

// Nothing tells which of the two is right.
static void refuse_overlap(TensorDraft *tensor, const TensorDraft *other) {
    if (!tensor->tensor.absent) {
        tensor_refuse(tensor, NNL_MISMATCH, "its bytes overlap those of '%.200s'",
                      other->tensor.name);
    }
}

void extents_attach(ExtentVec *extents, Str data, bool needs_swap) {
    if (extents->count > 1) {
        qsort(extents->items, extents->count, sizeof(Extent), compare_offsets);
    }
    const Extent *furthest = nullptr;
    for (size_t i = 0; i < extents->count; i++) {
        const Extent *extent = &extents->items[i];
        TensorDraft *tensor = extent->tensor;
        if (extent->size > 0 && extent->offset >= data.size) {
            tensor_refuse(tensor, NNL_MISSING_DATA, "its bytes lie past the end of the file");
            continue;
        }
        Arena *arena = tensor->builder->arena;
        Blob blob = blob_slice(arena, blob_of(data), extent->offset, extent->size);
        size_t width = needs_swap ? tensor->tensor.dtype->block_bytes : 0;
        if (!tensor_set_data(tensor, blob_swap_bytes(arena, blob, width)) || extent->size == 0) {
            continue;
        }
        uint64_t end = furthest ? furthest->offset + furthest->size : 0;
        if (furthest && extent->offset < end) {
            refuse_overlap(furthest->tensor, tensor);
            refuse_overlap(tensor, furthest->tensor);
        }
        furthest = extent->offset + extent->size > end ? extent : furthest;
    }
}
