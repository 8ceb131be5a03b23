// What every format that lives in HDF5 does with its datasets.
#pragma once

#include "container/hdf5.h"
#include "model/builder.h"

// A tensor with the dataset's type, shape and values; absent, with a warning, if it has none.
TensorDraft *hdf5_tensor(Builder *builder, const Hdf5Node *dataset, Str name);

// Warns of the file's damage.
void hdf5_warn_faults(Builder *builder, const Hdf5Node *root);

typedef struct {
    const Hdf5Node *node;
    int64_t rank;
} Hdf5Ranked;

// Sorts children of one group by rank; those of equal rank keep the group's order.
void hdf5_sort(Hdf5Ranked *children, size_t count);
