#include "container/npy.h"

#include "base/cursor.h"

#define MAGIC STR("\x93NUMPY")

// ---- Types ----

typedef struct {
    bool is_big_endian;
    char kind;
    int64_t size; // in bytes, or NNL_UNKNOWN
    const DType *dtype;
} ItemType;

static DTypeClass class_of(char kind) {
    static const char kinds[] = {[CLASS_OPAQUE] = 'V', [CLASS_BOOL] = 'b',  [CLASS_INT] = 'i',
                                 [CLASS_UINT] = 'u',   [CLASS_FLOAT] = 'f', [CLASS_COMPLEX] = 'c'};
    const char *found = memchr(kinds, kind, sizeof kinds);
    return found ? (DTypeClass)(found - kinds) : CLASS_OPAQUE;
}

static ItemType item_type(Str type) {
    ItemType item = {str_starts(type, STR(">")), .size = NNL_UNKNOWN, .dtype = DTYPE(UNKNOWN)};
    if (type.size > 0 && strchr("<>|=", type.data[0])) {
        type = str_slice(type, 1, type.size);
    }
    const DType *named = dtype_named(type); // as ml_dtypes' types are in a pickle
    if (named->block_elements == 1 && named->block_bytes > 0) {
        return (ItemType){item.is_big_endian, 'f', named->block_bytes, named};
    }
    Str rest = str_slice(type, 1, type.size);
    Str digits = rest; // a date has its unit after them: "<M8[ns]"
    str_split(&rest, '[', &digits);
    item.kind = type.size > 0 ? type.data[0] : '\0';
    int64_t count = 0;
    if (item.kind == 'O' || !str_to_int(digits, &count) || count < 0) {
        return item;
    }
    item.size = size_multiply(count, item.kind == 'U' ? 4 : 1);
    item.dtype = item.kind == 'S' || item.kind == 'U'
                     ? DTYPE(STRING)
                     : dtype_sized(class_of(item.kind), (size_t)count);
    return item;
}

int64_t npy_item_size(Str type) {
    return item_type(type).size;
}

// ---- Values ----

static const char *string_of(Arena *arena, ItemType item, Str bytes, Out *scratch) {
    scratch->size = 0;
    for (Cursor cursor = {bytes}; item.kind == 'U' && cursor_left(&cursor) > 0;) {
        uint32_t character = cursor_u32(&cursor);
        char encoded[4];
        character = item.is_big_endian ? __builtin_bswap32(character) : character;
        out_bytes(scratch, (Str){encoded, utf8_encode(character, encoded)});
    }
    Str text = item.kind == 'U' ? out_str(scratch) : bytes;
    while (text.size > 0 && text.data[text.size - 1] == '\0') {
        text.size--;
    }
    return text.size > 0 ? text_copy(arena, text) : "";
}

// Where the element at this row-major position lies in column-major order.
static size_t transposed(Shape shape, size_t position) {
    size_t index = 0;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        size_t size = (size_t)shape.dims[axis].size;
        index = index * size + position % size;
        position /= size;
    }
    return index;
}

static void read_strings(Arena *arena, NpyArray *array, ItemType item, bool column_major,
                         Str data) {
    int64_t count = shape_count(array->shape);
    int64_t bytes = size_multiply(count, item.size > 0 ? item.size : 1);
    if (bytes < 0 || (uint64_t)bytes > data.size) {
        array->absent = "its strings are not all in the file";
        return;
    }
    const char **strings = NEW_ARRAY(arena, const char *, (size_t)count);
    Out scratch = out_to_memory(arena_new(arena));
    for (size_t i = 0; i < (size_t)count; i++) {
        size_t at = (column_major ? transposed(array->shape, i) : i) * (size_t)item.size;
        strings[i] = string_of(arena, item, (Str){data.data + at, (size_t)item.size}, &scratch);
    }
    arena_free(scratch.arena);
    array->strings = strings;
}

static Blob numbers_in(Arena *arena, ItemType item, Shape shape, bool column_major, Blob data) {
    size_t width = (size_t)item.size;
    int64_t bytes = size_multiply(shape_count(shape), item.size);
    Blob blob = blob_slice(arena, data, 0, bytes > 0 ? (uint64_t)bytes : 0);
    if (column_major) {
        blob = blob_from_column_major(arena, blob, shape, width);
    }
    return item.is_big_endian ? blob_swap_bytes(arena, blob, item.kind == 'c' ? width / 2 : width)
                              : blob;
}

NpyArray npy_array(Arena *arena, Str type, Shape shape, bool column_major, Str data) {
    ItemType item = item_type(type);
    NpyArray array = {text_copy(arena, type), item.dtype, shape, blob_of(STR(""))};
    if (item.kind == 'O') {
        array.absent = "it holds Python objects";
    } else if (item.dtype == DTYPE(UNKNOWN)) {
        array.absent = text_format(arena, "its element type, %.200s, is not decoded", array.type);
    } else if (item.dtype == DTYPE(STRING)) {
        read_strings(arena, &array, item, column_major, data);
    } else {
        array.blob = numbers_in(arena, item, shape, column_major, blob_of(data));
    }
    return array;
}

