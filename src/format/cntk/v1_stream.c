// Strings, shapes and matrices.
#include <inttypes.h>

#include "format/cntk/v1.h"
#include "tensor/unpack.h"

enum { SPARSE_BY_COLUMN = 6, SPARSE_BY_ROW = 7 };

// ---- Strings ----

Str v1_word_at(const V1Stream *in, size_t offset, char room[V1_WORD_SIZE]) {
    Cursor cursor = {str_slice(in->cursor.bytes, offset, SIZE_MAX)};
    for (size_t size = 0; size < V1_WORD_SIZE; size++) {
        uint16_t unit = cursor_u16(&cursor);
        if (unit <= ' ' || unit > 'z') {
            return unit == 0 && !cursor.failed ? (Str){room, size} : STR("");
        }
        room[size] = (char)unit;
    }
    return STR("");
}

bool v1_accept(V1Stream *in, const char *marker) {
    char room[V1_WORD_SIZE];
    Str word = v1_word_at(in, in->cursor.at, room);
    bool found = !in->cursor.failed && str_is(word, marker);
    in->cursor.at += found ? 2 * (word.size + 1) : 0;
    return found;
}

void v1_expect(V1Stream *in, const char *marker) {
    in->cursor.failed = !v1_accept(in, marker);
}

Str v1_string(V1Stream *in) {
    in->text.size = 0;
    for (uint32_t unit; (unit = cursor_u16(&in->cursor)) != 0;) {
        Cursor after = in->cursor;
        uint32_t low = unit >> 10 == 0xD800 >> 10 ? cursor_u16(&after) : 0;
        if (low >> 10 == 0xDC00 >> 10) {
            unit = 0x10000 + ((unit & 0x3FF) << 10) + (low & 0x3FF);
            in->cursor = after;
        }
        char bytes[4];
        out_bytes(&in->text, (Str){bytes, utf8_encode(unit, bytes)});
    }
    return out_str(&in->text);
}

const DType *v1_precision(Str word) {
    Str first = STR("");
    str_split(&word, ',', &first);
    return str_is(first, "float")    ? DTYPE(FLOAT32)
           : str_is(first, "double") ? DTYPE(FLOAT64)
           : str_is(first, "half")   ? DTYPE(FLOAT16)
                                     : nullptr;
}

bool v1_record_ahead(const V1Stream *in, size_t distance) {
    char room[V1_WORD_SIZE];
    Str word = v1_word_at(in, in->cursor.at + distance, room);
    if (in->version >= 7) {
        return v1_precision(word) || str_is(word, "ENodeList");
    }
    return word.size >= 2 && word.data[0] >= 'A' && word.data[0] <= 'Z';
}

// ---- Numbers and shapes ----

uint64_t v1_count(V1Stream *in, size_t item_size) {
    uint64_t count = cursor_u64(&in->cursor);
    in->cursor.failed |= count > cursor_left(&in->cursor) / item_size;
    return in->cursor.failed ? 0 : count;
}

Attr v1_shape(V1Stream *in, bool or_image) {
    Cursor *cursor = &in->cursor;
    int64_t sizes[LIMIT_RANK];
    uint32_t rank = cursor_u32(cursor);
    Cursor ahead = *cursor;
    // The width is a u64, whose upper half lies where a first size would.
    if (or_image && (rank > 0 || in->version < 3) && cursor_u32(&ahead) == 0) {
        *cursor = ahead;
        sizes[0] = cursor_i64(cursor);
        sizes[1] = rank;
        sizes[2] = cursor_i64(cursor);
        return attr_ints(in->builder->arena, sizes, 3);
    }
    cursor->failed |= rank > LIMIT_RANK;
    rank = cursor->failed ? 0 : rank;
    for (uint32_t i = rank; i-- > 0;) {
        sizes[i] = cursor_u32(cursor);
    }
    return attr_ints(in->builder->arena, sizes, rank);
}

// A half is written as its 16 bits in a 32-bit integer.
static size_t stored_width(const DType *dtype) {
    return dtype == DTYPE(FLOAT64) ? 8 : 4;
}

Attr v1_element(V1Stream *in, const DType *dtype) {
    if (dtype == DTYPE(FLOAT16)) {
        uint32_t bits = cursor_u32(&in->cursor);
        return attr_float(unpack_half((const uint8_t *)&bits));
    }
    bool wide = dtype == DTYPE(UNKNOWN) ? !v1_record_ahead(in, 4) : dtype == DTYPE(FLOAT64);
    return wide ? attr_float(cursor_f64(&in->cursor)) : attr_float32(cursor_f32(&in->cursor));
}

// ---- Matrices ----

static void keep_low_halves(const void *context, const uint8_t *from, uint8_t *to, size_t count) {
    (void)context;
    for (size_t i = 0; i < count; i++) {
        memcpy(to + 2 * i, from + 4 * i, 2);
    }
}

static Blob elements_of(Arena *arena, Str bytes, const DType *dtype) {
    return dtype == DTYPE(FLOAT16)
               ? blob_convert(arena, blob_of(bytes), 4, 2, keep_low_halves, nullptr)
               : blob_of(bytes);
}

