// One input as several files. "\n--file NAME\n" begins each; without it, the input is one file.
// The first file is opened, or if its name is ".", the folder of the others.
//
// A file called "index" takes the place of what the confined HDF5 child writes. No process is
// started then, and the readers meet trees that libhdf5 would not give.
#pragma once

#include "model/builder.h"

#define BUNDLE_MAX_FILES 16

typedef struct {
    size_t count;
    struct {
        Str name, bytes;
    } files[BUNDLE_MAX_FILES];
} Bundle;

// It borrows the input, and has at least one file.
Bundle bundle_split(Str input);

// As nnl_open.
const Model *bundle_open(const Bundle *bundle, Error *error);
