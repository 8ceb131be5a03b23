// .safetensors: the length of a JSON header, the header, then every tensor's bytes without gaps.
#include "tensor/export.h"
#include "tensor/safetensors_types.h"
#include "tensor/widen.h"

static const char *adapt(Arena *arena, Export *item) {
    if (item->dtype == DTYPE(STRING)) {
        return "safetensors cannot hold strings; .npz can";
    }
    if (item->dtype == DTYPE(COMPLEX128)) { // the same bytes, as pairs along one more axis
        Dim *dims = NEW_ARRAY(arena, Dim, item->shape.rank + 1);
        for (int axis = 0; axis <= item->shape.rank; axis++) {
            dims[axis] = axis < item->shape.rank ? item->shape.dims[axis] : dim_of(2);
        }
        item->shape = (Shape){item->shape.rank + 1, dims};
        item->dtype = DTYPE(FLOAT64);
    } else if (item->tensor->scaled || !safetensors_common_name(item->dtype)) {
        item->dtype = widen_type(item->tensor);
    }
    return nullptr;
}

static const char *allowed_key(Arena *arena, const char *key) {
    (void)arena;
    return strcmp(key, "__metadata__") == 0 ? "__metadata___" : key;
}

static Blob elements_of(Arena *arena, const Export *item) {
    const Tensor *tensor = item->tensor;
    return tensor->dtype == DTYPE(COMPLEX128) ? tensor->storage->blob
                                              : widen_blob(arena, tensor, item->dtype);
}

// Widest elements first, so that each tensor is aligned for those who map the file.
static const Export **in_file_order(Arena *arena, const Export *items, size_t count) {
    const Export **order = NEW_ARRAY(arena, const Export *, count);
    for (size_t width = 8, placed = 0; width > 0; width /= 2) {
        for (size_t i = 0; i < count; i++) {
            if (items[i].dtype->block_bytes == width) {
                order[placed++] = &items[i];
            }
        }
    }
    return order;
}

static void write_entry(JsonWriter *json, const Export *item, uint64_t begin, uint64_t end) {
    jsonw_object(json, item->key);
    jsonw_text(json, "dtype", safetensors_common_name(item->dtype));
    shape_write_json(json, "shape", item->shape);
    jsonw_array(json, "data_offsets");
    jsonw_uint(json, nullptr, begin);
    jsonw_uint(json, nullptr, end);
    jsonw_array_end(json);
    jsonw_object_end(json);
}

static bool write_file(Arena *arena, const Export *items, size_t count, Out *out,
                       Progress *progress, Error *error) {
    const Export **order = in_file_order(arena, items, count);
    Blob *blobs = NEW_ARRAY(arena, Blob, count);
    Out header = out_to_memory(arena);
    JsonWriter json = {&header};
    uint64_t offset = 0;
    jsonw_object(&json, nullptr);
    for (size_t i = 0; i < count; i++) {
        blobs[i] = elements_of(arena, order[i]);
        write_entry(&json, order[i], offset, offset + blobs[i].size);
        offset += blobs[i].size;
    }
    jsonw_object_end(&json);
    while (header.size % 8 != 0) {
        out_char(&header, ' ');
    }
    if (header.size > SAFETENSORS_MAX_HEADER) {
        return fail(error, "safetensors cannot list so many tensors; .npz can");
    }

    uint64_t header_size = header.size;
    out_bytes(out, (Str){(const char *)&header_size, sizeof header_size});
    out_bytes(out, out_str(&header));
    ExportSink sink = export_sink_to(arena, out, progress);
    progress_expect(progress, offset);
    for (size_t i = 0; i < count; i++) {
        if (!export_pour(&sink, order[i], blobs[i], error)) {
            return false;
        }
    }
    return true;
}

const ExportTarget export_safetensors = {".safetensors", false, adapt, allowed_key, write_file};
