// How libhdf5, in the child, reads an image: in place, and up to where a cut-off file ends.
#pragma once

#define H5_USE_110_API
#include <hdf5.h>

#include "container/hdf5/image.h"
#include "container/hdf5/wire.h"

typedef struct {
    Hdf5Image image;
    uint64_t declared_size; // by the superblock
    bool is_open;
    WireChunk *located;  // while this is set, a read of data only notes its place here
    uint64_t last_block; // of the image that was touched
    unsigned touched_blocks;
} Driver;

// The file, or a negative number.
hid_t driver_open(Driver *driver, Hdf5Image image);

// How many bytes of the file's structure libhdf5 keeps parsed.
void driver_set_cache(hid_t file, size_t bytes);

// Where the chunk that starts at these coordinates lies. Reads none of it.
bool driver_locate(Driver *driver, hid_t dataset, const hsize_t *start, WireChunk *chunk);

// What libhdf5 gave as the cause of its last failure.
const char *driver_cause(Arena *arena);
