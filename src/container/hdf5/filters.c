// Deflate, LZF, shuffle and checksums, undone in this process and on any thread.
#include "container/hdf5/filters.h"

#include <libdeflate.h>
#include <limits.h>
#include <lzf.h>
#include <stdlib.h>

#define CHECKSUM_BYTES 4
#define LANES 16

static size_t inflate(Str from, char *to, size_t room) {
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    size_t size = 0;
    bool done = state && libdeflate_zlib_decompress(state, from.data, from.size, to, room, &size) ==
                             LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(state);
    return done ? size : 0;
}

// Inlined with a constant width, whose blocks of a constant length the compiler vectorizes.
static inline __attribute__((always_inline)) void
interleave(const char *restrict from, char *restrict to, size_t count, size_t width) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
#pragma GCC unroll 8
            for (size_t byte = 0; byte < width; byte++) {
                to[(i + lane) * width + byte] = from[byte * count + i + lane];
            }
        }
    }
    for (; i < count; i++) {
        for (size_t byte = 0; byte < width; byte++) {
            to[i * width + byte] = from[byte * count + i];
        }
    }
}

static void unshuffle(const char *restrict from, char *restrict to, size_t size, size_t width) {
    size_t count = width > 1 ? size / width : 0;
    if (width == 2) {
        interleave(from, to, count, 2);
    } else if (width == 4) {
        interleave(from, to, count, 4);
    } else if (width == 8) {
        interleave(from, to, count, 8);
    } else {
        interleave(from, to, count, width);
    }
    memcpy(to + count * width, from + count * width, size - count * width);
}

// Fletcher's two sums, over big-endian words. Each is only defined modulo 65535.
static bool checksum_holds(Str data, const char *stored) {
    const uint8_t *bytes = (const uint8_t *)data.data;
    uint64_t low = 0, high = 0;
    for (size_t i = 0; i < data.size; i += 2) {
        low += (unsigned)bytes[i] << 8 | (i + 1 < data.size ? bytes[i + 1] : 0U);
        high += low;
        if (i % (1U << 20) == 0) {
            low %= 65535;
            high %= 65535;
        }
    }
    uint16_t sums[2];
    memcpy(sums, stored, sizeof sums);
    for (int turn = 0; turn < 2; turn++) { // before HDF5 1.6.3 each sum had its bytes swapped
        if (low % 65535 == sums[0] % 65535U && high % 65535 == sums[1] % 65535U) {
            return true;
        }
        sums[0] = __builtin_bswap16(sums[0]);
        sums[1] = __builtin_bswap16(sums[1]);
    }
    return false;
}

// Gives how many bytes it wrote; 0 on failure.
static size_t undo(WireFilter filter, Str from, char *to, size_t room) {
    if (filter.id == FILTER_DEFLATE) {
        return inflate(from, to, room);
    }
    if (filter.id == FILTER_LZF && from.size <= UINT_MAX && room <= UINT_MAX) {
        return lzf_decompress(from.data, (unsigned)from.size, to, (unsigned)room);
    }
    if (filter.id == FILTER_SHUFFLE && from.size <= room) {
        unshuffle(from.data, to, from.size, filter.parameter);
        return from.size;
    }
    return 0;
}

bool filters_undo(const Filters *filters, uint32_t skipped, Str stored, char *out, size_t size,
                  Error *error) {
    // Between two filters the data may be longer than it ends up.
    size_t room = size + size / 16 + 1024;
    char *spare[2] = {nullptr, nullptr};
    Str data = stored;
    const char *fault = nullptr;
    for (unsigned i = filters->count, turn = 0; !fault && i-- > 0;) {
        if (skipped >> i & 1) {
            continue;
        }
        if (filters->items[i].id == FILTER_FLETCHER32) {
            data.size = data.size > CHECKSUM_BYTES ? data.size - CHECKSUM_BYTES : 0;
            fault = data.size && checksum_holds(data, data.data + data.size) ? nullptr
                                                                             : "fails its checksum";
            continue;
        }
        turn ^= 1;
        if (i > 0 && !spare[turn]) {
            spare[turn] = malloc(room);
        }
        char *to = i > 0 ? spare[turn] : out;
        data = (Str){to, to ? undo(filters->items[i], data, to, i > 0 ? room : size) : 0};
        fault = data.size ? nullptr : "cannot be unpacked";
    }
    fault = fault || data.size == size ? fault : "has the wrong size";
    if (!fault && data.data != out) {
        memcpy(out, data.data, size);
    }
    free(spare[0]);
    free(spare[1]);
    return !fault || fail(error, "a chunk %s", fault);
}
