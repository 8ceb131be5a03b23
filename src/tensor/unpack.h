// Stored elements to numbers, in whole blocks of their type. Scale and offset are not applied.
#pragma once

#include "tensor/dtype.h"
#include "tensor/simd.h"

typedef void (*UnpackFloats)(const uint8_t *restrict from, size_t blocks, float *restrict to);
typedef void (*UnpackDoubles)(const uint8_t *restrict from, size_t blocks, double *restrict to);

// A numeric type has exactly one of the two: floats if they hold all of its values.
UnpackFloats unpack_floats(const DType *dtype);
// The part of unpack_floats that is for ggml's quantized blocks.
UnpackFloats unpack_blocks(const DType *dtype);
// Complex elements give their magnitude.
UnpackDoubles unpack_doubles(const DType *dtype);

void unpack_widen(const LooseFloat *restrict from, size_t count, double *restrict to);
// IEEE half precision, from any alignment.
float unpack_half(const uint8_t *from);
