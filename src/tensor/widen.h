// A tensor's values in a plain type, for files that lack the type it is stored in.
#pragma once

#include "tensor/tensor.h"

// The narrowest of NumPy's types that holds every value of a numeric tensor: its own, if NumPy has
// that. Scaled integers become the floats that their framework makes of them.
const DType *widen_type(const Tensor *tensor);

// Its elements as `dtype`, which is its own type or widen_type's. Converted as they are read.
Blob widen_blob(Arena *arena, const Tensor *tensor, const DType *dtype);
