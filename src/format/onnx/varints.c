// Weights in `int32_data` and its kin are varints, which cannot be read from the middle. They are
// decoded whole, but only once somebody asks for a value.
#include <pthread.h>
#include <stdlib.h>

#include "format/onnx/onnx.h"

typedef struct {
    Str varints;
    size_t width;
    pthread_mutex_t lock;
    char *decoded;
    uint64_t decoded_size;
} Lazy;

static uint64_t decode(const Lazy *lazy, uint64_t room) {
    uint64_t size = 0;
    uint64_t value = 0;
    unsigned shift = 0;
    for (size_t at = 0; at < lazy->varints.size && size < room && shift < 64; at++) {
        uint8_t byte = (uint8_t)lazy->varints.data[at];
        value |= (uint64_t)(byte & 0x7F) << shift;
        shift += 7;
        if (byte < 0x80) {
            memcpy(lazy->decoded + size, &value, lazy->width);
            size += lazy->width;
            value = shift = 0;
        }
    }
    return size;
}

static bool read_range(const Blob *blob, uint64_t offset, size_t size, void *out, Error *error) {
    Lazy *lazy = blob->context;
    pthread_mutex_lock(&lazy->lock);
    if (!lazy->decoded) {
        lazy->decoded = malloc(blob->size);
        lazy->decoded_size = lazy->decoded ? decode(lazy, blob->size) : 0;
    }
    const char *decoded = lazy->decoded;
    bool is_whole = lazy->decoded_size == blob->size;
    pthread_mutex_unlock(&lazy->lock);
    if (!is_whole) {
        return fail(error, "%s",
                    decoded ? "it has fewer values than its shape needs" : "out of memory");
    }
    memcpy(out, decoded + offset, size);
    return true;
}

static void release(void *resource) {
    Lazy *lazy = resource;
    free(lazy->decoded);
    pthread_mutex_destroy(&lazy->lock);
}

Blob onnx_varint_blob(Arena *arena, Str varints, uint64_t count, size_t width) {
    Lazy *lazy = NEW(arena, Lazy);
    *lazy = (Lazy){varints, width, PTHREAD_MUTEX_INITIALIZER};
    arena_defer(arena, release, lazy);
    count = count < varints.size ? count : varints.size; // each takes a byte at least
    return (Blob){.size = count * width, .read = read_range, .context = lazy};
}
