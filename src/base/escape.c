// The escapers of out.h.
#include "base/out.h"

// Writes the character's escape and returns true, or returns false to have it written as it is.
typedef bool (*Escape)(Out *out, uint32_t character);

static bool is_plain(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\'' && byte != '&' &&
           byte != '<' && byte != '>' && byte != '\\';
}

static void write_escaped(Out *out, Str text, Escape escape) {
    while (text.size > 0) {
        size_t plain = 0;
        while (plain < text.size && is_plain(text.data[plain])) {
            plain++;
        }
        out_bytes(out, (Str){text.data, plain});
        text = str_slice(text, plain, text.size);
        if (text.size > 0) {
            char bytes[4];
            uint32_t character = utf8_next(&text);
            if (!escape(out, character)) {
                out_bytes(out, (Str){bytes, utf8_encode(character, bytes)});
            }
        }
    }
}

// Controls, line and paragraph separators, direction marks, and what XML forbids.
static bool is_invisible(uint32_t character) {
    return character < 0x20 || (character >= 0x7F && character <= 0x9F) || character == 0x61C ||
           character == 0x200E || character == 0x200F ||
           (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069) || character == 0xFFFE ||
           character == 0xFFFF;
}

static bool escape_invisible(Out *out, uint32_t character) {
    if (!is_invisible(character)) {
        return false;
    }
    if (character == '\n' || character == '\t') {
        out_text(out, character == '\n' ? "\\n" : "\\t");
    } else {
        out_format(out, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
    }
    return true;
}

static bool escape_markup(Out *out, uint32_t character) {
    const char *entity = character == '&'    ? "&amp;"
                         : character == '<'  ? "&lt;"
                         : character == '>'  ? "&gt;"
                         : character == '"'  ? "&quot;"
                         : character == '\'' ? "&#39;"
                                             : nullptr;
    out_text(out, entity);
    return entity || escape_invisible(out, character);
}

static bool escape_json(Out *out, uint32_t character) {
    if (character == '"' || character == '\\' || character == '\n') {
        out_char(out, '\\');
        out_char(out, character == '\n' ? 'n' : (char)character);
    } else if (character == '<' || is_invisible(character)) {
        out_format(out, "\\u%04x", character);
    } else {
        return false;
    }
    return true;
}

void out_printable(Out *out, Str text) {
    write_escaped(out, text, escape_invisible);
}

void out_markup(Out *out, Str text) {
    write_escaped(out, text, escape_markup);
}

void out_json_string(Out *out, Str text) {
    out_char(out, '"');
    write_escaped(out, text, escape_json);
    out_char(out, '"');
}
