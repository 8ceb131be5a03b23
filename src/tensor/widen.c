#include "tensor/widen.h"

#include "base/number.h"
#include "tensor/decode.h"

#define STEP 1024

const DType *widen_type(const Tensor *tensor) {
    const DType *dtype = tensor->dtype;
    DTypeClass kind = dtype_class(dtype);
    if (tensor->scaled) {
        return dtype->block_bytes <= 2 ? DTYPE(FLOAT32) : DTYPE(FLOAT64);
    }
    if (dtype == dtype_sized(kind, dtype->block_bytes)) {
        return dtype;
    }
    return kind == CLASS_INT ? DTYPE(INT8) : kind == CLASS_UINT ? DTYPE(UINT8) : DTYPE(FLOAT32);
}

typedef struct {
    const Tensor *tensor;
    const DType *dtype;
} Widened;

typedef union {
    double doubles[STEP];
    float floats[STEP];
    uint8_t bytes[STEP * sizeof(double)];
} Buffer;

static const Buffer *narrow(const Buffer *from, size_t count, const DType *dtype, Buffer *to) {
    if (dtype == DTYPE(FLOAT64)) {
        return from;
    }
    for (size_t i = 0; dtype == DTYPE(FLOAT32) && i < count; i++) {
        to->floats[i] = (float)from->doubles[i];
    }
    for (size_t i = 0; dtype != DTYPE(FLOAT32) && i < count; i++) {
        to->bytes[i] = (uint8_t)(int)from->doubles[i];
    }
    return to;
}

static bool read_widened(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error) {
    const Widened *widened = blob->context;
    size_t width = widened->dtype->block_bytes;
    Buffer decoded, narrowed;
    for (size_t done = 0; done < size;) {
        size_t skip = (offset + done) % width;
        size_t step = min_u64(size - done, STEP * width - skip);
        size_t count = (skip + step + width - 1) / width;
        if (!nnl_decode(widened->tensor, (offset + done) / width, count, decoded.doubles, error)) {
            return false;
        }
        memcpy((char *)out + done, narrow(&decoded, count, widened->dtype, &narrowed)->bytes + skip,
               step);
        done += step;
    }
    return true;
}

Blob widen_blob(Arena *arena, const Tensor *tensor, const DType *dtype) {
    if (dtype == tensor->dtype && !tensor->scaled) {
        return tensor->storage->blob;
    }
    uint64_t size;
    if (!dtype_byte_size(dtype, tensor->count, &size)) {
        bail("tensor '%s' is too large to write", tensor->name);
    }
    Widened *widened = NEW(arena, Widened);
    *widened = (Widened){tensor, dtype};
    return (Blob){.size = size, .read = read_widened, .context = widened};
}
