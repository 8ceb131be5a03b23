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
    const Str *raw_attributes; // for each that is one string, its bytes as stored
    bool is_group;
    bool has_other_names; // another node is the `same_as` it
    // For a soft link, or a second hard link: the node that it is another name for. A dataset has
    // that node's values too. A group has no children of its own, but look-ups pass through it.
    const Hdf5Node *same_as;

    // Groups: in creation order if the file tracks it, else in natural order of names.
    uint32_t child_count;
    const Hdf5Node *children;
    const Hdf5Node *const *by_name; // the children in byte order

    // Datasets. An enum of FALSE and TRUE is bool, and a
    // 2-byte opaque type with the attribute dtype=bfloat16 is bfloat16. What cannot be read, and a
    // link that is not followed, is an absent dataset of unknown type and shape.
    const DType *dtype;
    Shape shape;
    bool is_null; // it has a null dataspace: no shape, and nothing is missing
    // Canonical; in place if the dataset is contiguous and little-endian, and short if the file is
    // cut off. An opaque type is DTYPE(UNKNOWN), with its bytes here.
    Blob blob;
    const char *absent;         // why there are no values, or null
    const char *const *strings; // for DTYPE(STRING): one for each element
    const Str *raw_strings;     // the same as stored, less padding: for bytes that are no text
    const char *reference;      // for a scalar object reference: the path that it points to

    // Of the root: damage that `absent` does not tell of, such as a group that is partly
    // unreadable.
    NameVec faults;
};

// Whether it has the signature, at 0 or after a user block.
bool hdf5_sniff(Str bytes);

// The root, parsed once. Null, with a message, if the file is no HDF5 or is broken.
// `error` may be null. Nodes last while the model is read; what they point to, as long as the
// model.
const Hdf5Node *hdf5_of(File *file, Error *error);

// The child with exactly this name, in logarithmic time. `group` may be null.
const Hdf5Node *hdf5_child(const Hdf5Node *group, Str name);
// Follows a path with slashes. `group` may be null.
const Hdf5Node *hdf5_find(const Hdf5Node *group, Str path);
