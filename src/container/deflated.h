// A deflated member of a zip, read by libdeflate. That is several times as fast as libarchive and
// needs no reader that is kept in order, but it cannot say what is wrong with damaged data.
#pragma once

#include "container/chunk_cache.h"
#include "tensor/blob.h"

typedef struct {
    Str packed;    // to the end of the zip, as its header need not give its size
    uint64_t size; // as stated
    uint32_t crc;
    bool crc_follows; // the data, and is not in the header
} Deflated;

// The member whose data starts at `start`. False if it is packed in another way.
[[nodiscard]] bool deflated_at(Str zip, size_t start, uint64_t size, Deflated *member);

// All `size` bytes. False if there are more or fewer, or they fail their checksum.
[[nodiscard]] bool deflated_unpack(const Deflated *member, char *out);
// As many of its first bytes as fit, or as are sound.
Str deflated_start(const Deflated *member, char *out, size_t room);

// The members of one zip that are unpacked only while they are read. Zeroed is none.
typedef struct {
    ChunkCache *cache;
    size_t largest;
    struct LazyMember *last;
} LazyMembers;

// `members` must last as long as the blob.
Blob deflated_blob(Arena *arena, LazyMembers *members, Deflated member);
