// Reading blobs, and the blobs that only select and join bytes.
#include "tensor/blob.h"

#include <inttypes.h>
#include <stdckdint.h>

#include "base/number.h"

static bool check_range(const Blob *blob, uint64_t offset, size_t size, Error *error) {
    return (offset <= blob->size && size <= blob->size - offset) ||
           fail(error, "%zu bytes at %" PRIu64 " are past the end of the data", size, offset);
}

bool blob_read(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error) {
    if (!check_range(blob, offset, size, error)) {
        return false;
    }
    if (size > 0 && blob->data) {
        memcpy(out, blob->data + offset, size);
    }
    return size == 0 || blob->data || blob->read(blob, offset, size, out, error);
}

const void *blob_view(const Blob *blob, uint64_t offset, size_t size, void *scratch, Error *error) {
    if (blob->data) {
        return check_range(blob, offset, size, error) ? blob->data + offset : nullptr;
    }
    return blob_read(blob, offset, size, scratch, error) ? scratch : nullptr;
}

typedef struct {
    Blob whole;
    uint64_t offset;
} Slice;

static bool read_slice(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error) {
    const Slice *slice = blob->context;
    return blob_read(&slice->whole, slice->offset + offset, size, out, error);
}

typedef struct {
    const Blob *parts;
    const uint64_t *starts;
    size_t count;
} Joined;

// The last part that starts at or before the offset.
static size_t part_at(const Joined *joined, uint64_t offset) {
    size_t low = 0;
    for (size_t high = joined->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(joined->starts[middle] <= offset ? &low : &high) = middle;
    }
    return low;
}

static bool read_joined(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error) {
    const Joined *joined = blob->context;
    for (size_t i = part_at(joined, offset), done = 0; done < size; i++) {
        uint64_t within = offset + done - joined->starts[i];
        uint64_t left = joined->parts[i].size - within;
        size_t step = min_u64(left, size - done);
        if (!blob_read(&joined->parts[i], within, step, (char *)out + done, error)) {
            return false;
        }
        done += step;
    }
    return true;
}

Blob blob_slice(Arena *arena, Blob whole, uint64_t offset, uint64_t size) {
    if (offset >= whole.size) {
        return blob_of(STR(""));
    }
    size = min_u64(size, whole.size - offset);
    if (whole.data) {
        return (Blob){.size = size, .data = whole.data + offset};
    }
    if (whole.read == read_joined) { // a tensor inside one shard stays in place
        const Joined *joined = whole.context;
        size_t i = part_at(joined, offset);
        if (offset - joined->starts[i] + size <= joined->parts[i].size) {
            return blob_slice(arena, joined->parts[i], offset - joined->starts[i], size);
        }
    }
    Slice *slice = NEW(arena, Slice);
    *slice = (Slice){whole, offset};
    return (Blob){.size = size, .read = read_slice, .context = slice};
}

Blob blob_join(Arena *arena, const Blob *parts, size_t count) {
    uint64_t *starts = NEW_ARRAY(arena, uint64_t, count);
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++) {
        starts[i] = size;
        if (ckd_add(&size, size, parts[i].size)) {
            return blob_of(STR(""));
        }
    }
    Joined *joined = NEW(arena, Joined);
    *joined = (Joined){arena_copy(arena, parts, count, sizeof *parts), starts, count};
    return (Blob){.size = size, .read = read_joined, .context = joined};
}
