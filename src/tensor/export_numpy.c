// .npy, and .npz: a zip archive of stored .npy files.
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>

#include "tensor/export.h"
#include "tensor/widen.h"

#define HEADER_ALIGNMENT 64
#define LONGEST_KEY 4000 // bytes; a zip archive's limit is 65,535

static const char *adapt_to_numpy(Arena *arena, Export *item) {
    (void)arena;
    item->dtype = item->dtype == DTYPE(STRING) ? item->dtype : widen_type(item->tensor);
    return nullptr;
}

// ---- Strings: UTF-32, padded to the longest ----

typedef struct {
    const Tensor *tensor;
    size_t length;
} Padded;

static size_t longest_string(const Tensor *tensor) {
    size_t longest = 1;
    for (uint64_t i = 0; i < tensor->count; i++) {
        size_t length = 0;
        for (Str rest = str(nnl_string_at(tensor, i)); rest.size > 0; length++) {
            utf8_next(&rest);
        }
        longest = length > longest ? length : longest;
    }
    return longest;
}

static bool read_padded(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error) {
    (void)error;
    const Padded *padded = blob->context;
    uint64_t width = 4 * (uint64_t)padded->length;
    memset(out, 0, size);
    for (uint64_t i = offset / width; i * width < offset + size; i++) {
        uint64_t at = i * width;
        for (Str rest = str(nnl_string_at(padded->tensor, i)); rest.size > 0;) {
            uint32_t character = utf8_next(&rest);
            for (int byte = 0; byte < 4; byte++, at++) {
                if (at >= offset && at - offset < size) {
                    ((uint8_t *)out)[at - offset] = (uint8_t)(character >> 8 * byte);
                }
            }
        }
    }
    return true;
}

// ---- .npy ----

// Writes the type as NumPy describes it, and returns the elements.
static Blob describe_elements(Arena *arena, const Export *item, Out *out) {
    if (item->dtype == DTYPE(STRING)) {
        Padded *padded = NEW(arena, Padded);
        *padded = (Padded){item->tensor, longest_string(item->tensor)};
        out_format(out, "<U%zu", padded->length);
        return (Blob){.size = item->tensor->count * 4 * padded->length,
                      .read = read_padded,
                      .context = padded};
    }
    static const char letters[] = {[CLASS_BOOL] = 'b',
                                   [CLASS_INT] = 'i',
                                   [CLASS_UINT] = 'u',
                                   [CLASS_FLOAT] = 'f',
                                   [CLASS_COMPLEX] = 'c'};
    uint32_t width = item->dtype->block_bytes;
    out_format(out, "%c%c%" PRIu32, width > 1 ? '<' : '|', letters[dtype_class(item->dtype)],
               width);
    return widen_blob(arena, item->tensor, item->dtype);
}

typedef struct {
    Blob header, elements;
} NpyParts;

static NpyParts npy_parts(Arena *arena, const Export *item) {
    Out out = out_to_memory(arena);
    out_bytes(&out, STR("\x93NUMPY\1\0\0\0"));
    size_t prefix = out.size;
    out_text(&out, "{'descr': '");
    Blob elements = describe_elements(arena, item, &out);
    out_text(&out, "', 'fortran_order': False, 'shape': (");
    for (int axis = 0; axis < item->shape.rank; axis++) {
        out_int(&out, item->shape.dims[axis].size);
        out_text(&out, item->shape.rank == 1 ? "," : axis + 1 < item->shape.rank ? ", " : "");
    }
    out_text(&out, "), }");
    while ((out.size + 1) % HEADER_ALIGNMENT != 0) {
        out_char(&out, ' ');
    }
    out_char(&out, '\n');
    out.data[prefix - 2] = (char)((out.size - prefix) & 0xFF);
    out.data[prefix - 1] = (char)((out.size - prefix) >> 8);
    return (NpyParts){blob_of(out_str(&out)), elements};
}

Blob export_npy_blob(Arena *arena, const Export *item) {
    NpyParts parts = npy_parts(arena, item);
    return blob_join(arena, (Blob[]){parts.header, parts.elements}, 2);
}

static bool pour_npy(const ExportSink *sink, const Export *item, NpyParts parts, Error *error) {
    return export_pour(sink, item, parts.header, error) &&
           export_pour(sink, item, parts.elements, error);
}

static bool write_npy(Arena *arena, const Export *items, size_t count, Out *out, Progress *progress,
                      Error *error) {
    (void)count;
    NpyParts parts = npy_parts(arena, items);
    ExportSink sink = export_sink_to(arena, out, progress);
    progress_expect(progress, parts.header.size + parts.elements.size);
    return pour_npy(&sink, items, parts, error);
}

