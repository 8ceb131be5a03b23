#include "tensor/dtype.h"

#include <stdckdint.h>

const DType dtype_table[DTYPE_COUNT] = {
#define X(id, name, elements, bytes, kind) {name, elements, bytes},
    DTYPE_TABLE(X)
#undef X
};

DTypeClass dtype_class(const DType *dtype) {
    static const DTypeClass classes[DTYPE_COUNT] = {
#define X(id, name, elements, bytes, kind) kind,
        DTYPE_TABLE(X)
#undef X
    };
    return classes[dtype_id(dtype)];
}

const DType *dtype_named(Str name) {
    for (size_t i = 0; i < DTYPE_COUNT; i++) {
        if (str_is(name, dtype_table[i].name)) {
            return &dtype_table[i];
        }
    }
    return DTYPE(UNKNOWN);
}

const DType *dtype_sized(DTypeClass kind, size_t bytes) {
    if (kind == CLASS_OPAQUE || (kind == CLASS_FLOAT && bytes == 1)) {
        return DTYPE(UNKNOWN); // no 8-bit float is the plain one
    }
    for (const DType *dtype = dtype_table; dtype < dtype_table + DTYPE_COUNT; dtype++) {
        if (dtype_class(dtype) == kind && dtype->block_elements == 1 &&
            dtype->block_bytes == bytes) {
            return dtype;
        }
    }
    return DTYPE(UNKNOWN);
}

bool dtype_byte_size(const DType *dtype, uint64_t count, uint64_t *bytes) {
    uint64_t blocks = count / dtype->block_elements + (count % dtype->block_elements != 0);
    return !ckd_mul(bytes, blocks, dtype->block_bytes);
}
