#pragma once

#include "base/str.h"

// An HDF5 file from its signature on, which is where its addresses count from.
typedef struct {
    Str bytes;
    bool is_mapped; // from a file, so its pages can be dropped and read again
} Hdf5Image;
