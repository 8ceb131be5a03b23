// A tensor's bytes in canonical form: little-endian, row-major, packed as dtype.h says.
// A reader describes any other layout by wrapping blobs, and nothing is read until it is needed.
#pragma once

#include "tensor/shape.h"

typedef struct Blob Blob;

// Called from any thread, with a range inside the blob. Must not allocate from a shared arena.
typedef bool (*BlobRead)(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error);

struct Blob {
    uint64_t size;
    const char *data; // the bytes, in any alignment, if they lie in memory as they are
    BlobRead read;    // otherwise
    void *context;
};

// Fails if the range is outside the blob.
[[nodiscard]] bool blob_read(const Blob *blob, uint64_t offset, size_t size, void *out,
                             Error *error);
// The range in place if it can be, else read into `scratch`. Null on failure.
[[nodiscard]] const void *blob_view(const Blob *blob, uint64_t offset, size_t size, void *scratch,
                                    Error *error);

static inline Blob blob_of(Str bytes) {
    return (Blob){.size = bytes.size, .data = bytes.data};
}

// The part of the range that exists, so a cut-off file gives a short blob.
Blob blob_slice(Arena *arena, Blob whole, uint64_t offset, uint64_t size);
// One after the other, as shards are.
Blob blob_join(Arena *arena, const Blob *parts, size_t count);

// Converts whole units, `count` of them.
typedef void (*BlobConvert)(const void *context, const uint8_t *from, uint8_t *to, size_t count);
// Every `from_unit` bytes become `to_unit` bytes; each at most 1024.
Blob blob_convert(Arena *arena, Blob source, size_t from_unit, size_t to_unit, BlobConvert convert,
                  const void *context);
// From big-endian numbers of `width` bytes.
Blob blob_swap_bytes(Arena *arena, Blob source, size_t width);
// From elements of 1, 2 or 4 bits with the first one in the highest bits.
Blob blob_reverse_packing(Arena *arena, Blob source, unsigned bits);
// From column-major elements of `width` bytes. A short source gives an empty blob.
Blob blob_from_column_major(Arena *arena, Blob source, Shape shape, size_t width);

// One stored element of a sparse tensor: its row-major position, and its index among the values.
typedef struct {
    uint64_t position, index;
} SparseEntry;
// `count` elements of `width` bytes, zero but for the entries, which it sorts and keeps.
Blob blob_from_sparse(Arena *arena, Blob values, size_t width, SparseEntry *entries,
                      size_t entry_count, uint64_t count);
