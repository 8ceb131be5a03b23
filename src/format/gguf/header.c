#include "format/gguf/header.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "tensor/scalar.h"

#define MAGIC STR("GGUF")
#define NEWEST_VERSION 3
#define DEFAULT_ALIGNMENT 32
#define ITEMS_PAST_LIMIT 16 // of each array, once LIMIT_GGUF_ITEMS are kept

enum { VALUE_STRING = 8, VALUE_ARRAY = 9 };

typedef struct {
    Arena *arena;
    Cursor cursor;
    GgufHeader *header;
    uint64_t items_left;
    const char *fault;
} Parser;

static bool is_sound(Parser *parser, bool condition, const char *fault) {
    parser->fault = parser->cursor.failed || condition ? parser->fault : fault;
    parser->cursor.failed |= !condition;
    return !parser->cursor.failed;
}

static uint64_t take_number(Parser *parser, size_t width) {
    Str bytes = cursor_take(&parser->cursor, width);
    uint64_t value = 0;
    memcpy(&value, bytes.data, bytes.size);
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): no number has a width of 0
    return parser->header->is_big_endian ? __builtin_bswap64(value) >> (64 - 8 * width) : value;
}

static uint64_t take_size(Parser *parser) {
    return take_number(parser, parser->header->version == 1 ? 4 : 8);
}

static Str take_string(Parser *parser) {
    return cursor_take(&parser->cursor, take_size(parser));
}

// ---- Metadata ----

static const DType *scalar_type(uint64_t type) {
    static const DTypeId types[] = {DTYPE_UINT8,   DTYPE_INT8,    DTYPE_UINT16,  DTYPE_INT16,
                                    DTYPE_UINT32,  DTYPE_INT32,   DTYPE_FLOAT32, DTYPE_BOOL,
                                    DTYPE_UNKNOWN, DTYPE_UNKNOWN, DTYPE_UINT64,  DTYPE_INT64,
                                    DTYPE_FLOAT64};
    return &dtype_table[type < COUNT_OF(types) ? types[type] : DTYPE_UNKNOWN];
}

static void take_value(Parser *parser, uint64_t type, unsigned depth, Attr *value);

static void take_array(Parser *parser, unsigned depth, Attr *value) {
    uint64_t type = take_number(parser, 4);
    uint64_t count = take_size(parser);
    size_t width = scalar_type(type)->block_bytes;
    // Each string or array takes at least four bytes.
    parser->cursor.failed |= count > cursor_left(&parser->cursor) / (width ? width : 4);
    if (!is_sound(parser, depth < LIMIT_GGUF_DEPTH,
                  "arrays are nested deeper than " THE_LIMIT_OF(LIMIT_GGUF_DEPTH))) {
        return;
    }
    bool is_whole = count <= parser->items_left || count <= ITEMS_PAST_LIMIT;
    size_t kept = !value ? 0 : is_whole ? count : ITEMS_PAST_LIMIT;
    parser->items_left -= kept < parser->items_left ? kept : parser->items_left;
    Attr *items = NEW_ARRAY(parser->arena, Attr, kept);
    for (size_t i = 0; i < (width ? kept : count) && !parser->cursor.failed; i++) {
        take_value(parser, type, depth + 1, i < kept ? &items[i] : nullptr);
    }
    cursor_take_items(&parser->cursor, count - kept, width);
    if (!value) {
        return;
    }
    *value = (Attr){.kind = NNL_LIST, .count = (uint32_t)kept, .items = items};
    if (!is_whole) {
        Attr parts[] = {attr_named("count", attr_uint(parser->arena, count)),
                        attr_named("first", *value)};
        *value = attr_map(parser->arena, parts, COUNT_OF(parts));
        parser->header->is_abbreviated = true;
    }
}

// With a null `value`, a string or array is skipped.
static void take_value(Parser *parser, uint64_t type, unsigned depth, Attr *value) {
    const DType *dtype = scalar_type(type);
    if (type == VALUE_ARRAY) {
        take_array(parser, depth, value);
    } else if (type == VALUE_STRING) {
        Str text = take_string(parser);
        if (value) {
            *value = attr_string(parser->arena, text);
        }
    } else if (is_sound(parser, dtype != DTYPE(UNKNOWN), "a value is of an unknown type") &&
               value) {
        uint64_t bits = take_number(parser, dtype->block_bytes);
        *value = scalar_of_bytes(parser->arena, dtype, &bits);
    }
}

