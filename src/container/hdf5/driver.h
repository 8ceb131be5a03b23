// How libhdf5, in the child, reads an image: in place, and up to where a cut-off file ends.
#pragma once

#define H5_USE_110_API
#include <hdf5.h>

#include "container/hdf5/image.h"
#include "container/hdf5/wire.h"

#define DRIVER_RESIDENT_BLOCKS 4
#define DRIVER_MAX_PATCHES 12

// What libhdf5 sees in place of what is at the address.
typedef struct {
    uint64_t address;
    Str bytes;
} Patch;

typedef struct {
    Hdf5Image image;
    uint64_t declared_size; // by the superblock
    bool is_open;
    // The writer saved its cache in one block. Structure then may be stale where it belongs.
    bool has_cache_image;
    size_t address_bytes, length_bytes;
    Patch patches[DRIVER_MAX_PATCHES];
    size_t patch_count;
    uintptr_t resident[DRIVER_RESIDENT_BLOCKS]; // where the blocks that were last touched start
} Driver;

// The file, or a negative number.
hid_t driver_open(Driver *driver, Hdf5Image image);
// The same file again, with nothing of it cached.
hid_t driver_reopen(Driver *driver, hid_t file);

// How many bytes of the file's structure libhdf5 keeps parsed.
void driver_set_cache(hid_t file, size_t bytes);

// The image from `address` on.
Str driver_view(Driver *driver, uint64_t address);

// What libhdf5 gave as the cause of its last failure.
const char *driver_cause(Arena *arena);
