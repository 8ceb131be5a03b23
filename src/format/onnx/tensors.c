// TensorProto and SparseTensorProto.
#include <inttypes.h>

#include "format/onnx/onnx.h"

#define LAZY_VARINT_BYTES 4096

typedef struct {
    PbMessage message;
    Str name;
    int64_t data_type;
    const DType *dtype;
    Shape shape;
    Str raw; // `data` is null if there is none
    bool is_external, is_segment;
    ExternalPlace place;
} Header;

static void read_external_entry(Header *header, const PbField *field) {
    PbEntry entry = pb_entry(field);
    Str key = pb_bytes(&entry.key);
    Str *known = str_is(key, "location") ? &header->place.location
                 : str_is(key, "offset") ? &header->place.offset
                 : str_is(key, "length") ? &header->place.length
                                         : nullptr;
    if (known) {
        *known = pb_bytes(&entry.value);
    }
}

static void add_dims(int64_t dims[LIMIT_RANK], int *rank, const PbField *field) {
    PbItems items = pb_items(field, PB_INT);
    for (PbField item; *rank <= LIMIT_RANK && pb_next_item(&items, &item); ++*rank) {
        dims[*rank % LIMIT_RANK] = pb_int(&item);
    }
}

static Header read_header(Onnx *onnx, PbMessage message) {
    static const PbEnum locations[] = {{"DEFAULT", 0}, {"EXTERNAL", 1}};
    Header header = {.message = message};
    int64_t dims[LIMIT_RANK];
    int rank = 0;
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "dims")) {
            add_dims(dims, &rank, &field);
        } else if (pb_is(&field, 2, "data_type")) {
            header.data_type = pb_int(&field);
        } else if (pb_is(&field, 3, "segment")) {
            header.is_segment = true;
        } else if (pb_is(&field, 8, "name")) {
            header.name = pb_bytes(&field);
        } else if (pb_is(&field, 9, "raw_data")) {
            header.raw = pb_bytes(&field);
        } else if (pb_is(&field, 13, "external_data")) {
            read_external_entry(&header, &field);
        } else if (pb_is(&field, 14, "data_location")) {
            header.is_external = pb_enum(&field, locations, COUNT_OF(locations)) == 1;
        }
    }
    header.dtype = onnx_dtype(header.data_type);
    header.shape = shape_of_sizes(onnx->builder->arena, dims, rank);
    return header;
}

// ---- Where the values are ----

typedef struct {
    uint32_t number;
    const char *name;
    PbType type;
    size_t width;
} TypedField;

// In `int32_data`, each entry holds the bits of one element, or one byte of packed ones.
static TypedField typed_field(const DType *dtype) {
    switch (dtype_id(dtype)) {
    case DTYPE_FLOAT32:
    case DTYPE_COMPLEX64:
        return (TypedField){4, "float_data", PB_FLOAT, sizeof(float)};
    case DTYPE_FLOAT64:
    case DTYPE_COMPLEX128:
        return (TypedField){10, "double_data", PB_DOUBLE, sizeof(double)};
    case DTYPE_INT64:
        return (TypedField){7, "int64_data", PB_INT, sizeof(int64_t)};
    case DTYPE_UINT32:
    case DTYPE_UINT64:
        return (TypedField){11, "uint64_data", PB_INT, dtype->block_bytes};
    default:
        return (TypedField){5, "int32_data", PB_INT, dtype->block_bytes};
    }
}

