#include "format/hickle/kinds.h"

#include "tensor/scalar.h"

#define MAX_LIST_AS_DATA 256 // a longer one is a tensor

// A string, or the first of a list of them.
static Str text_attribute(const Hdf5Node *node, const char *name) {
    const Attr *attribute = node ? attr_get(&node->attributes, name) : nullptr;
    return str(
        attr_as_string(attr_is(attribute, NNL_LIST) ? attr_at(attribute, 0) : attribute, ""));
}

static const Hdf5Node *referenced(const Hdf5Node *root, const Hdf5Node *node, const char *name) {
    const Attr *attribute = node ? attr_get(&node->attributes, name) : nullptr;
    const char *path = attr_as_string(attr_get(attribute, "reference"), nullptr);
    return path ? hdf5_find(root, str(path)) : nullptr;
}

static Str only_string(const Hdf5Node *dataset) {
    bool has_one = dataset && dataset->strings && shape_count(dataset->shape) == 1;
    return str(has_one ? dataset->strings[0] : "");
}

bool hickle_is_top(const Hdf5Node *group) {
    return attr_get(&group->attributes, "HICKLE_VERSION") ||
           str_is(text_attribute(group, "CLASS"), "hickle") ||
           str_is(text_attribute(group, "type"), "hickle");
}

bool hickle_is_version_1(const Hdf5Node *root) {
    return root->child_count <= 3 && hdf5_child(root, STR("data")) &&
           str_is_one_of(only_string(hdf5_child(root, STR("type"))),
                         "dict ndarray list tuple set np_list np_tuple np_dtype masked string "
                         "unicode none pickle");
}

const char *hickle_version(const Hdf5Node *top) {
    const Attr *old = attr_get(&top->attributes, "VERSION"); // 2.1 writes the number 3
    return attr_as_string(attr_get(&top->attributes, "HICKLE_VERSION"),
                          attr_as_string(old, old                  ? "2"
                                              : hickle_is_top(top) ? ""
                                                                   : "1"));
}

// "<class 'collections.OrderedDict'>" gives "OrderedDict".
static Str class_name(Str text) {
    return str_starts(text, STR("<")) && str_ends(text, STR("'>"))
               ? str_after_last(str_after_last(str_slice(text, 0, text.size - 2), '\''), '.')
               : text;
}

// In version 1 a neighbour holds it.
static Str oldest_kind(const Hdf5Node *root, const Hdf5Node *node) {
    char name[LIMIT_PATH];
    snprintf(name, sizeof name, "_%s", node->name);
    Str kind = node->parent != root              ? only_string(hdf5_child(node->parent, str(name)))
               : str_is(STR("data"), node->name) ? only_string(hdf5_child(root, STR("type")))
                                                 : STR("");
    return str_is(kind, "np_list") || str_is(kind, "np_tuple") ? str_slice(kind, 3, kind.size)
           : str_is(kind, "np_dtype")                          ? STR("np_scalar")
           : kind.size == 0 && node->is_group                  ? STR("dict")
                                                               : kind;
}

// From version 5 on, what hickle wrote without a type is a pickle.
static bool is_untyped_pickle(const Hdf5Node *node) {
    const Attr *around = node->parent ? &node->parent->attributes : nullptr;
    bool is_managed = attr_get(around, "type") ||
                      (attr_get(around, "HICKLE_VERSION") && str_is(STR("data"), node->name));
    return is_managed && !node->is_group && !node->absent && node->dtype->block_bytes <= 1 &&
           !attr_get(&node->attributes, "type");
}

Str hickle_kind(const Hdf5Node *root, const Hdf5Node *node) {
    const Hdf5Node *base = referenced(root, referenced(root, node, "type"), "base_type");
    Str kind = base ? str(base->name) : text_attribute(node, "base_type");
    kind = kind.size > 0               ? kind
           : is_untyped_pickle(node)   ? STR("pickle")
           : hickle_is_version_1(root) ? oldest_kind(root, node)
                                       : class_name(text_attribute(node, "type"));
    return str_is(kind, "python_dtype") ? class_name(text_attribute(node, "python_subdtype"))
           : str_is_one_of(kind, "string unicode") ? STR("str")
           : str_is(kind, "none")                  ? STR("None")
                                                   : kind;
}

