// The protobuf encoding, and the layout that keeps the arrays of a large model after it.
#include <inttypes.h>

#include "base/cursor.h"
#include "container/protobuf.h"
#include "format/cntk/v2.h"

#define SPLIT_MAGIC STR("ktnc")

// The fields of a value; the one that is set is the value's type plus 2.
enum {
    VALUE_VERSION = 1,
    VALUE_TYPE,
    VALUE_BOOL,
    VALUE_INT,
    VALUE_SIZE,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_STRING,
    VALUE_SHAPE,
    VALUE_AXIS,
    VALUE_VECTOR,
    VALUE_DICTIONARY,
    VALUE_ARRAY
};
enum {
    ARRAY_TYPE = 1,
    ARRAY_STORAGE,
    ARRAY_SHAPE,
    ARRAY_FLOATS,
    ARRAY_DOUBLES,
    ARRAY_BYTES,
    ARRAY_INTS
};
enum { DICTIONARY_ENTRY = 2 };

typedef struct {
    const DType *dtype;
    Shape shape;
    bool is_sparse;
    Str bytes;
} Array;

typedef struct {
    Dictionary *dictionary;
    Builder *builder;
    AttrVec stack; // the items of the lists and maps that are being read
    bool is_split;
    Str tail;       // in that layout, the values that no array has taken yet
    bool tail_lost; // an array of unknown size came before them
} Parser;

// ---- Arrays ----

// float16 is stored as float32.
static size_t stored_width(const DType *dtype) {
    return dtype == DTYPE(FLOAT16) ? 4 : dtype->block_bytes;
}

static Str read_elements(Arena *arena, const PbField *holder) {
    PbArray array = {};
    PbMessage message = pb_message(holder);
    for (PbField field; pb_next(&message, &field);) {
        if (field.number != 1) {
            continue;
        }
        if (holder->number == ARRAY_BYTES) {
            array.bytes = pb_bytes(&field);
        } else if (holder->number == ARRAY_INTS) {
            pb_add_array(arena, &array, &field, PB_SINT, 2);
        } else if (holder->number == ARRAY_DOUBLES) {
            pb_add_array(arena, &array, &field, PB_DOUBLE, 8);
        } else {
            pb_add_array(arena, &array, &field, PB_FLOAT, 4);
        }
    }
    return array.bytes;
}

static Str take_varints(Parser *parser, int64_t count) {
    Arena *arena = parser->builder->arena;
    Out out = out_to_memory(arena);
    PbField run = {.wire = PB_LENGTH, .inside = protobuf_binary(arena, parser->tail)};
    PbItems items = pb_items(&run, PB_INT);
    for (PbField item; count > 0 && pb_next_item(&items, &item); count--) {
        out_bytes(&out, (Str){(const char *)&item.bits, sizeof(int16_t)});
    }
    parser->tail = str_slice(parser->tail, items.whole.inside.at, SIZE_MAX);
    return out_str(&out);
}

static Str take_from_tail(Parser *parser, const Array *array) {
    int64_t count = shape_count(array->shape);
    int64_t size = size_multiply(count, (int64_t)stored_width(array->dtype));
    parser->tail_lost |= size < 0 || array->dtype == DTYPE(UNKNOWN) || array->is_sparse;
    if (parser->tail_lost) {
        return STR("");
    }
    if (array->dtype == DTYPE(INT16)) {
        return take_varints(parser, count);
    }
    Str bytes = str_slice(parser->tail, 0, (size_t)size);
    parser->tail = str_slice(parser->tail, (size_t)size, SIZE_MAX);
    return bytes;
}

static Attr take_items(Parser *parser, size_t first, nnl_kind kind) {
    size_t count = parser->stack.count - first;
    parser->stack.count = first;
    return (kind == NNL_MAP ? attr_map : attr_list)(
        parser->builder->arena, count ? parser->stack.items + first : nullptr, count);
}

static Attr read_shape(Parser *parser, PbMessage message) {
    int64_t sizes[LIMIT_RANK];
    size_t rank = 0;
    for (PbField field; pb_next(&message, &field);) {
        PbItems items = pb_items(&field, PB_INT);
        for (PbField item; field.number == 1 && pb_next_item(&items, &item); rank++) {
            if (rank == LIMIT_RANK || field.cut) {
                return attr_null();
            }
            sizes[LIMIT_RANK - 1 - rank] = pb_int(&item);
        }
    }
    return attr_ints(parser->builder->arena, sizes + LIMIT_RANK - rank, rank);
}

static uint32_t holder_of(const DType *dtype) {
    return dtype == DTYPE(FLOAT64)   ? ARRAY_DOUBLES
           : dtype == DTYPE(INT16)   ? ARRAY_INTS
           : dtype->block_bytes == 1 ? ARRAY_BYTES
                                     : ARRAY_FLOATS;
}

