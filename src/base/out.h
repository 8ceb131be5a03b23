// Buffered text output, to a stream or to memory, with one escaper for each kind of destination.
#pragma once

#include <stdio.h>

#include "base/str.h"

typedef struct {
    Arena *arena;
    FILE *stream; // null: everything stays in `data`
    char *data;
    size_t size, capacity;
} Out;

static inline Out out_to_memory(Arena *arena) {
    return (Out){.arena = arena};
}

Out out_to_stream(Arena *arena, FILE *stream);
// False, with errno set, if any write to the stream has failed.
bool out_flush(Out *out);

// What was written to memory. Valid until the next write.
static inline Str out_str(const Out *out) {
    return out->data ? (Str){out->data, out->size} : STR("");
}
const char *out_terminated(Out *out);

void out_bytes(Out *out, Str bytes);
void out_char(Out *out, char character);
void out_format(Out *out, const char *pattern, ...) PRINTF_LIKE(2);
void out_int(Out *out, int64_t value);
void out_uint(Out *out, uint64_t value);
// The shortest decimal that reads back the same; "nan", "inf" or "-inf".
void out_double(Out *out, double value);

static inline void out_text(Out *out, const char *text) {
    out_bytes(out, str(text));
}

// "25,636,712"
void out_grouped(Out *out, uint64_t value);
// "25.6 M"
void out_rounded(Out *out, uint64_t value);
// "102 MB"
void out_byte_size(Out *out, uint64_t bytes);

// Text from a model goes through one of these.
// Control characters and bidirectional overrides become visible escapes, such as \x1b.
void out_printable(Out *out, Str text);
// Safe in XML and HTML, as content or as a quoted attribute.
void out_markup(Out *out, Str text);
// With its quotes. Also safe inside an HTML script element.
void out_json_string(Out *out, Str text);