// ---- The header: a Python dictionary, written out ----

// Takes the text up to the first `stop` that is outside brackets and quotes, and that too.
static Str take_until(Str *rest, char stop) {
    size_t end = 0;
    char quote = '\0';
    for (size_t depth = 0; end < rest->size; end++) {
        char c = rest->data[end];
        if (quote) {
            end += c == '\\';
            quote = c == quote ? '\0' : quote;
        } else if (c == stop && depth == 0) {
            break;
        } else {
            quote = c == '\'' || c == '"' ? c : '\0';
            depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        }
    }
    Str taken = str_trim(str_slice(*rest, 0, end));
    *rest = str_slice(*rest, end + 1, rest->size);
    return taken;
}

// What is between the two characters, if the text starts and ends with them.
static bool unwrap(Str *text, char open, char close) {
    bool wrapped = text->size >= 2 && text->data[0] == open && text->data[text->size - 1] == close;
    *text = wrapped ? str_trim(str_slice(*text, 1, text->size - 1)) : *text;
    return wrapped;
}

static Str unquoted(Str text) {
    if (!unwrap(&text, '\'', '\'')) {
        unwrap(&text, '"', '"');
    }
    return text;
}

static Shape shape_of_tuple(Arena *arena, Str text) {
    int64_t sizes[LIMIT_RANK];
    int rank = 0;
    if (!unwrap(&text, '(', ')')) {
        return SHAPE_UNKNOWN;
    }
    for (; text.size > 0; rank++) {
        Str size = take_until(&text, ',');
        size.size -= str_ends(size, STR("L")); // Python 2
        if (rank == LIMIT_RANK || !str_to_int(size, &sizes[rank]) || sizes[rank] < 0) {
            return SHAPE_UNKNOWN;
        }
    }
    return shape_of_sizes(arena, sizes, rank);
}

bool npy_sniff(Str bytes) {
    return str_starts(bytes, MAGIC);
}

static bool parse_header(Arena *arena, Str bytes, NpyHeader *result, Error *error) {
    if (!npy_sniff(bytes)) {
        return fail(error, "not a NumPy array");
    }
    Cursor cursor = {bytes, MAGIC.size};
    unsigned version = cursor_u16(&cursor) & 0xFFU;
    Str header =
        str_trim(cursor_take(&cursor, version == 1 ? cursor_u16(&cursor) : cursor_u32(&cursor)));
    if (bytes.size > MAGIC.size + 1 && (version < 1 || version > 3)) {
        return fail(error, "version %u of the .npy format is not supported", version);
    }
    if (cursor.failed) {
        return fail(error, "the array's header is cut off");
    }
    Str type = {}, order = {};
    Shape shape = SHAPE_UNKNOWN;
    for (bool is_dictionary = unwrap(&header, '{', '}'); is_dictionary && header.size > 0;) {
        Str value = take_until(&header, ',');
        Str key = unquoted(take_until(&value, ':'));
        value = str_trim(value);
        type = str_is(key, "descr") ? unquoted(value) : type;
        order = str_is(key, "fortran_order") ? value : order;
        shape = str_is(key, "shape") ? shape_of_tuple(arena, value) : shape;
    }
    if (type.size == 0 || shape.rank < 0 || !(str_is(order, "True") || str_is(order, "False"))) {
        return fail(error, "the array's header has no valid %s",
                    type.size == 0   ? "'descr'"
                    : shape.rank < 0 ? "'shape'"
                                     : "'fortran_order'");
    }
    *result = (NpyHeader){type, shape, str_is(order, "True"), cursor.at};
    return true;
}

bool npy_parse(Arena *arena, Str bytes, NpyArray *array, Error *error) {
    NpyHeader header;
    if (!parse_header(arena, bytes, &header, error)) {
        return false;
    }
    Str data = str_slice(bytes, header.size, bytes.size);
    *array = npy_array(arena, header.type, header.shape, header.column_major, data);
    if (item_type(header.type).kind == 'O' || str_contains(header.type, STR("'|O'"))) {
        array->pickled = data;
    }
    return true;
}

bool npy_plain_header(Arena *arena, Str start, NpyHeader *header) {
    return parse_header(arena, start, header, nullptr) && !header->column_major &&
           item_type(header->type).dtype->block_bytes > 0;
}

NpyArray npy_plain_array(Arena *arena, NpyHeader header, Blob whole) {
    ItemType item = item_type(header.type);
    Blob data = blob_slice(arena, whole, header.size, whole.size);
    return (NpyArray){text_copy(arena, header.type), item.dtype, header.shape,
                      numbers_in(arena, item, header.shape, false, data)};
}
