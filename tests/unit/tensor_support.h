// Tensors over bytes in memory.
#pragma once

#include "tensor/tensor.h"
#include "test.h"

static inline Tensor tensor_over(Arena *arena, const DType *dtype, Blob blob, uint64_t count) {
    Storage *storage = NEW(arena, Storage);
    storage->blob = blob;
    return (Tensor){.name = "t",
                    .dtype = dtype,
                    .shape = SHAPE(arena, (int64_t)count),
                    .count = count,
                    .storage = storage};
}

static inline Tensor tensor_of(Arena *arena, const DType *dtype, const void *bytes,
                               uint64_t count) {
    uint64_t size = 0;
    assert_true(dtype_byte_size(dtype, count, &size));
    return tensor_over(arena, dtype, blob_of((Str){bytes, size}), count);
}

// The same values, but not in one piece of memory.
static inline Tensor tensor_in_two(Arena *arena, Tensor tensor) {
    Blob whole = tensor.storage->blob;
    Blob parts[] = {blob_slice(arena, whole, 0, 3), blob_slice(arena, whole, 3, whole.size)};
    return tensor_over(arena, tensor.dtype, blob_join(arena, parts, 2), tensor.count);
}
