#include "container/compressed.h"

#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/cursor.h"
#include "container/unpacked.h"

#define STEP ((size_t)1 << 20)
#define ANY_HEADER (MAX_WBITS + 32)

static bool is_gzip(Str bytes) {
    return str_starts(bytes, STR("\x1f\x8b\x08"));
}

// A zlib header is two bytes that other data has too, so the start must also unpack.
static bool is_zlib(Str bytes) {
    if (bytes.size < 8 || bytes.data[0] != 0x78 || (0x7800 + (uint8_t)bytes.data[1]) % 31 != 0) {
        return false;
    }
    Bytef start[4096];
    uLongf size = sizeof start;
    int status = uncompress(start, &size, (const Bytef *)bytes.data, bytes.size);
    return status == Z_OK || size == sizeof start;
}

bool compressed_sniff(Str bytes) {
    return is_gzip(bytes) || is_zlib(bytes);
}

// Several times as fast as zlib, for a sound gzip file of one member, which ends with its size.
static bool unpack_at_once(File *file, Unpacked *bytes) {
    Cursor end = {str_slice(file->bytes, file->bytes.size - sizeof(uint32_t), SIZE_MAX)};
    uint64_t size = cursor_u32(&end);
    while (file->bytes.size > UINT32_MAX && size < file->bytes.size - file->bytes.size / 64) {
        size += (uint64_t)1 << 32; // which the stated size leaves out
    }
    if (!is_gzip(file->bytes) || !unpack_is_allowed(file->set, size) ||
        !unpacked_try_reserve(bytes, size)) {
        return false;
    }
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    size_t used = 0;
    bool is_whole = state && libdeflate_gzip_decompress_ex(state, file->bytes.data,
                                                           file->bytes.size, bytes->data, size,
                                                           &used, nullptr) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(state);
    if (!is_whole || used != file->bytes.size) {
        return false;
    }
    unpack_spend(file->set, size);
    bytes->size = size;
    return true;
}

static void end_stream(void *stream) {
    inflateEnd(stream);
}

static bool inflate_all(File *file, z_stream *stream, Unpacked *bytes, Error *error) {
    Str rest = file->bytes;
    for (int status = Z_OK; status == Z_OK;) {
        unpacked_reserve(bytes, STEP);
        stream->next_in = (const Bytef *)rest.data;
        stream->avail_in = (uInt)(rest.size < STEP ? rest.size : STEP);
        stream->next_out = (Bytef *)bytes->data + bytes->size;
        stream->avail_out = STEP;
        status = inflate(stream, Z_NO_FLUSH);
        rest = str_slice(rest, (size_t)((const char *)stream->next_in - rest.data), rest.size);
        bytes->size += STEP - stream->avail_out;
        unpack_spend(file->set, STEP - stream->avail_out);
        unpack_check(bytes->size, file->bytes.size - rest.size);
        if (status == Z_STREAM_END && is_gzip(rest)) {
            status = inflateReset(stream); // parallel compressors write several members
        } else if (status == Z_MEM_ERROR) {
            bail("out of memory");
        } else if (status == Z_DATA_ERROR || status == Z_NEED_DICT) {
            return fail(error, "the compressed data is damaged at byte %zu: %s",
                        file->bytes.size - rest.size, stream->msg ? stream->msg : "no dictionary");
        } else if (status == Z_BUF_ERROR) {
            file->cut_off = true;
        }
    }
    return true;
}

static bool unpack_in_steps(File *file, Unpacked *bytes, Error *error) {
    Arena *scratch = arena_new(file->arena);
    z_stream *stream = NEW(scratch, z_stream);
    if (inflateInit2(stream, ANY_HEADER) != Z_OK) {
        bail("out of memory");
    }
    arena_defer(scratch, end_stream, stream);
    bool is_sound = inflate_all(file, stream, bytes, error);
    arena_free(scratch);
    return is_sound;
}

static const void *parse_content(File *file, Error *error) {
    Arena *owner = arena_new(file->arena);
    Unpacked *bytes = unpacked_new(owner);
    if (!unpack_at_once(file, bytes)) {
        arena_free(owner); // the size that a cut-off file seems to state is arbitrary
        bytes = unpacked_new(file->arena);
        if (!unpack_in_steps(file, bytes, error)) {
            return nullptr;
        }
    }
    File *content = file_inside(file, (Str){bytes->data, bytes->size});
    Str name = str(file->name);
    if (name.size > 3 && str_is_nocase(str_slice(name, name.size - 3, name.size), ".gz")) {
        content->name = memcpy(arena_alloc(file->arena, name.size, 1), name.data, name.size - 3);
    }
    content->unwrapped = true;
    return content;
}

File *compressed_content(File *file, Error *error) {
    return (File *)file_parsed(file, parse_content, error);
}
