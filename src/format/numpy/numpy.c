// NumPy's .npy and .npz files, and pickles of arrays.
#include "container/archive.h"
#include "format/format.h"
#include "format/python/values.h"

#define EXTENSION STR(".npy")

// The objects of an array that holds them, or null.
static const PickleValue *objects_of(PythonTree *python, const NpyArray *array, Str name) {
    const char *where = text_copy(python->tree->builder->scratch, name);
    const Pickle *pickle =
        array->pickled.size > 0 ? python_unpickle(python, array->pickled, where) : nullptr;
    return pickle ? pickle->root : nullptr;
}

static bool read_npy(File *file, PythonTree *python, Error *error) {
    Builder *builder = python->tree->builder;
    Str name = file_stem(file);
    NpyArray array;
    if (!npy_parse(builder->arena, file->bytes, &array, error)) {
        return false;
    }
    builder->version =
        text_format(builder->arena, "%d.%d", file->bytes.data[6], file->bytes.data[7]);
    const PickleValue *objects = objects_of(python, &array, name);
    if (objects) {
        python_add_top(python, STR("array"), objects);
    } else {
        // Not named after the file, so that two such files can be compared.
        tree_tensor_leaf(python->tree, nullptr, STR("array"), STR("ndarray"),
                         python_tensor(builder, &array, STR("array")));
    }
    return true;
}

// What macOS adds to an archive that it packs.
static bool is_litter(Str key) {
    return str_starts(key, STR("__MACOSX/")) || str_is(str_after_last(key, '/'), ".DS_Store");
}

// Numbers in a compressed member stay packed until they are read.
static bool member_array(Arena *arena, Folder *members, size_t index, NpyArray *array,
                         Error *error) {
    char start[2048];
    NpyHeader header;
    if (npy_plain_header(arena, archive_peek(members, index, start, sizeof start), &header)) {
        *array = npy_plain_array(arena, header, archive_blob(members, index));
        return true;
    }
    File *member = archive_member(members, index, error);
    return member && npy_parse(arena, member->bytes, array, error);
}

static void read_member(PythonTree *python, Folder *members, size_t index, char separator) {
    Str path = archive_key(members, index);
    Builder *builder = python->tree->builder;
    Error error;
    NpyArray array;
    bool is_named_as_array = str_ends(path, EXTENSION);
    Str name = str_slice(path, 0, path.size - (is_named_as_array ? EXTENSION.size : 0));
    if (member_array(builder->arena, members, index, &array, &error)) {
        const PickleValue *objects = objects_of(python, &array, name);
        if (objects) {
            python_add(python, nullptr, name, objects);
        } else {
            tree_add(python->tree, python_tensor(builder, &array, name), separator);
        }
    } else if (is_named_as_array) {
        TensorDraft *tensor = builder_tensor(builder, name, DTYPE(UNKNOWN), SHAPE_UNKNOWN);
        tensor_refuse(tensor, NNL_MISSING_DATA, "%s", error.message);
        tree_add(python->tree, tensor, separator);
    } else {
        builder_warn(builder, NNL_NOTE, "'%.*s' is no array, and is not shown", STR_ARG(path));
    }
}

static bool read_npz(File *file, PythonTree *python, Error *error) {
    Folder *members = archive_of(file, error);
    if (!members) {
        return false;
    }
    python->tree->builder->title = "NumPy archive";
    char separator = '.';
    for (size_t i = 0; i < archive_count(members); i++) {
        Str key = archive_key(members, i);
        separator = !is_litter(key) && str_contains(key, STR("/")) ? '/' : separator;
    }
    for (size_t i = 0; i < archive_count(members); i++) {
        if (!is_litter(archive_key(members, i))) {
            read_member(python, members, i, separator);
        }
    }
    return true;
}

static bool read_pickle(File *file, PythonTree *python, Error *error) {
    const Pickle *pickle = pickle_of(file, error);
    if (pickle) {
        Builder *builder = python->tree->builder;
        builder->title = "Python pickle";
        python_check(python, pickle, text_copy(builder->scratch, file_base_name(file)));
        python_add_top(python, STR("data"), pickle->root);
        if (pickle->size < file->bytes.size &&
            pickle_sniff(str_slice(file->bytes, pickle->size, SIZE_MAX))) {
            builder_warn(
                builder, NNL_RUNS_CODE,
                "more pickles follow the first, and are neither shown nor checked for code");
        }
    }
    return pickle;
}

static bool is_npz(File *file) {
    Folder *members = zip_sniff(file->bytes) ? archive_of(file, nullptr) : nullptr;
    size_t arrays = 0, others = 0;
    for (size_t i = 0; members && i < archive_count(members); i++) {
        Str key = archive_key(members, i);
        arrays += !is_litter(key) && str_ends(key, EXTENSION);
        others += !is_litter(key) && !str_ends(key, EXTENSION);
    }
    return arrays > 0 &&
           (others == 0 || str_is_nocase(str_after_last(str(file->name), '.'), "npz"));
}

// A lone array or a pickle beside a model is more likely a sample or a mean than its weights.
static Score probe(File *file) {
    return npy_sniff(file->bytes) || pickle_sniff(file->bytes) ? SCORE_GUESS
           : is_npz(file)                                      ? SCORE_WEIGHTS
                                                               : SCORE_NONE;
}

static bool read_model(File *file, Builder *builder, Error *error) {
    PythonTree python = {builder_tree(builder, STR(""))};
    return npy_sniff(file->bytes)   ? read_npy(file, &python, error)
           : zip_sniff(file->bytes) ? read_npz(file, &python, error)
                                    : read_pickle(file, &python, error);
}

const Format numpy_format = {"numpy", "NumPy array", probe, read_model};
