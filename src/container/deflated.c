#include "container/deflated.h"

#include <libdeflate.h>
#include <stdatomic.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/cursor.h"
#include "base/number.h"

#define HEADER_BYTES 30 // before the name and the extra field
#define LONGEST_HEADER (HEADER_BYTES + 2 * UINT16_MAX)
#define HIGHEST_RATIO 1032
#define MOST_AHEAD ((size_t)512 << 20)
enum { IS_ENCRYPTED = 1, CRC_FOLLOWS = 8 };

// libarchive tells where the data starts, but neither where the header did nor the checksum in it.
bool deflated_at(Str zip, size_t start, uint64_t size, Deflated *member) {
    for (size_t length = HEADER_BYTES; length <= min_u64(start, LONGEST_HEADER); length++) {
        Cursor header = {str_slice(zip, start - length, start)};
        if (!str_equal(cursor_take(&header, 4), STR("PK\3\4"))) {
            continue;
        }
        cursor_u16(&header);
        unsigned flags = cursor_u16(&header);
        unsigned method = cursor_u16(&header);
        cursor_u32(&header);
        *member = (Deflated){str_slice(zip, start, zip.size), size, cursor_u32(&header),
                             flags & CRC_FOLLOWS};
        cursor_u64(&header);
        size_t name_size = cursor_u16(&header);
        if (HEADER_BYTES + name_size + cursor_u16(&header) == length) {
            return method == Z_DEFLATED && !(flags & IS_ENCRYPTED) &&
                   size / HIGHEST_RATIO <= member->packed.size;
        }
    }
    return false;
}

bool deflated_unpack(const Deflated *member, char *out) {
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    Cursor after = {member->packed};
    bool is_whole = state && libdeflate_deflate_decompress_ex(
                                 state, after.bytes.data, after.bytes.size, out, member->size,
                                 &after.at, nullptr) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(state);
    if (!is_whole) {
        return false;
    }
    uint32_t crc = libdeflate_crc32(0, out, member->size);
    uint32_t first = cursor_u32(&after); // the checksum, or an optional signature before it
    return member->crc_follows ? crc == first || crc == cursor_u32(&after) : crc == member->crc;
}

Str deflated_start(const Deflated *member, char *out, size_t room) {
    z_stream stream = {.next_in = (const Bytef *)member->packed.data,
                       .avail_in = (uInt)min_u64(member->packed.size, UINT16_MAX),
                       .next_out = (Bytef *)out,
                       .avail_out = (uInt)room};
    if (inflateInit2(&stream, -MAX_WBITS) == Z_OK) {
        inflate(&stream, Z_FINISH);
        inflateEnd(&stream);
    }
    return (Str){out, room - stream.avail_out};
}

// ---- Unpacking on demand ----

typedef struct LazyMember {
    Deflated deflated;
    const LazyMembers *members;
    struct LazyMember *next;
    CacheSlot slot;
    atomic_bool is_damaged; // or every read would unpack it again
} LazyMember;

static bool decode(const void *context, uint64_t index, char *out, Error *error) {
    (void)index;
    LazyMember *member = (LazyMember *)context;
    if (member->is_damaged || !deflated_unpack(&member->deflated, out)) {
        member->is_damaged = true;
        return fail(error, "its compressed data is damaged");
    }
    return true;
}

static const char *acquire(LazyMember *member, Error *error) {
    CacheRequest request = {&member->slot, member->deflated.size, member->members->largest, decode,
                            member};
    return cache_acquire(member->members->cache, &request, error);
}

// Rather than wait for another thread, this unpacks what a pass over all members will need next.
static void work_ahead(LazyMember *member) {
    ChunkCache *cache = member->members->cache;
    size_t bytes = member->deflated.size;
    for (; cache_is_busy(cache, &member->slot) && member->next; member = member->next) {
        bytes += member->next->deflated.size;
        if (bytes > MOST_AHEAD) {
            return;
        }
        if (!cache_is_busy(cache, &member->next->slot)) {
            if (acquire(member->next, nullptr)) {
                cache_release(cache, &member->next->slot);
            }
            return;
        }
    }
}

static bool read_member(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error) {
    LazyMember *member = blob->context;
    work_ahead(member);
    const char *bytes = acquire(member, error);
    if (bytes) {
        memcpy(out, bytes + offset, size);
        cache_release(member->members->cache, &member->slot);
    }
    return bytes;
}

Blob deflated_blob(Arena *arena, LazyMembers *members, Deflated member) {
    LazyMember *lazy = NEW(arena, LazyMember);
    *lazy = (LazyMember){member, members};
    if (members->last) {
        members->last->next = lazy;
    } else {
        members->cache = cache_new(arena);
    }
    members->last = lazy;
    members->largest = member.size > members->largest ? member.size : members->largest;
    return (Blob){.size = member.size, .read = read_member, .context = lazy};
}
