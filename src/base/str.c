#include "base/str.h"

#include <stdarg.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/number.h"

#define REPLACEMENT_CHARACTER 0xFFFD

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool is_space(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
}

bool str_is_nocase(Str a, const char *b) {
    return a.size == strlen(b) && (a.size == 0 || strncasecmp(a.data, b, a.size) == 0);
}

bool str_is_one_of(Str text, const char *words) {
    for (Str rest = str(words), word; str_split(&rest, ' ', &word);) {
        if (str_equal(text, word)) {
            return true;
        }
    }
    return false;
}

bool str_contains(Str text, Str part) {
    return part.size == 0 || (text.size > 0 && memmem(text.data, text.size, part.data, part.size));
}

Str str_trim(Str text) {
    size_t begin = 0;
    size_t end = text.size;
    while (begin < end && is_space(text.data[begin])) {
        begin++;
    }
    while (begin < end && is_space(text.data[end - 1])) {
        end--;
    }
    return str_slice(text, begin, end);
}

Str str_skip_bom(Str text) {
    return str_starts(text, STR("\xEF\xBB\xBF")) ? str_slice(text, 3, text.size) : text;
}

Str str_after_last(Str text, char separator) {
    const char *found = text.size ? memrchr(text.data, separator, text.size) : nullptr;
    return found ? str_slice(text, (size_t)(found - text.data) + 1, text.size) : text;
}

Str path_base_name(Str path) {
    while (str_ends(path, STR("/"))) {
        path.size--;
    }
    return str_after_last(path, '/');
}

bool str_split(Str *rest, char separator, Str *item) {
    if (rest->size == 0) {
        return false;
    }
    const char *found = memchr(rest->data, separator, rest->size);
    size_t end = found ? (size_t)(found - rest->data) : rest->size;
    *item = str_slice(*rest, 0, end);
    *rest = str_slice(*rest, end + 1, rest->size);
    return true;
}

bool str_to_uint(Str text, uint64_t *out) {
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!is_digit(text.data[i]) || ckd_mul(&value, value, 10) ||
            ckd_add(&value, value, text.data[i] - '0')) {
            return false;
        }
    }
    if (text.size > 0) {
        *out = value;
    }
    return text.size > 0;
}

bool str_to_int(Str text, int64_t *out) {
    bool negative = str_starts(text, STR("-"));
    bool has_sign = negative || str_starts(text, STR("+"));
    uint64_t magnitude = 0;
    if (!str_to_uint(str_slice(text, has_sign, text.size), &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + negative) {
        return false;
    }
    *out = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

bool str_to_double(Str text, double *out) {
    char terminated[400];
    if (text.size == 0 || text.size >= sizeof terminated || is_space(text.data[0])) {
        return false;
    }
    memcpy(terminated, text.data, text.size);
    terminated[text.size] = '\0';
    char *end;
    double value = strtod(terminated, &end);
    if (end != terminated + text.size) {
        return false;
    }
    *out = value;
    return true;
}

// Takes a run of digits, and gives it without its leading zeros.
static Str take_number(Str text, size_t *at) {
    while (*at < text.size && text.data[*at] == '0') {
        ++*at;
    }
    size_t begin = *at;
    while (*at < text.size && is_digit(text.data[*at])) {
        ++*at;
    }
    return str_slice(text, begin, *at);
}

static int compare_by_length(Str a, Str b) {
    return a.size != b.size || a.size == 0 ? ORDER(a.size, b.size) : memcmp(a.data, b.data, a.size);
}

int str_compare_natural(Str a, Str b) {
    size_t i = 0;
    size_t j = 0;
    while (i < a.size && j < b.size) {
        int order = is_digit(a.data[i]) && is_digit(b.data[j])
                        ? compare_by_length(take_number(a, &i), take_number(b, &j))
                        : (uint8_t)a.data[i++] - (uint8_t)b.data[j++];
        if (order != 0) {
            return order;
        }
    }
    int order = ORDER(a.size - i, b.size - j);
    return order != 0 ? order : compare_by_length(a, b); // "01" is not "1"
}

uint32_t utf8_next(Str *rest) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)rest->data;
    uint32_t character = bytes[0];
    size_t length = 1;
    if (character >= 0x80) {
        length = character >= 0xF0 ? 4 : character >= 0xE0 ? 3 : 2;
        bool valid = character >= 0xC2 && character <= 0xF4 && length <= rest->size;
        character &= 0x7FU >> length;
        for (size_t i = 1; valid && i < length; i++) {
            valid = (bytes[i] & 0xC0) == 0x80;
            character = character << 6 | (bytes[i] & 0x3F);
        }
        if (!valid || character < least[length] || character > 0x10FFFF ||
            (character >= 0xD800 && character <= 0xDFFF)) {
            character = REPLACEMENT_CHARACTER;
            length = 1;
        }
    }
    rest->data += length;
    rest->size -= length;
    return character;
}

size_t utf8_encode(uint32_t character, char out[4]) {
    if (character < 0x80) {
        out[0] = (char)character;
        return 1;
    }
    size_t length = character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (character & 0x3F));
        character >>= 6;
    }
    out[0] = (char)(0xF00U >> length | character);
    return length;
}

// Returns the size of the valid form, and writes it if there is an `out`. The bytes may lie in a
// file that changes between measuring and writing, so `room` bounds it.
static size_t make_valid(Str bytes, char *out, size_t room) {
    size_t size = 0;
    while (bytes.size > 0) {
        char encoded[4];
        uint32_t character = utf8_next(&bytes);
        size_t length = utf8_encode(character ? character : REPLACEMENT_CHARACTER, encoded);
        if (length > room - size) {
            break;
        }
        for (size_t i = 0; out && i < length; i++) {
            out[size + i] = encoded[i];
        }
        size += length;
    }
    return size;
}

// How many bytes at the start are ASCII and not zero.
static size_t ascii_length(Str bytes) {
    size_t length = 0;
    for (uint64_t word; length + sizeof word <= bytes.size; length += sizeof word) {
        memcpy(&word, bytes.data + length, sizeof word);
        if ((word | (word - 0x0101010101010101U)) & 0x8080808080808080U) {
            break;
        }
    }
    while (length < bytes.size && (int8_t)bytes.data[length] > 0) {
        length++;
    }
    return length;
}

const char *text_copy(Arena *arena, Str bytes) {
    size_t ascii = ascii_length(bytes);
    Str rest = str_slice(bytes, ascii, bytes.size);
    size_t rest_size = make_valid(rest, nullptr, SIZE_MAX);
    char *text = arena_alloc(arena, ascii + rest_size + 1, 1);
    if (ascii > 0) {
        memcpy(text, bytes.data, ascii);
    }
    make_valid(rest, text + ascii, rest_size);
    return text;
}

const char *text_vformat(Arena *arena, const char *pattern, va_list arguments) {
    char brief[256];
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(brief, sizeof brief, pattern, again);
    va_end(again);
    char *text = brief;
    if (size >= (int)sizeof brief) {
        text = arena_alloc(arena, (size_t)size + 1, 1);
        vsnprintf(text, (size_t)size + 1, pattern, arguments);
    }
    return text_copy(arena, (Str){text, size > 0 ? (size_t)size : 0});
}

const char *text_format(Arena *arena, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *text = text_vformat(arena, pattern, arguments);
    va_end(arguments);
    return text;
}
