// safetensors: a JSON table of tensors, then their bytes. Shards open as one model.
#include <inttypes.h>
#include <stdlib.h>

#include "base/cursor.h"
#include "container/json.h"
#include "format/shards.h"
#include "model/tree.h"
#include "tensor/safetensors_types.h"

#define INDEX_PROBE_BYTES 65536

typedef struct {
    Builder *builder;
    bool is_sharded;       // else the keys of one JSON object already make the names distinct
    Map tensors, metadata; // by name
} Reader;

static void add_metadata(Reader *reader, const Attr *map) {
    attr_each(item, attr_is(map, NNL_MAP) ? map : nullptr) {
        const char *name = builder_intern(reader->builder, str(item->name));
        void **known = map_slot(reader->builder->scratch, &reader->metadata, str(name));
        if (!*known) {
            *known = reader;
            builder_metadata(reader->builder, name, attr_copy(reader->builder->arena, item));
        }
    }
}

static TensorDraft *add_tensor(Reader *reader, const char *name, const DType *dtype, Shape shape) {
    TensorDraft *tensor = builder_tensor(reader->builder, str(name), dtype, shape);
    if (!reader->is_sharded) {
        return tensor;
    }
    void **known = map_slot(reader->builder->scratch, &reader->tensors, str(tensor->tensor.name));
    if (*known) {
        tensor_warn(tensor, NNL_MISMATCH, "it is stored in more than one shard");
    }
    *known = tensor;
    return tensor;
}

static void read_entry(Reader *reader, const Attr *entry, ExtentVec *extents) {
    Builder *builder = reader->builder;
    const char *type = attr_as_string(attr_get(entry, "dtype"), "");
    const DType *dtype = safetensors_dtype(str(type));
    Shape shape = shape_of_attr(builder->arena, attr_get(entry, "shape"));
    TensorDraft *tensor = add_tensor(reader, entry->name, dtype, shape);
    int64_t count = shape_count(shape);
    int64_t range[2];
    uint64_t size = 0;
    if (attr_as_ints(attr_get(entry, "data_offsets"), range, 2) != 2 || range[0] < 0 ||
        range[1] < range[0]) {
        tensor_refuse(tensor, NNL_MISMATCH, "it has no valid data_offsets");
    } else if (dtype == DTYPE(UNKNOWN)) {
        tensor_refuse(tensor, NNL_NOTE, "its element type, '%.100s', is not known", type);
    } else if (count < 0 || !dtype_byte_size(dtype, (uint64_t)count, &size)) {
        tensor_refuse(tensor, NNL_MISMATCH, "its shape is invalid or overflows");
    } else if (size != (uint64_t)(range[1] - range[0])) {
        tensor_refuse(tensor, NNL_MISMATCH,
                      "its shape needs %" PRIu64 " bytes, but it has %" PRId64, size,
                      range[1] - range[0]);
    } else {
        vec_push(builder->scratch, extents, (Extent){tensor, (uint64_t)range[0], size});
    }
}

static bool is_tensor_file(Str bytes) {
    Cursor cursor = {bytes};
    uint64_t size = cursor_u64(&cursor);
    Str head = str_trim(str_slice(bytes, 8, 8 + (size < 64 ? size : 64)));
    Str rest = str_trim(str_slice(head, 1, head.size));
    return size < (uint64_t)1 << 40 && str_starts(head, STR("{")) &&
           (str_starts(rest, STR("\"")) || str_starts(rest, STR("}")));
}

static bool read_tensor_file(Reader *reader, const File *file, Error *error) {
    Cursor cursor = {file->bytes};
    uint64_t size = cursor_u64(&cursor);
    if (!is_tensor_file(file->bytes)) {
        return fail(error, "it is no safetensors file");
    }
    if (size > SAFETENSORS_MAX_HEADER) {
        return fail(error, "its header of %" PRIu64 " bytes passes the limit of 100 MB", size);
    }
    Str text = cursor_take(&cursor, size);
    if (cursor.failed) {
        return fail(error, "it is cut off within its header of %" PRIu64 " bytes", size);
    }
    Arena *scratch = arena_new(reader->builder->scratch);
    const Attr *header = json_parse(scratch, text, error);
    if (!header) {
        return fail(error, "its header is broken: %s", error->message);
    }
    ExtentVec extents = {};
    attr_each(entry, header) {
        if (str_is(STR("__metadata__"), entry->name)) {
            add_metadata(reader, entry);
        } else {
            read_entry(reader, entry, &extents);
        }
    }
    arena_free(scratch);
    extents_attach(&extents, cursor_take(&cursor, cursor_left(&cursor)), false);
    return true;
}

