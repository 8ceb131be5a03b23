// The weights of TensorFlow.js: groups of tensors that follow one another through a list of shards.
#include "format/keras/containers.h"

bool tfjs_is_manifest(const Attr *json) {
    const Attr *group = attr_is(json, NNL_LIST) ? attr_at(json, 0) : nullptr;
    return attr_is(attr_get(group, "paths"), NNL_LIST) &&
           attr_is(attr_get(group, "weights"), NNL_LIST);
}

typedef struct {
    uint64_t begin, end;
    const char *why;
} Gap;

typedef struct {
    Blob bytes;
    VEC(Gap) gaps; // in order
} Shards;

static bool read_nothing(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error) {
    (void)offset;
    (void)size;
    (void)out;
    return fail(error, "%s", (const char *)blob->context);
}

// The converter cuts a group into shards of one size and a last one, so that those after a lost or
// short one can still be placed. Returns that size if the shards that are there bear it out, or 0.
static uint64_t shard_size(File *const *files, size_t count, uint64_t total) {
    uint64_t size = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        size = files[i] && files[i]->bytes.size > size ? files[i]->bytes.size : size;
    }
    uint64_t last = count > 0 && files[count - 1] ? files[count - 1]->bytes.size : 0;
    if (count > 1 && last > 0 && last < total && (total - last) % (count - 1) == 0 &&
        (size == 0 || size == (total - last) / (count - 1))) {
        return (total - last) / (count - 1);
    }
    return size > 0 && (total + size - 1) / size == count ? size : 0;
}

static Shards join_shards(Builder *builder, File *file, const Attr *paths, uint64_t total) {
    size_t count = attr_count(paths);
    File **files = NEW_ARRAY(builder->scratch, File *, count);
    const char **troubles = NEW_ARRAY(builder->scratch, const char *, count);
    uint64_t present = 0;
    for (size_t i = 0; i < count; i++) {
        Error error;
        files[i] = file_sibling(file, str(attr_as_string(&paths->items[i], "")), &error);
        troubles[i] = files[i] ? nullptr : text_copy(builder->arena, str(error.message));
        present += files[i] ? files[i]->bytes.size : 0;
    }
    uint64_t usual = shard_size(files, count, total);
    Shards shards = {};
    VEC(Blob) parts = {};
    uint64_t at = 0;
    for (size_t i = 0; i < count && at != UINT64_MAX; i++) {
        uint64_t size = files[i] ? files[i]->bytes.size : 0;
        bool is_last = i + 1 == count;
        bool is_short = present < total && !is_last && (size < usual || usual == 0);
        if (size > 0) {
            vec_push(builder->scratch, &parts, blob_of(files[i]->bytes));
        }
        at += size;
        if (files[i] && !is_short) {
            continue;
        }
        const char *why = !files[i] ? troubles[i]
                          : usual ? text_format(builder->arena, "%.200s is cut off", files[i]->name)
                                  : "its shards are shorter than the manifest says";
        builder_warn(builder, NNL_MISSING_DATA, "%s", why);
        Gap gap = {at, usual > size && !is_last ? at + usual - size : UINT64_MAX, why};
        vec_push(builder->scratch, &shards.gaps, gap);
        if (gap.end != UINT64_MAX) {
            vec_push(builder->scratch, &parts,
                     (Blob){.size = gap.end - at, .read = read_nothing, .context = (void *)why});
        }
        at = gap.end;
    }
    shards.bytes = blob_join(builder->arena, parts.items, parts.count);
    return shards;
}

static void describe(Builder *builder, Stored *stored, const Attr *entry) {
    const Attr *quantization = attr_get(entry, "quantization");
    const Attr *dtype = attr_get(attr_is(quantization, NNL_MAP) ? quantization : entry, "dtype");
    stored->dtype = dtype_named(str(attr_as_string(dtype, "float32")));
    stored->shape = shape_of_attr(builder->arena, attr_get(entry, "shape"));
    stored->scaled = attr_get(quantization, "scale") && dtype_class(stored->dtype) == CLASS_UINT;
    stored->scale = attr_as_float(attr_get(quantization, "scale"), 0);
    stored->offset = attr_as_float(attr_get(quantization, "min"), 0);
    stored->is_training_state = attr_string_is(attr_get(entry, "group"), "optimizer");
}

// NNL_UNKNOWN if only the data tells, or nothing does.
static int64_t byte_size(const Stored *stored) {
    int64_t width = stored->dtype->block_elements == 1 ? stored->dtype->block_bytes : 0;
    return width > 0 ? size_multiply(shape_count(stored->shape), width) : NNL_UNKNOWN;
}

// Each string is a 32-bit length and its bytes. Returns the size of them all, or NNL_UNKNOWN.
static int64_t read_strings(Builder *builder, Stored *stored, Blob data) {
    int64_t count = shape_count(stored->shape);
    if (count < 0 || (uint64_t)count > data.size / sizeof(uint32_t)) {
        return NNL_UNKNOWN;
    }
    const char **strings = NEW_ARRAY(builder->arena, const char *, (size_t)count);
    uint64_t at = 0;
    for (int64_t i = 0; i < count; i++) {
        Error ignored;
        uint32_t size = 0;
        if (!blob_read(&data, at, sizeof size, &size, &ignored) ||
            size > data.size - at - sizeof size) {
            return NNL_UNKNOWN;
        }
        char *bytes = NEW_ARRAY(builder->scratch, char, size);
        if (!blob_read(&data, at + sizeof size, size, bytes, &ignored)) {
            return NNL_UNKNOWN;
        }
        strings[i] = text_copy(builder->arena, (Str){bytes, size});
        at += sizeof size + size;
    }
    stored->strings = strings;
    return (int64_t)at;
}

static void place(Builder *builder, Stored *const *items, size_t count, const Shards *shards) {
    int64_t at = 0;
    size_t gap = 0;
    for (size_t i = 0; i < count; i++) {
        Stored *stored = items[i];
        Blob rest = blob_slice(builder->arena, shards->bytes, (uint64_t)at, UINT64_MAX);
        int64_t size = at >= 0 && stored->dtype == DTYPE(STRING)
                           ? read_strings(builder, stored, rest)
                           : byte_size(stored);
        int64_t end = size_add(at, size);
        while (gap < shards->gaps.count && at >= 0 && shards->gaps.items[gap].end <= (uint64_t)at) {
            gap++;
        }
        if (end < 0) {
            stored->absent = at < 0 ? "it follows a tensor of unknown size" : "its size is unknown";
        } else if (gap < shards->gaps.count && shards->gaps.items[gap].begin < (uint64_t)end) {
            stored->absent = shards->gaps.items[gap].why;
            stored->is_reported = true;
        } else {
            stored->blob = blob_slice(builder->arena, shards->bytes, (uint64_t)at, (uint64_t)size);
        }
        at = end;
    }
}

void tfjs_read_manifest(Builder *builder, Store *store, File *file, const Attr *manifest) {
    store->layout = STORE_NAMED;
    attr_each(group, manifest) {
        size_t first = store->items.count;
        int64_t total = 0;
        attr_each(entry, attr_get(group, "weights")) {
            Stored *stored =
                store_add(builder, store, "", attr_as_string(attr_get(entry, "name"), ""));
            describe(builder, stored, entry);
            total = size_add(total, byte_size(stored));
        }
        if (store->items.count > first) {
            Shards shards = join_shards(builder, file, attr_get(group, "paths"),
                                        total < 0 ? 0 : (uint64_t)total);
            place(builder, store->items.items + first, store->items.count - first, &shards);
        }
    }
}
