#include "container/unpacked.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/number.h"
#include "container/folder.h"

#define LARGE_BYTES ((size_t)4 << 20)

static void release(void *resource) {
    free(((Unpacked *)resource)->data);
}

Unpacked *unpacked_new(Arena *arena) {
    Unpacked *bytes = NEW(arena, Unpacked);
    arena_defer(arena, release, bytes);
    return bytes;
}

bool unpacked_try_reserve(Unpacked *bytes, size_t more) {
    if (bytes->data && more <= bytes->capacity - bytes->size) {
        return true;
    }
    // Doubling would ask for a gigabyte to hold a little over half of one.
    size_t capacity = bytes->size + bytes->size / 8 + more + 1;
    char *data = realloc(bytes->data, capacity);
    if (!data) {
        return false;
    }
    *bytes = (Unpacked){data, bytes->size, capacity};
    if (capacity >= LARGE_BYTES) { // page faults would take as long as unpacking
        size_t lead = (uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
        madvise(data - lead, capacity + lead, MADV_HUGEPAGE);
    }
    return true;
}

void unpacked_reserve(Unpacked *bytes, size_t more) {
    if (!unpacked_try_reserve(bytes, more)) {
        bail("there is no memory to unpack %zu MB or more of it: unpack it to disk first",
             (bytes->size + more) / 1000000);
    }
}

bool unpack_is_allowed(const FileSet *set, uint64_t size) {
    add_saturating(&size, set->unpacked);
    return size <= limit_unpacked(set->size);
}

void unpack_check(uint64_t unpacked, uint64_t packed) {
    if (unpacked > limit_unpacked(packed)) {
        bail("compressed data unpacks to more than " LIMIT_UNPACK_WORDS);
    }
}

void unpack_spend(FileSet *set, uint64_t size) {
    add_saturating(&set->unpacked, size);
    unpack_check(set->unpacked, set->size);
}
