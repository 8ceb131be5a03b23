// Protocol buffers in the binary and the text encoding, read in place and without a schema.
// A reader names each field by number and by name, and so serves both encodings:
//
//     for (PbField field; pb_next(&message, &field);) {
//         if (pb_is(&field, 1, "id")) {
//             id = pb_bytes(&field);
//         } else if (pb_is(&field, 2, "nodes")) {
//             read_node(pb_message(&field));
//         }
//     }
//
// Nothing here fails. Damage ends the message that it is in, a value of the wrong type reads as
// zero or empty, and the first such fault is kept in `damage`.
#pragma once

#include "base/out.h"

typedef struct {
    Arena *arena; // for unescaped strings and `damage`
    Str bytes;
    bool is_text;
    const char *damage; // "at byte 12: ..." or "line 3, column 7: ..."; null if none was met yet
    bool cut;           // the input ends early
    VEC(struct PbToken) tokens;
} Protobuf;

// A position in a message; a copy reads the same fields again. Zeroed is empty.
typedef struct {
    Protobuf *source;
    size_t at, end;
    int depth;
} PbMessage;

typedef enum {
    PB_VARINT = 0,
    PB_FIXED64 = 1,
    PB_LENGTH = 2,
    PB_FIXED32 = 5,
    PB_TEXT_WORD = 8, // a number or an enum's name
    PB_TEXT_STRING,
    PB_TEXT_MESSAGE
} PbWire;

typedef struct {
    uint32_t number; // 0 in text
    Str name;        // empty in binary
    PbWire wire;
    bool cut;      // its bytes end before their stated length
    uint64_t bits; // of a binary number
    Str raw;       // the bytes of any other value
    PbMessage inside;
} PbField;

// Each gives the top message. Binary input is not touched until it is read; text is split into
// tokens at once. A probe may pass just the start of a file.
PbMessage protobuf_binary(Arena *arena, Str bytes);
PbMessage protobuf_text(Arena *arena, Str text);

// Steps over a field without touching its contents. A cut-off field comes with what is left of it.
bool pb_next(PbMessage *message, PbField *field);

static inline bool pb_is(const PbField *field, uint32_t number, const char *name) {
    return field->number ? field->number == number : str_is(field->name, name);
}

// ---- Single values ----

PbMessage pb_message(const PbField *field);
// A string or bytes: in place, unless it is text with escapes.
Str pb_bytes(const PbField *field);
// int32, int64, or the bits of a uint64.
int64_t pb_int(const PbField *field);
bool pb_bool(const PbField *field);
// A float or a double.
double pb_real(const PbField *field);

typedef struct {
    const char *name;
    int32_t value;
} PbEnum;

// -1 for a name that is not among the `count` given.
int64_t pb_enum(const PbField *field, const PbEnum *names, size_t count);

// An entry of a map. What is absent is a field that reads as zero or empty.
typedef struct {
    PbField key, value;
} PbEntry;

PbEntry pb_entry(const PbField *field);

// ---- Repeated numbers, packed or not. Call these for each occurrence of the field ----

typedef enum { PB_INT, PB_SINT, PB_FLOAT, PB_DOUBLE } PbType;

typedef struct {
    PbField whole;
    PbType type;
    bool done;
} PbItems;

// `PbItems items = pb_items(&field, PB_INT); for (PbField item; pb_next_item(&items, &item);)`.
// A PB_SINT item comes decoded, for pb_int.
PbItems pb_items(const PbField *field, PbType type);
bool pb_next_item(PbItems *items, PbField *item);

void pb_add_ints(Arena *arena, IntVec *list, const PbField *field);

// The numbers as a little-endian array. Zeroed is empty.
typedef struct {
    Str bytes;
    Out copy;
} PbArray;

// Integers keep their lowest `width` bytes; for floats and doubles it is 4 and 8. One packed run
// of those stays in place, untouched.
void pb_add_array(Arena *arena, PbArray *array, const PbField *field, PbType type, size_t width);
