// The header of one GGUF file: its metadata, and its table of tensors.
#pragma once

#include "tensor/tensor.h"

typedef struct {
    Str name;
    uint32_t type; // ggml's number
    Shape shape;   // row-major: the file's sizes in reverse
    uint64_t offset;
} GgufTensor;

typedef struct {
    uint32_t version;
    bool is_big_endian;
    Attr metadata; // a map
    VEC(GgufTensor) tensors;
    Str data;            // what the offsets count from
    const char *fault;   // why the header ends early; the rest of this is what came before
    bool is_abbreviated; // arrays were cut to their first items
} GgufHeader;

bool gguf_sniff(Str bytes);

// Fails only if nothing of it can be read.
[[nodiscard]] bool gguf_parse(Arena *arena, Str bytes, GgufHeader *header, Error *error);
