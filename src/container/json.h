// JSON as Python writes it: with NaN, Infinity and 64-bit integers. Key order is kept.
#pragma once

#include "base/attr.h"
#include "container/file.h"

// Whether it starts as a JSON object or array does, after any byte-order mark.
bool json_sniff(Str bytes);

// Null on failure, with the line and column in the message.
const Attr *json_parse(Arena *arena, Str text, Error *error);

// The whole file, parsed once. `error` may be null.
const Attr *json_of(File *file, Error *error);
