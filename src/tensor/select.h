// Naming tensors, and choosing some by name.
#pragma once

#include "tensor/tensor.h"

// A distinct, non-empty key for each tensor: its name, with "#INDEX" added if that is empty or an
// earlier tensor has it.
const char **tensor_keys(Arena *arena, const Tensor *tensors, size_t count);

typedef struct {
    const Tensor **tensors;
    const char **keys;
    size_t count;
} Selection;

// The tensors whose name or key is `pattern`; without any, those that it matches as a shell glob.
// Null chooses all.
Selection tensor_select(Arena *arena, const Tensor *tensors, size_t count, const char *pattern);
