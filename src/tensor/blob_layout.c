// The blobs that turn another layout into the canonical one.
#include <stdckdint.h>
#include <stdlib.h>

#include "base/number.h"
#include "tensor/blob.h"

#define STEP_BYTES 16384

// ---- Unit by unit ----

typedef struct {
    Blob source;
    size_t from_unit, to_unit;
    BlobConvert convert;
    const void *context;
} Converted;

static bool read_converted(const Blob *blob, uint64_t offset, size_t size, void *out,
                           Error *error) {
    const Converted *c = blob->context;
    alignas(16) uint8_t from[STEP_BYTES];
    alignas(16) uint8_t to[STEP_BYTES];
    size_t most = STEP_BYTES / (c->from_unit > c->to_unit ? c->from_unit : c->to_unit);
    for (size_t done = 0; done < size;) {
        uint64_t first = (offset + done) / c->to_unit;
        size_t skip = (offset + done) % c->to_unit;
        size_t units = min_u64(most, (skip + size - done + c->to_unit - 1) / c->to_unit);
        const uint8_t *source =
            blob_view(&c->source, first * c->from_unit, units * c->from_unit, from, error);
        if (!source) {
            return false;
        }
        c->convert(c->context, source, to, units);
        size_t step = min_u64(units * c->to_unit - skip, size - done);
        memcpy((char *)out + done, to + skip, step);
        done += step;
    }
    return true;
}

Blob blob_convert(Arena *arena, Blob source, size_t from_unit, size_t to_unit, BlobConvert convert,
                  const void *context) {
    Converted *converted = NEW(arena, Converted);
    *converted = (Converted){source, from_unit, to_unit, convert, context};
    return (Blob){
        .size = source.size / from_unit * to_unit, .read = read_converted, .context = converted};
}

#define SWAP_ALL(bits)                                                                             \
    for (size_t i = 0; i < count; i++) {                                                           \
        uint##bits##_t word;                                                                       \
        memcpy(&word, from + i * sizeof word, sizeof word);                                        \
        word = __builtin_bswap##bits(word);                                                        \
        memcpy(to + i * sizeof word, &word, sizeof word);                                          \
    }

static void swap_bytes(const void *context, const uint8_t *from, uint8_t *to, size_t count) {
    size_t width = *(const size_t *)context;
    if (width == 2) {
        SWAP_ALL(16)
    } else if (width == 4) {
        SWAP_ALL(32)
    } else {
        SWAP_ALL(64)
    }
}

Blob blob_swap_bytes(Arena *arena, Blob source, size_t width) {
    if (width != 2 && width != 4 && width != 8) {
        return width <= 1 ? source : blob_of(STR(""));
    }
    return blob_convert(arena, source, width, width, swap_bytes,
                        arena_copy(arena, &width, 1, sizeof width));
}

static void reverse_packing(const void *context, const uint8_t *from, uint8_t *to, size_t count) {
    unsigned bits = *(const unsigned *)context;
    for (size_t i = 0; i < count; i++) {
        unsigned byte = (from[i] << 4 | from[i] >> 4) & 0xFF;
        byte = bits <= 2 ? (byte & 0x33) << 2 | (byte & 0xCC) >> 2 : byte;
        to[i] = (uint8_t)(bits == 1 ? (byte & 0x55) << 1 | (byte & 0xAA) >> 1 : byte);
    }
}

Blob blob_reverse_packing(Arena *arena, Blob source, unsigned bits) {
    return blob_convert(arena, source, 1, 1, reverse_packing,
                        arena_copy(arena, &bits, 1, sizeof bits));
}

// ---- Column-major ----

typedef struct {
    Blob source;
    Shape shape;
    size_t width;
} ColumnMajor;

// The source's byte offset of the element at a row-major position.
static uint64_t column_major_offset(const ColumnMajor *c, uint64_t position) {
    uint64_t index = 0;
    for (int axis = c->shape.rank - 1; axis >= 0; axis--) {
        uint64_t size = (uint64_t)c->shape.dims[axis].size;
        index = index * size + position % size;
        position /= size;
    }
    return index * c->width;
}

static bool read_column_major(const Blob *blob, uint64_t offset, size_t size, void *out,
                              Error *error) {
    const ColumnMajor *c = blob->context;
    uint64_t row_length = (uint64_t)shape_dim(c->shape, -1).size;
    uint64_t stride = blob->size / row_length;
    uint64_t position = offset / c->width;
    size_t skip = offset % c->width;
    for (size_t done = 0; done < size;) {
        uint64_t from = column_major_offset(c, position);
        uint64_t row_end = position - position % row_length + row_length;
        for (; position < row_end && done < size; position++, from += stride, skip = 0) {
            size_t step = min_u64(c->width - skip, size - done);
            if (!blob_read(&c->source, from + skip, step, (char *)out + done, error)) {
                return false;
            }
            done += step;
        }
    }
    return true;
}

Blob blob_from_column_major(Arena *arena, Blob source, Shape shape, size_t width) {
    int64_t size = size_multiply(shape_count(shape), (int64_t)width);
    if (size <= 0 || (uint64_t)size > source.size) {
        return blob_of(STR(""));
    }
    if (shape.rank < 2) {
        return source;
    }
    ColumnMajor *layout = NEW(arena, ColumnMajor);
    *layout = (ColumnMajor){source, shape, width};
    return (Blob){.size = (uint64_t)size, .read = read_column_major, .context = layout};
}

// ---- Sparse ----

typedef struct {
    Blob values;
    size_t width;
    const SparseEntry *entries;
    size_t count;
} Sparse;

static bool read_sparse(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error) {
    const Sparse *s = blob->context;
    size_t low = 0;
    for (size_t high = s->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (s->entries[middle].position < offset / s->width) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    memset(out, 0, size);
    uint64_t last = (offset + size - 1) / s->width;
    for (const SparseEntry *e = s->entries + low; e < s->entries + s->count && e->position <= last;
         e++) {
        uint64_t start = e->position * s->width;
        uint64_t begin = start > offset ? start : offset;
        uint64_t end = min_u64(start + s->width, offset + size);
        if (!blob_read(&s->values, e->index * s->width + begin - start, end - begin,
                       (char *)out + (begin - offset), error)) {
            return false;
        }
    }
    return true;
}

static int by_position(const void *a, const void *b) {
    uint64_t x = ((const SparseEntry *)a)->position;
    uint64_t y = ((const SparseEntry *)b)->position;
    return ORDER(x, y);
}

Blob blob_from_sparse(Arena *arena, Blob values, size_t width, SparseEntry *entries,
                      size_t entry_count, uint64_t count) {
    uint64_t size;
    if (ckd_mul(&size, count, width)) {
        return blob_of(STR(""));
    }
    if (entry_count > 0) {
        qsort(entries, entry_count, sizeof *entries, by_position);
    }
    Sparse *sparse = NEW(arena, Sparse);
    *sparse = (Sparse){values, width, entry_count ? entries : NEW(arena, SparseEntry), entry_count};
    return (Blob){.size = size, .read = read_sparse, .context = sparse};
}
