// GGUF, the format of llama.cpp and ggml. The files of a split model open as one.
#include <inttypes.h>

#include "format/gguf/header.h"
#include "format/shards.h"
#include "model/tree.h"

static const DType *tensor_type(uint32_t number) {
    // The gaps are types that ggml has withdrawn.
    static const DTypeId types[] = {
        [0] = DTYPE_FLOAT32,   [1] = DTYPE_FLOAT16, [2] = DTYPE_Q4_0,     [3] = DTYPE_Q4_1,
        [6] = DTYPE_Q5_0,      [7] = DTYPE_Q5_1,    [8] = DTYPE_Q8_0,     [9] = DTYPE_Q8_1,
        [10] = DTYPE_Q2_K,     [11] = DTYPE_Q3_K,   [12] = DTYPE_Q4_K,    [13] = DTYPE_Q5_K,
        [14] = DTYPE_Q6_K,     [15] = DTYPE_Q8_K,   [16] = DTYPE_IQ2_XXS, [17] = DTYPE_IQ2_XS,
        [18] = DTYPE_IQ3_XXS,  [19] = DTYPE_IQ1_S,  [20] = DTYPE_IQ4_NL,  [21] = DTYPE_IQ3_S,
        [22] = DTYPE_IQ2_S,    [23] = DTYPE_IQ4_XS, [24] = DTYPE_INT8,    [25] = DTYPE_INT16,
        [26] = DTYPE_INT32,    [27] = DTYPE_INT64,  [28] = DTYPE_FLOAT64, [29] = DTYPE_IQ1_M,
        [30] = DTYPE_BFLOAT16, [34] = DTYPE_TQ1_0,  [35] = DTYPE_TQ2_0,   [39] = DTYPE_MXFP4,
        [40] = DTYPE_NVFP4,    [41] = DTYPE_Q1_0,   [42] = DTYPE_Q2_0};
    return &dtype_table[number < COUNT_OF(types) ? types[number] : DTYPE_UNKNOWN];
}

typedef struct {
    Builder *builder;
    GraphDraft *tree;
    Map names;
    bool undecoded[DTYPE_COUNT]; // types that a note has told of
} Reader;

static void check_tensor(Reader *reader, const GgufHeader *header, const GgufTensor *stored,
                         TensorDraft *tensor, ExtentVec *extents) {
    const DType *dtype = tensor->tensor.dtype;
    int64_t count = shape_count(stored->shape);
    int64_t row = stored->shape.rank > 0 ? shape_dim(stored->shape, -1).size : 1;
    uint64_t size = 0;
    if (dtype == DTYPE(UNKNOWN)) {
        tensor_refuse(tensor, NNL_NOTE, "its element type, number %" PRIu32 ", is not known",
                      stored->type);
    } else if (count < 0 || !dtype_byte_size(dtype, (uint64_t)count, &size)) {
        tensor_refuse(tensor, NNL_MISMATCH, "its shape overflows");
    } else if (row % dtype->block_elements != 0) {
        tensor_refuse(tensor, NNL_MISMATCH, "its rows are no whole number of %s blocks",
                      dtype->name);
    } else if (header->fault) {
        tensor_set_absent(tensor, header->fault);
    } else if (header->is_big_endian && dtype->block_elements > 1) {
        tensor_refuse(tensor, NNL_NOTE, "big-endian %s blocks are not decoded", dtype->name);
    } else {
        vec_push(reader->builder->scratch, extents, (Extent){tensor, stored->offset, size});
        if (dtype_class(dtype) == CLASS_OPAQUE && !reader->undecoded[dtype_id(dtype)]) {
            reader->undecoded[dtype_id(dtype)] = true;
            builder_warn(reader->builder, NNL_NOTE, "the values of %s tensors are not decoded",
                         dtype->name);
        }
    }
}

static void add_file(Reader *reader, const File *file, const GgufHeader *header,
                     bool has_metadata) {
    Builder *builder = reader->builder;
    if (header->fault) {
        builder_warn(builder, NNL_MISSING_DATA, "%.*s: %s", STR_ARG(file_base_name(file)),
                     header->fault);
    }
    if (header->is_abbreviated) {
        builder_warn(builder, NNL_NOTE,
                     "arrays in the metadata pass the limit of %d items, and are shortened",
                     LIMIT_GGUF_ITEMS);
    }
    attr_each(entry, has_metadata ? &header->metadata : nullptr) {
        builder_metadata(builder, entry->name, *entry);
    }
    ExtentVec extents = {};
    for (size_t i = 0; i < header->tensors.count; i++) {
        const GgufTensor *stored = &header->tensors.items[i];
        TensorDraft *tensor =
            builder_tensor(builder, stored->name, tensor_type(stored->type), stored->shape);
        void **known = map_slot(builder->scratch, &reader->names, stored->name);
        if (*known) {
            tensor_warn(tensor, NNL_MISMATCH, "another tensor has the same name");
        }
        *known = tensor;
        check_tensor(reader, header, stored, tensor, &extents);
        tree_add(reader->tree, tensor, '.');
    }
    extents_attach(&extents, header->data, header->is_big_endian);
}

static void add_other_part(Reader *reader, File *beside, const ShardName *name, uint32_t number) {
    Builder *builder = reader->builder;
    Error error;
    GgufHeader header;
    Str other = shard_sibling(builder->scratch, name, number);
    File *file = file_sibling(beside, other, &error);
    if (!file) {
        builder_warn(builder, NNL_MISSING_DATA, "%s", error.message);
    } else if (!gguf_parse(builder->arena, file->bytes, &header, &error)) {
        builder_warn(builder, NNL_MISSING_DATA, "%.*s: %s", STR_ARG(other), error.message);
    } else {
        add_file(reader, file, &header, number == 1);
    }
}

static Score probe(File *file) {
    // A text that starts with the word has no zero bytes where the version is.
    Str version = str_slice(file->bytes, 5, 7);
    return gguf_sniff(file->bytes) && str_starts(STR("\0\0"), version) ? shard_score(file)
                                                                       : SCORE_NONE;
}

static bool read_model(File *file, Builder *builder, Error *error) {
    GgufHeader header;
    if (!gguf_parse(builder->arena, file->bytes, &header, error)) {
        return false;
    }
    builder->version = text_format(builder->arena, "%" PRIu32, header.version);
    Reader reader = {builder, builder_tree(builder, STR(""))};
    int64_t parts = attr_as_int(attr_get(&header.metadata, "split.count"), 1);
    ShardName name = shard_name(file);
    if (parts > 1 && parts == name.count) {
        builder->title = "GGUF, in parts";
    } else {
        name.number = name.count = 1;
    }
    if (parts > name.count) {
        builder_warn(builder, NNL_MISSING_DATA,
                     "this is one of %" PRId64 " files, and its name does not lead to the others",
                     parts);
    }
    for (uint32_t number = 1; number <= name.count; number++) {
        if (number == name.number) {
            add_file(&reader, file, &header, builder->metadata.count == 0);
        } else {
            add_other_part(&reader, file, &name, number);
        }
    }
    Attr metadata = attr_map_of(&builder->metadata);
    reader.tree->name = attr_as_string(attr_get(&metadata, "general.name"), "");
    return true;
}

const Format gguf_format = {"gguf", "GGUF", probe, read_model};