static void read_dense(V1Stream *in, V1Matrix *matrix) {
    int64_t rows = cursor_i64(&in->cursor), columns = cursor_i64(&in->cursor);
    if (in->cursor.failed) {
        return;
    }
    matrix->shape = SHAPE(in->builder->arena, columns, rows);
    Str bytes = cursor_take_items(&in->cursor, (uint64_t)shape_count(matrix->shape),
                                  stored_width(matrix->dtype));
    matrix->absent = in->cursor.failed ? "its values run past the end of the file" : nullptr;
    matrix->blob = elements_of(in->builder->arena, bytes, matrix->dtype);
}

// Every line, which is a column or a row, starts at an offset into the indices within lines.
static bool list_entries(SparseEntry *entries, Str indices, Str offsets, Shape shape, bool by_row) {
    Cursor index_at = {indices}, offset_at = {offsets};
    uint64_t rows = (uint64_t)shape.dims[1].size, count = indices.size / 8, done = 0;
    uint64_t first = cursor_u64(&offset_at);
    for (uint64_t line = 0; cursor_left(&offset_at) > 0; line++) {
        uint64_t end = cursor_u64(&offset_at) - first;
        if (end < done || end > count) {
            return false;
        }
        for (; done < end; done++) {
            uint64_t index = cursor_u64(&index_at);
            if (index >= (uint64_t)shape.dims[!by_row].size) {
                return false;
            }
            entries[done] = (SparseEntry){by_row ? index * rows + line : line * rows + index, done};
        }
    }
    return done == count;
}

static void read_sparse(V1Stream *in, V1Matrix *matrix, int32_t format) {
    Arena *arena = in->builder->arena;
    Cursor *cursor = &in->cursor;
    uint64_t count = cursor_u64(cursor);
    int64_t columns = cursor_i64(cursor), rows = cursor_i64(cursor);
    Shape shape = SHAPE(arena, columns, rows);
    int64_t size = size_multiply(shape_count(shape), matrix->dtype->block_bytes);
    bool by_row = format == SPARSE_BY_ROW;
    Str values = cursor_take_items(cursor, count, stored_width(matrix->dtype));
    Str indices = cursor_take_items(cursor, count, 8);
    Str offsets = cursor_take_items(cursor, count ? (uint64_t)(by_row ? rows : columns) + 1 : 0, 8);
    V1Stream ahead = *in;
    cursor->failed |=
        size < 0 || (format != SPARSE_BY_COLUMN && !by_row) || !v1_accept(&ahead, "EMAT");
    if (cursor->failed) {
        return;
    }
    matrix->shape = shape;
    SparseEntry *entries = NEW_ARRAY(arena, SparseEntry, count);
    if (list_entries(entries, indices, offsets, shape, by_row)) {
        matrix->absent = nullptr;
        matrix->blob = blob_from_sparse(arena, elements_of(arena, values, matrix->dtype),
                                        matrix->dtype->block_bytes, entries, count,
                                        (uint64_t)shape_count(shape));
    }
}

V1Matrix v1_matrix(V1Stream *in) {
    static const char damaged[] = "its matrix is damaged or cut off";
    V1Matrix matrix = {DTYPE(UNKNOWN), SHAPE_UNKNOWN, .absent = damaged};
    uint8_t kind = cursor_u8(&in->cursor);
    v1_expect(in, "BMAT");
    matrix.dtype = dtype_sized(CLASS_FLOAT, cursor_u64(&in->cursor));
    v1_string(in); // "unnamed"
    int32_t format = cursor_i32(&in->cursor);
    in->cursor.failed |= matrix.dtype->block_bytes < 2 || (kind != 'd' && kind != 's');
    if (in->cursor.failed) {
        return matrix;
    }
    size_t start = in->cursor.at;
    if (kind == 'd') {
        read_dense(in, &matrix);
    } else {
        read_sparse(in, &matrix, format);
    }
    // Sizes that miss the end marker are wrong, and may have led past the next nodes.
    if (!v1_accept(in, "EMAT")) {
        matrix.absent = matrix.absent ? matrix.absent : damaged;
        in->cursor.at = start;
        in->cursor.failed = true;
    }
    return matrix;
}

TensorDraft *v1_tensor(V1Stream *in, Str name, const V1Matrix *matrix, Shape shape) {
    bool fits = matrix->absent ? shape.rank >= 0 : shape_count(shape) == shape_count(matrix->shape);
    TensorDraft *tensor =
        builder_tensor(in->builder, name, matrix->dtype, fits ? shape : matrix->shape);
    if (matrix->absent) {
        tensor_refuse(tensor, NNL_MISSING_DATA, "%s", matrix->absent);
        return tensor;
    }
    if (!fits && shape.rank >= 0) {
        tensor_warn(tensor, NNL_MISMATCH, "its shape is %s, but its matrix has %" PRId64 " values",
                    shape_text(in->builder->scratch, shape), shape_count(matrix->shape));
    }
    tensor_set_data(tensor, matrix->blob);
    return tensor;
}