static Attr read_array(Parser *parser, const PbField *whole) {
    Builder *builder = parser->builder;
    Array *array = NEW(builder->scratch, Array);
    array->dtype = DTYPE(UNKNOWN);
    Attr shape = attr_null();
    PbField holder = {};
    PbMessage message = pb_message(whole);
    for (PbField field; pb_next(&message, &field);) {
        if (field.number == ARRAY_TYPE) {
            array->dtype = cntk_dtype(pb_int(&field));
        } else if (field.number == ARRAY_STORAGE) {
            array->is_sparse = pb_bool(&field);
        } else if (field.number == ARRAY_SHAPE) {
            shape = field.cut ? attr_null() : read_shape(parser, pb_message(&field));
        } else if (field.number <= ARRAY_INTS) {
            holder = field;
        }
    }
    array->shape = cntk_shape(builder->arena, &shape);
    if (holder.number == holder_of(array->dtype)) {
        array->bytes = read_elements(builder->arena, &holder);
    } else if (parser->is_split) {
        array->bytes = take_from_tail(parser, array);
    }
    Attr items[] = {attr_named("dtype", attr_text(array->dtype->name)), attr_named("shape", shape)};
    Attr summary = attr_map(builder->arena, items, COUNT_OF(items));
    *map_slot_int(builder->scratch, &parser->dictionary->arrays, (uintptr_t)summary.items) = array;
    return summary;
}

static const Array *array_of(const Dictionary *dictionary, const Attr *value) {
    bool may_be = attr_is(value, NNL_MAP) && value->count > 0;
    return may_be ? map_get_int(&dictionary->arrays, (uintptr_t)value->items) : nullptr;
}

bool v2_is_array(const Dictionary *dictionary, const Attr *value) {
    return array_of(dictionary, value) != nullptr;
}

// These floats were made from halves, so nothing needs rounding.
static void narrow_to_half(const void *context, const uint8_t *from, uint8_t *to, size_t count) {
    (void)context;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, from + 4 * i, sizeof bits);
        int exponent = (int)(bits >> 23 & 0xFF) - 112;
        uint32_t fraction = bits & 0x7FFFFF;
        uint32_t size = exponent >= 31   ? 0x7C00 | (exponent == 143 && fraction ? 0x200 : 0)
                        : exponent > 0   ? (uint32_t)exponent << 10 | fraction >> 13
                        : exponent > -10 ? (fraction | 0x800000) >> (14 - exponent)
                                         : 0;
        uint16_t half = (uint16_t)((bits >> 16 & 0x8000) | size);
        memcpy(to + 2 * i, &half, sizeof half);
    }
}

TensorDraft *v2_tensor(const Dictionary *dictionary, const Attr *value, Str name) {
    const Array *array = array_of(dictionary, value);
    if (!array) {
        return nullptr;
    }
    Builder *builder = dictionary->builder;
    TensorDraft *tensor = builder_tensor(builder, name, array->dtype, array->shape);
    Blob blob = blob_of(array->bytes.size ? array->bytes : STR(""));
    if (array->is_sparse) {
        tensor_warn(tensor, NNL_MISSING_DATA,
                    "it is sparse, and the format has no place for its indices");
    } else if (array->dtype == DTYPE(FLOAT16)) {
        tensor_set_data(tensor, blob_convert(builder->arena, blob, 4, 2, narrow_to_half, nullptr));
    } else {
        tensor_set_data(tensor, blob);
    }
    return tensor;
}

// ---- Values ----

// A static axis as NumPy counts it; any other by name.
static Attr read_axis(Parser *parser, PbMessage message) {
    static const char *const names[] = {"dynamic axis", AXIS_ALL_STATIC, "unknown axes", AXIS_END,
                                        AXIS_ALL};
    int64_t index = 0;
    Str name = STR("");
    for (PbField field; pb_next(&message, &field);) {
        if (field.number == 1) {
            index = (int32_t)pb_int(&field);
        } else if (field.number == 2) {
            name = pb_bytes(&field);
        }
    }
    if (index == INT32_MAX && name.size > 0) {
        return attr_text(builder_intern(parser->builder, name));
    }
    return INT32_MAX - index < (int64_t)COUNT_OF(names) ? attr_text(names[INT32_MAX - index])
                                                        : attr_int(-1 - index);
}

static Attr read_value(Parser *parser, PbMessage message);

static Attr read_vector(Parser *parser, PbMessage message) {
    size_t first = parser->stack.count;
    for (PbField field; pb_next(&message, &field);) {
        if (field.number == 1) {
            vec_push(parser->builder->scratch, &parser->stack,
                     read_value(parser, pb_message(&field)));
        }
    }
    return take_items(parser, first, NNL_LIST);
}

static Attr read_dictionary(Parser *parser, PbMessage message) {
    size_t first = parser->stack.count;
    for (PbField field; pb_next(&message, &field);) {
        if (field.number == DICTIONARY_ENTRY) {
            PbEntry entry = pb_entry(&field);
            const char *key = builder_intern(parser->builder, pb_bytes(&entry.key));
            vec_push(parser->builder->scratch, &parser->stack,
                     attr_named(key, read_value(parser, pb_message(&entry.value))));
        }
    }
    return take_items(parser, first, NNL_MAP);
}

