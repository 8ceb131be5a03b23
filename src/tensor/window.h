// Small views of large tensors. Their cost depends on the view, and not on the tensor's size.
#pragma once

#include "base/jsonw.h"
#include "tensor/tensor.h"

#define WINDOW_MAX_RANK 4

// The elements at `first + i0 * strides[0] + i1 * strides[1] + ...`, in row-major order. Reading
// is quickest with the strides descending.
typedef struct {
    uint64_t first;
    unsigned rank;
    uint64_t sizes[WINDOW_MAX_RANK], strides[WINDOW_MAX_RANK];
} Window;

// How many elements it has; 0 unless all of them lie in the tensor.
uint64_t window_count(const Window *window, const Tensor *tensor);

// Each takes a window that has elements.
[[nodiscard]] bool window_decode(Arena *arena, const Tensor *tensor, const Window *window,
                                 double *out, Error *error);
// As element_write_texts.
void window_write_texts(Arena *arena, JsonWriter *json, const Tensor *tensor, const Window *window);

// A window of rank 2, cut into blocks. The last in each direction may be smaller.
typedef struct {
    uint64_t block[2];
    uint64_t sample[2]; // how much of each block is read: less than all, in a very large window
    size_t counts[2];
} Blocks;

Blocks window_blocks(const Window *window, uint64_t block_rows, uint64_t block_columns);
// The root mean square of each block's sample.
[[nodiscard]] bool window_reduce(Arena *arena, const Tensor *tensor, const Window *window,
                                 const Blocks *blocks, double *out, Error *error);
