// Single elements as text, with nothing rounded away.
#pragma once

#include "base/jsonw.h"
#include "tensor/tensor.h"

// A decoded value, in the fewest digits that tell it from its neighbours: a float32 0.1 is "0.1".
void element_print_number(Out *out, const Tensor *tensor, double value);

// `count` elements from `first`, as JSON strings that hold what a person should see: all digits of
// an integer, "true", "nan", "1.5-2j", or the text of a string. Null for one that cannot be read.
void element_write_texts(JsonWriter *json, const Tensor *tensor, uint64_t first, size_t count);

// The member "head": the first four elements as JSON values, a complex one as [real, imaginary].
// Nothing, if they cannot be read.
void element_write_head(JsonWriter *json, const Tensor *tensor);

// "[3, 0, 17]", from a row-major position.
void element_print_index(Out *out, const Tensor *tensor, uint64_t position);
