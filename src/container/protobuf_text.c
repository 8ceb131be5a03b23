// The text encoding: one pass makes a flat list of fields, and values are converted on demand.
#include "container/protobuf_text.h"

#include <math.h>
#include <stdckdint.h>

#include "base/limits.h"

#define END_OF_TEXT (-1)

typedef struct {
    Protobuf *source;
    const char *at, *end;
} Scanner;

// ---- Characters ----

static bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '.' || c == '-' || c == '+';
}

static bool is_quote(int c) {
    return c == '"' || c == '\'';
}

// The next character that is neither space nor comment.
static inline int peek(Scanner *scanner) {
    const char *at = scanner->at, *end = scanner->end;
    for (; at < end; at++) {
        if (*at == '#') {
            const char *newline = memchr(at, '\n', (size_t)(end - at));
            at = newline ? newline : end - 1;
        } else if (*at != ' ' && (*at < '\t' || *at > '\r')) {
            break;
        }
    }
    scanner->at = at;
    return at < end ? (unsigned char)*at : END_OF_TEXT;
}

static bool accept(Scanner *scanner, char wanted) {
    bool found = peek(scanner) == wanted;
    scanner->at += found;
    return found;
}

static bool refuse(Scanner *scanner, const char *what) {
    bool cut = scanner->at == scanner->end;
    scanner->source->cut = cut;
    pb_damage(scanner->source, scanner->at, cut ? "the text is cut off inside a field" : what);
    return false;
}

static Str scan_word(Scanner *scanner) {
    const char *start = scanner->at, *at = start;
    while (at < scanner->end && is_word_character(*at)) {
        at++;
    }
    scanner->at = at;
    return (Str){start, (size_t)(at - start)};
}

// From an opening quote to past the closing one.
static bool scan_literal(Scanner *scanner) {
    const char *at = scanner->at;
    char quote = *at++;
    while (at < scanner->end && *at != quote && *at != '\n') {
        at += *at == '\\' && at + 1 < scanner->end ? 2 : 1;
    }
    bool closed = at < scanner->end && *at == quote;
    scanner->at = at + closed;
    return closed;
}

// ---- Fields ----

static bool scan_fields(Scanner *scanner, int closer, int depth);

static size_t add_token(Scanner *scanner, Str name, Str value, PbWire wire) {
    Protobuf *source = scanner->source;
    vec_push(source->arena, &source->tokens,
             (PbToken){name, value, source->tokens.count + 1, wire});
    return source->tokens.count - 1;
}

static bool scan_message(Scanner *scanner, Str name, int depth) {
    if (depth >= LIMIT_DEPTH) {
        return refuse(scanner, "messages are nested deeper than " THE_LIMIT_OF(LIMIT_DEPTH));
    }
    size_t index = add_token(scanner, name, (Str){scanner->at, 0}, PB_TEXT_MESSAGE);
    int closer = *scanner->at++ == '{' ? '}' : '>';
    bool whole = scan_fields(scanner, closer, depth + 1);
    scanner->source->tokens.items[index].end = scanner->source->tokens.count;
    return whole;
}

static bool scan_string(Scanner *scanner, Str name) {
    Str literals = {scanner->at, 0};
    do {
        if (!scan_literal(scanner)) {
            return refuse(scanner, "a string is not closed");
        }
        literals.size = (size_t)(scanner->at - literals.data);
    } while (is_quote(peek(scanner)));
    add_token(scanner, name, literals, PB_TEXT_STRING);
    return true;
}

static bool scan_value(Scanner *scanner, Str name, bool had_colon, int depth) {
    int next = peek(scanner);
    if (next == '{' || next == '<') {
        return scan_message(scanner, name, depth);
    }
    if (!had_colon) {
        return refuse(scanner, "expected ':' or '{'");
    }
    if (is_quote(next)) {
        return scan_string(scanner, name);
    }
    Str word = scan_word(scanner);
    // Inside a message, a word that ends the text may have lost digits.
    if (word.size == 0 || (depth > 0 && scanner->at == scanner->end)) {
        return refuse(scanner, "expected a value");
    }
    add_token(scanner, name, word, PB_TEXT_WORD);
    return true;
}

// `name: [a, b]` is `name: a name: b`.
static bool scan_list(Scanner *scanner, Str name, bool had_colon, int depth) {
    if (accept(scanner, ']')) {
        return true;
    }
    do {
        if (!scan_value(scanner, name, had_colon, depth)) {
            return false;
        }
    } while (accept(scanner, ','));
    return accept(scanner, ']') || refuse(scanner, "expected ',' or ']'");
}

// A word, or an extension's name in brackets.
static Str scan_name(Scanner *scanner) {
    const char *start = scanner->at;
    const char *close = peek(scanner) == '[' ? memchr(start, ']', scanner->end - start) : nullptr;
    if (!close) {
        return scan_word(scanner);
    }
    scanner->at = close + 1;
    return (Str){start, (size_t)(scanner->at - start)};
}

