#include "format/hdf5/datasets.h"

#include <stdlib.h>

#include "base/number.h"

TensorDraft *hdf5_tensor(Builder *builder, const Hdf5Node *dataset, Str name) {
    TensorDraft *tensor = builder_tensor(builder, name, dataset->dtype, dataset->shape);
    if (dataset->absent) {
        bool is_sound = dataset->shape.rank >= 0 && dataset->dtype == DTYPE(UNKNOWN);
        tensor_refuse(tensor, is_sound ? NNL_NOTE : NNL_MISSING_DATA, "%s", dataset->absent);
    } else if (dataset->strings) {
        tensor_set_strings(tensor, dataset->strings, (size_t)shape_count(dataset->shape));
    } else {
        tensor_set_data(tensor, dataset->blob);
    }
    return tensor;
}

void hdf5_warn_faults(Builder *builder, const Hdf5Node *root) {
    for (size_t i = 0; i < root->faults.count; i++) {
        builder_warn(builder, NNL_MISSING_DATA, "%s", root->faults.items[i]);
    }
}

static int compare_ranks(const void *left, const void *right) {
    const Hdf5Ranked *a = left;
    const Hdf5Ranked *b = right;
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a->node, b->node);
}

void hdf5_sort(Hdf5Ranked *children, size_t count) {
    qsort(children, count, sizeof *children, compare_ranks);
}
