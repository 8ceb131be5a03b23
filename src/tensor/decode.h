// A tensor's values as numbers, a run at a time. nnl_decode is the same for any range.
#pragma once

#include "tensor/simd.h"
#include "tensor/tensor.h"

// The most elements in a run. A run and its source fit in the first-level cache.
#define DECODE_RUN 4096

// Why the tensor has no numbers to decode, or null if it has.
const char *decode_obstacle(const Tensor *tensor);
// Whether floats hold all its values exactly, so that decoder_floats may be used.
bool decode_fits_float(const Tensor *tensor);
// Whether its values are 64-bit integers, which not even doubles hold exactly.
bool decode_rounds_integers(const Tensor *tensor);

// Buffers for one thread that reads tensors from front to back. What does not lie in memory as it
// is, it reads well ahead, because each read of it may be costly.
typedef struct Decoder Decoder;

Decoder *decoder_new(Arena *arena);

// Each gives `count` elements, from 1 to DECODE_RUN, that start at a multiple of DECODE_RUN and lie
// in a tensor without an obstacle. They are in place if they can be, and valid until the decoder's
// next use. Null on failure.
[[nodiscard]] const uint8_t *decoder_bytes(Decoder *decoder, const Tensor *tensor, uint64_t first,
                                           size_t count, Error *error);
[[nodiscard]] const LooseFloat *decoder_floats(Decoder *decoder, const Tensor *tensor,
                                               uint64_t first, size_t count, Error *error);
[[nodiscard]] const LooseDouble *decoder_doubles(Decoder *decoder, const Tensor *tensor,
                                                 uint64_t first, size_t count, Error *error);

// The length of the run at `first`, in a range that ends at `end`.
static inline size_t decode_run_length(uint64_t first, uint64_t end) {
    return end - first < DECODE_RUN ? (size_t)(end - first) : DECODE_RUN;
}
