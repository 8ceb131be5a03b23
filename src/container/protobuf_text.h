// Between the two halves of the protobuf reader.
#pragma once

#include "container/protobuf.h"

// One field of a text message. The fields inside a message follow it.
typedef struct PbToken {
    Str name, value;
    size_t end; // the token after this one and all inside it
    PbWire wire;
} PbToken;

// Keeps the first fault, with its place in `source->bytes`.
void pb_damage(Protobuf *source, const char *place, const char *what);

// The contents of one or more adjacent string literals.
Str pb_text_unquote(Arena *arena, Str literals);
[[nodiscard]] bool pb_text_int(Str word, int64_t *out);
[[nodiscard]] bool pb_text_real(Str word, double *out);
