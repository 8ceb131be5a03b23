#include "container/protobuf.h"

#include "base/limits.h"
#include "container/protobuf_text.h"

#define MAX_FIELD_NUMBER ((1U << 29) - 1)
#define MAX_VARINT_BYTES 10

void pb_damage(Protobuf *source, const char *place, const char *what) {
    if (source->damage) {
        return;
    }
    size_t at = (size_t)(place - source->bytes.data);
    if (!source->is_text) {
        source->damage = text_format(source->arena, "at byte %zu: %s", at, what);
        return;
    }
    size_t line = 1, column = 1;
    for (Str before = str_slice(source->bytes, 0, at); before.size;) {
        bool breaks = utf8_next(&before) == '\n';
        line += breaks;
        column = breaks ? 1 : column + 1;
    }
    source->damage = text_format(source->arena, "line %zu, column %zu: %s", line, column, what);
}

PbMessage protobuf_binary(Arena *arena, Str bytes) {
    Protobuf *source = NEW(arena, Protobuf);
    *source = (Protobuf){.arena = arena, .bytes = bytes};
    return (PbMessage){.source = source, .end = bytes.size};
}

// ---- Fields ----

// Ends the message. What runs past the end of the input is a cut; past an inner end, a fault.
static bool stop(PbMessage *message, size_t at, bool ran_out, const char *what) {
    Protobuf *source = message->source;
    bool cut = ran_out && message->end == source->bytes.size;
    source->cut |= cut;
    pb_damage(source, source->bytes.data + at,
              cut ? "the data is cut off inside this field" : what);
    message->at = message->end;
    return false;
}

static inline bool read_varint(PbMessage *message, uint64_t *value) {
    const uint8_t *bytes = (const uint8_t *)message->source->bytes.data;
    size_t start = message->at;
    *value = 0;
    for (unsigned i = 0; i < MAX_VARINT_BYTES && message->at < message->end; i++) {
        uint8_t byte = bytes[message->at++];
        *value |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            return true;
        }
    }
    return stop(message, start, message->at == message->end, "a number has no end");
}

static bool read_fixed(PbMessage *message, size_t width, uint64_t *value) {
    if (message->end - message->at < width) {
        return stop(message, message->at, true, "a number has no end");
    }
    *value = 0;
    memcpy(value, message->source->bytes.data + message->at, width);
    message->at += width;
    return true;
}

static bool read_delimited(PbMessage *message, size_t start, PbField *field) {
    uint64_t length;
    if (!read_varint(message, &length)) {
        return false;
    }
    size_t begin = message->at;
    field->cut = length > message->end - begin;
    if (field->cut) {
        stop(message, start, true, "a field is longer than the message around it");
    } else {
        message->at += length;
    }
    field->raw = (Str){message->source->bytes.data + begin, message->at - begin};
    field->inside.at = begin;
    field->inside.end = message->at;
    return true;
}

static inline bool read_value(PbMessage *message, size_t start, PbField *field) {
    field->raw = (Str){message->source->bytes.data + start, 0};
    switch (field->wire) {
    case PB_VARINT:
        return read_varint(message, &field->bits);
    case PB_FIXED64:
        return read_fixed(message, 8, &field->bits);
    case PB_FIXED32:
        return read_fixed(message, 4, &field->bits);
    case PB_LENGTH:
        return read_delimited(message, start, field);
    default:
        return stop(message, start, false, "not a protobuf field");
    }
}

bool pb_next(PbMessage *message, PbField *field) {
    if (message->at >= message->end) {
        return false;
    }
    size_t start = message->at;
    *field = (PbField){.inside = {.source = message->source, .depth = message->depth + 1}};
    if (message->source->is_text) {
        const PbToken *token = &message->source->tokens.items[start];
        field->name = token->name;
        field->wire = token->wire;
        field->raw = token->value;
        field->inside.at = start + 1;
        field->inside.end = message->at = token->end;
        return true;
    }
    uint64_t tag;
    if (!read_varint(message, &tag)) {
        return false;
    }
    if (tag >> 3 == 0 || tag >> 3 > MAX_FIELD_NUMBER) {
        return stop(message, start, false, "not a protobuf field");
    }
    field->number = (uint32_t)(tag >> 3);
    field->wire = (PbWire)(tag & 7);
    return read_value(message, start, field);
}

// ---- Single values ----

static void mismatch(const PbField *field, const char *expected) {
    if (field->inside.source) {
        pb_damage(field->inside.source, field->raw.data, expected);
    }
}

PbMessage pb_message(const PbField *field) {
    if (field->wire != PB_LENGTH && field->wire != PB_TEXT_MESSAGE) {
        mismatch(field, "expected a message");
    } else if (field->inside.depth > LIMIT_DEPTH) {
        mismatch(field, "messages are nested deeper than " THE_LIMIT_OF(LIMIT_DEPTH));
    } else {
        return field->inside;
    }
    return (PbMessage){};
}