static Blob typed_values(Onnx *onnx, const Header *header) {
    Arena *arena = onnx->builder->arena;
    TypedField wanted = typed_field(header->dtype);
    size_t runs = 0;
    PbField last = {};
    PbMessage message = header->message;
    for (PbField field; runs < 2 && pb_next(&message, &field);) {
        if (pb_is(&field, wanted.number, wanted.name)) {
            last = field;
            runs++;
        }
    }
    int64_t count = shape_count(header->shape);
    uint64_t size = 0;
    if (runs == 1 && wanted.type == PB_INT && last.wire == PB_LENGTH && !last.cut &&
        last.raw.size > LAZY_VARINT_BYTES && count >= 0 &&
        dtype_byte_size(header->dtype, (uint64_t)count, &size)) {
        return onnx_varint_blob(arena, last.raw, size / wanted.width, wanted.width);
    }
    PbArray array = {};
    message = header->message;
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, wanted.number, wanted.name)) {
            pb_add_array(arena, &array, &field, wanted.type, wanted.width);
        }
    }
    return blob_of(array.bytes.data ? array.bytes : STR(""));
}

static bool refuse(TensorDraft *tensor, nnl_warning_kind kind, const char *why) {
    tensor_refuse(tensor, kind, "%s", why);
    return false;
}

static bool is_decodable(const Header *header, TensorDraft *tensor) {
    if (header->dtype->block_bytes == 0) {
        tensor_refuse(tensor, NNL_NOTE, "its element type, %" PRId64 ", is not decoded",
                      header->data_type);
        return false;
    }
    return !header->is_segment || refuse(tensor, NNL_NOTE, "it is one segment of a larger tensor");
}

static Blob inline_values(Onnx *onnx, const Header *header) {
    return header->raw.size > 0 ? blob_of(header->raw) : typed_values(onnx, header);
}

// If there are none it says why on `tensor`.
static bool find_values(Onnx *onnx, const Header *header, TensorDraft *tensor, Blob *out) {
    if (!is_decodable(header, tensor)) {
        return false;
    }
    if (header->is_external) {
        return onnx_external_bytes(onnx, &header->place, tensor, out);
    }
    *out = inline_values(onnx, header);
    return true;
}

static void read_strings(Onnx *onnx, PbMessage message, TensorDraft *tensor) {
    Arena *arena = onnx->builder->arena;
    NameVec strings = {};
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 6, "string_data")) {
            vec_push(arena, &strings, text_copy(arena, pb_bytes(&field)));
        }
    }
    tensor_set_strings(tensor, strings.items, strings.count);
}

static TensorDraft *new_tensor(Onnx *onnx, Str name, const DType *dtype, Shape shape) {
    TensorDraft *tensor = builder_tensor(onnx->builder, name, dtype, shape);
    tensor->tensor.role = NNL_CONSTANT;
    return tensor;
}

TensorDraft *onnx_tensor(Onnx *onnx, PbMessage message, Str name) {
    Header header = read_header(onnx, message);
    TensorDraft *tensor =
        new_tensor(onnx, name.size > 0 ? name : header.name, header.dtype, header.shape);
    if (header.dtype == DTYPE(STRING)) {
        read_strings(onnx, message, tensor);
    } else if (!is_decodable(&header, tensor)) {
        return tensor;
    } else if (header.is_external) {
        onnx_add_external(onnx, &header.place, tensor);
    } else {
        tensor_set_data(tensor, inline_values(onnx, &header));
    }
    return tensor;
}

// ---- Sparse tensors ----

// An index is a row-major position, or one coordinate for each axis.
static bool read_positions(Blob indices, Shape dense, int coordinates, SparseEntry *entries,
                           uint64_t count) {
    Error ignored;
    for (uint64_t i = 0; i < count; i++) {
        int64_t index[LIMIT_RANK];
        size_t size = (size_t)coordinates * sizeof *index;
        if (!blob_read(&indices, i * size, size, index, &ignored)) {
            return false;
        }
        entries[i] = (SparseEntry){0, i};
        for (int axis = 0; axis < coordinates; axis++) {
            int64_t extent = coordinates == 1 ? shape_count(dense) : dense.dims[axis].size;
            if (index[axis] < 0 || index[axis] >= extent) {
                return false;
            }
            entries[i].position = entries[i].position * (uint64_t)extent + (uint64_t)index[axis];
        }
    }
    return true;
}