// Null if it is cut short, or of a type that came after CNTK's last release.
static Attr read_value(Parser *parser, PbMessage message) {
    Arena *arena = parser->builder->arena;
    for (PbField field; pb_next(&message, &field);) {
        switch (field.number) {
        case VALUE_BOOL:
            return attr_bool(pb_bool(&field));
        case VALUE_INT:
            return attr_int((int32_t)pb_int(&field));
        case VALUE_SIZE:
            return attr_uint(arena, (uint64_t)pb_int(&field));
        case VALUE_FLOAT:
            return attr_float32((float)pb_real(&field));
        case VALUE_DOUBLE:
            return attr_float(pb_real(&field));
        case VALUE_STRING:
            return field.cut ? attr_null() : attr_string(arena, pb_bytes(&field));
        case VALUE_SHAPE:
            return field.cut ? attr_null() : read_shape(parser, pb_message(&field));
        case VALUE_AXIS:
            return field.cut ? attr_null() : read_axis(parser, pb_message(&field));
        case VALUE_VECTOR:
            return read_vector(parser, pb_message(&field));
        case VALUE_DICTIONARY:
            return read_dictionary(parser, pb_message(&field));
        case VALUE_ARRAY:
            return read_array(parser, &field);
        default:
            break;
        }
    }
    return attr_null();
}

// ---- The file ----

// The whole file, or in the split layout the part between its header and its `tail`.
static PbMessage top_message(Arena *arena, Str bytes, Str *tail) {
    Cursor cursor = {bytes};
    bool is_split = str_equal(cursor_take(&cursor, 4), SPLIT_MAGIC);
    size_t end = is_split ? 8 + (size_t)cursor_u32(&cursor) : bytes.size;
    *tail = str_slice(bytes, end, SIZE_MAX);
    PbMessage message = protobuf_binary(arena, str_slice(bytes, 0, end));
    message.at = is_split ? 8 : 0;
    return message;
}

// A key, and a value that starts with its type and then has just the field of that type.
static bool is_typed_entry(const PbEntry *entry) {
    PbMessage value = pb_message(&entry->value);
    int64_t type = 0;
    PbField field;
    while (pb_next(&value, &field) && field.number <= VALUE_TYPE && field.wire == PB_VARINT) {
        type = field.number == VALUE_TYPE ? (int32_t)pb_int(&field) : type;
        field.number = 0;
    }
    return entry->key.wire == PB_LENGTH && type > 0 && field.number == type + VALUE_TYPE;
}

Score cntk_v2_probe(Arena *arena, Str bytes) {
    enum { ENTRIES_TRIED = 16 };
    Str tail;
    PbMessage message = top_message(arena, bytes, &tail);
    PbField field;
    if (!pb_next(&message, &field) || field.number != 1 || field.wire != PB_VARINT) {
        return SCORE_NONE;
    }
    int typed = 0, others = 0;
    bool is_function = false;
    while (typed + others < ENTRIES_TRIED && pb_next(&message, &field) &&
           field.number == DICTIONARY_ENTRY) {
        PbEntry entry = pb_entry(&field);
        bool is_typed = is_typed_entry(&entry);
        typed += is_typed;
        others += !is_typed && !field.cut;
        is_function |= is_typed && str_is_one_of(entry.key.raw, "primitive_functions root inputs");
        if (field.cut) {
            break;
        }
    }
    return is_function ? SCORE_MODEL : typed > others ? SCORE_WEIGHTS : SCORE_NONE;
}

bool cntk_v2_read(Str bytes, Builder *builder, Error *error) {
    Dictionary dictionary = {builder};
    Parser parser = {&dictionary, builder, .is_split = str_starts(bytes, SPLIT_MAGIC)};
    PbMessage message = top_message(builder->scratch, bytes, &parser.tail);
    dictionary.top = read_dictionary(&parser, message);
    const Attr *functions = attr_get(&dictionary.top, "primitive_functions");
    const Attr *inputs = attr_get(&dictionary.top, "inputs");
    bool is_function =
        attr_is(attr_at(functions, 0), NNL_MAP) || attr_get(attr_at(inputs, 0), "kind");
    const char *damage = message.source->damage;
    if (damage && !is_function && dictionary.arrays.count == 0) {
        return fail(error, "%s", damage);
    }
    if (damage) {
        builder_warn(builder, NNL_MISSING_DATA, "%s", damage);
    }
    const Attr *version = attr_get(&dictionary.top, "version");
    version = version ? version : attr_get(&dictionary.top, "Version");
    if (attr_is(version, NNL_INT)) {
        builder->version = text_format(builder->arena, "%" PRId64, version->integer);
    }
    (is_function ? v2_read_function : v2_read_state)(&dictionary);
    return true;
}
