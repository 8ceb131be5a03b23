// How far apart the values of two tensors are, whatever their element types.
#pragma once

#include "tensor/progress.h"
#include "tensor/tensor.h"

typedef struct {
    const char *unknown; // why they cannot be compared: "model.bin is missing"; else null
    // Elements with another value. A NaN equals a NaN, and a complex number counts as two.
    uint64_t differing;
    uint64_t non_finite; // those of them where either is NaN or infinite
    // Over the elements where both are finite. NaN where there is no such number.
    double largest, relative_l2, cosine;
} Comparison;

// Compares a[i] with b[i]. Both have the same number of elements, or either is null and the result
// is zeroed. Null if the work is stopped.
Comparison *compare_tensors(Arena *arena, const Tensor *const *a, const Tensor *const *b,
                            size_t count, Progress *progress, Error *error);