static void take_metadata(Parser *parser, uint64_t count) {
    AttrVec entries = {};
    for (uint64_t i = 0; i < count && !parser->cursor.failed; i++) {
        Str key = take_string(parser);
        Attr value = attr_null();
        take_value(parser, take_number(parser, 4), 0, &value);
        if (is_sound(parser, key.size > 0, "a key is empty")) {
            vec_push(parser->arena, &entries, attr_named(text_copy(parser->arena, key), value));
        }
    }
    parser->header->metadata = attr_map_of(&entries);
}

// ---- Tensors ----

static void take_tensor(Parser *parser) {
    GgufTensor tensor = {take_string(parser)};
    uint64_t rank = take_number(parser, 4);
    int64_t sizes[LIMIT_RANK];
    if (!is_sound(parser, rank <= LIMIT_RANK,
                  "a tensor has more than " THE_LIMIT_OF(LIMIT_RANK) " dimensions") ||
        !is_sound(parser, tensor.name.size > 0 || rank > 0, "a tensor has no name")) {
        return;
    }
    for (uint64_t axis = rank; axis-- > 0;) {
        sizes[axis] = (int64_t)take_size(parser);
    }
    tensor.shape = shape_of_sizes(parser->arena, sizes, (int64_t)rank);
    tensor.type = (uint32_t)take_number(parser, 4);
    tensor.offset = take_number(parser, 8);
    if (!parser->cursor.failed) {
        vec_push(parser->arena, &parser->header->tensors, tensor);
    }
}

static void find_data(Parser *parser) {
    const Attr *stated = attr_get(&parser->header->metadata, "general.alignment");
    int64_t alignment = stated ? attr_as_int(stated, 0) : DEFAULT_ALIGNMENT;
    if (is_sound(parser, alignment > 0 && alignment <= UINT32_MAX,
                 "general.alignment is invalid")) {
        size_t padding =
            ((size_t)alignment - parser->cursor.at % (size_t)alignment) % (size_t)alignment;
        parser->header->data =
            str_slice(parser->cursor.bytes, parser->cursor.at + padding, SIZE_MAX);
    }
}

bool gguf_sniff(Str bytes) {
    return str_starts(bytes, MAGIC);
}

bool gguf_parse(Arena *arena, Str bytes, GgufHeader *header, Error *error) {
    Parser parser = {arena, {bytes}, header, LIMIT_GGUF_ITEMS};
    if (!str_equal(cursor_take(&parser.cursor, MAGIC.size), MAGIC)) {
        return fail(error, "it is no GGUF file");
    }
    uint32_t version = cursor_u32(&parser.cursor);
    bool is_big_endian = (version & 0xFFFF) == 0;
    *header = (GgufHeader){is_big_endian ? __builtin_bswap32(version) : version, is_big_endian,
                           .data = STR("")};
    if (!parser.cursor.failed && (header->version < 1 || header->version > NEWEST_VERSION)) {
        return fail(error, "GGUF version %" PRIu32 " is not supported", header->version);
    }
    uint64_t tensor_count = take_size(&parser);
    uint64_t entry_count = take_size(&parser);
    if (tensor_count > LIMIT_TENSORS || entry_count > LIMIT_GGUF_ITEMS) {
        return fail(error,
                    "it declares %" PRIu64 " tensors and %" PRIu64
                    " keys, past the limit of %d or %d",
                    tensor_count, entry_count, LIMIT_TENSORS, LIMIT_GGUF_ITEMS);
    }
    take_metadata(&parser, entry_count);
    for (uint64_t i = 0; i < tensor_count && !parser.cursor.failed; i++) {
        take_tensor(&parser);
    }
    find_data(&parser);
    if (parser.cursor.failed) {
        header->fault =
            text_format(arena, "the header is %s at byte %zu%s%s",
                        parser.fault ? "damaged" : "cut off or damaged", parser.cursor.at,
                        parser.fault ? ": " : "", parser.fault ? parser.fault : "");
    }
    return !header->fault || header->metadata.count + header->tensors.count > 0 ||
           fail(error, "%s", header->fault);
}
