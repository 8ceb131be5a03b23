#include "container/compressed.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/number.h"
#include "container/folder.h"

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

void unpack_check(uint64_t unpacked, uint64_t packed) {
    if (unpacked > limit_unpacked(packed)) {
        bail("compressed data unpacks to more than " LIMIT_UNPACK_WORDS);
    }
}

void unpack_spend(FileSet *set, uint64_t size) {
    add_saturating(&set->unpacked, size);
    unpack_check(set->unpacked, set->size);
}

char *unpack_grow(Arena *arena, char *bytes, size_t *capacity) {
    arena_allow(arena, *capacity);
    return arena_grow(arena, bytes, capacity, 1);
}

static void end_stream(void *stream) {
    inflateEnd(stream);
}

static bool inflate_whole(File *file, z_stream *stream, Str *result, Error *error) {
    VEC(char) bytes = {0};
    Str rest = file->bytes;
    for (int status = Z_OK; status == Z_OK;) {
        while (bytes.capacity - bytes.count < STEP) {
            bytes.items = unpack_grow(file->arena, bytes.items, &bytes.capacity);
        }
        stream->next_in = (const Bytef *)rest.data;
        stream->avail_in = (uInt)(rest.size < STEP ? rest.size : STEP);
        stream->next_out = (Bytef *)bytes.items + bytes.count;
        stream->avail_out = STEP;
        status = inflate(stream, Z_NO_FLUSH);
        rest = str_slice(rest, (size_t)((const char *)stream->next_in - rest.data), rest.size);
        bytes.count += STEP - stream->avail_out;
        unpack_spend(file->set, STEP - stream->avail_out);
        unpack_check(bytes.count, file->bytes.size - rest.size);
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
    *result = (Str){bytes.items, bytes.count};
    return true;
}

static const void *parse_content(File *file, Error *error) {
    Arena *scratch = arena_new(file->arena);
    z_stream *stream = NEW(scratch, z_stream);
    if (inflateInit2(stream, ANY_HEADER) != Z_OK) {
        bail("out of memory");
    }
    arena_defer(scratch, end_stream, stream);
    Str bytes;
    bool whole = inflate_whole(file, stream, &bytes, error);
    arena_free(scratch);
    if (!whole) {
        return NULL;
    }
    File *content = file_inside(file, bytes);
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
