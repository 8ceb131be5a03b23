// Borrowed byte ranges, and the model's text that is made from them.
#pragma once

#include <stdarg.h>
#include <string.h>

#include "base/arena.h"

// Any bytes, with no terminator.
typedef struct {
    const char *data;
    size_t size;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
// printf("%.*s", STR_ARG(name)), cut to a length that suits a message.
#define STR_ARG(text) (int)((text).size < 200 ? (text).size : 200), (text).data ? (text).data : ""

// Null gives the empty string.
static inline Str str(const char *text) {
    return text ? (Str){text, strlen(text)} : STR("");
}

static inline bool str_equal(Str a, Str b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool str_is(Str a, const char *b) {
    return str_equal(a, str(b));
}

// Bytes [begin, end), both clamped to the string.
static inline Str str_slice(Str text, size_t begin, size_t end) {
    end = end < text.size ? end : text.size;
    return begin < end ? (Str){text.data + begin, end - begin} : STR("");
}

static inline bool str_starts(Str text, Str prefix) {
    return str_equal(str_slice(text, 0, prefix.size), prefix);
}

static inline bool str_ends(Str text, Str suffix) {
    return text.size >= suffix.size &&
           str_equal(str_slice(text, text.size - suffix.size, text.size), suffix);
}

bool str_is_nocase(Str a, const char *b);
// Whether it is one of the words, which spaces separate.
bool str_is_one_of(Str text, const char *words);
bool str_contains(Str text, Str part);
Str str_trim(Str text);
// Without a leading UTF-8 byte-order mark.
Str str_skip_bom(Str text);
// What follows the last `separator`, or all of it.
Str str_after_last(Str text, char separator);

// The last part of a path, which may end in a slash.
Str path_base_name(Str path);

// `for (Str rest = list, item; str_split(&rest, ',', &item);)`. An empty string has no items.
bool str_split(Str *rest, char separator, Str *item);

// Each takes the whole string or fails.
[[nodiscard]] bool str_to_int(Str text, int64_t *out);
[[nodiscard]] bool str_to_uint(Str text, uint64_t *out);
[[nodiscard]] bool str_to_double(Str text, double *out);

// Orders runs of digits as numbers: "layer_2" before "layer_10".
int str_compare_natural(Str a, Str b);

// Takes one character from a non-empty string. An invalid byte gives U+FFFD.
uint32_t utf8_next(Str *rest);
// Writes up to four bytes and returns how many.
size_t utf8_encode(uint32_t character, char out[4]);

// A terminated copy in valid UTF-8: invalid bytes and zero bytes become U+FFFD.
const char *text_copy(Arena *arena, Str bytes);
const char *text_format(Arena *arena, const char *pattern, ...) PRINTF_LIKE(2);
__attribute__((format(printf, 2, 0))) const char *text_vformat(Arena *arena, const char *pattern,
                                                               va_list arguments);