Str hickle_key(const Hdf5Node *entry) {
    Str name = str(entry->name);
    Str type = text_attribute(entry, "key_base_type");
    type = type.size > 0 ? type : class_name(text_attribute(entry, "key_type"));
    size_t open = str_starts(name, STR("b")) || str_starts(name, STR("u"));
    bool is_quoted = name.size >= open + 2 && (name.data[open] == '"' || name.data[open] == '\'') &&
                     name.data[name.size - 1] == name.data[open];
    return is_quoted && str_is_one_of(type, "str bytes unicode")
               ? str_slice(name, open + 1, name.size - 1)
               : name;
}

// Version 5 spreads them over one row of one-byte strings, or over an array of bytes.
bool hickle_bytes(Arena *arena, const Hdf5Node *dataset, Str *bytes) {
    int64_t count = shape_count(dataset->shape);
    if (dataset->is_group || dataset->absent || count < 0) {
        return false;
    }
    if (dataset->strings && dataset->shape.rank < 2) {
        *bytes = count > 0 ? dataset->raw_strings[0] : STR("");
        return true;
    }
    const Blob *blob = &dataset->blob;
    if (dataset->strings) {
        char *joined = arena_alloc(arena, (size_t)count, 1);
        for (int64_t i = 0; i < count; i++) {
            joined[i] = dataset->raw_strings[i].size > 0 ? dataset->raw_strings[i].data[0] : 0;
        }
        *bytes = (Str){joined, (size_t)count};
        return true;
    }
    if (dataset->dtype->block_bytes > 1 || (!blob->data && blob->size > LIMIT_UNPACK_FREE)) {
        return false;
    }
    Error error;
    void *room = blob->data ? nullptr : arena_alloc(arena, blob->size, 1);
    *bytes = (Str){blob_view(blob, 0, blob->size, room, &error), blob->size};
    return bytes->data;
}

static bool element_of(Arena *arena, const Hdf5Node *dataset, int64_t index, Attr *value) {
    if (dataset->strings) {
        *value = attr_text(dataset->strings[index]);
        return true;
    }
    return scalar_of_blob(arena, dataset->dtype, &dataset->blob, (uint64_t)index, value);
}

bool hickle_data(Arena *arena, const Hdf5Node *dataset, Str kind, Attr *value) {
    int64_t count = shape_count(dataset->shape);
    bool is_sequence = str_is_one_of(kind, "list tuple set");
    if (str_is(kind, "None") || dataset->is_null) {
        *value = is_sequence ? attr_list(arena, nullptr, 0) : attr_null();
        return true;
    }
    // An integer too long for 64 bits is written as its digits.
    bool is_text =
        str_is_one_of(kind, "str bytes np_dtype") || (str_is(kind, "int") && count > 1) ||
        (dataset->strings && str_contains(text_attribute(dataset, "np_dtype"), STR("U")) &&
         dataset->shape.rank == 2);
    Str bytes;
    if (is_text && hickle_bytes(arena, dataset, &bytes)) {
        *value = attr_string(arena, bytes);
        return true;
    }
    if (dataset->absent) {
        return false;
    }
    if (count == 1 && str_is_one_of(kind, "int long float bool complex np_scalar")) {
        return element_of(arena, dataset, 0, value);
    }
    if (!is_sequence || dataset->shape.rank != 1 || count < 0 || count > MAX_LIST_AS_DATA) {
        return false;
    }
    Attr items[MAX_LIST_AS_DATA];
    for (int64_t i = 0; i < count; i++) {
        if (!element_of(arena, dataset, i, &items[i])) {
            return false;
        }
    }
    *value = attr_list(arena, items, (size_t)count);
    return true;
}
