#include "container/hdf5/header.h"

#define MAX_BLOCKS 64

enum {
    MESSAGE_DATASPACE = 0x01,
    MESSAGE_DATATYPE = 0x03,
    MESSAGE_EXTERNAL_FILES = 0x07,
    MESSAGE_LAYOUT = 0x08,
    MESSAGE_ATTRIBUTE = 0x0C,
    MESSAGE_CONTINUATION = 0x10,
    MESSAGE_ATTRIBUTE_INFO = 0x15
};
enum { MESSAGE_IS_SHARED = 2 };
enum { HEADER_HAS_ORDER = 0x04, HEADER_HAS_LIMITS = 0x10, HEADER_HAS_TIMES = 0x20 };

static uint32_t rotate(uint32_t word, unsigned bits) {
    return word << bits | word >> (32 - bits);
}

// HDF5 checks its structures with Bob Jenkins's lookup3.
static uint32_t lookup3(Str bytes) {
    static const unsigned mixes[] = {4, 6, 8, 16, 19, 4};
    static const unsigned finals[] = {14, 11, 25, 16, 4, 14, 24};
    uint32_t seed = 0xDEADBEEF + (uint32_t)bytes.size;
    uint32_t state[3] = {seed, seed, seed};
    for (size_t at = 0; at < bytes.size; at += sizeof state) {
        uint32_t words[3] = {};
        bool is_last = bytes.size - at <= sizeof words;
        memcpy(words, bytes.data + at, is_last ? bytes.size - at : sizeof words);
        for (size_t i = 0; i < 3; i++) {
            state[i] += words[i];
        }
#pragma GCC unroll 6
        for (size_t i = 0; !is_last && i < COUNT_OF(mixes); i++) {
            uint32_t *other = &state[(i + 2) % 3];
            state[i % 3] = (state[i % 3] - *other) ^ rotate(*other, mixes[i]);
            *other += state[(i + 1) % 3];
        }
        for (size_t i = 0; is_last && i < COUNT_OF(finals); i++) {
            uint32_t other = state[(i + 1) % 3];
            state[(i + 2) % 3] = (state[(i + 2) % 3] ^ other) - rotate(other, finals[i]);
        }
    }
    return state[2];
}

Cursor checked_block(Driver *driver, uint64_t address, uint64_t size, Str signature) {
    Cursor whole = {driver_view(driver, address)};
    Cursor block = {cursor_take(&whole, size)};
    uint32_t checksum = cursor_u32(&whole);
    block.failed = whole.failed || !str_equal(cursor_take(&block, signature.size), signature) ||
                   lookup3(block.bytes) != checksum;
    return block;
}

typedef struct {
    Driver *driver;
    Header *header;
    bool is_version_1, has_order;
    Cursor blocks[MAX_BLOCKS];
    size_t block_count;
} Reader;

static Cursor first_block(Reader *reader, uint64_t address) {
    Cursor prefix = {driver_view(reader->driver, address)};
    reader->is_version_1 = !str_starts(prefix.bytes, STR("OHDR\2"));
    if (reader->is_version_1) {
        bool is_known = (cursor_u64(&prefix) & 0xFF) == 1;
        Cursor block = {cursor_take(&prefix, cursor_u64(&prefix) & UINT32_MAX)};
        block.failed = prefix.failed || !is_known;
        return block;
    }
    cursor_take(&prefix, 5);
    unsigned flags = cursor_u8(&prefix);
    reader->has_order = flags & HEADER_HAS_ORDER;
    cursor_take(&prefix,
                (flags & HEADER_HAS_TIMES ? 16U : 0) + (flags & HEADER_HAS_LIMITS ? 4 : 0));
    uint64_t size = cursor_sized(&prefix, 1U << (flags & 3));
    Cursor block = checked_block(reader->driver, address, prefix.at + size, STR(""));
    cursor_take(&block, prefix.at);
    return block;
}

static Cursor later_block(const Reader *reader, Cursor message) {
    uint64_t address = cursor_address(&message, reader->driver);
    uint64_t size = cursor_sized(&message, reader->driver->length_bytes);
    if (!reader->is_version_1) {
        return checked_block(reader->driver, address, size - CHECKSUM_BYTES, STR("OCHK"));
    }
    Str bytes = str_slice(driver_view(reader->driver, address), 0, size);
    return (Cursor){bytes, .failed = bytes.size < size};
}

static bool has_dense_attributes(const Driver *driver, Cursor message) {
    cursor_take(&message, cursor_u16(&message) >> 8 & 1 ? 2 : 0);
    return cursor_address(&message, driver) != HADDR_UNDEF;
}

