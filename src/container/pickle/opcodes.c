#include "container/pickle/opcodes.h"

#include <ctype.h>

#include "base/out.h"
#include "container/pickle.h"

#define SNIFF_BYTES 4096
#define SNIFF_INSTRUCTIONS 12

static Str take_line(Cursor *cursor) {
    size_t left = cursor_left(cursor);
    const char *start = cursor->bytes.data + cursor->at;
    const char *end = memchr(start, '\n', left);
    Str line = cursor_take(cursor, end ? (size_t)(end - start) + 1 : left + 1);
    // Python 2 on Windows wrote these through a file in text mode.
    return str_slice(line, 0, line.size - 1 - str_ends(line, STR("\r\n")));
}

bool pickle_next(Cursor *cursor, Instruction *instruction) {
    static const uint8_t arguments[256] = {
#define X(name, byte, argument) [byte] = ARGUMENT_##argument,
        PICKLE_OPCODES(X)
#undef X
    };
    *instruction = (Instruction){cursor_u8(cursor)};
    ArgumentKind kind = arguments[instruction->opcode];
    if (kind == ARGUMENT_U8 || kind == ARGUMENT_BYTES8) {
        instruction->number = cursor_u8(cursor);
    } else if (kind == ARGUMENT_U16) {
        instruction->number = cursor_u16(cursor);
    } else if (kind == ARGUMENT_U32 || kind == ARGUMENT_BYTES32) {
        instruction->number = cursor_u32(cursor);
    } else if (kind == ARGUMENT_U64 || kind == ARGUMENT_BYTES64) {
        instruction->number = cursor_u64(cursor);
    }
    if (kind >= ARGUMENT_BYTES8) {
        instruction->bytes =
            kind >= ARGUMENT_LINE ? take_line(cursor) : cursor_take(cursor, instruction->number);
    }
    if (kind == ARGUMENT_TWO_LINES) {
        instruction->second_line = take_line(cursor);
    }
    return kind != ARGUMENT_INVALID;
}

static bool is_dotted_name(Str name) {
    for (size_t i = 0; i < name.size; i++) {
        if (!isalnum((uint8_t)name.data[i]) && name.data[i] != '_' && name.data[i] != '.') {
            return false;
        }
    }
    return name.size > 0;
}

// Protocols 0 and 1 have no signature, but what Python writes in them memoizes from the start.
static bool sniff_old(Str bytes) {
    Cursor cursor = {str_slice(bytes, 0, SNIFF_BYTES)};
    if (!str_is_one_of(str_slice(bytes, 0, 1), "( c ] }")) {
        return false;
    }
    Instruction next;
    for (int i = 0; i < SNIFF_INSTRUCTIONS && pickle_next(&cursor, &next) && !cursor.failed; i++) {
        bool has_name = next.opcode == OP_GLOBAL || next.opcode == OP_INST;
        if (has_name && !(is_dotted_name(next.bytes) && is_dotted_name(next.second_line))) {
            return false;
        }
        if (next.opcode == OP_PUT || next.opcode == OP_BINPUT) {
            return next.opcode == OP_PUT ? str_is(next.bytes, "0") || str_is(next.bytes, "1")
                                         : next.number <= 1;
        }
        if (next.opcode == OP_STOP) {
            return i > 1 && cursor.at == bytes.size;
        }
    }
    return false;
}

bool pickle_sniff(Str bytes) {
    Cursor cursor = {bytes};
    if (cursor_u8(&cursor) != OP_PROTO) {
        return sniff_old(bytes);
    }
    uint8_t protocol = cursor_u8(&cursor);
    Instruction first;
    return protocol >= 2 && protocol <= PICKLE_HIGHEST_PROTOCOL && pickle_next(&cursor, &first);
}

// Takes up to `most` digits.
static uint32_t take_digits(Str line, size_t *at, unsigned base, size_t most) {
    uint32_t value = 0;
    for (; most > 0 && *at < line.size; most--, ++*at) {
        int c = tolower((uint8_t)line.data[*at]);
        unsigned digit = isdigit(c) ? (unsigned)c - '0' : isxdigit(c) ? (unsigned)c - 'a' + 10 : 16;
        if (digit >= base) {
            break;
        }
        value = value * base + digit;
    }
    return value;
}

Str pickle_unquote(Arena *arena, Str line) {
    static const char letters[] = "abfnrtv";
    line = str_slice(line, 1, line.size - 1);
    char *bytes = arena_alloc(arena, line.size, 1);
    size_t size = 0;
    for (size_t at = 0; at < line.size;) {
        char c = line.data[at++];
        if (c == '\\' && at < line.size && line.data[at] >= '0' && line.data[at] <= '7') {
            c = (char)take_digits(line, &at, 8, 3);
        } else if (c == '\\' && at < line.size) {
            c = line.data[at++];
            const char *letter = memchr(letters, c, sizeof letters - 1);
            c = (char)(c == 'x' ? (int)take_digits(line, &at, 16, 2)
                       : letter ? "\a\b\f\n\r\t\v"[letter - letters]
                                : c);
        }
        bytes[size++] = c;
    }
    return (Str){bytes, size};
}

Str pickle_unescape_text(Arena *arena, Str line) {
    Out text = out_to_memory(arena);
    for (size_t at = 0; at < line.size;) {
        uint32_t character = (uint8_t)line.data[at++];
        if (character == '\\' && at < line.size && tolower((uint8_t)line.data[at]) == 'u') {
            size_t digits = line.data[at++] == 'u' ? 4 : 8;
            character = take_digits(line, &at, 16, digits);
        }
        char encoded[4];
        out_bytes(&text, (Str){encoded, utf8_encode(character, encoded)});
    }
    return out_str(&text);
}
