// Bounds-checked little-endian reading. Reading past the end gives zeros and sets `failed` for
// good, so one check after a record is enough; check it in every loop whose count the file gives.
#pragma once

#include <stdckdint.h>

#include "base/str.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "only little-endian CPUs are supported");

typedef struct {
    Str bytes;
    size_t at;
    bool failed;
} Cursor;

static inline size_t cursor_left(const Cursor *cursor) {
    return cursor->failed ? 0 : cursor->bytes.size - cursor->at;
}

// The next `count` items, in place.
static inline Str cursor_take_items(Cursor *cursor, uint64_t count, uint64_t item_size) {
    uint64_t size;
    if (ckd_mul(&size, count, item_size) || size > cursor_left(cursor)) {
        cursor->failed = true;
        return STR("");
    }
    cursor->at += size;
    return str_slice(cursor->bytes, cursor->at - size, cursor->at);
}

static inline Str cursor_take(Cursor *cursor, uint64_t size) {
    return cursor_take_items(cursor, size, 1);
}

#define CURSOR_READER(name, Type)                                                                  \
    static inline Type cursor_##name(Cursor *cursor) {                                             \
        Type value = 0;                                                                            \
        Str bytes = cursor_take(cursor, sizeof value);                                             \
        if (bytes.size == sizeof value) {                                                          \
            memcpy(&value, bytes.data, sizeof value);                                              \
        }                                                                                          \
        return value;                                                                              \
    }
CURSOR_READER(u8, uint8_t)
CURSOR_READER(u16, uint16_t)
CURSOR_READER(u32, uint32_t)
CURSOR_READER(u64, uint64_t)
CURSOR_READER(i32, int32_t)
CURSOR_READER(i64, int64_t)
CURSOR_READER(f32, float)
CURSOR_READER(f64, double)
#undef CURSOR_READER