static bool scan_fields(Scanner *scanner, int closer, int depth) {
    while (peek(scanner) != closer) {
        Str name = scan_name(scanner);
        if (name.size == 0) {
            return refuse(scanner, "expected the name of a field");
        }
        bool had_colon = accept(scanner, ':');
        bool whole = accept(scanner, '[') ? scan_list(scanner, name, had_colon, depth)
                                          : scan_value(scanner, name, had_colon, depth);
        if (!whole) {
            return false;
        }
        if (!accept(scanner, ',')) {
            accept(scanner, ';');
        }
    }
    scanner->at += closer != END_OF_TEXT;
    return true;
}

PbMessage protobuf_text(Arena *arena, Str text) {
    PbMessage top = protobuf_binary(arena, text.size ? str_skip_bom(text) : STR(""));
    Protobuf *source = top.source;
    source->is_text = true;
    Scanner scanner = {source, source->bytes.data, source->bytes.data + source->bytes.size};
    scan_fields(&scanner, END_OF_TEXT, 0);
    top.end = source->tokens.count;
    return top;
}

// ---- Values ----

static unsigned digit_value(char c) {
    char lower = (char)(c | 0x20);
    return c >= '0' && c <= '9' ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}

// Takes up to `most` digits, stopping short of an overflow.
static uint64_t take_digits(Str *rest, unsigned base, size_t most) {
    uint64_t value = 0, next;
    size_t used = 0;
    while (used < most && used < rest->size && digit_value(rest->data[used]) < base &&
           !ckd_mul(&next, value, base) && !ckd_add(&next, next, digit_value(rest->data[used]))) {
        value = next;
        used++;
    }
    *rest = str_slice(*rest, used, rest->size);
    return value;
}

static uint32_t take_character(Str *rest, size_t digits) {
    uint32_t character = (uint32_t)take_digits(rest, 16, digits);
    if (character >> 10 == 0xD800 >> 10 && str_starts(*rest, STR("\\u"))) {
        Str after = str_slice(*rest, 2, rest->size);
        uint32_t low = (uint32_t)take_digits(&after, 16, 4);
        if (low >> 10 == 0xDC00 >> 10) {
            *rest = after;
            return 0x10000 + ((character & 0x3FF) << 10) + (low & 0x3FF);
        }
    }
    return character > 0x10FFFF ? 0xFFFD : character;
}

// Takes what follows a backslash.
static void unescape(Str *rest, Out *out) {
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    char letter = rest->data[0];
    if (digit_value(letter) < 8) {
        out_char(out, (char)take_digits(rest, 8, 3));
        return;
    }
    *rest = str_slice(*rest, 1, rest->size);
    const char *known = memchr(letters, letter, sizeof letters - 1);
    if (letter == 'x' || letter == 'X') {
        out_char(out, (char)take_digits(rest, 16, 2));
    } else if (letter == 'u' || letter == 'U') {
        char bytes[4];
        size_t size = utf8_encode(take_character(rest, letter == 'u' ? 4 : 8), bytes);
        out_bytes(out, (Str){bytes, size});
    } else {
        out_char(out, known ? meanings[known - letters] : letter);
    }
}

Str pb_text_unquote(Arena *arena, Str literals) {
    Str inner = str_slice(literals, 1, literals.size - 1);
    if (!memchr(inner.data, '\\', inner.size) && !memchr(inner.data, *literals.data, inner.size)) {
        return inner;
    }
    Out out = out_to_memory(arena);
    Scanner scanner = {.at = literals.data, .end = literals.data + literals.size};
    while (is_quote(peek(&scanner))) {
        const char *start = scanner.at + 1;
        scan_literal(&scanner);
        for (Str rest = {start, (size_t)(scanner.at - 1 - start)}; rest.size;) {
            const char *slash = memchr(rest.data, '\\', rest.size);
            size_t plain = slash ? (size_t)(slash - rest.data) : rest.size;
            out_bytes(&out, str_slice(rest, 0, plain));
            rest = str_slice(rest, plain + 1, rest.size);
            if (rest.size) {
                unescape(&rest, &out);
            }
        }
    }
    return out_str(&out);
}

bool pb_text_int(Str word, int64_t *out) {
    bool negative = str_starts(word, STR("-"));
    Str digits = str_slice(word, negative, word.size);
    bool hex = digits.size > 2 && str_is_nocase(str_slice(digits, 0, 2), "0x");
    unsigned base = hex ? 16 : str_starts(digits, STR("0")) ? 8 : 10;
    Str rest = str_slice(digits, hex ? 2 : 0, digits.size);
    uint64_t size = take_digits(&rest, base, SIZE_MAX);
    *out = (int64_t)(negative ? 0 - size : size);
    return digits.size > 0 && rest.size == 0 && (!negative || size <= 1ULL << 63);
}

bool pb_text_real(Str word, double *out) {
    bool negative = str_starts(word, STR("-"));
    Str name = str_slice(word, negative, word.size);
    if (str_is_nocase(name, "inf") || str_is_nocase(name, "infinity")) {
        *out = negative ? -INFINITY : INFINITY;
        return true;
    }
    if (str_is_nocase(name, "nan")) {
        *out = NAN;
        return true;
    }
    bool suffixed = str_ends(word, STR("f")) || str_ends(word, STR("F"));
    return str_to_double(str_slice(word, 0, word.size - suffixed), out);
}
