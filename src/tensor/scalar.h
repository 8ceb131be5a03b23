#pragma once

#include "base/attr.h"
#include "tensor/blob.h"
#include "tensor/dtype.h"

// One stored element as plain data; a complex one as text. Null for a type that has no plain
// values.
Attr scalar_of_bytes(Arena *arena, const DType *dtype, const void *bytes);
// The same for an element of a blob. False if it cannot be read.
[[nodiscard]] bool scalar_of_blob(Arena *arena, const DType *dtype, const Blob *blob,
                                  uint64_t index, Attr *value);