static void disguise(Reader *reader, Str block, const char *at, uint8_t older) {
    Header *header = reader->header;
    block.size += reader->is_version_1 ? 0 : CHECKSUM_BYTES;
    if (header->disguise_count < DRIVER_MAX_PATCHES) {
        header->disguises[header->disguise_count++] =
            (Disguise){block, !reader->is_version_1, at, older};
    }
}

static Str attribute_type(Cursor message) {
    unsigned version = cursor_u8(&message);
    bool is_shared = cursor_u8(&message) & 1;
    unsigned name_size = cursor_u16(&message);
    unsigned type_size = cursor_u16(&message);
    cursor_take(&message, 3 + name_size);
    return version == 3 && !is_shared ? cursor_take(&message, type_size) : STR("");
}

// The version of an enum (as h5py's bool is) or a record goes up with each release of HDF5, though
// they are written as in version 3. A layout of version 5 differs from 4 only in its chunk index,
// which libhdf5 is not asked to read.
static void find_new_version(Reader *reader, Str block, uint64_t type, Str message) {
    Str datatype = type == MESSAGE_DATATYPE    ? message
                   : type == MESSAGE_ATTRIBUTE ? attribute_type((Cursor){message})
                                               : STR("");
    uint8_t head = datatype.size > 0 ? (uint8_t)datatype.data[0] : 0;
    H5T_class_t kind = head & 15;
    if ((head >> 4 == 4 || head >> 4 == 5) &&
        (kind == H5T_ENUM || kind == H5T_COMPOUND || kind == H5T_ARRAY)) {
        disguise(reader, block, datatype.data, (uint8_t)(3 << 4 | kind));
    } else if (type == MESSAGE_LAYOUT && str_starts(message, STR("\5"))) {
        disguise(reader, block, message.data, 4);
    }
}

static bool read_block(Reader *reader, Cursor block) {
    Header *header = reader->header;
    size_t spare = reader->is_version_1 ? 3 : reader->has_order ? 2 : 0;
    size_t type_bytes = reader->is_version_1 ? 2 : 1;
    while (cursor_left(&block) >= type_bytes + 3 + spare) {
        uint64_t type = cursor_sized(&block, type_bytes);
        uint16_t size = cursor_u16(&block);
        bool is_shared = cursor_u8(&block) & MESSAGE_IS_SHARED;
        cursor_take(&block, spare);
        Str message = cursor_take(&block, size);
        message = is_shared ? STR("") : message;
        header->dataspace = type == MESSAGE_DATASPACE ? message : header->dataspace;
        header->datatype = type == MESSAGE_DATATYPE ? message : header->datatype;
        header->has_external_storage |= type == MESSAGE_EXTERNAL_FILES;
        header->has_attributes |=
            type == MESSAGE_ATTRIBUTE || (type == MESSAGE_ATTRIBUTE_INFO &&
                                          has_dense_attributes(reader->driver, (Cursor){message}));
        header->layout = type == MESSAGE_LAYOUT ? message : header->layout;
        find_new_version(reader, block.bytes, type, message);
        if (type == MESSAGE_CONTINUATION) {
            if (reader->block_count == MAX_BLOCKS) {
                return false;
            }
            reader->blocks[reader->block_count++] = later_block(reader, (Cursor){message});
        }
    }
    return !block.failed;
}

bool header_read(Driver *driver, uint64_t address, Header *header) {
    Str none = STR("");
    *header = (Header){none, none, none};
    if (driver->has_cache_image) {
        return false;
    }
    Reader reader = {driver, header, .block_count = 1};
    reader.blocks[0] = first_block(&reader, address);
    for (size_t i = 0; i < reader.block_count; i++) {
        if (!read_block(&reader, reader.blocks[i])) {
            return false;
        }
    }
    return true;
}

void header_disguise(Driver *driver, Arena *arena, const Header *header) {
    char *copy = nullptr;
    driver->patch_count = 0;
    for (size_t i = 0; i < header->disguise_count; i++) {
        const Disguise *change = &header->disguises[i];
        Str block = change->block;
        if (i == 0 || change[-1].block.data != block.data) {
            copy = arena_copy(arena, block.data, block.size, 1);
            driver->patches[driver->patch_count++] =
                (Patch){(uint64_t)(block.data - driver->image.bytes.data), {copy, block.size}};
        }
        copy[change->at - block.data] = (char)change->older;
        if (change->is_checked) {
            uint32_t checksum = lookup3((Str){copy, block.size - CHECKSUM_BYTES});
            memcpy(copy + block.size - CHECKSUM_BYTES, &checksum, sizeof checksum);
        }
    }
}