// ---- .npz ----

// Keys are file names, and none may lead out of the folder that the archive is unpacked in.
static const char *allowed_member_name(Arena *arena, const char *key) {
    if (strlen(key) <= LONGEST_KEY && !strstr(key, "../") && !strstr(key, "..\\")) {
        return key;
    }
    char *name = (char *)text_copy(arena, str_slice(str(key), 0, LONGEST_KEY - 8));
    for (char *dots = name; (dots = strstr(dots, ".."));) {
        dots[0] = dots[1] = '_';
    }
    return name;
}

typedef struct {
    struct archive *archive;
    struct archive_entry *entry;
    locale_t unicode; // libarchive marks names as UTF-8 only in such a locale
    ExportSink file;
    Error *error;
    bool abandoned;
} Zip;

static void zip_free(void *resource) {
    Zip *zip = resource;
    zip->abandoned = true;
    archive_write_free(zip->archive);
    archive_entry_free(zip->entry);
    if (zip->unicode) {
        freelocale(zip->unicode);
    }
}

static la_ssize_t zip_output(struct archive *archive, void *context, const void *bytes,
                             size_t size) {
    const Zip *zip = context;
    if (zip->abandoned || zip->file.take(zip->file.context, (Str){bytes, size}, zip->error)) {
        return (la_ssize_t)size;
    }
    archive_set_error(archive, EIO, "%s", zip->error->message);
    return -1;
}

static bool zip_check(const Zip *zip, bool succeeded) {
    const char *cause = succeeded ? nullptr : archive_error_string(zip->archive);
    return succeeded || fail(zip->error, "%s", cause ? cause : "cannot write a zip archive");
}

static bool zip_take(void *context, Str bytes, Error *error) {
    (void)error;
    const Zip *zip = context;
    return zip_check(zip, archive_write_data(zip->archive, bytes.data, bytes.size) ==
                              (la_ssize_t)bytes.size);
}

static bool zip_begin_member(const Zip *zip, const char *name, uint64_t size) {
    locale_t before = uselocale(zip->unicode);
    archive_entry_clear(zip->entry);
    archive_entry_set_pathname(zip->entry, name);
    archive_entry_set_mode(zip->entry, AE_IFREG | 0644);
    archive_entry_set_size(zip->entry, (la_int64_t)size);
    int status = archive_write_header(zip->archive, zip->entry);
    uselocale(before);
    return zip_check(zip, status == ARCHIVE_OK);
}

static Zip *zip_open(Arena *arena, ExportSink file, Error *error) {
    Zip *zip = NEW(arena, Zip);
    *zip = (Zip){archive_write_new(), archive_entry_new(),
                 newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), file, error};
    arena_defer(arena, zip_free, zip);
    if (!zip->archive || !zip->entry || !zip->unicode) {
        bail("cannot start a zip archive: %s", strerror(errno));
    }
    bool opened = archive_write_set_format_zip(zip->archive) == ARCHIVE_OK &&
                  archive_write_zip_set_compression_store(zip->archive) == ARCHIVE_OK &&
                  archive_write_set_bytes_per_block(zip->archive, 0) == ARCHIVE_OK &&
                  archive_write_open(zip->archive, zip, nullptr, zip_output, nullptr) == ARCHIVE_OK;
    return zip_check(zip, opened) ? zip : nullptr;
}

static bool write_npz(Arena *arena, const Export *items, size_t count, Out *out, Progress *progress,
                      Error *error) {
    NpyParts *parts = NEW_ARRAY(arena, NpyParts, count);
    for (size_t i = 0; i < count; i++) {
        parts[i] = npy_parts(arena, &items[i]);
        progress_expect(progress, parts[i].header.size + parts[i].elements.size);
    }
    Zip *zip = zip_open(arena, export_sink_to(arena, out, progress), error);
    if (!zip) {
        return false;
    }
    ExportSink member = {zip_take, zip, zip->file.scratch, progress};
    for (size_t i = 0; i < count; i++) {
        if (!zip_begin_member(zip, text_format(arena, "%s.npy", items[i].key),
                              parts[i].header.size + parts[i].elements.size) ||
            !pour_npy(&member, &items[i], parts[i], error)) {
            return false;
        }
    }
    return zip_check(zip, archive_write_close(zip->archive) == ARCHIVE_OK);
}

const ExportTarget export_npy = {".npy", true, adapt_to_numpy, nullptr, write_npy};
const ExportTarget export_npz = {".npz", false, adapt_to_numpy, allowed_member_name, write_npz};