// Gives null, or why the shard cannot be read.
static const char *read_shard(Reader *reader, File *beside, Str name) {
    Error error;
    File *shard = file_sibling(beside, name, &error);
    if (shard && read_tensor_file(reader, shard, &error)) {
        return nullptr;
    }
    const char *why =
        shard ? text_format(reader->builder->arena, "%.*s: %s", STR_ARG(name), error.message)
              : text_copy(reader->builder->arena, str(error.message));
    builder_warn(reader->builder, NNL_MISSING_DATA, "%s", why);
    return why;
}

static bool read_index(Reader *reader, File *file, Error *error) {
    const Attr *index = json_of(file, error);
    const Attr *places = attr_get(index, "weight_map");
    if (!attr_is(places, NNL_MAP)) {
        return index && fail(error, "its weight_map is no object");
    }
    add_metadata(reader, attr_get(index, "metadata"));
    Map troubles = {}; // by shard; empty for one that was read
    attr_each(place, places) {
        Str shard = str(attr_as_string(place, ""));
        if (!map_get(&troubles, shard)) {
            const char *why = read_shard(reader, file, shard);
            map_put(reader->builder->scratch, &troubles, shard, why ? why : "");
        }
    }
    attr_each(place, places) {
        if (map_get(&reader->tensors, str(place->name))) {
            continue;
        }
        const char *shard = attr_as_string(place, "");
        const char *why = map_get(&troubles, str(shard));
        TensorDraft *tensor = add_tensor(reader, place->name, DTYPE(UNKNOWN), SHAPE_UNKNOWN);
        if (*why) {
            tensor_set_absent(tensor, why);
        } else {
            tensor_refuse(tensor, NNL_MISSING_DATA, "it is not in %.200s, as the index says",
                          shard);
        }
    }
    return true;
}

static bool read_numbered_shards(Reader *reader, File *file, Error *error) {
    ShardName name = shard_name(file);
    if (!read_tensor_file(reader, file, error)) {
        return false;
    }
    for (uint32_t number = 1; number <= name.count; number++) {
        if (number != name.number) {
            read_shard(reader, file, shard_sibling(reader->builder->scratch, &name, number));
        }
    }
    return true;
}

static int compare_names(const void *left, const void *right) {
    return str_compare_natural(str((*(TensorDraft *const *)left)->tensor.name),
                               str((*(TensorDraft *const *)right)->tensor.name));
}

// Writers sort the table by type and by bytes, so its order says nothing about the model.
static void build_tree(Builder *builder) {
    size_t count = builder->tensors.count;
    TensorDraft **sorted =
        arena_copy(builder->scratch, builder->tensors.items, count, sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_names);
    char separator = '.';
    for (size_t i = 0; i < count; i++) {
        separator = strchr(sorted[i]->tensor.name, '/') ? '/' : separator;
    }
    GraphDraft *tree = builder_tree(builder, STR(""));
    for (size_t i = 0; i < count; i++) {
        tree_add(tree, sorted[i], separator);
    }
}

static Score probe(File *file) {
    if (is_tensor_file(file->bytes)) {
        return shard_score(file);
    }
    Str head = str_slice(file->bytes, 0, INDEX_PROBE_BYTES);
    bool is_index = json_sniff(head) && str_contains(head, STR("\"weight_map\"")) &&
                    str_contains(head, STR(".safetensors\""));
    return is_index ? SCORE_INDEX : SCORE_NONE;
}

static bool read_model(File *file, Builder *builder, Error *error) {
    bool is_index = !is_tensor_file(file->bytes);
    Reader reader = {builder, is_index || shard_name(file).count > 1};
    if (!(is_index ? read_index : read_numbered_shards)(&reader, file, error)) {
        return false;
    }
    if (reader.is_sharded) {
        builder->title = "safetensors, in shards";
    }
    build_tree(builder);
    return true;
}

const Format safetensors_format = {"safetensors", "safetensors", probe, read_model};
