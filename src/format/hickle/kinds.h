// What hickle's five generations say a node is, and the plain data in its datasets.
#pragma once

#include "container/hdf5.h"

// Whether hickle wrote its top object into this group.
bool hickle_is_top(const Hdf5Node *group);
// Version 1 has no marker, only the datasets `type` and `data`.
bool hickle_is_version_1(const Hdf5Node *root);
// "5.0.3"; for the first two generations "1" and "2".
const char *hickle_version(const Hdf5Node *top);

// "dict", "list", "ndarray", "int", "pickle"...; empty if the file does not say.
Str hickle_kind(const Hdf5Node *root, const Hdf5Node *node);
// The dictionary key that a child of a dictionary stands for.
Str hickle_key(const Hdf5Node *entry);

// The bytes of a dataset that holds one string or a pickle. False if it holds no such thing.
[[nodiscard]] bool hickle_bytes(Arena *arena, const Hdf5Node *dataset, Str *bytes);
// The value of a dataset of this kind, unless that is best shown as a tensor.
[[nodiscard]] bool hickle_data(Arena *arena, const Hdf5Node *dataset, Str kind, Attr *value);
