#pragma once

#include "tensor/blob.h"
#include "tensor/dtype.h"

typedef nnl_tensor Tensor;

// Unless the tensor is `absent`, this holds all of its elements: the builder has checked.
typedef struct nnl_storage {
    Blob blob;                  // exactly dtype_byte_size(dtype, count) bytes
    const char *const *strings; // instead, for DTYPE(STRING)
} Storage;

// What its elements take as stored, whether or not they are in the file.
static inline uint64_t tensor_byte_size(const Tensor *tensor) {
    uint64_t bytes = 0;
    return dtype_byte_size(tensor->dtype, tensor->count, &bytes) ? bytes : 0;
}
