#pragma once

#include "tensor/blob.h"
#include "tensor/dtype.h"

typedef nnl_tensor Tensor;

// Unless the tensor is `absent`, this holds all of its elements: the builder has checked.
typedef struct nnl_storage {
    Blob blob;                  // exactly dtype_byte_size(dtype, count) bytes
    const char *const *strings; // instead, for DTYPE(STRING)
} Storage;