static bool attach_sparse(Onnx *onnx, TensorDraft *tensor, const Header *values,
                          const Header *indices) {
    Arena *arena = onnx->builder->arena;
    Shape dense = tensor->tensor.shape;
    int64_t stored = shape_count(values->shape);
    int64_t coordinates = indices->shape.rank == 2 ? indices->shape.dims[1].size : 1;
    size_t width = values->dtype->block_bytes;
    Blob value_bytes;
    Blob index_bytes = {};
    if (!find_values(onnx, values, tensor, &value_bytes) ||
        (stored != 0 && !find_values(onnx, indices, tensor, &index_bytes))) {
        return false;
    }
    int64_t size = size_multiply(shape_count(dense), (int64_t)width);
    if (size < 0 || stored < 0 || values->dtype->block_elements != 1 ||
        (stored > 0 && indices->dtype != DTYPE(INT64)) || coordinates < 1 ||
        (coordinates != 1 && coordinates != dense.rank) ||
        (uint64_t)stored > value_bytes.size / width ||
        (uint64_t)stored > index_bytes.size / sizeof(int64_t)) {
        return refuse(tensor, NNL_MISMATCH, "its sparse values, indices and shape do not agree");
    }
    SparseEntry *entries = NEW_ARRAY(arena, SparseEntry, (size_t)stored);
    if (!read_positions(index_bytes, dense, (int)coordinates, entries, (uint64_t)stored)) {
        return refuse(tensor, NNL_MISMATCH, "one of its sparse indices is outside its shape");
    }
    return tensor_set_data(tensor, blob_from_sparse(arena, value_bytes, width, entries,
                                                    (size_t)stored, tensor->tensor.count));
}

TensorDraft *onnx_sparse_tensor(Onnx *onnx, PbMessage message, Str name) {
    Header values = read_header(onnx, (PbMessage){});
    Header indices = values;
    int64_t dims[LIMIT_RANK];
    int rank = 0;
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "values")) {
            values = read_header(onnx, pb_message(&field));
        } else if (pb_is(&field, 2, "indices")) {
            indices = read_header(onnx, pb_message(&field));
        } else if (pb_is(&field, 3, "dims")) {
            add_dims(dims, &rank, &field);
        }
    }
    TensorDraft *tensor = new_tensor(onnx, name.size > 0 ? name : values.name, values.dtype,
                                     shape_of_sizes(onnx->builder->arena, dims, rank));
    attach_sparse(onnx, tensor, &values, &indices);
    return tensor;
}

// ---- Constants that are written as plain attributes ----

TensorDraft *onnx_literal_tensor(Onnx *onnx, const Attr *literal, const DType *dtype, Str name) {
    Arena *arena = onnx->builder->arena;
    bool is_list = literal->kind == NNL_LIST;
    size_t count = is_list ? literal->count : 1;
    const Attr *items = is_list ? literal->items : literal;
    TensorDraft *tensor =
        new_tensor(onnx, name, dtype, is_list ? SHAPE(arena, (int64_t)count) : SHAPE_SCALAR);
    if (dtype == DTYPE(STRING)) {
        const char **strings = NEW_ARRAY(arena, const char *, count);
        for (size_t i = 0; i < count; i++) {
            strings[i] = attr_as_string(&items[i], "");
        }
        tensor_set_strings(tensor, strings, count);
        return tensor;
    }
    void *numbers = arena_alloc(arena, count, dtype->block_bytes);
    for (size_t i = 0; i < count; i++) {
        if (dtype == DTYPE(INT64)) {
            ((int64_t *)numbers)[i] = attr_as_int(&items[i], 0);
        } else {
            ((float *)numbers)[i] = (float)attr_as_float(&items[i], 0);
        }
    }
    tensor_set_data(tensor, blob_of((Str){numbers, count * dtype->block_bytes}));
    return tensor;
}
