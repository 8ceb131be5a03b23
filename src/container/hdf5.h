// An HDF5 file as a tree. libhdf5 reads it in a confined child process; this process sees only an
// index that it has validated, and ranges of bytes.
#pragma once

#include "container/file.h"
#include "tensor/tensor.h"

typedef struct Hdf5Node Hdf5Node;

struct Hdf5Node {
    const char *name; // of its link; empty for the root
    const char *path; // "model_weights/dense/kernel:0"; empty for the root
    const Hdf5Node *parent;
    // A map. A scalar is a number, bool or string, and an array a flat list. An object reference
    // is {"reference": PATH}. Anything else is null.
    Attr attributes;
    bool is_group;

    // Groups: in creation order if the file tracks it, else in natural order of names.
    uint32_t child_count;
    const Hdf5Node *children;

    // Datasets. A null dataspace has SHAPE_UNKNOWN. An enum of FALSE and TRUE is bool, and a
    // 2-byte opaque type with the attribute dtype=bfloat16 is bfloat16.
    const DType *dtype;
    Shape shape;
    Blob blob;          // canonical; in place if the dataset is contiguous and little-endian
    const char *absent; // why there are no values, or NULL
    const char *const *strings; // for DTYPE(STRING): one for each element
    const char *reference;      // for a scalar object reference: the path that it points to
};

// Whether it has the signature, at 0 or after a user block.
bool hdf5_sniff(Str bytes);

// The root, parsed once. NULL, with a message, if the file is no HDF5 or is broken.
// `error` may be NULL.
const Hdf5Node *hdf5_of(File *file, Error *error);

// The child with exactly this name, in logarithmic time. `group` may be NULL.
const Hdf5Node *hdf5_child(const Hdf5Node *group, Str name);
// Follows a path with slashes. `group` may be NULL.
const Hdf5Node *hdf5_find(const Hdf5Node *group, Str path);