Str pb_bytes(const PbField *field) {
    if (field->wire == PB_LENGTH) {
        return field->raw;
    }
    if (field->wire == PB_TEXT_STRING) {
        return pb_text_unquote(field->inside.source->arena, field->raw);
    }
    mismatch(field, "expected a string");
    return STR("");
}

int64_t pb_int(const PbField *field) {
    int64_t value = (int64_t)field->bits;
    if (field->wire == PB_VARINT ||
        (field->wire == PB_TEXT_WORD && pb_text_int(field->raw, &value))) {
        return value;
    }
    mismatch(field, "expected an integer");
    return 0;
}

bool pb_bool(const PbField *field) {
    static const PbEnum names[] = {{"true", 1},  {"True", 1},  {"t", 1},
                                   {"false", 0}, {"False", 0}, {"f", 0}};
    int64_t value = pb_enum(field, names, COUNT_OF(names));
    if (value == -1 && field->wire == PB_TEXT_WORD) {
        mismatch(field, "expected true or false");
        return false;
    }
    return value != 0;
}

double pb_real(const PbField *field) {
    double value;
    if (field->wire == PB_FIXED32) {
        float narrow;
        memcpy(&narrow, &field->bits, sizeof narrow);
        return narrow;
    }
    if (field->wire == PB_FIXED64) {
        memcpy(&value, &field->bits, sizeof value);
        return value;
    }
    if (field->wire == PB_TEXT_WORD && pb_text_real(field->raw, &value)) {
        return value;
    }
    mismatch(field, "expected a number");
    return 0;
}

int64_t pb_enum(const PbField *field, const PbEnum *names, size_t count) {
    if (field->wire != PB_TEXT_WORD) {
        return pb_int(field);
    }
    for (size_t i = 0; i < count; i++) {
        if (str_is(field->raw, names[i].name)) {
            return names[i].value;
        }
    }
    int64_t value;
    return pb_text_int(field->raw, &value) ? value : -1;
}

PbEntry pb_entry(const PbField *field) {
    PbEntry entry = {};
    PbMessage message = pb_message(field);
    for (PbField part; pb_next(&message, &part);) {
        if (pb_is(&part, 1, "key")) {
            entry.key = part;
        } else if (pb_is(&part, 2, "value")) {
            entry.value = part;
        }
    }
    return entry;
}

// ---- Repeated numbers ----

PbItems pb_items(const PbField *field, PbType type) {
    return (PbItems){.whole = *field, .type = type};
}

bool pb_next_item(PbItems *items, PbField *item) {
    static const PbWire wires[] = {[PB_INT] = PB_VARINT,
                                   [PB_SINT] = PB_VARINT,
                                   [PB_FLOAT] = PB_FIXED32,
                                   [PB_DOUBLE] = PB_FIXED64};
    PbMessage *packed = &items->whole.inside;
    *item = items->whole;
    if (item->wire == PB_LENGTH) {
        item->wire = wires[items->type];
        if (packed->at >= packed->end || !read_value(packed, packed->at, item)) {
            return false;
        }
    } else if (items->done) {
        return false;
    }
    items->done = true;
    if (items->type == PB_SINT) {
        item->bits = (item->bits >> 1) ^ (0 - (item->bits & 1));
    }
    return true;
}

void pb_add_ints(Arena *arena, IntVec *list, const PbField *field) {
    PbItems items = pb_items(field, PB_INT);
    for (PbField item; pb_next_item(&items, &item);) {
        vec_push(arena, list, pb_int(&item));
    }
}

static uint64_t element_bits(const PbField *item, PbType type) {
    if (type == PB_INT || type == PB_SINT) {
        return (uint64_t)pb_int(item);
    }
    if (item->wire == (type == PB_FLOAT ? PB_FIXED32 : PB_FIXED64)) {
        return item->bits;
    }
    uint64_t bits = 0;
    double wide = pb_real(item);
    float narrow = (float)wide;
    if (type == PB_FLOAT) {
        memcpy(&bits, &narrow, sizeof narrow);
    } else {
        memcpy(&bits, &wide, sizeof wide);
    }
    return bits;
}

void pb_add_array(Arena *arena, PbArray *array, const PbField *field, PbType type, size_t width) {
    if (array->bytes.size == 0 && field->wire == PB_LENGTH &&
        (type == PB_FLOAT || type == PB_DOUBLE)) {
        array->bytes = str_slice(field->raw, 0, field->raw.size - field->raw.size % width);
        return;
    }
    if (array->copy.size == 0) {
        array->copy = out_to_memory(arena);
        out_bytes(&array->copy, array->bytes.size ? array->bytes : STR(""));
    }
    PbItems items = pb_items(field, type);
    for (PbField item; pb_next_item(&items, &item);) {
        uint64_t bits = element_bits(&item, type);
        out_bytes(&array->copy, (Str){(const char *)&bits, width});
    }
    array->bytes = out_str(&array->copy);
}
