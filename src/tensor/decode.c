#include "tensor/decode.h"

#include <inttypes.h>

#include "base/number.h"
#include "tensor/unpack.h"

#define READ_AHEAD ((size_t)1 << 20)
#define WIDEST_ELEMENT 16
#define STEP 1024 // elements, for buffers on the stack; a multiple of every type's block

struct Decoder {
    const Storage *source; // what `ahead` holds a part of
    uint64_t ahead_offset, ahead_size;
    uint8_t *ahead;
    float *floats;
    double *doubles;
};

const char *decode_obstacle(const Tensor *tensor) {
    if (tensor->absent) {
        return tensor->absent;
    }
    if (unpack_floats(tensor->dtype) || unpack_doubles(tensor->dtype)) {
        return nullptr;
    }
    return tensor->dtype == DTYPE(STRING) ? "its elements are strings"
                                          : "its element type cannot be decoded";
}

bool decode_fits_float(const Tensor *tensor) {
    return !tensor->scaled && unpack_floats(tensor->dtype);
}

bool decode_rounds_integers(const Tensor *tensor) {
    return !tensor->scaled && (tensor->dtype == DTYPE(INT64) || tensor->dtype == DTYPE(UINT64));
}

static size_t blocks_for(const DType *dtype, size_t count) {
    return (count + dtype->block_elements - 1) / dtype->block_elements;
}

// Writes whole blocks.
static void to_doubles(const Tensor *tensor, const uint8_t *bytes, size_t blocks, double *out) {
    const DType *dtype = tensor->dtype;
    UnpackFloats narrow = unpack_floats(dtype);
    if (narrow) {
        alignas(64) float floats[STEP];
        for (size_t done = 0, most = STEP / dtype->block_elements; done < blocks; done += most) {
            size_t step = min_u64(blocks - done, most);
            narrow(bytes + done * dtype->block_bytes, step, floats);
            unpack_widen(floats, step * dtype->block_elements, out + done * dtype->block_elements);
        }
    } else {
        unpack_doubles(dtype)(bytes, blocks, out);
    }
    if (tensor->scaled) {
        double scale = tensor->scale, offset = tensor->offset;
        for (size_t i = 0, count = blocks * dtype->block_elements; i < count; i++) {
            out[i] = out[i] * scale + offset;
        }
    }
}

// At a cache line, where vectors load fastest.
static void *aligned_buffer(Arena *arena, size_t size) {
    char *room = arena_alloc(arena, size + 64, 1);
    return room + (64 - (uintptr_t)room % 64);
}

Decoder *decoder_new(Arena *arena) {
    Decoder *decoder = NEW(arena, Decoder);
    decoder->ahead = aligned_buffer(arena, READ_AHEAD);
    decoder->floats = aligned_buffer(arena, DECODE_RUN * sizeof(float));
    decoder->doubles = aligned_buffer(arena, DECODE_RUN * sizeof(double));
    return decoder;
}

const uint8_t *decoder_bytes(Decoder *decoder, const Tensor *tensor, uint64_t first, size_t count,
                             Error *error) {
    const DType *dtype = tensor->dtype;
    const Blob *blob = &tensor->storage->blob;
    uint64_t offset = first / dtype->block_elements * dtype->block_bytes;
    if (blob->data) {
        return (const uint8_t *)blob->data + offset;
    }
    uint64_t end = offset + blocks_for(dtype, count) * dtype->block_bytes;
    if (decoder->source != tensor->storage || offset < decoder->ahead_offset ||
        end > decoder->ahead_offset + decoder->ahead_size) {
        uint64_t size = min_u64(blob->size - offset, READ_AHEAD);
        decoder->source = nullptr;
        if (!blob_read(blob, offset, size, decoder->ahead, error)) {
            return nullptr;
        }
        decoder->source = tensor->storage;
        decoder->ahead_offset = offset;
        decoder->ahead_size = size;
    }
    return decoder->ahead + (offset - decoder->ahead_offset);
}

const LooseFloat *decoder_floats(Decoder *decoder, const Tensor *tensor, uint64_t first,
                                 size_t count, Error *error) {
    const uint8_t *bytes = decoder_bytes(decoder, tensor, first, count, error);
    if (!bytes || tensor->dtype == DTYPE(FLOAT32)) {
        return (const LooseFloat *)bytes;
    }
    unpack_floats(tensor->dtype)(bytes, blocks_for(tensor->dtype, count), decoder->floats);
    return decoder->floats;
}

const LooseDouble *decoder_doubles(Decoder *decoder, const Tensor *tensor, uint64_t first,
                                   size_t count, Error *error) {
    const uint8_t *bytes = decoder_bytes(decoder, tensor, first, count, error);
    if (!bytes || (tensor->dtype == DTYPE(FLOAT64) && !tensor->scaled)) {
        return (const LooseDouble *)bytes;
    }
    to_doubles(tensor, bytes, blocks_for(tensor->dtype, count), decoder->doubles);
    return decoder->doubles;
}

typedef struct {
    const Tensor *tensor;
    uint64_t first;
    size_t count;
    double *out;
} Range;

static bool decode_range(void *context, Error *error) {
    const Range *range = context;
    const DType *dtype = range->tensor->dtype;
    uint8_t scratch[STEP * WIDEST_ELEMENT];
    double values[STEP];
    for (size_t done = 0; done < range->count;) {
        uint64_t position = range->first + done;
        size_t skip = position % dtype->block_elements;
        size_t step = min_u64(range->count - done, STEP - skip);
        size_t blocks = blocks_for(dtype, skip + step);
        const uint8_t *bytes = blob_view(&range->tensor->storage->blob,
                                         position / dtype->block_elements * dtype->block_bytes,
                                         blocks * dtype->block_bytes, scratch, error);
        if (!bytes) {
            return false;
        }
        to_doubles(range->tensor, bytes, blocks, values);
        memcpy(range->out + done, values + skip, step * sizeof(double));
        done += step;
    }
    return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the Range
bool nnl_decode(const nnl_tensor *tensor, uint64_t first, size_t count, double *out,
                nnl_error *error) {
    const char *obstacle = decode_obstacle(tensor);
    if (obstacle) {
        return fail(error, "%s", obstacle);
    }
    if (first > tensor->count || count > tensor->count - first) {
        return fail(error, "%zu elements from position %" PRIu64 " are not within its %" PRIu64,
                    count, first, tensor->count);
    }
    Range range = {tensor, first, count, out};
    return tensor->storage->blob.data ? decode_range(&range, error)
                                      : guard_run(decode_range, &range, error);
}

const char *nnl_string_at(const nnl_tensor *tensor, uint64_t index) {
    bool exists = !tensor->absent && tensor->dtype == DTYPE(STRING) && index < tensor->count;
    return exists ? tensor->storage->strings[index] : nullptr;
}
