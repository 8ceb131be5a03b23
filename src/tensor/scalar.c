#include "tensor/scalar.h"

#include "tensor/unpack.h"

#define MAX_ELEMENT_BYTES 16

static Attr complex_text(Arena *arena, const DType *part, const uint8_t *bytes) {
    double real = scalar_of_bytes(arena, part, bytes).real;
    double imaginary = scalar_of_bytes(arena, part, bytes + part->block_bytes).real;
    Out text = out_to_memory(arena);
    out_double(&text, real);
    out_text(&text, __builtin_signbit(imaginary) ? "-" : "+");
    out_double(&text, __builtin_fabs(imaginary));
    out_char(&text, 'j');
    return attr_text(out_terminated(&text));
}

Attr scalar_of_bytes(Arena *arena, const DType *dtype, const void *bytes) {
    DTypeClass kind = dtype->block_elements == 1 ? dtype_class(dtype) : CLASS_OPAQUE;
    size_t size = dtype->block_bytes;
    if (kind == CLASS_OPAQUE) {
        return attr_null();
    }
    if (kind == CLASS_COMPLEX) {
        return complex_text(arena, dtype_sized(CLASS_FLOAT, size / 2), bytes);
    }
    if (kind == CLASS_FLOAT && size < sizeof(double)) {
        float value;
        unpack_floats(dtype)(bytes, 1, &value);
        return attr_float32(value);
    }
    union {
        uint64_t bits;
        double real;
    } word = {};
    memcpy(&word, bytes, size);
    unsigned spare = 64 - 8 * (unsigned)size;
    return kind == CLASS_FLOAT  ? attr_float(word.real)
           : kind == CLASS_BOOL ? attr_bool(word.bits != 0)
           : kind == CLASS_UINT ? attr_uint(arena, word.bits)
                                : attr_int((int64_t)(word.bits << spare) >> spare);
}

bool scalar_of_blob(Arena *arena, const DType *dtype, const Blob *blob, uint64_t index,
                    Attr *value) {
    uint8_t bytes[MAX_ELEMENT_BYTES];
    size_t size = dtype->block_bytes;
    Error error;
    if (size == 0 || size > sizeof bytes || !blob_read(blob, index * size, size, bytes, &error)) {
        return false;
    }
    *value = scalar_of_bytes(arena, dtype, bytes);
    return true;
}
