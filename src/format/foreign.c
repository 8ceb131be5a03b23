#include "format/foreign.h"

#include "container/archive.h"
#include "container/json.h"
#include "container/placeholder.h"
#include "container/protobuf.h"

#define NOT_READ ", which nnlens does not read"
#define MOST_ZEROS_READ (1 << 20)
#define UNPACK_FIRST " archive: unpack it first"

static const struct {
    size_t at;
    Str magic;
    const char *kind;
} signatures[] = {
#define MAGIC(at, bytes, kind) {at, {bytes, sizeof(bytes) - 1}, kind}
    MAGIC(2, "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19", "a PyTorch checkpoint" NOT_READ),
    MAGIC(4, "TFL3", "a TensorFlow Lite model" NOT_READ),
    MAGIC(4, "ET12", "an ExecuTorch program" NOT_READ),
    MAGIC(4, "ORTM", "an ONNX Runtime (.ort) model" NOT_READ),
    MAGIC(0, "ptrt", "a TensorRT engine" NOT_READ),
    MAGIC(0, "ftrt", "a TensorRT engine" NOT_READ),
    MAGIC(0, "\x00\x05\x16\x07", "macOS's note about the file of the same name without \"._\""),
    MAGIC(0, "BZh", "a bzip2" UNPACK_FIRST),
    MAGIC(0, "\xfd\x37zXZ", "an xz" UNPACK_FIRST),
    MAGIC(0, "\x28\xb5\x2f\xfd", "a Zstandard" UNPACK_FIRST),
    MAGIC(0, "\x04\x22\x4d\x18", "an LZ4" UNPACK_FIRST),
    MAGIC(0, "7z\xbc\xaf", "a 7-Zip" UNPACK_FIRST),
    MAGIC(0, "Rar!", "a RAR" UNPACK_FIRST),
#undef MAGIC
};

static const char *zip_kind(File *file) {
    Folder *members = zip_sniff(file->bytes) ? archive_of(file, nullptr) : nullptr;
    NameVec names = members ? folder_list(members) : (NameVec){};
    for (size_t i = 0; i < names.count; i++) {
        Str name = str(names.items[i]);
        if (str_ends(name, STR("/data.pkl"))) {
            const char *version =
                text_format(file->arena, "%.*sversion", (int)name.size - 8, name.data);
            if (folder_file(members, str(version), nullptr) || str_starts(name, STR("archive/"))) {
                return "a PyTorch checkpoint or TorchScript model" NOT_READ;
            }
        }
    }
    return nullptr;
}

// ---- Protobuf messages, by the fields that they start with ----

static bool next_is(PbMessage *message, uint32_t number, PbWire wire, PbField *field) {
    return pb_next(message, field) && field->number == number && field->wire == wire;
}

static bool is_word(Str text) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] <= ' ' || text.data[i] > '~') {
            return false;
        }
    }
    return text.size > 0 && text.size < 1000;
}

// Its first node has a name and an operation.
static bool is_graph_def(PbMessage graph) {
    PbField field;
    if (!next_is(&graph, 1, PB_LENGTH, &field)) {
        return false;
    }
    PbMessage node = pb_message(&field);
    return next_is(&node, 1, PB_LENGTH, &field) && is_word(field.raw) &&
           next_is(&node, 2, PB_LENGTH, &field) && is_word(field.raw);
}

static const char *protobuf_kind(File *file) {
    PbMessage top = protobuf_binary(file->arena, file->bytes);
    if (is_graph_def(top)) {
        return "a TensorFlow GraphDef" NOT_READ;
    }
    // Both others have a version, and then a message.
    PbField version, second, field;
    if (!next_is(&top, 1, PB_VARINT, &version) || version.bits > 20 ||
        !next_is(&top, 2, PB_LENGTH, &second)) {
        return nullptr;
    }
    if (pb_next(&top, &field) && field.number >= 200 && field.wire == PB_LENGTH) {
        return "a Core ML model" NOT_READ;
    }
    for (PbMessage meta_graph = pb_message(&second); pb_next(&meta_graph, &field);) {
        if (field.number == 2 && field.wire == PB_LENGTH && is_graph_def(pb_message(&field))) {
            return "a TensorFlow SavedModel" NOT_READ;
        }
    }
    return nullptr;
}

// ---- Text ----

static bool is_utf16(Str bytes) {
    if (str_starts(bytes, STR("\xff\xfe")) || str_starts(bytes, STR("\xfe\xff"))) {
        bytes = str_slice(bytes, 2, bytes.size);
    }
    size_t high = bytes.size > 0 && bytes.data[0] == 0 ? 0 : 1;
    for (size_t i = 0; i < 16; i += 2) {
        if (i + 1 >= bytes.size || bytes.data[i + high] != 0 || bytes.data[i + 1 - high] < '\t') {
            return false;
        }
    }
    return true;
}

static const char *text_kind(Str bytes) {
    if (is_utf16(bytes)) {
        return "UTF-16 text, as PowerShell's > writes it: save it as UTF-8";
    }
    Str head = str_trim(str_skip_bom(str_slice(bytes, 0, 512)));
    bool has_operation = str_contains(head, STR(" op: \""));
    return str_starts(head, STR("node {")) && has_operation ? "a TensorFlow GraphDef" NOT_READ
           : str_starts(head, STR("saved_model_schema_version:"))
               ? "a TensorFlow SavedModel" NOT_READ
               : nullptr;
}

const char *foreign_kind(File *file) {
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        if (str_starts(str_slice(file->bytes, signatures[i].at, SIZE_MAX), signatures[i].magic)) {
            return signatures[i].kind;
        }
    }
    const char *kind = placeholder_kind(file->bytes);
    kind = kind ? kind : text_kind(file->bytes);
    kind = kind ? kind : zip_kind(file);
    return kind ? kind : protobuf_kind(file);
}

// ---- Downloads ----

static bool is_named_as_download(const File *file) {
    for (const char *const *suffix = download_suffixes; *suffix; suffix++) {
        if (str_ends(str(file->name), str(*suffix))) {
            return true;
        }
    }
    return false;
}

static bool is_zeros(Str bytes) {
    return bytes.size > 0 && bytes.data[0] == 0 &&
           memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0;
}

const char *foreign_unfinished(const File *file, bool is_damaged) {
    size_t size = file->bytes.size;
    size_t tail = size / 16 < MOST_ZEROS_READ ? size / 16 : MOST_ZEROS_READ;
    if (is_named_as_download(file)) {
        return "is named as an unfinished download is";
    }
    return is_damaged && tail >= 8 && is_zeros(str_slice(file->bytes, size - tail, size))
               ? "ends in zeros, as an unfinished download does"
               : nullptr;
}

void foreign_explain(File *file, Error *error) {
    Str head = str_slice(file->bytes, 0, 1024);
    if (head.size == 0) {
        error_set(error, "the file is empty");
    } else if (is_named_as_download(file)) {
        error_set(error, "this is an unfinished download");
    } else if (is_zeros(head)) {
        error_set(error, "the file starts with only zeros, as an unfinished download does");
    } else if (!json_sniff(file->bytes)) {
        error_set(error, "this is not a model in a format that nnlens reads");
    } else if (json_of(file, error)) {
        error_set(error, "this is JSON, but not a model in a format that nnlens reads");
    }
}
