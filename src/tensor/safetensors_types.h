// What reading and writing safetensors have in common.
#pragma once

#include "tensor/dtype.h"

#define SAFETENSORS_MAX_HEADER 100000000 // bytes; what the safetensors library accepts

// From a name such as "BF16"; DTYPE(UNKNOWN) if there is none.
const DType *safetensors_dtype(Str name);
// The name of a type that the library's widely used versions read; else null.
const char *safetensors_common_name(const DType *dtype);
