// The child's own reading of object headers, for what libhdf5 1.10 does slowly or not at all:
// listing chunks, opening what later versions wrote, and describing thousands of plain datasets.
#pragma once

#include "base/cursor.h"
#include "container/hdf5/driver.h"

#define CHECKSUM_BYTES 4

// A version number that is too new for libhdf5 1.10, on a message that it would read rightly.
typedef struct {
    Str block; // around it, with the checksum if it `is_checked`
    bool is_checked;
    const char *at;
    uint8_t older;
} Disguise;

typedef struct {
    Str dataspace, datatype, layout; // messages; empty if missing or shared with other objects
    bool has_attributes, has_external_storage;
    Disguise disguises[DRIVER_MAX_PATCHES];
    size_t disguise_count;
} Header;

// False if it is damaged or unusual; libhdf5 then has the word.
bool header_read(Driver *driver, uint64_t address, Header *header);

// Has libhdf5 see the older versions, until the next call.
void header_disguise(Driver *driver, Arena *arena, const Header *header);

// The structure of `size` bytes at `address`, without the checksum that must follow it. The cursor
// is past the signature, or has failed.
Cursor checked_block(Driver *driver, uint64_t address, uint64_t size, Str signature);

// A number of up to 8 bytes.
static inline uint64_t cursor_sized(Cursor *cursor, size_t width) {
    uint64_t value = 0;
    Str bytes = cursor_take(cursor, width);
    memcpy(&value, bytes.data, bytes.size < sizeof value ? bytes.size : sizeof value);
    return value;
}

static inline uint64_t cursor_address(Cursor *cursor, const Driver *driver) {
    uint64_t address = cursor_sized(cursor, driver->address_bytes);
    bool is_undefined = driver->address_bytes < 8 && (address + 1) >> (driver->address_bytes * 8);
    return is_undefined ? HADDR_UNDEF : address;
}
